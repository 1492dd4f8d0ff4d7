//! The invariants of docs/architecture.md that a program can hold.

use std::fs;

use piton::{base::json::pretty, bundle::config::Config};

use crate::support::{assert_generated, repository};

/// Top to bottom. Modules in one layer do not know each other.
const LAYERS: [&[&str]; 7] = [
    &["cli"],
    &["hooks"],
    &["bundle", "runner"],
    &["floor", "guard", "knowledge", "plan", "queue", "setup", "statusline", "touch"],
    &["state"],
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
        if ["bin", "lib.rs"].contains(&module) {
            continue;
        }
        let own = layer(module).unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"));
        for import in imports(&fs::read_to_string(entry.path()).unwrap()) {
            assert!(import == module || layer(import) > Some(own), "{path:?} imports {import}");
        }
    }
}

#[test]
fn the_published_schemas_are_the_ones_in_use() {
    let plan = schemars::schema_for!(piton::plan::intent::Intent).to_value();
    assert_generated("packaging/schemas/plan.schema.json", &pretty(&plan));
    let config = schemars::schema_for!(piton::state::config::Config).to_value();
    assert_generated("packaging/schemas/config.schema.json", &pretty(&config));
    assert_generated("packaging/schemas/targets.schema.json", &pretty(&Config::schema()));
}
