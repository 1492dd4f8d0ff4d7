//! Another author's plugin with a little of everything, in each client.

use serde_json::json;

use super::{
    client::{Client, Kind, Session},
    model::Turn,
};
use crate::support::{Project, markdown};

/// Written for Claude alone.
const HOOK: &str = r#"#!/bin/sh
payload=$(cat)
say() { printf '{"hookSpecificOutput":{"hookEventName":"%s",%s}}' "$1" "$2"; }
case "$1:$payload" in
SessionStart:*) test -e "$HOME/quiet" || echo "KIT-START $2" ;;
UserPromptSubmit:*) say "$1" '"additionalContext":"KIT-PROMPT"' ;;
PreToolUse:*forbidden*) say "$1" '"permissionDecision":"deny","permissionDecisionReason":"KIT-DENY"' ;;
PostToolUse:*) say "$1" '"additionalContext":"KIT-AFTER"' ;;
Stop:*'"stop_hook_active":true'*) ;;
Stop:*) echo '{"decision":"block","reason":"KIT-STOP"}' ;;
esac
"#;

fn source(project: &Project) -> Project {
    let source = project.sibling("kit");
    let manifest = r#"{"name":"kit","version":"1.0.0","description":"A kit.","author":"Kit team"}"#;
    let hidden = "name: secret\ndescription: HIDDEN-SKILL\ndisable-model-invocation: true";
    let agent = "name: scout\ndescription: SCOUT-AGENT\nmodel: sonnet\ncolor: red\ntools: Read";
    let command = "description: Ships.\nargument-hint: [a] [b]";
    let server = json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"] });
    let hook = |event: &str, matcher: &str| {
        let command = format!("\"${{CLAUDE_PLUGIN_ROOT}}/hooks/kit.sh\" {event} 'a b'");
        json!([{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }])
    };
    let events = [
        ("SessionStart", "startup"),
        ("UserPromptSubmit", ""),
        ("PreToolUse", "Bash"),
        ("PostToolUse", "Bash"),
        ("Stop", ""),
    ];
    let hooks: serde_json::Value =
        events.into_iter().map(|(event, matcher)| (event, hook(event, matcher))).collect();
    source
        .file(".claude-plugin/plugin.json", manifest)
        .file("skills/plain/SKILL.md", markdown("name: plain\ndescription: PLAIN-SKILL", "Go.\n"))
        .file("skills/group/deep/SKILL.md", markdown("description: Use when: DEEP-SKILL", "Dig.\n"))
        .file("skills/secret/SKILL.md", markdown(hidden, "HIDDEN-BODY\n"))
        .file("commands/ship.md", markdown(command, "SHIP-IT $ARGUMENTS\n"))
        .file("agents/scout.md", markdown(agent, "SCOUT-PROMPT in ${HOME}\n"))
        .file("rules/base.md", "KIT-RULE: add @types/node first.\n")
        .script("hooks/kit.sh", HOOK)
        .file("hooks/hooks.json", json!({ "hooks": hooks }).to_string())
        .file(".mcp.json", json!({ "mcpServers": { "kit": server } }).to_string())
        .file("server.js", include_str!("mcp-server.js"));
    source
}

/// The kit's bundles, built beside `project`.
pub(super) fn bundles(project: &Project) -> Project {
    let out = project.sibling("kit bundles");
    source(project).targets("build --out '../kit bundles'").ok();
    out
}

fn installed(kind: Kind) -> Client {
    let client = Client::new(kind, &Project::new());
    client.install(&bundles(&client.project), "kit");
    client
}

fn installed_in_place(kind: Kind) -> Client {
    let client = Client::new(kind, &Project::new());
    let repository = source(&client.project);
    repository.targets("build --in-place").ok();
    repository.commit("Build");
    match kind {
        Kind::Opencode => {
            let url = format!("kit@git+file://{}", repository.root.display());
            client.run(&["plugin", "--global", &url]);
        }
        _ => client.install(&repository, "kit"),
    }
    client
}

/// The call that starts the agent, and the agent's last turn.
fn delegation(kind: Kind) -> Vec<Turn> {
    let task = |key: &str, name: &str| json!({ key: name, "name": "look", "description": "Look", "prompt": "Look." });
    let call = match kind {
        Kind::Codex => return Vec::new(),
        Kind::Gemini => {
            return vec![
                Turn::Call("invoke_agent", json!({ "agent_name": "scout", "prompt": "Look." })),
                Turn::Call("complete_task", json!({ "result": "Seen." })),
            ];
        }
        Kind::Claude | Kind::Qwen => {
            let (tool, name) =
                if kind == Kind::Claude { ("Agent", "kit:scout") } else { ("agent", "scout") };
            let input = json!({ "subagent_type": name, "description": "Look", "prompt": "Look.", "run_in_background": false });
            Turn::Call(tool, input)
        }
        Kind::Copilot => Turn::Call("task", task("agent_type", "kit:scout")),
        Kind::Opencode => Turn::Call("task", task("subagent_type", "kit:scout")),
    };
    vec![call, Turn::Say("Seen.".into())]
}

