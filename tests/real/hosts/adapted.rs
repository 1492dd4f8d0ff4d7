//! A script that was written for Claude, in the clients that start the adapter as a command.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
};
use crate::support::Project;

const SCRIPT: &str = r#"
import json, os, sys
event = json.load(sys.stdin)
name, given = event["hook_event_name"], event.get("tool_input", {})
command, project = given.get("command", ""), os.environ["CLAUDE_PROJECT_DIR"]

def answer(**specific):
    print(json.dumps({"systemMessage": "Seen.", "hookSpecificOutput": {"hookEventName": name, **specific}}))

if name == "UserPromptSubmit":
    with open("prompts", "a") as prompts:
        print(event["prompt"], file=prompts)
elif name == "SessionStart":
    print("KIT-START")
elif name == "Stop" and (os.path.exists("never-content") or not event["stop_hook_active"]):
    print(json.dumps({"decision": "block", "reason": "KIT-STOP after " + event["last_assistant_message"]}))
elif name == "PostToolUse" and "raw" in command:
    result = event["tool_response"]
    answer(updatedToolOutput={**result, "stdout": result["stdout"].upper()})
elif name != "PreToolUse":
    pass
elif given.get("file_path") == project + "/kept.txt":
    answer(permissionDecision="deny", permissionDecisionReason="KIT-DENY " + given["content"])
elif event["tool_name"] == "mcp__plugin_kit_my-db__kit_probe":
    answer(permissionDecision="deny", permissionDecisionReason="KIT-MCP")
elif "where" in command:
    answer(additionalContext="KIT-IN " + os.path.relpath(event["cwd"], project) + ";")
elif "asked" in command:
    answer(permissionDecision="ask", permissionDecisionReason="KIT-ASK")
elif "old-name" in command:
    answer(updatedInput={**given, "command": command.replace("old-name", "new-name")})
elif "unclean" in command:
    answer(permissionDecision="deny", permissionDecisionReason="KIT-UNCLEAN")
    sys.exit(1)
elif "crash" in command:
    sys.exit("crashed")
"#;

fn kit(project: &Project) -> Project {
    let kit = project.sibling("kit");
    let hook =
        json!({ "type": "command", "command": "python3 \"${CLAUDE_PLUGIN_ROOT}/hooks/hook.py\"" });
    let group = |matcher| json!([{ "matcher": matcher, "hooks": [hook] }]);
    let hooks = json!({
        "SessionStart": group("startup"),
        "UserPromptSubmit": group(""),
        "PreToolUse": group("Bash|Write|mcp__plugin_kit_my-db__kit_probe"),
        "PostToolUse": group("Bash"),
        "Stop": group(""),
    });
    let server = json!({ "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"] });
    kit.file(".claude-plugin/plugin.json", r#"{ "name": "kit", "version": "1.0.0" }"#)
        .file("hooks/hooks.json", json!({ "hooks": hooks }).to_string())
        .file("hooks/hook.py", SCRIPT)
        .file(".mcp.json", json!({ "mcpServers": { "my-db": server } }).to_string())
        .file("server.js", include_str!("mcp-server.js"));
    kit
}

fn installed(kind: Kind, build: &str) -> Client {
    let project = Project::new();
    let (client, kit) = (Client::new(kind, &project), kit(&project));
    kit.targets(build).ok();
    client.install(&if kit.has("generated") { kit.sibling("kit/generated") } else { kit }, "kit");
    client
}

fn is_obeyed(kind: Kind, build: &str, mcp_tool: &'static str) {
    let client = installed(kind, build);
    let project = &client.project;
    let turns = [
        client.create("kept.txt", "words\n"),
        client.shell("touch asked"),
        client.shell("touch old-name"),
        client.shell("touch crash"),
        client.shell("printf '%s-text' raw"),
        Turn::Call(mcp_tool, json!({})),
        client.shell("touch unclean"),
        Turn::Say("this".into()),
    ];
    let session = client.session("go", turns);
    session.sent(0, "KIT-START").sent(1, "KIT-DENY words").sent(2, "KIT-ASK");
    session.sent(5, "RAW-TEXT").never_sent("raw-text");
    session.sent(6, "KIT-MCP").sent(7, "KIT-UNCLEAN").sent(8, "KIT-STOP after this");
    assert_eq!(session.requests.len(), 9);
    let files = ["kept.txt", "asked", "old-name", "unclean", "new-name", "crash"];
    assert_eq!(files.map(|it| project.has(it)), [false, false, false, false, true, true]);
    assert_eq!(project.read("prompts"), "go\n");

    // Two blocks, a tool call, and then eight more. Copilot itself allows eight in all.
    project.file("never-content", "");
    let turns = [Turn::Say("one".into()), Turn::Say("two".into()), client.shell("true")];
    let requests = client.session("go", turns).requests.len();
    assert_eq!(requests, if kind == Kind::Copilot { 10 } else { 12 });
}

#[test]
fn claude_itself_is_the_measure() {
    is_obeyed(Kind::Claude, "build --target claude", "mcp__plugin_kit_my-db__kit_probe");
}

#[test]
fn on_codex_a_commands_folder_is_not_taken_for_the_project() {
    let client = installed(Kind::Codex, "build --target codex");
    client.project.file("src/a.txt", "");
    let call =
        json!({ "cmd": "echo where", "workdir": client.project.path("src"), "login": false });
    let session = client.session("go", [Turn::Call("exec_command", call)]);
    session.sent(1, "KIT-IN src;");
}

#[test]
fn codex_obeys_it_from_a_repository_built_in_place() {
    is_obeyed(Kind::Codex, "build --in-place --target codex", "mcp__my_db.kit_probe");
}

#[test]
fn gemini_obeys_it() {
    is_obeyed(Kind::Gemini, "build --target gemini", "mcp_my-db_kit_probe");
}

#[test]
fn copilot_obeys_it_from_a_repository_built_in_place() {
    is_obeyed(Kind::Copilot, "build --in-place --target copilot", "my-db-kit_probe");
}
