//! The `copilot` target.

use serde_json::json;

use super::{markdown, plugin};
use crate::support::Project;

const MANIFEST: &str = ".github/plugin/plugin.json";

/// At the repository's root.
fn kit() -> Project {
    let project = Project::new();
    let hook = json!({ "type": "command", "command": "echo hello" });
    let server = json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"] });
    project
        .file(
            ".claude-plugin/plugin.json",
            r#"{ "name": "kit", "version": "1.0.0", "description": "A kit." }"#,
        )
        .file("skills/greet/SKILL.md", markdown("name: greet\ndescription: Greets.", "Hello.\n"))
        .file(
            "commands/ship.md",
            markdown("description: Ships.\ndisable-model-invocation: true", "Ship $ARGUMENTS.\n"),
        )
        .file("agents/plain.md", markdown("name: plain\ndescription: Helps.", "Help.\n"))
        .file(
            "agents/scout.md",
            markdown(
                "name: scout\ndescription: Looks.\nmodel: sonnet\ntools: Read, Grep",
                "Look.\n",
            ),
        )
        .file(
            "hooks/hooks.json",
            json!({ "hooks": { "SessionStart": [{ "hooks": [hook] }] } }).to_string(),
        )
        .file(".mcp.json", json!({ "mcpServers": { "kit": server } }).to_string())
        .file("server.js", "");
    project
}

#[test]
fn an_agent_keeps_its_limits_and_loses_claudes_model() {
    let project = kit();
    project
        .targets("build --target copilot")
        .ok()
        .says("model `sonnet` left out")
        .never_says("$ARGUMENTS");
    let scout = project.read("generated/copilot/agents/scout.md");
    assert!(
        scout.contains("view") && scout.contains("grep") && !scout.contains("model"),
        "{scout}"
    );
    assert!(
        project
            .read("generated/copilot/commands/ship.md")
            .contains("disable-model-invocation: true")
    );
    assert_eq!(
        project.json("generated/copilot/.mcp.json")["mcpServers"]["kit"]["args"],
        json!(["${PLUGIN_ROOT}/server.js"])
    );
    assert_eq!(
        project.json("generated/.github/plugin/marketplace.json")["plugins"][0]["source"],
        "./copilot"
    );
}

#[test]
fn in_place_only_what_it_would_misread_is_copied() {
    let project = kit();
    project.targets("build --in-place --target copilot").ok();
    assert_eq!(
        project.json(MANIFEST),
        json!({
            "name": "kit",
            "version": "1.0.0",
            "description": "A kit.",
            "skills": "./skills/",
            "agents": ["./agents/plain.md", "./.github/plugin/agents/"],
            "commands": "./commands/",
            "hooks": "./.github/plugin/hooks/hooks.json",
        })
    );
    assert_eq!(project.json(".github/plugin/hooks/claude-adapter.json")["root"], "../../..");
    assert_eq!(project.snapshot(".github").len(), 6);
}

#[test]
fn its_marketplace_keeps_the_remote_entries_that_it_can_fetch() {
    let project = plugin();
    let far = json!({ "source": "github", "repo": "someone/far", "ref": "v1" });
    let plugins = json!([
        { "name": "demo", "source": "./plugin-src" },
        { "name": "far", "source": far },
        { "name": "packed", "source": { "source": "npm", "package": "packed" } },
    ]);
    let market = json!({ "name": "shop", "owner": { "name": "Shop" }, "plugins": plugins });
    project.file(".claude-plugin/marketplace.json", market.to_string());
    project.targets("build --source . --in-place --target copilot").ok().says("packed");
    let listed = project.json(".github/plugin/marketplace.json");
    assert_eq!(
        listed["plugins"].as_array().unwrap()[1..],
        [json!({ "name": "far", "source": far })]
    );
}
