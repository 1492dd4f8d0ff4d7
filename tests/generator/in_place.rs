//! `--in-place`: manifests beside the source.

use serde_json::json;

use super::{markdown, markets::market, writing::repair};
use crate::support::Project;

const CODEX: &str = ".codex-plugin/plugin.json";
const BUILD: &str = "build --in-place --target claude,codex,cursor,gemini,antigravity";

fn at_root() -> Project {
    let project = Project::new();
    project
        .file(".claude-plugin/plugin.json", r#"{ "name": "demo", "version": "1.0.0" }"#)
        .file("skills/greet/SKILL.md", markdown("name: greet\ndescription: Greets.", "Hello.\n"))
        .file("skills/greet/notes.md", "Notes.\n");
    project
}

/// Builds, and returns the new files. None that was there may change.
fn added(project: &Project, line: &str) -> Vec<String> {
    let before = project.snapshot(".");
    project.targets(line).ok();
    let mut after = project.snapshot(".");
    for (path, file) in before {
        assert!(after.remove(&path) == Some(file), "{path} changed");
    }
    after.into_keys().collect()
}

#[test]
fn a_repository_gains_a_handful_of_files_that_point_at_the_source() {
    let project = at_root();
    project.file("GEMINI.md", "@./skills/greet/SKILL.md\n");
    let wanted = [
        ".agents/plugins/marketplace.json",
        ".claude-plugin/marketplace.json",
        CODEX,
        ".cursor-plugin/marketplace.json",
        ".cursor-plugin/plugin.json",
        "gemini-extension.json",
        "packaging/in-place.lock",
    ];
    assert_eq!(added(&project, BUILD), wanted);
    assert_eq!(project.json(CODEX)["skills"], "./skills/");
    assert_eq!(project.json(wanted[0])["plugins"][0]["source"]["path"], "./");
    assert_eq!(project.json("gemini-extension.json")["contextFileName"], "GEMINI.md");
    project.targets("build").ok().says("the host cannot share a folder");

    project.targets("check").ok();
    project.replace(".claude-plugin/plugin.json", "1.0.0", "1.1.0");
    repair(&project, &project.targets("check").exits(1).says(CODEX));
    assert!(!project.has("generated"));
    project.append(CODEX, " ").targets("build").exits(1).says("changed by hand");
}

#[test]
fn only_what_must_differ_is_added() {
    let project = at_root();
    let hidden = markdown("description: d\ndisable-model-invocation: true", "b");
    project
        .file("skills/quiet/SKILL.md", &hidden)
        .file("skills/own/SKILL.md", &hidden)
        .file("skills/own/agents/openai.yaml", "interface:\n  display_name: Own\n")
        .file("skills/run/SKILL.md", markdown("description: d", "Run ${CLAUDE_PLUGIN_ROOT}/run.sh"))
        .file("run.sh", "")
        .file("commands/ship.md", markdown("description: d", "Ship $ARGUMENTS"));
    let mut new = added(&project, "build --in-place --target codex");
    new.retain(|path| path.contains("skills/"));
    let wanted = [
        ".codex-plugin/skills/own/SKILL.md",
        ".codex-plugin/skills/own/agents/openai.yaml",
        ".codex-plugin/skills/run/SKILL.md",
        ".codex-plugin/skills/ship/SKILL.md",
        "skills/quiet/agents/openai.yaml",
    ];
    assert_eq!(new, wanted);
    let manifest = project.json(CODEX);
    assert_eq!(
        manifest["skills"],
        json!(["./skills/greet", "./skills/quiet", "./.codex-plugin/skills/"])
    );
    assert_eq!(manifest["commands"], json!([]));
    let body = project.markdown(wanted[2]).1;
    assert!(body.contains("`../../../skills/run`") && body.ends_with("Run ../../run.sh"), "{body}");

    // What was added is no source, and goes when its cause does.
    project.targets("check --in-place --target codex").ok();
    project.replace("skills/quiet/SKILL.md", "true", "false").targets("build --in-place").ok();
    assert!(!project.has("skills/quiet/agents"));
}

#[test]
fn a_first_run_takes_over_what_hand_kept_manifests_say() {
    let project = at_root();
    let hook =
        json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }] } });
    let codex = json!({ "name": "demo", "version": "0.9.0", "skills": "./skills", "hooks": {}, "interface": { "brandColor": "#F00" } });
    let entry = json!({ "name": "demo", "source": { "source": "url", "url": "./" }, "policy": { "installation": "AVAILABLE" } });
    project
        .file("hooks/hooks.json", hook.to_string())
        .file(CODEX, format!("\u{feff}{codex}\r\n"))
        .file(
            ".agents/plugins/marketplace.json",
            json!({ "name": "demo-dev", "plugins": [entry] }).to_string(),
        )
        .file("gemini-extension.json", r#"{ "name": "demo", "contextFileName": "START.md" }"#)
        .file("rules/base.md", "Be brief.\n");
    project
        .targets("build --out ../apart")
        .ok()
        .says("says what no bundle does")
        .says("interface.brandColor");

    project.targets(BUILD).ok().says("where it said: version 0.9.0");
    let saved = project.json("packaging/targets.json")["overrides"]["codex"][CODEX].clone();
    assert_eq!(saved, json!({ "hooks": {}, "interface": { "brandColor": "#F00" } }));
    let manifest = project.json(CODEX);
    let list = project.json(".agents/plugins/marketplace.json");
    assert_eq!((&manifest["hooks"], &manifest["version"]), (&json!({}), &json!("1.0.0")));
    assert_eq!(
        (&list["name"], &list["plugins"][0]["policy"]),
        (&json!("demo-dev"), &entry["policy"])
    );
    assert_eq!(
        project.json("gemini-extension.json")["contextFileName"],
        json!(["START.md", ".gemini-plugin/GEMINI.md"])
    );
    project.targets(BUILD).ok().says("0 files changed");

    // The bundles say it too now.
    project.targets("build --out ../apart").ok().never_says("no bundle does");
    assert_eq!(project.json(&format!("../apart/codex/{CODEX}"))["interface"]["brandColor"], "#F00");
}

