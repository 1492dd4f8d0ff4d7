//! Exported files, in clients that have no plugin.

use super::client::{Client, Kind, Session};
use crate::support::{Project, markdown};

/// With a rule, a skill, an agent and a server in `folder`, where `.mcp.json` is at `servers`.
fn with_parts(folder: &str, servers: &str) -> Project {
    let project = Project::new();
    let file = |path: &str, text: &str| _ = project.file(&format!("{folder}/{path}"), text);
    file("rules/style.md", "TEAM-RULE\n");
    file(
        "skills/team-skill/SKILL.md",
        &markdown("name: team-skill\ndescription: Helps.", "Help.\n"),
    );
    file(
        "agents/team-agent.md",
        &markdown("name: team-agent\ndescription: TEAM-AGENT\ntools: Read", "Look.\n"),
    );
    project.file(servers, r#"{"mcpServers":{"kit":{"command":"node","args":["server.js"]}}}"#);
    project.file("server.js", include_str!("mcp-server.js"));
    project
}

#[track_caller]
fn assert_once(session: &Session, texts: &[&str]) {
    for text in texts {
        assert_eq!(session.requests[0].matches(text).count(), 1, "{text}");
    }
}

/// A project whose own `.claude/` is the source, and whose CLAUDE.md imports AGENTS.md.
fn team_in(kind: Kind) -> Client {
    let project = with_parts(".claude", ".mcp.json");
    project.file("CLAUDE.md", "@AGENTS.md\n\nOWN-TEXT\n").file("AGENTS.md", "SHARED-TEXT\n");
    project.targets("export").ok();
    Client::new(kind, project.commit("Export"))
}

fn gets_each_text_once(client: &Client) -> Session {
    let session = client.session("Go.", []);
    assert_once(&session, &["OWN-TEXT", "SHARED-TEXT", "TEAM-RULE"]);
    session.sent(0, "team-skill");
    session
}

#[test]
fn claude_gets_nothing_twice() {
    gets_each_text_once(&team_in(Kind::Claude));
}

#[test]
fn in_codex() {
    let codex = team_in(Kind::Codex);
    let trust = format!("[projects.'{}']\ntrust_level = 'trusted'\n", codex.project.root.display());
    codex.project.append("../home dir/.codex/config.toml", &trust);
    gets_each_text_once(&codex);
    codex.run(&["mcp", "list"]).says("server.js");
}

/// It loads a project's agents only once the user has acknowledged them.
#[test]
fn in_gemini() {
    gets_each_text_once(&team_in(Kind::Gemini)).sent(0, "kit_probe");
}

#[test]
fn in_opencode() {
    gets_each_text_once(&team_in(Kind::Opencode)).sent(0, "TEAM-AGENT").sent(0, "kit_probe");
}

#[test]
fn copilot_reads_every_context_file_and_gets_a_rule_once() {
    let project = with_parts("plugin-src", "plugin-src/.mcp.json");
    project.targets("export").ok();
    let session = Client::new(Kind::Copilot, project.commit("Export")).session("Go.", []);
    assert_once(&session, &["TEAM-RULE", "team-skill", "TEAM-AGENT"]);
    session.sent(0, "probe");
}
