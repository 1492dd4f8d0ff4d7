//! What skills, agents, commands and rules become on each host.

use serde_json::json;

use super::{MANIFEST, TARGETS, markdown, own_plugin, plugin};
use crate::support::repository;

#[test]
fn a_body_survives_every_target() {
    let body = "{{ x }} {% y %} C:\\new \\u0041 \"\"\" ''' \t\n---\nlast line\\";
    let project = plugin();
    for path in ["skills/s/SKILL.md", "agents/a.md", "commands/c.md", "rules/r.md"] {
        project.file(&format!("plugin-src/{path}"), markdown("description: d", body));
    }
    project.targets("build").ok();
    let skills = TARGETS.map(|target| format!("{target}/skills/s/SKILL.md"));
    let others = [
        "claude/agents/a.md",
        "cursor/agents/a.md",
        "gemini/agents/a.md",
        "antigravity/agents/a.md",
        "claude/commands/c.md",
        "cursor/commands/c.md",
        "codex/skills/c/SKILL.md",
        "cursor/rules/r.mdc",
        "antigravity/rules/r.md",
    ];
    for path in skills.iter().map(String::as_str).chain(others) {
        assert_eq!(project.markdown(&format!("generated/{path}")).1, body, "{path}");
    }
    assert_eq!(project.toml("generated/gemini/commands/c.toml")["prompt"], body);
    assert_eq!(project.toml("generated/codex/agents/a.toml")["developer_instructions"], body);
    assert!(project.read("generated/gemini/GEMINI.md").contains(body));
    assert!(project.read("generated/agents-md/AGENTS.md").contains(body));
}

#[test]
fn assets_keep_their_bytes_and_mode() {
    let project = plugin();
    project
        .file("plugin-src/skills/greet/logo.png", b"\x89PNG\r\n\x00\xff")
        .file("plugin-src/data/t.csv", "a\r\nb\r\n");
    project.script("plugin-src/skills/greet/scripts/run.sh", "#!/bin/sh\n");
    project.targets("build").ok();
    let source = project.snapshot("plugin-src");
    for target in TARGETS {
        let bundle = project.snapshot(&format!("generated/{target}"));
        for path in ["skills/greet/logo.png", "data/t.csv", "skills/greet/scripts/run.sh"] {
            assert_eq!(bundle[path], source[path], "{target}/{path}");
        }
    }
}

#[test]
fn agent_fields_are_mapped_or_reported() {
    let project = plugin();
    let header = "name: r\ndescription: d\nmodel: sonnet\ncolor: red\nmaxTurns: 5\ntools: Read, TodoWrite, Bash(git log:*)";
    project.file("plugin-src/agents/r.md", markdown(header, "b"));
    (project.targets("build").ok())
        .says("field `color` left out")
        .says("model `sonnet` left out")
        .says("tool `TodoWrite` left out")
        .says("tool `Bash` left out: the host cannot narrow it");
    let wanted = json!({ "name": "r", "description": "d", "tools": ["read_file"], "max_turns": 5 });
    assert_eq!(project.markdown("generated/gemini/agents/r.md").0, wanted);
    assert_eq!(project.markdown("generated/claude/agents/r.md").0["color"], "red");
}

#[test]
fn a_read_only_agent_never_becomes_a_writing_one() {
    for restriction in
        ["tools: Read", "tools: TodoWrite", "disallowedTools: Write, Edit", "tools: Write(docs/**)"]
    {
        let project = plugin();
        project.file(
            "plugin-src/agents/r.md",
            markdown(&format!("description: d\n{restriction}"), "b"),
        );
        project.targets("build").ok();
        assert_eq!(project.markdown("generated/cursor/agents/r.md").0["readonly"], true);
        assert_eq!(project.toml("generated/codex/agents/r.toml")["sandbox_mode"], "read-only");
        for target in ["gemini", "antigravity"] {
            let tools =
                project.markdown(&format!("generated/{target}/agents/r.md")).0["tools"].clone();
            let text = tools.to_string();
            assert!(
                tools.is_array() && !text.contains("write") && !text.contains("replace"),
                "{restriction}: {text}"
            );
        }
    }
}

#[test]
fn commands_take_each_hosts_form() {
    let project = plugin();
    let header = "description: d\ndisable-model-invocation: true";
    project
        .file("plugin-src/commands/git/sync.md", markdown(header, "On !`git branch`: $ARGUMENTS"));
    project.file("plugin-src/commands/greet.md", markdown("description: d", "b"));
    project.targets("build").ok().says("`$ARGUMENTS` stays as written");
    assert_eq!(
        project.toml("generated/gemini/commands/git/sync.toml")["prompt"],
        "On !{git branch}: {{args}}"
    );
    assert!(
        project
            .read("generated/codex/skills/git-sync/agents/openai.yaml")
            .contains("allow_implicit_invocation: false")
    );
    assert!(project.has("generated/codex/skills/greet-command/SKILL.md"));
}

#[test]
fn paths_in_a_skill_point_at_the_installed_files() {
    let project = plugin();
    project.file("plugin-src/scripts/a.sh", "").file("plugin-src/skills/greet/b.md", "");
    let body =
        "${CLAUDE_PLUGIN_ROOT}/scripts/a.sh ${CLAUDE_SKILL_DIR}/b.md; about ${CLAUDE_PLUGIN_ROOT}";
    project.file("plugin-src/skills/greet/SKILL.md", markdown("description: d", body));
    project.targets("build").ok();
    let body_on = |target| project.markdown(&format!("generated/{target}/skills/greet/SKILL.md")).1;
    assert_eq!(body_on("claude"), body);
    assert_eq!(body_on("codex"), "../../scripts/a.sh ./b.md; about ${CLAUDE_PLUGIN_ROOT}");
    assert!(
        body_on("gemini")
            .starts_with("${extensionPath}/scripts/a.sh ${extensionPath}/skills/greet/b.md")
    );
}

