//! The real clients, against a scripted model. A hook works only if the model's request shows it.

mod adapted;
mod claude;
mod client;
mod engines;
mod evals;
mod everywhere;
mod exported;
mod model;
mod others;
mod plans;
mod release;
mod safety;
mod status;
mod stop;
mod terminal;
mod workflow;

use crate::support::{PITON, Project};

/// A project beside `project` whose dist/ holds Piton's bundles with the executable under test.
fn packaged(project: &Project) -> Project {
    packaged_with(project, "")
}

fn packaged_with(project: &Project, flags: &str) -> Project {
    let dist = project.sibling("dist");
    let source = crate::support::repository().join("plugin-src");
    dist.targets(&format!(
        "package --source '{}' --out . --executable '{PITON}' {flags}",
        source.display()
    ))
    .ok();
    dist
}

/// Another author's plugin with a little of everything, built beside `project`.
fn third_party(project: &Project) -> Project {
    use crate::support::markdown;
    let source = project.sibling("kit");
    source.file(
        ".claude-plugin/plugin.json",
        r#"{"name":"kit","version":"1.0.0","description":"A kit.","author":"Kit team"}"#,
    );
    source.file(
        "skills/group/deep/SKILL.md",
        markdown("description: Use when: DEEP-SKILL", "Go deep.\n"),
    );
    source.file(
        "commands/ship.md",
        markdown("description: Ships.\nargument-hint: [a] [b]", "SHIP $ARGUMENTS\n"),
    );
    let agent =
        "name: scout\ndescription: SCOUT-AGENT\nmodel: sonnet\ncolor: red\ntools: TodoWrite";
    source.file("agents/scout.md", markdown(agent, "SCOUT-PROMPT in ${HOME}\n"));
    source.file("rules/base.md", "KIT-RULE: add @types/node first.\n");
    source.script("hooks/start.sh", "#!/bin/sh\necho \"KIT-HOOK $1\"\n");
    let handler = serde_json::json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh", "args": ["a b"] });
    source.file(
        "hooks/hooks.json",
        serde_json::json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [handler] }] } })
            .to_string(),
    );
    source.file(
        ".mcp.json",
        r#"{"mcpServers":{"kit":{"command":"node","args":["${CLAUDE_PLUGIN_ROOT}/server.js"]}}}"#,
    );
    source.file("server.js", include_str!("mcp-server.js"));
    let out = project.sibling("kit bundles");
    source.targets("build --out '../kit bundles'").ok();
    out
}
