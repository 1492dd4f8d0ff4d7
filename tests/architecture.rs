//! The invariants of docs/architecture.md that a program can hold.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use piton::testing::{
    base::{fs::slashed, json::pretty},
    bundle::Config,
    host::Host,
};
use regex_lite::Regex;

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
fn imports(source: &str) -> Vec<String> {
    let paths = source.split("crate::").skip(1).flat_map(|rest| spelt_out(rest).0);
    let mut names: Vec<_> = paths.map(|path| path[0].clone()).collect();
    names.dedup();
    names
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
            assert!(import == module || layer(&import) > Some(own), "{path:?} imports {import}");
        }
    }
}

/// Without its comments and tests.
fn code_of(source: &str) -> String {
    let lines = source.lines().take_while(|line| *line != "#[cfg(test)]");
    lines.filter(|line| !line.trim().starts_with("//")).map(|line| format!("\n{line}")).collect()
}

/// The path and the code of each source file outside the generator.
fn sources() -> Vec<(String, String)> {
    let src = repository().join("src");
    let read = |entry: ignore::DirEntry| {
        let path = slashed(entry.path().strip_prefix(&src).ok()?);
        let text = fs::read_to_string(entry.path()).ok()?;
        (!path.starts_with("bundle/")).then(|| (path, code_of(&text)))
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
            code.contains("fn handle(") || ["hooks/mod.rs", "hooks/scene.rs"].contains(&&**path),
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

/// The folders whose modules must not import each other in a circle.
const WITHOUT_CIRCLES: [&str; 2] = ["bundle", "cli"];

/// A module's or an item's names, from the crate's root.
type ItemPath = Vec<String>;

/// The paths that `text` starts with: one, or each of a `use` list. Returns the rest too.
fn spelt_out(text: &str) -> (Vec<ItemPath>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        loop {
            rest = rest.trim_start_matches([',', ' ', '\n', '\r']);
            if let Some(after) = rest.strip_prefix('}') {
                return (all, after);
            }
            let (paths, after) = spelt_out(rest);
            all.extend(paths);
            rest = &after[after.find([',', '}']).unwrap()..];
        }
    }
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    let (mut paths, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), spelt_out);
    for path in &mut paths {
        path.insert(0, name.to_owned());
    }
    (paths, rest)
}

/// What the code of `module` names by a path that starts at `crate` or `super`.
fn named_by(module: &[String], code: &str) -> Vec<ItemPath> {
    let starts = Regex::new(r"[^:\w]((?:crate|super)::)").unwrap();
    let written = starts.captures_iter(code).map(|it| &code[it.get(1).unwrap().start()..]);
    let from_root = |names: ItemPath| {
        let mut path = module.to_vec();
        for name in names {
            match &*name {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                _ => path.push(name),
            }
        }
        path
    };
    written.flat_map(|text| spelt_out(text).0).map(from_root).collect()
}

/// The modules that are on a circle, or between two. A module stands for all inside it, and a parent
/// counts as importing its children.
fn in_circles(modules: &BTreeMap<ItemPath, String>) -> BTreeSet<String> {
    let mut edges = BTreeSet::new();
    for (from, code) in modules {
        edges.insert((from[..from.len() - 1].join("::"), from.join("::")));
        for mut to in named_by(from, code) {
            while !to.is_empty() && !modules.contains_key(&to) {
                to.pop();
            }
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            if shared > 0 && shared < from.len() {
                to.truncate(shared + 1);
                edges.insert((from[..=shared].join("::"), to.join("::")));
            }
        }
    }
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        let before = edges.len();
        edges.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if edges.len() == before {
            return importers;
        }
    }
}

#[test]
fn the_circle_finder_sees_siblings_and_parents() {
    let circles = |files: [(&str, &str); 4]| {
        let path = |name: &str| name.split('/').map(str::to_owned).collect();
        let modules = files.map(|(name, code)| (path(name), format!("\n{code}"))).into();
        in_circles(&modules).into_iter().collect::<Vec<_>>().join(" ")
    };
    let with = |code| {
        circles([("m", ""), ("m/a", "use super::{b::{self, B}};"), ("m/b", ""), ("m/b/c", code)])
    };
    assert_eq!(with("use crate::base::fs;"), "");
    assert_eq!(with("use crate::{base::fs as disk, m::a::A};"), "m::a m::b");
    assert_eq!(with("fn f() { super::super::a::f() }"), "m::a m::b");
    assert_eq!(with("use super::B;"), "m::b m::b::c");
}

#[test]
fn modules_import_each_other_in_no_circle() {
    let src = repository().join("src");
    let mut modules = BTreeMap::new();
    for folder in WITHOUT_CIRCLES {
        let files = ignore::Walk::new(src.join(folder)).flatten().map(|it| it.into_path());
        for file in files.filter(|it| it.extension().is_some_and(|it| it == "rs")) {
            let name = slashed(&file.strip_prefix(&src).unwrap().with_extension(""));
            let path = name.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
            modules.insert(path, code_of(&fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(modules.len() > WITHOUT_CIRCLES.len());
    assert_eq!(in_circles(&modules), BTreeSet::new());
}
