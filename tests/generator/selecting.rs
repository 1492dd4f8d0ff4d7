//! Which of a folder's files a bundle holds.

use serde_json::json;

use super::{MANIFEST, markdown, plugin};
use crate::support::Project;

/// Beside the manifest and the skill that every test's plugin has.
fn carried(project: &Project) -> Vec<String> {
    project.targets("build --target claude").ok();
    let files = project.snapshot("generated/claude").into_keys();
    files
        .filter(|it| ![".claude-plugin/plugin.json", "skills/greet/SKILL.md"].contains(&&**it))
        .collect()
}

#[test]
fn what_the_repository_ignores_is_in_no_bundle_unless_it_is_committed() {
    let project = plugin();
    project
        .file(".gitignore", "\u{feff}*.log\r\n/plugin-src/dist/\r\n")
        .file("plugin-src/skills/.gitignore", "!kept.log\n");
    for path in ["run.log", "skills/kept.log", "dist/app.js", "dist/app.map", "mine.txt"] {
        project.file(&format!("plugin-src/{path}"), "x");
    }
    project.commit("Start").git("add -f plugin-src/dist/app.js").ok();
    project.git("rm -q --cached plugin-src/mine.txt").ok();
    project.file(".git/info/exclude", "mine.txt\n");
    assert_eq!(
        carried(&project),
        ["dist/app.js", "mine.txt", "skills/.gitignore", "skills/kept.log"]
    );
    project.targets("build").ok().says("ignored by git  dist/app.map, run.log");
}

#[test]
fn tests_ci_and_other_hosts_stay_out_are_listed_and_can_be_put_back() {
    let project = plugin();
    for path in [
        "tests/a.sh",
        "tests/data/b",
        ".gitlab-ci.yml",
        ".kimi-plugin/plugin.json",
        "skills/greet/tests/c",
    ] {
        project.file(&format!("plugin-src/{path}"), "x");
    }
    assert_eq!(carried(&project), ["skills/greet/tests/c"]);
    let left_out = json!([
        { "path": ".gitlab-ci.yml", "why": "repository" },
        { "path": ".kimi-plugin", "why": "other-host" },
        { "path": "tests", "why": "tests" },
    ]);
    assert_eq!(project.targets("build --json").ok().json()["leftOut"], left_out);
    project.file("packaging/targets.json", r#"{ "include": ["tests/data/*", ".gitlab-ci.yml"] }"#);
    assert_eq!(carried(&project), [".gitlab-ci.yml", "skills/greet/tests/c", "tests/data/b"]);
}

#[test]
fn what_the_plugin_refers_to_comes_along() {
    let project = plugin();
    project.file(MANIFEST, r#"{ "name": "demo", "commands": "./.claude/commands" }"#);
    let body =
        "Run \"${CLAUDE_PLUGIN_ROOT}\"/tests/a.sh and read [b](../../e2e/b.md). Add tests/c.sh.";
    project.file("plugin-src/.claude/commands/ship.md", markdown("description: d", body));
    for path in ["tests/a.sh", "e2e/b.md", "tests/c.sh", ".claude/settings.local.json"] {
        project.file(&format!("plugin-src/{path}"), "x");
    }
    assert_eq!(carried(&project), [".claude/commands/ship.md", "e2e/b.md", "tests/a.sh"]);
    project.targets("build").ok();
    assert!(project.has("generated/codex/skills/ship/SKILL.md"));
}

#[test]
fn exclude_is_relative_to_the_source() {
    let project = plugin();
    project
        .file("plugin-src/README.md", "x")
        .file("packaging/targets.json", r#"{ "exclude": ["*.md"] }"#);
    assert_eq!(carried(&project), [""; 0]);
    assert!(project.has("generated/claude/skills/greet/SKILL.md"));
    project.file("packaging/targets.json", r#"{ "exclude": ["**/*.md"] }"#);
    project.targets("build").ok().says("empty-plugin").says("skills/greet/SKILL.md");
    project
        .file("packaging/targets.json", r#"{ "exclude": ["[a"] }"#)
        .targets("build")
        .exits(2)
        .says("`exclude`");
}