#[test]
fn a_file_of_the_authors_is_never_replaced_even_by_force() {
    let project = at_root();
    project
        .file("commands/ship.md", markdown("description: d", "b"))
        .file("commands/ship.toml", "mine = 1\n");
    project.targets("build --in-place --force").ok().says("a file of yours stands there");
    assert_eq!(project.read("commands/ship.toml"), "mine = 1\n");
}

#[test]
fn claude_gets_a_templates_result_beside_it() {
    let project = at_root();
    project.file("skills/t/SKILL.md.tera", markdown("description: d", "On {{ target }}."));
    project.targets(BUILD).ok();
    assert_eq!(project.markdown("skills/t/SKILL.md").1, "On claude.");
    assert!(project.markdown(".codex-plugin/skills/t/SKILL.md").1.ends_with("On codex."));
    project.targets(&BUILD.replace("build", "check")).ok();
}

#[test]
fn a_plugin_in_a_folder_is_listed_at_its_repositorys_root() {
    let project = super::plugin();
    project
        .file("plugin-src/.codex-plugin/plugin.json", r#"{ "name": "demo", "license": "MIT" }"#)
        .commit("Start");
    project.targets("build --in-place").ok().says("installs only a repository's root");
    assert_eq!(
        project.json(".agents/plugins/marketplace.json")["plugins"][0]["source"]["path"],
        "./plugin-src"
    );
    assert_eq!(project.json(&format!("plugin-src/{CODEX}"))["license"], "MIT");
    project.targets("check").ok();
}

#[test]
fn a_marketplace_keeps_its_own_list_and_gains_the_others() {
    let project = market();
    let new = added(&project, "build --in-place");
    assert!(
        new.contains(&format!("plugins/bare/{CODEX}")) && !new.iter().any(|it| it.contains("zig")),
        "{new:?}"
    );
    assert_eq!(
        project.json(".agents/plugins/marketplace.json")["plugins"][1]["source"]["path"],
        "./plugins/bare"
    );
    project.targets("check").ok();
    project.targets("build --in-place --source plugins/one").exits(2).says("--source .");
}

#[test]
fn gemini_gets_a_branch_with_its_manifest_at_the_root() {
    let project = at_root();
    project.targets(BUILD).ok();
    project.commit("Start").targets("release --out ../files").ok().says("release-gemini");
    let files = project.git("ls-tree -r --name-only release-gemini").ok().stdout;
    assert_eq!(
        files,
        ".gitattributes\ngemini-extension.json\nskills/greet/SKILL.md\nskills/greet/notes.md\n"
    );
}
