//! Rules exported into someone's project.

use serde_json::json;

use super::{markdown, plugin, writing::repair};
use crate::support::Project;

fn with_rules() -> Project {
    let project = plugin();
    project.file("plugin-src/rules/base.md", "Add @types/node first.\n");
    project
        .file("plugin-src/rules/web.md", markdown("description: Web.\npaths: ['*.ts']", "WEB\n"));
    project.file("app/README.md", "");
    project
}

#[test]
fn their_text_stays_byte_for_byte_around_one_block() {
    for theirs in
        ["# Ours\n\nKeep this.\n", "\u{feff}# Ours\r\n\r\nKeep é.\r\n", "No final newline"]
    {
        let project = with_rules();
        project.file("app/AGENTS.md", theirs).chmod("app/AGENTS.md", 0o755);
        project.targets("export --into app").ok();
        project.append("app/AGENTS.md", "After.").append("plugin-src/rules/base.md", "Second.\n");
        project.targets("export --into app --check").exits(1).says("AGENTS.md: out of date");
        project.targets("export --into app").ok();
        project.targets("export --into app --check").ok();

        let text = project.read("app/AGENTS.md");
        assert!(
            text.starts_with(theirs) && text.ends_with("After.") && text.contains("Second."),
            "{text}"
        );
        assert_eq!(text.matches("piton:begin demo").count(), 1);
        assert_eq!(
            text.matches("\r\n").count() == text.matches('\n').count(),
            theirs.contains('\r')
        );
        crate::support::assert_mode(project.path("app/AGENTS.md"), 0o755);
    }
}

#[test]
fn each_host_gets_its_form_and_removed_rules_go() {
    let project = with_rules();
    project.file("app/.cursor/rules/theirs.mdc", "Theirs.").targets("export --into app").ok();
    assert!(project.read("app/.gemini/rules/demo.md").contains("Add `@types/node` first."));
    assert!(
        project
            .read("app/AGENTS.md")
            .contains("`.cursor/rules/demo-web.mdc`: Web. Applies to: `*.ts`.")
    );
    assert!(project.read("app/.cursor/rules/demo-web.mdc").contains("globs: *.ts\n"));
    project.remove("plugin-src/rules").targets("export --into app").ok();
    assert_eq!(
        project.snapshot("app/.cursor").into_keys().collect::<Vec<_>>(),
        ["rules/theirs.mdc"]
    );
    assert!(!project.read("app/AGENTS.md").contains("@types"));
}

#[test]
fn the_file_stays_within_the_hosts_limit() {
    let project = with_rules();
    for n in 0..50 {
        project.file(
            &format!("plugin-src/rules/r{n}.md"),
            markdown("paths: [src/**]", "A scoped rule.\n"),
        );
    }
    project.file("app/AGENTS.md", "x".repeat(32_000)).targets("export --into app").ok();
    let text = project.read("app/AGENTS.md");
    assert!(text.len() <= 32_768 && text.contains("More rules are in `.cursor/rules/`"));

    project.append("plugin-src/rules/base.md", &"y".repeat(1000));
    project.targets("export --into app").exits(1).says("has room for");
    assert_eq!(project.read("app/AGENTS.md"), text);
}

#[test]
fn links_are_followed_inside_the_project_only() {
    let project = with_rules();
    project
        .file("app/CLAUDE.md", "Shared.\n")
        .link("app/AGENTS.md", "CLAUDE.md")
        .link("app/GEMINI.md", "CLAUDE.md");
    project.targets("export --into app").ok();
    project.targets("export --into app --check").ok();
    assert!(
        project.path("app/AGENTS.md").is_symlink()
            && project.read("app/CLAUDE.md").contains("`@types/node`")
    );

    project
        .file("elsewhere.md", "Keep.")
        .remove("app/GEMINI.md")
        .link("app/GEMINI.md", "../elsewhere.md");
    project.targets("export --into app").exits(2).says("leads outside");
    assert_eq!(project.read("elsewhere.md"), "Keep.");
}

#[test]
fn a_lone_marker_stops_the_export() {
    let project = with_rules();
    let theirs = "Top\n<!-- piton:begin demo -->\nTheir text.\n";
    project.file("app/AGENTS.md", theirs).targets("export --into app").exits(2).says("AGENTS.md:2");
    assert_eq!(project.read("app/AGENTS.md"), theirs);
}

