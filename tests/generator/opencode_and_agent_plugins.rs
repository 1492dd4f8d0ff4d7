//! The OpenCode package, and the Agent Plugins standard.

use serde_json::{Value, json};

use super::{markdown, plugin};
use crate::support::{Project, repository};

const MANIFEST: &str = "generated/opencode/.opencode-plugin/plugin.json";
const IN_PLACE: &str = "build --in-place --target opencode";

/// A plugin at a repository's root.
fn at_root() -> Project {
    let project = Project::new();
    project
        .file(".claude-plugin/plugin.json", r#"{ "name": "demo", "version": "1.0.0" }"#)
        .file("skills/greet/SKILL.md", markdown("name: greet\ndescription: Greets.", "Hello.\n"));
    project
}

fn with_servers(servers: &Value) -> Project {
    let project = plugin();
    project.file("plugin-src/.mcp.json", json!({ "mcpServers": servers }).to_string());
    project
}

#[test]
fn opencode_gets_a_hidden_skill_as_a_command_and_rules_by_their_tier() {
    let project = plugin();
    let hidden = "description: Deploys.\ndisable-model-invocation: true";
    project
        .file("plugin-src/skills/deploy/SKILL.md", markdown(hidden, "Deploy $ARGUMENTS.\n"))
        .file("plugin-src/skills/deploy/steps.txt", "1\n")
        .file("plugin-src/commands/git/log.md", markdown("description: Logs.", "Show $0.\n"))
        .file("plugin-src/rules/base.md", "Be brief.\n")
        .file("plugin-src/rules/sql.md", markdown("paths: '*.sql'", "No stars.\n"));
    project.targets("build --target opencode").ok().says("there is no `$0`");
    let commands = json!({
        "demo:git-log": { "description": "Logs.", "file": "commands/git-log.md" },
        "demo:deploy": { "description": "Deploys.", "folder": "skills/deploy", "file": "skills/deploy/SKILL.md" },
    });
    let manifest = project.json(MANIFEST);
    assert_eq!(manifest["commands"], commands);
    assert_eq!(manifest["skills"], json!(["skills/greet", "skills/rule-sql"]));
    assert_eq!(project.read("generated/opencode/.opencode-plugin/rules.md"), "Be brief.\n");
    assert!(project.has("generated/opencode/skills/deploy/steps.txt"));
}

#[test]
fn an_opencode_agent_is_only_ever_denied_tools() {
    let project = plugin();
    let agent = |name: &str, tools: &str| {
        let header = format!("name: {name}\ndescription: Works.\ncolor: blue\n{tools}");
        project.file(&format!("plugin-src/agents/{name}.md"), markdown(&header, "Work.\n"));
    };
    agent("reader", "tools: Read, Bash(git log:*)");
    agent("careful", "disallowedTools: Write");
    agent("plan", "maxTurns: 5");
    project.targets("build --target opencode").ok();
    let agents = &project.json(MANIFEST)["agents"];
    let reader = &agents["demo:reader"];
    let careful = &agents["demo:careful"]["permission"];
    assert_eq!(reader["only"], json!(["read"]));
    for name in ["bash", "edit", "task", "*_*"] {
        assert_eq!(reader["permission"][name], "deny");
    }
    assert!(reader["permission"]["read"].is_null() && !agents.to_string().contains("allow"));
    assert_eq!((&careful["edit"], &careful["bash"]), (&json!("deny"), &Value::Null));
    let plan = json!({ "description": "Works.", "mode": "subagent", "steps": 5, "file": "agents/plan.md" });
    assert_eq!(agents["demo:plan"], plan);
}

#[test]
fn overrides_reach_what_opencode_reads() {
    let project = plugin();
    let overrides = json!({ "agents/a.md": { "model": "x/y" }, "agents/b.md": null });
    project
        .file("plugin-src/agents/a.md", markdown("name: a\ndescription: A.", "A.\n"))
        .file("plugin-src/agents/b.md", markdown("name: b\ndescription: B.", "B.\n"))
        .file(
            "packaging/targets.json",
            json!({ "overrides": { "opencode": overrides } }).to_string(),
        );
    project.targets("build --target opencode").ok();
    let agents = &project.json(MANIFEST)["agents"];
    assert_eq!((&agents["demo:a"]["model"], &agents["demo:b"]), (&json!("x/y"), &Value::Null));
}

#[test]
fn the_opencode_package_keeps_what_the_plugins_own_says() {
    let project = plugin();
    let mut own = json!({ "type": "module", "dependencies": { "zod": "4" }, "files": ["lib"] });
    project.file("plugin-src/package.json", own.to_string());
    project.targets("build --target opencode").ok();
    let wanted = json!({
        "name": "demo",
        "version": "1.0.0",
        "description": "A demo.",
        "type": "module",
        "dependencies": { "zod": "4" },
        "main": ".opencode-plugin/plugin.mjs",
    });
    assert_eq!(project.json("generated/opencode/package.json"), wanted);

    own["main"] = "server.js".into();
    project.file("plugin-src/package.json", own.to_string()).file("plugin-src/server.js", "");
    project.targets("build --target opencode").ok();
    let package = project.json("generated/opencode/package.json");
    let exports = json!({ ".": "./server.js", "./server": "./.opencode-plugin/plugin.mjs" });
    assert_eq!((&package["main"], &package["exports"]), (&own["main"], &exports));

    project.file("plugin-src/package.json", "{");
    project.targets("build --target opencode").ok().says("it is not JSON");
}

#[test]
fn in_place_opencode_reads_the_sources_own_files() {
    let project = at_root();
    project
        .file("agents/a.md", markdown("name: a\ndescription: A.\ntools: Read", "A.\n"))
        .file("skills/nameless/SKILL.md", markdown("description: Has no name.", "Go.\n"));
    project.targets(IN_PLACE).ok();
    let manifest = project.json(".opencode-plugin/plugin.json");
    assert_eq!(manifest["skills"], json!(["skills/greet", ".opencode-plugin/skills/nameless"]));
    assert_eq!(manifest["agents"]["demo:a"]["file"], "agents/a.md");
    assert_eq!(project.json("package.json")["main"], ".opencode-plugin/plugin.mjs");
    project.targets("check --in-place --target opencode").ok();
    project.replace(".claude-plugin/plugin.json", "1.0.0", "2.0.0").targets(IN_PLACE).ok();
    assert_eq!(project.json("package.json")["version"], "2.0.0");
}

#[test]
fn in_place_the_opencode_entry_goes_where_the_authors_package_points() {
    let project = at_root();
    let entry = ".opencode/plugins/demo.js";
    let package = json!({ "name": "demo", "main": entry }).to_string();
    project.file("package.json", &package).file(entry, "// Mine.\n");
    project.targets(IN_PLACE).ok().says("the host loads this and not the plugin");
    assert_eq!(project.read(entry), "// Mine.\n");

    project.remove(entry).targets(IN_PLACE).ok();
    assert!(project.read(entry).contains(r#"from "../../.opencode-plugin/plugin.mjs""#));
    assert_eq!(project.read("package.json"), package);
    project.targets("check --in-place --target opencode").ok();
}

#[test]
fn in_place_a_package_with_no_place_for_the_opencode_entry_is_reported() {
    let project = at_root();
    project.file("package.json", "{}");
    project.targets(IN_PLACE).ok().says(r#"add `"main": ".opencode-plugin/plugin.mjs"`"#);
    project.file("package.json", r#"{ "main": "dist/a.js", "scripts": { "build": "tsc" } }"#);
    project.targets(IN_PLACE).ok().says("to `exports` in package.json");
    assert!(!project.has("dist"));
}

#[test]
fn opencode_servers_keep_their_variables_in_a_plugin_and_in_a_project() {
    let headers = json!({ "Authorization": "Bearer ${TOKEN}" });
    let project = with_servers(&json!({
        "local": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s.js", "${PORT:-1}"] },
        "remote": { "type": "http", "url": "https://example.com/mcp", "headers": headers },
    }));
    project
        .file("plugin-src/s.js", "")
        .file("plugin-src/agents/a.md", markdown("name: a\ndescription: A.\ncolor: blue", "A.\n"));
    project.targets("build --target opencode").ok();
    let local =
        json!({ "type": "local", "command": ["node", "${PLUGIN_ROOT}/s.js", "${PORT:-1}"] });
    assert_eq!(project.json(MANIFEST)["mcp"]["local"], local);

    project.targets("export --into . --target opencode").ok().says("no defaults for variables");
    let headers = json!({ "Authorization": "Bearer {env:TOKEN}" });
    let remote = json!({ "type": "remote", "url": "https://example.com/mcp", "headers": headers });
    assert_eq!(project.json("opencode.json")["mcp"], json!({ "remote": remote }));
    let agent = project.markdown(".opencode/agents/a.md").0;
    assert_eq!(agent, json!({ "description": "A.", "mode": "subagent" }));
}

#[test]
fn agent_plugins_gets_only_what_the_standard_takes() {
    let project = with_servers(&json!({
        "bundled": { "command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": ["${CLAUDE_PLUGIN_DATA}"] },
        "remote": { "type": "http", "url": "https://example.com/mcp" },
        "near": { "type": "sse", "url": "http://127.0.0.1:1/sse" },
        "plain-text": { "type": "http", "url": "http://example.com/mcp" },
        "keyed": { "command": "npx", "env": { "KEY": "${KEY}" } },
        "absolute": { "command": "/opt/serve" },
    }));
    let manifest = r#"{ "name": "demo", "displayName": "Demo", "author": "A team" }"#;
    project
        .script("plugin-src/serve", "#!/bin/sh\n")
        .file(super::MANIFEST, manifest)
        .file("plugin-src/skills/group/deep/SKILL.md", markdown("description: Digs.", "Dig.\n"));
    let built = project.targets("build --target agent-plugins").ok();
    built.says("wants HTTPS").says("from the environment").says("on PATH or in the plugin");
    let file = |name: &str| project.json(&format!("generated/agent-plugins/{name}.json"));
    let schema = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json";
    let wanted = json!({ "$schema": schema, "name": "demo", "author": { "name": "A team" } });
    assert_eq!(file("plugin"), wanted);
    let servers = json!({
        "bundled": { "type": "stdio", "command": "./serve", "args": ["${PLUGIN_DATA}"] },
        "remote": { "type": "streamable-http", "url": "https://example.com/mcp" },
        "near": { "type": "sse", "url": "http://127.0.0.1:1/sse" },
    });
    assert_eq!(file("mcp")["mcpServers"], servers);
    assert!(project.has("generated/agent-plugins/skills/deep/SKILL.md"));
    // As with Cursor's, the standard's own schemas are used where a copy stands beside the repository.
    let schemas = repository().join("../shared/hosts/schemas/agent-plugins");
    for name in ["plugin", "mcp"].into_iter().filter(|_| schemas.is_dir()) {
        let schema = std::fs::read(schemas.join(format!("{name}.schema.json"))).unwrap();
        jsonschema::validate(&serde_json::from_slice(&schema).unwrap(), &file(name)).unwrap();
    }
}