#[test]
fn each_tier_of_rule_arrives_as_its_host_allows() {
    let project = plugin();
    project.file("plugin-src/rules/base.md", "Add @types/node first.\n");
    project.file(
        "plugin-src/rules/web.md",
        markdown("description: Web.\npaths: src/*.{ts,tsx}, *.css", "WEB\n"),
    );
    project.file(
        "plugin-src/rules/db.md",
        markdown("description: Data.\nsignals: [migrations]", "DB\n"),
    );
    project
        .file("plugin-src/rules/rare.md", markdown("description: Rare.\ntier: request", "RARE\n"));
    project.file("plugin-src/rules/mine.md", markdown("portable: false", "MINE\n"));
    project.targets("build").ok().says("not portable");

    assert_eq!(project.read("generated/gemini/GEMINI.md"), "Add `@types/node` first.\n");
    assert!(
        project
            .read("generated/cursor/rules/web.mdc")
            .starts_with("---\nglobs: src/*.ts,src/*.tsx,*.css\n")
    );
    let trigger = |rule| {
        project.markdown(&format!("generated/antigravity/rules/{rule}.md")).0["trigger"].clone()
    };
    assert_eq!(
        ["base", "web", "db", "rare"].map(trigger),
        ["always_on", "glob", "model_decision", "model_decision"]
    );
    assert_eq!(
        project.markdown("generated/codex/skills/rule-db/SKILL.md").0["description"],
        "Data. Applies to: migrations."
    );
    let agents = project.read("generated/agents-md/AGENTS.md");
    assert!(
        agents.contains("Add @types/node")
            && agents.contains("`rules/rare.md`: Rare.")
            && !agents.contains("RARE")
    );
    for target in TARGETS {
        let files = project.snapshot(&format!("generated/{target}"));
        let has_it =
            files.values().any(|(bytes, _)| String::from_utf8_lossy(bytes).contains("MINE"));
        assert_eq!(has_it, target == "claude", "{target}");
    }
}

#[test]
fn cursor_gets_only_what_its_closed_schema_takes() {
    let project = plugin();
    let author = json!({ "name": "Demo team", "url": "https://example.com" });
    project.file(
        MANIFEST,
        json!({ "name": "My_Demo", "author": author, "homepage": "none yet" }).to_string(),
    );
    project.file("plugin-src/.claude-plugin/icon.png", "png");
    project.targets("build").ok();
    let wanted =
        json!({ "name": "my-demo", "author": { "name": "Demo team" }, "logo": "assets/icon.png" });
    assert_eq!(project.json("generated/cursor/.cursor-plugin/plugin.json"), wanted);
    assert_eq!(project.read("generated/cursor/assets/icon.png"), "png");

    // Cursor's own schemas are not ours to commit. Where a copy stands beside the repository, use
    // it too.
    let schemas = repository().join("../shared/hosts/schemas/cursor");
    let files = [
        ("plugin", "generated/cursor/.cursor-plugin/plugin.json"),
        ("marketplace", "generated/.cursor-plugin/marketplace.json"),
    ];
    for (name, path) in files.into_iter().filter(|_| schemas.is_dir()) {
        let schema = std::fs::read_to_string(schemas.join(format!("{name}.schema.json"))).unwrap();
        for project in [&project, &own_plugin()] {
            jsonschema::validate(&serde_json::from_str(&schema).unwrap(), &project.json(path))
                .unwrap();
        }
    }
}

#[test]
fn a_projects_host_policy_is_merged_over_the_built_in_one() {
    let project = plugin();
    project.file(
        "plugin-src/agents/a.md",
        markdown("description: d\nmodel: sonnet\ntools: Read", "b"),
    );
    project.file(
        "packaging/targets.json",
        r#"{ "targets": { "gemini": { "models": { "sonnet": "pro" } } } }"#,
    );
    project.targets("build").ok();
    let (fields, _) = project.markdown("generated/gemini/agents/a.md");
    assert_eq!((&fields["model"], &fields["tools"]), (&json!("pro"), &json!(["read_file"])));
    project.file("packaging/targets.json", "{\n  \"polcy\": {}\n}");
    project.targets("build").exits(2).says("targets.json:2").says("did you mean `policy`?");
    project.file("packaging/targets.json", r#"{ "targets": { "gemni": {} } }"#);
    project.targets("build").exits(2).says("did you mean `gemini`?");
}

#[test]
fn a_hidden_skill_with_settings_of_its_own_stays_hidden_in_codex() {
    let project = plugin();
    project.file(
        "plugin-src/skills/h/SKILL.md",
        markdown("description: d\ndisable-model-invocation: true", "b"),
    );
    project.file(
        "plugin-src/skills/h/agents/openai.yaml",
        "\u{feff}interface:\r\n  display_name: H\r\n",
    );
    project.targets("build").ok();
    assert_eq!(
        project.read("generated/codex/skills/h/agents/openai.yaml"),
        "interface:\n  display_name: H\npolicy:\n  allow_implicit_invocation: false\n"
    );
}

#[test]
fn rules_past_one_hosts_limit_stop_no_bundle() {
    let project = plugin();
    project.file("plugin-src/rules/long.md", format!("{}LAST\n", "A long rule.\n".repeat(3400)));
    project.targets("build").ok().says("host-limit").says("longer than some hosts read");
    for path in ["gemini/GEMINI.md", "agents-md/AGENTS.md", "cursor/rules/long.mdc"] {
        assert!(project.read(&format!("generated/{path}")).contains("LAST"), "{path}");
    }
}
