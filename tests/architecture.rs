//! The invariants of docs/architecture.md that a program can hold.

use std::fs;

use piton::testing::{base::json::pretty, bundle::Config, host::Host};

use crate::support::{assert_generated, repository};

/// Top to bottom. Modules in one layer do not know each other.
const LAYERS: [&[&str]; 13] = [
    &["cli"],
    &["hooks"],
    &["workflow"],
    &["overview"],
    &["board", "bundle", "runner"],
    &["edits", "guard", "knowledge", "plan", "queue", "setup", "statusline", "stop"],
    &["checks"],
    &["mask"],
    &["snapshot"],
    &["state"],
    &["ecosystem"],
    &["host"],
    &["base"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The first name of every path that starts at `crate::`, also inside `use crate::{…}`.
fn imports(source: &str) -> Vec<&str> {
    let name = |text: &'_ str| {
        text.trim_start().find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0)
    };
    let mut found = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let mut starts = vec![0];
        let mut depth = 0;
        for (at, c) in rest.char_indices().filter(|_| rest.starts_with('{')) {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (c, depth) {
                (_, 0) => break,
                ('{' | ',', 1) => starts.push(at + 1),
                _ => {}
            }
        }
        found.extend(starts.into_iter().map(|at| &rest[at..].trim_start()[..name(&rest[at..])]));
    }
    found.retain(|name| !name.is_empty());
    found
}

#[test]
fn the_import_reader_sees_into_braces() {
    let source = "use crate::{\n base::{fs, git},\n cli,\n};\nfn f() { crate::host::x() }";
    assert_eq!(imports(source), ["base", "cli", "host"]);
}

#[test]
fn imports_point_down() {
    let src = repository().join("src");
    for entry in ignore::Walk::new(&src).flatten().filter(|entry| entry.path().is_file()) {
        let path = entry.path().strip_prefix(&src).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap();
        if ["bin", "lib.rs", "testing.rs"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"));
        for import in imports(&fs::read_to_string(entry.path()).unwrap()) {
            assert!(import == module || layer(import) > Some(own), "{path:?} imports {import}");
        }
    }
}

/// Each source file outside the generator, without its comments and tests.
fn sources() -> Vec<(String, String)> {
    let src = repository().join("src");
    let read = |entry: ignore::DirEntry| {
        let (path, text) = (
            piton::testing::base::fs::slashed(entry.path().strip_prefix(&src).ok()?),
            fs::read_to_string(entry.path()).ok()?,
        );
        let code = text
            .lines()
            .take_while(|line| *line != "#[cfg(test)]")
            .filter(|line| !line.trim().starts_with("//"));
        (!path.starts_with("bundle/")).then(|| (path, code.collect::<Vec<_>>().join("\n")))
    };
    ignore::Walk::new(&src).flatten().filter_map(read).collect()
}

#[track_caller]
fn assert_only_in(places: &[&str], texts: &[&str]) {
    let sources = sources();
    for text in texts {
        let mut users =
            sources.iter().filter(|(_, code)| code.contains(text)).map(|(path, _)| path).peekable();
        assert!(users.peek().is_some(), "nothing has {text}");
        users.for_each(|path| {
            assert!(places.iter().any(|it| path.starts_with(it)), "{path} has {text}");
        });
    }
}

#[test]
fn only_a_languages_module_knows_it() {
    let names = [
        "pytest",
        "jest",
        "cargo test",
        "go.mod",
        "Cargo.toml",
        "pyproject",
        ".venv",
        "__pycache__",
        "PYTHON",
    ];
    assert_only_in(&["ecosystem/languages/"], &names);
}

#[test]
fn a_language_is_one_module_and_one_line() {
    let dir = repository().join("src/ecosystem/languages");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), piton::testing::ecosystem::all().count() + 1);
    assert_only_in(&["ecosystem/mod.rs"], &["languages::"]);
}

#[test]
fn a_host_is_one_module_and_one_line() {
    let dir = repository().join("src/host/clients");
    assert_eq!(fs::read_dir(&dir).unwrap().count(), Host::ALL.len() + 1);
    assert_only_in(&["host/mod.rs", "host/clients/"], &["clients::"]);
}

/// So nothing matches on `Host` or `Engine`, and no list runs beside them.
#[test]
fn only_a_hosts_module_knows_it() {
    let marks = ["CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_", "CURSOR_", "ANTIGRAVITY_", "QWEN_"];
    assert_only_in(
        &["host/clients/"],
        &marks.map(|it| format!("\"{it}")).each_ref().map(|it| &**it),
    );
    for (path, code) in sources() {
        let is_shared = path.starts_with("host/") && !path.starts_with("host/clients/");
        assert!(!is_shared || !code.contains("as usize]"), "{path} has a list by position");
        for host in Host::ALL {
            if path.starts_with(&format!("host/clients/{}", host.name())) {
                continue;
            }
            assert!(!code.contains(&format!("Host::{host:?}")), "{path} names {host:?}");
            // The generator's targets are listed there.
            let may_name = !is_shared || path == "host/capability.rs";
            assert!(may_name || !code.contains(&format!("{host:?}")), "{path} names {host:?}");
        }
    }
}

#[test]
fn a_projects_commands_have_one_executor() {
    assert_only_in(&["checks/executor.rs"], &["Launch::new("]);
    // The notification command is no project's: only the user's own config can set it.
    assert_only_in(&["ecosystem/launch.rs", "runner/summary.rs"], &["process::shell("]);
}

#[test]
fn hooks_holds_only_events() {
    for (path, code) in sources().iter().filter(|(path, _)| path.starts_with("hooks/")) {
        assert!(
            code.contains("fn handle(")
                || ["hooks/mod.rs", "hooks/scene.rs"].contains(&&**path),
            "{path}"
        );
    }
}

#[test]
fn the_map_names_every_room() {
    let map = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let mut last = 0;
    for layer in LAYERS {
        let places = layer
            .iter()
            .map(|room| map.find(&format!("`src/{room}/`")).unwrap_or_else(|| panic!("no {room}")));
        assert!(places.clone().min() > Some(last), "{layer:?} is out of order");
        last = places.max().unwrap();
    }
}

#[test]
fn the_published_schemas_are_the_ones_in_use() {
    let plan = schemars::schema_for!(piton::testing::plan::Intent).to_value();
    assert_generated("packaging/schemas/plan.schema.json", &pretty(&plan));
    let config = schemars::schema_for!(piton::testing::state::Config).to_value();
    assert_generated("packaging/schemas/config.schema.json", &pretty(&config));
    assert_generated("packaging/schemas/targets.schema.json", &pretty(&Config::schema()));
}