/// One session that meets every hook, and the agent where the host has it.
#[track_caller]
fn play(client: &Client, prompt: &str) -> Session {
    let mut turns = vec![client.shell("touch forbidden"), client.shell("touch allowed")];
    turns.extend(delegation(client.kind));
    turns.push(Turn::Say("Done.".into()));
    let last = turns.len();
    let session = client.session(prompt, turns);
    for needle in ["plain", "deep", "KIT-RULE", "KIT-START a b", "KIT-PROMPT"] {
        session.sent(0, needle);
    }
    session.sent(1, "KIT-DENY").sent(2, "KIT-AFTER").sent(last, "KIT-STOP");
    assert!(client.project.has("allowed") && !client.project.has("forbidden"));
    assert_eq!(session.requests[0].matches("KIT-RULE").count(), 1);
    if client.kind != Kind::Codex {
        session.sent(0, "PLAIN-SKILL").sent(0, "Use when: DEEP-SKILL").sent(0, "SCOUT-AGENT");
        session.sent(0, "kit_probe").sent(3, "SCOUT-PROMPT");
        let tools = session.tools(3).join(" ").to_lowercase();
        for more in ["bash", "shell", "write", "edit", "create", "replace", "kit_probe"] {
            assert!(!tools.contains(more), "the agent has {tools}");
        }
    }
    session.has_no_load_errors();
    session
}

#[test]
fn in_claude() {
    let claude = installed(Kind::Claude);
    let bundle = claude.project.path("../kit bundles/claude");
    claude.run(&["plugin", "validate", "--strict", bundle.to_str().unwrap()]);
    let session = play(&claude, "/kit:ship now");
    session.sent(0, "SHIP-IT now").never_sent("HIDDEN-SKILL");
    // The bundle names both twice, for Qwen Code.
    for needle in ["PLAIN-SKILL", "kit_probe"] {
        assert_eq!(session.requests[0].matches(needle).count(), 1, "{needle}");
    }
}

#[test]
fn in_qwen() {
    let qwen = Client::new(Kind::Qwen, &Project::new());
    let bundles = bundles(&qwen.project);
    // It cannot start an agent whose prompt has that, and Claude's bundle keeps prompts as written.
    bundles.replace("claude/agents/scout.md", " in ${HOME}", "");
    qwen.install(&bundles, "kit");
    play(&qwen, "/ship now").sent(0, "SHIP-IT").never_sent("HIDDEN-SKILL");
}

fn on_codex(codex: &Client) {
    play(codex, "$kit:ship now").sent(0, "SHIP-IT").sent(0, "kit:deep").never_sent("kit:secret");
    codex.run(&["mcp", "list"]).says("server.js");
}

#[test]
fn in_codex() {
    on_codex(&installed(Kind::Codex));
}

#[test]
fn in_place_in_codex() {
    on_codex(&installed_in_place(Kind::Codex));
}

#[test]
fn in_gemini() {
    let gemini = installed(Kind::Gemini);
    play(&gemini, "Go.").sent(0, "add `@types/node` first").sent(0, "HIDDEN-SKILL");
    // Headless, it expands no command once a hook has spoken at the session's start.
    gemini.project.file("../home dir/quiet", "");
    gemini.session("/ship now", []).sent(0, "SHIP-IT now");
}

/// Its agents and hooks would have to stand where Claude's do.
#[test]
fn in_place_in_gemini() {
    let session = installed_in_place(Kind::Gemini).session("/ship now", []);
    for needle in ["PLAIN-SKILL", "KIT-RULE", "SHIP-IT now", "kit_probe"] {
        session.sent(0, needle);
    }
}

fn on_copilot(copilot: &Client) {
    // It lists a command among its skills.
    play(copilot, "Go.").sent(0, "Ships.").never_sent("HIDDEN-SKILL");
}

#[test]
fn in_copilot() {
    on_copilot(&installed(Kind::Copilot));
}

#[test]
fn in_place_in_copilot() {
    on_copilot(&installed_in_place(Kind::Copilot));
}

#[test]
fn in_opencode() {
    let session = play(&installed(Kind::Opencode), "/kit:ship now");
    session.sent(0, "SHIP-IT now").never_sent("HIDDEN-");
    // The turn after a blocked stop runs while the client shuts down.
    session.sent(5, "PLAIN-SKILL").sent(5, "SCOUT-AGENT");
}

#[test]
fn in_place_in_opencode() {
    let session = play(&installed_in_place(Kind::Opencode), "/kit:secret");
    session.sent(0, "HIDDEN-BODY").never_sent("HIDDEN-SKILL");
}

#[test]
fn as_an_agent_plugin_in_copilot() {
    let copilot = Client::new(Kind::Copilot, &Project::new());
    let bundle = bundles(&copilot.project).path("agent-plugins");
    copilot.run(&["plugin", "install", bundle.to_str().unwrap()]);
    let session = copilot.session("Go.", []);
    for needle in ["PLAIN-SKILL", "DEEP-SKILL", "Ships.", "rule-base", "kit_probe"] {
        session.sent(0, needle);
    }
}
