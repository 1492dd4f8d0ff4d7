//! The gates beside generated drift. Each is turned red, then repaired by the command that it
//! prints.

use super::{MANIFEST, own_plugin, plugin, writing::repair};
use crate::support::Project;

/// Asserts that `gate` alone is red, then repairs it.
#[track_caller]
fn only_red(project: &Project, gate: &str, message: &str) {
    let failure = project.targets("check").exits(1).says(&format!("{gate}: FAILED")).says(message);
    assert_eq!(failure.stdout.matches("FAILED").count(), 1, "{}", failure.stdout);
    repair(project, &failure);
    project.targets("check").ok();
}

#[test]
fn this_repository_passes_them_all() {
    let report = own_plugin().targets("check --json").ok().json();
    let gates: Vec<_> =
        report["gates"].as_array().unwrap().iter().map(|it| it["gate"].as_str().unwrap()).collect();
    assert_eq!(gates, ["generated", "exports", "checksums", "tables", "mirrors", "release"]);
}

#[test]
fn root_marketplaces() {
    let project = own_plugin();
    assert_eq!(
        project.json(".claude-plugin/marketplace.json")["plugins"][0]["source"],
        "./generated/claude"
    );
    only_red(
        project.remove(".agents/plugins/marketplace.json"),
        "generated",
        "marketplace.json: missing",
    );
}

#[test]
fn exported_blocks() {
    only_red(
        own_plugin().replace("AGENTS.md", "Done means checked", "Done"),
        "exports",
        "AGENTS.md: out of date",
    );
}

#[test]
fn rule_checksums() {
    let project = own_plugin();
    project.sh("sha256sum -c packaging/rules.sha256").ok().says("plugin-src/rules/done.md: OK");
    only_red(project.replace("packaging/rules.sha256", "  ", "0  "), "checksums", "rules.sha256");
}

#[test]
fn doc_tables() {
    only_red(
        own_plugin().replace("docs/hosts.md", "| as skills |", "| yes |"),
        "tables",
        "docs/hosts.md",
    );
}

#[test]
fn rule_mirrors() {
    let project = own_plugin();
    project.append("docs/rules/done.md", "More reasons.\n").targets("check").ok();
    project.append("plugin-src/rules/done.md", "And more.\n").targets("build").ok();
    only_red(&project, "mirrors", "changed after this mirror was confirmed");
    assert!(project.read("docs/rules/done.md").contains("More reasons."));

    project.file("plugin-src/rules/new.md", "Be brief.\n").targets("build").ok();
    only_red(&project, "mirrors", "has no mirror");
    project.remove("plugin-src/rules/new.md").targets("build").ok();
    only_red(&project, "mirrors", "its rule is gone");
    project.targets("mirror dnoe").exits(2).says("did you mean `done`?");
}

#[test]
fn changed_content_needs_a_new_version_and_a_changelog_entry() {
    let project = plugin();
    project.file("CHANGELOG.md", "# Changelog\n\n## 1.0.0\n\n- First.\n").targets("build").ok();
    project.commit("Release").git("tag v1.0.0");
    project.file("README.md", "Not shipped.").targets("check").ok();

    project.append("plugin-src/skills/greet/SKILL.md", "Smile.\n").targets("build").ok();
    only_red(project.commit("Smile when greeting"), "release", "hosts cache by version");
    assert_eq!(
        project.read("CHANGELOG.md"),
        "# Changelog\n\n## 1.0.1\n\n- Smile when greeting\n\n## 1.0.0\n\n- First.\n"
    );

    project.replace(MANIFEST, "1.0.1", "1.1.0").targets("build").ok();
    only_red(&project, "release", "no entry for 1.1.0");
}

#[test]
fn bump_changes_the_version_everywhere_and_nothing_else() {
    let project = own_plugin();
    project.file("CHANGELOG.md", "# Changelog\n\n## Unreleased\n\n- Earlier.\n");
    let manifest = project.read(MANIFEST);
    let old = env!("CARGO_PKG_VERSION");
    project.targets("bump 9.1.0 --note Later.").ok();
    project.targets("check").ok();
    assert_eq!(project.read(MANIFEST), manifest.replace(old, "9.1.0"));
    assert_eq!(project.read("CHANGELOG.md"), "# Changelog\n\n## 9.1.0\n\n- Later.\n- Earlier.\n");
    assert_eq!(project.toml("Cargo.toml")["package"]["version"], "9.1.0");
    assert!(project.read("Cargo.lock").contains("name = \"piton\"\nversion = \"9.1.0\""));
    assert_eq!(project.json("generated/gemini/gemini-extension.json")["version"], "9.1.0");
    project.targets("bump 9.0.0").exits(1).says("older");
    only_red(project.replace("Cargo.toml", "9.1.0", "9.2.0"), "release", "its version is 9.2.0");
}

#[test]
fn failures_become_github_annotations() {
    let project = own_plugin();
    project.remove("generated/gemini/GEMINI.md");
    project
        .targets("check --format github")
        .exits(1)
        .says("::error file=generated/gemini/GEMINI.md,line=1");
}

#[test]
fn bump_moves_every_version_that_stands_beside_the_plugins() {
    let project = plugin();
    let package = "{\r\n\t\"name\": \"@me/kit\",\r\n\t\"version\": \"1.0.0\"\r\n}\r\n";
    let lock = r#"{ "version": "1.0.0", "packages": { "": { "version": "1.0.0" }, "node_modules/x": { "version": "1.0.0" } } }"#;
    project
        .file("package.json", package)
        .file("package-lock.json", lock)
        .file("plugin-src/.kimi-plugin/plugin.json", r#"{ "name": "demo", "version": "0.9.0" }"#)
        .file("plugin-src/package.json", r#"{ "name": "server", "version": "7.0.0" }"#);
    project.commit("Start").targets("bump minor").ok();
    assert_eq!(project.read("package.json"), package.replace("1.0.0", "1.1.0"));
    assert_eq!(project.read("package-lock.json"), lock.replacen("1.0.0", "1.1.0", 2));
    assert_eq!(project.json("plugin-src/.kimi-plugin/plugin.json")["version"], "1.1.0");
    assert_eq!(project.json("plugin-src/package.json")["version"], "7.0.0");
}

#[test]
fn what_no_host_loads_needs_no_new_version() {
    let project = plugin();
    project.commit("Release").git("tag v1.0.0");
    project
        .file("plugin-src/README.md", "x")
        .file("plugin-src/tests/a.sh", "x")
        .targets("build --in-place")
        .ok();
    project.targets("check").ok().says("release: ok");
}