fn with_everything() -> Project {
    let project = with_rules();
    let servers = json!({ "mcpServers": { "db": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/db.js"], "env": { "KEY": "${KEY}" } } } });
    project
        .file("plugin-src/agents/scout.md", markdown("description: d\ntools: Read", "Look."))
        .file("plugin-src/.mcp.json", servers.to_string())
        .file("plugin-src/db.js", "// A server.\n");
    project
}

#[test]
fn target_picks_the_hosts_and_each_gets_skills_agents_and_servers() {
    let project = with_everything();
    project
        .targets("export --into app --target codex")
        .ok()
        .says("2 rules, 1 skill, 1 agent, 1 MCP server");
    assert_eq!(project.markdown("app/.agents/skills/greet/SKILL.md").1, "Say hello.\n");
    assert_eq!(project.toml("app/.codex/agents/scout.toml")["sandbox_mode"], "read-only");
    let script = "./.agents/plugin-files/demo/db.js";
    let server = json!({ "command": "node", "args": [script], "env_vars": ["KEY"] });
    assert_eq!(project.toml("app/.codex/config.toml")["mcp_servers"]["db"], server);
    assert!(
        project.has(&format!("app/{script}"))
            && !project.has("app/.gemini")
            && !project.has("app/GEMINI.md")
    );

    project.targets("export --into app --target cursor,claude").ok();
    assert_eq!(
        project.json("app/.cursor/mcp.json")["mcpServers"]["db"]["env"]["KEY"],
        "${env:KEY}"
    );
    assert_eq!(project.markdown("app/.claude/rules/demo-web.md").0["paths"], json!(["*.ts"]));
    assert_eq!(project.markdown("app/.claude/agents/scout.md").0["tools"], "Read");
    project.targets("export --into app --target codex --check").ok();
    project.append("plugin-src/agents/scout.md", "More.");
    repair(
        &project,
        &project
            .targets("export --into app --target codex --check")
            .exits(1)
            .says("--target codex"),
    );
    project.targets("export --into app --target codex --check").ok();
}

#[test]
fn settings_files_keep_all_that_is_theirs() {
    let project = with_everything();
    let toml = "\u{feff}# Mine.\r\nmodel = \"m\"\r\n\r\n[mcp_servers.own]\r\ncommand = \"own\"\r\n";
    let json = "{\n\t// Mine.\n\t\"theme\": \"dark\"\n}\n";
    project.file("app/.codex/config.toml", toml).file("app/.gemini/settings.json", json);
    project.targets("export --into app").ok();
    assert!(project.read("app/.codex/config.toml").starts_with(toml));
    project.replace("plugin-src/.mcp.json", "node", "bun").targets("export --into app").ok();
    assert!(project.read("app/.gemini/settings.json").contains("bun"));

    let before = project.replace("app/.gemini/settings.json", "bun", "deno").snapshot("app");
    project
        .targets("export --into app")
        .exits(1)
        .says("server `db` that was written or changed by hand");
    assert!(project.snapshot("app") == before);
    project.targets("export --into app --force").ok();

    project.remove("plugin-src/.mcp.json").targets("export --into app").ok();
    assert_eq!(project.read("app/.codex/config.toml"), toml);
    assert_eq!(project.read("app/.gemini/settings.json"), json);
    assert!(!project.has("app/.agents/plugin-files"));
}

#[test]
fn a_projects_own_claude_folder_is_a_source_and_stays_as_it_is() {
    let project = Project::new();
    project
        .file("CLAUDE.md", "OWN-TEXT\n")
        .file(".claude/rules/web/style.md", "STYLE\n")
        .file(".claude/skills/a/SKILL.md", markdown("description: d", "A"))
        .file(".agents/skills/linked/SKILL.md", markdown("description: d", "L"))
        .link(".claude/skills/linked", "../../.agents/skills/linked")
        .file(".claude/worktrees/w/skills/b/SKILL.md", "---\nbroken: true\n")
        .file("agents/model.py", "")
        .file(".mcp.json", r#"{"mcpServers":{"db":{"command":"db"}}}"#);
    let before = project.snapshot(".");
    project.targets("export").ok().says("1 rule, 2 skills, 1 MCP server");
    let after = project.snapshot(".");
    assert!(before.iter().all(|(path, file)| after[path] == *file));
    assert!(
        project.has(".agents/skills/a/SKILL.md") && project.read("AGENTS.md").contains("STYLE")
    );
    assert!(project.read(".gemini/rules/claude.md").starts_with("OWN-TEXT\n\nSTYLE"));
    project.targets("export --source .claude --check").ok();
    project.append(".claude/skills/a/SKILL.md", "!").targets("export --check").exits(1);
}
