//! What an author says per host: overrides, templates and the list of targets.

use serde_json::{Value, json};

use super::{markdown, markets::market, plugin};
use crate::support::Project;

fn configured<'p>(project: &'p Project, config: &Value) -> &'p Project {
    project.file("packaging/targets.json", config.to_string())
}

#[test]
fn any_key_field_or_file_can_differ_for_one_host() {
    let project = plugin();
    project
        .file("plugin-src/agents/a.md", markdown("description: d", "b"))
        .file("plugin-src/big.bin", "x");
    project.file("packaging/other.md", "Other.\n");
    let codex = json!({
        ".codex-plugin/plugin.json": { "description": null, "interface": { "category": "Tools" } },
        ".agents/plugins/marketplace.json": { "plugins": { "demo": { "category": "Tools" } } },
        "skills/*/SKILL.md": { "description": "For all.", "license": "MIT" },
        "skills/greet/SKILL.md": { "description": "For this." },
        "agents/a.toml": { "model": "fast" },
        "big.bin": null,
        "docs/new.md": "packaging/other.md",
        "gone.json": { "a": 1 },
    });
    let config = json!({ "overrides": { "codex": codex, "gemini": { "agents/a.md": "packaging/other.md" } } });
    configured(&project, &config).targets("build").ok().says("no generated file `gone.json`");

    let manifest = project.json("generated/codex/.codex-plugin/plugin.json");
    assert!(
        manifest.get("description").is_none() && manifest["interface"]["displayName"] == "demo"
    );
    assert_eq!(manifest["interface"]["category"], "Tools");
    assert_eq!(
        project.json("generated/.agents/plugins/marketplace.json")["plugins"][0]["category"],
        "Tools"
    );
    let fields = json!({ "name": "greet", "description": "For this.", "license": "MIT" });
    assert_eq!(
        project.markdown("generated/codex/skills/greet/SKILL.md"),
        (fields, "Say hello.\n".into())
    );
    assert_eq!(project.toml("generated/codex/agents/a.toml")["model"], "fast");
    assert!(!project.has("generated/codex/big.bin") && project.has("generated/cursor/big.bin"));
    for path in ["codex/docs/new.md", "gemini/agents/a.md"] {
        assert_eq!(project.read(&format!("generated/{path}")), "Other.\n");
    }
    assert_eq!(
        project.markdown("generated/cursor/skills/greet/SKILL.md").0["description"],
        "Greets."
    );

    configured(&project, &json!({ "overrides": { "codex": { "big.bin": { "a": 1 } } } }));
    project.targets("build").exits(2).says("the override of `big.bin`");
}

#[test]
fn in_a_marketplace_the_plugins_folder_comes_first() {
    let project = market();
    let codex = json!({ "plugins/one/skills/a/SKILL.md": { "description": "Mine." } });
    configured(&project, &json!({ "overrides": { "codex": codex } }))
        .targets("build --in-place")
        .ok();
    assert_eq!(
        project.markdown("plugins/one/.codex-plugin/skills/a/SKILL.md").0["description"],
        "Mine."
    );
}

#[test]
fn templates_include_other_files() {
    let project = plugin();
    project.file(
        "plugin-src/agents/_tools.md",
        "{% if target == 'codex' %}Patch & go.{% else %}Edit.{% endif %}",
    );
    let template = markdown("description: d", "{% include \"agents/_tools.md\" %}\n");
    project.file("plugin-src/skills/t/SKILL.md.tera", template).targets("build").ok();
    assert_eq!(project.markdown("generated/codex/skills/t/SKILL.md").1, "Patch & go.\n");
    assert!(!project.has("generated/claude/agents"), "the part became an agent");

    project.file("plugin-src/agents/_tools.md", "{% include \"agents/_tools.md\" %}");
    project.targets("build").exits(2).says("Circular");
    project.remove("plugin-src/agents").targets("build").exits(2).says("agents/_tools.md");
}

#[test]
fn a_rule_that_is_empty_for_a_host_gives_it_no_rule_and_no_hook() {
    for header in ["", "---\ndescription: d\n---\n"] {
        let project = plugin();
        let rule = format!("{header}{{% if target == 'cursor' %}}Only here.{{% endif %}}\n");
        project.file("plugin-src/rules/r.md.tera", rule).targets("build").ok();
        let files = project.snapshot("generated").into_keys();
        let about_rules: Vec<_> = files
            .filter(|it| it.contains("rule") || it.contains("hooks") || it.contains("GEMINI"))
            .collect();
        assert_eq!(about_rules, ["cursor/rules/r.mdc"]);
    }
}

#[test]
fn the_choice_of_targets_can_be_saved() {
    let project = plugin();
    let hint = r#"put { "only": ["codex"] } in packaging/targets.json"#;
    project.targets("build --target codex").ok().says(hint);
    project.targets("check").exits(1).says(hint);
    configured(&project, &json!({ "only": ["codex"] })).targets("check").ok();

    configured(&project, &json!({ "only": ["gemini"] })).targets("build").ok();
    assert!(project.has("generated/gemini") && !project.has("generated/codex"));
}
