//! Hooks and MCP servers, in each host's names, units and variables.

use serde_json::{Value, json};

use super::{markdown, own_plugin, plugin};
use crate::support::Project;

const ADAPTER: &str = "hooks/claude-adapter.cjs";

fn with_hooks(hooks: &Value) -> Project {
    let project = plugin();
    project.script("plugin-src/hooks/check.sh", "#!/bin/sh\n");
    project.file("plugin-src/hooks/hooks.json", json!({ "hooks": hooks }).to_string());
    project
}

fn check() -> Value {
    json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/check.sh", "args": ["a b"], "timeout": 5 })
}

fn check_with(key: &str, value: impl Into<Value>) -> Value {
    let mut handler = check();
    handler[key] = value.into();
    handler
}

#[test]
fn each_host_starts_the_adapter_in_its_own_terms() {
    let hooks = json!({
        "PreToolUse": [
            { "matcher": "Write", "hooks": [check()] },
            { "matcher": "Bash", "hooks": [check_with("timeout", 20)] },
        ],
        "Stop": [{ "hooks": [check()] }],
    });
    let project = with_hooks(&hooks);
    project.targets("build").ok();

    assert_eq!(project.json("generated/claude/hooks/hooks.json"), json!({ "hooks": hooks }));
    let group = |matcher: &str, root: &str, rest: &str, timeout: u32| {
        let command = format!("node \"{root}/{ADAPTER}\" {rest}");
        json!([{ "matcher": matcher, "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }])
    };
    let events =
        |target| project.json(&format!("generated/{target}/hooks/hooks.json"))["hooks"].take();
    assert_eq!(
        events("codex")["PreToolUse"],
        group("^(Bash|apply_patch)$", "${PLUGIN_ROOT}", "PreToolUse", 30)
    );
    assert_eq!(
        events("gemini")["BeforeTool"],
        group(
            "^(run_shell_command|write_file)$",
            "${extensionPath}",
            "BeforeTool ; exit 0",
            30_000
        )
    );
    // There a patch is an `Edit`, also when it adds a file.
    assert_eq!(
        events("copilot")["PreToolUse"],
        group("^(Bash|Edit|Write)$", "${CLAUDE_PLUGIN_ROOT}", "PreToolUse ; exit 0", 30)
    );
    assert_eq!(
        project.json("generated/antigravity/hooks.json")["demo"]["PreToolUse"],
        group("^(run_command|write_to_file)$", ".", "PreToolUse ; exit 0", 30)
    );
    let command = format!("node \"${{CURSOR_PLUGIN_ROOT}}/{ADAPTER}\" stop");
    assert_eq!(
        events("cursor")["stop"],
        json!([{ "command": command, "timeout": 15, "loop_limit": null }])
    );

    let table = project.json("generated/gemini/hooks/claude-adapter.json");
    assert_eq!(table["events"], json!({ "AfterAgent": "Stop", "BeforeTool": "PreToolUse" }));
    assert_eq!((&table["root"], &table["tools"]["Edit"]), (&json!(".."), &json!(["replace"])));
    assert!(project.path("generated/gemini/hooks/check.sh").exists());
    for target in ["claude", "agents-md"] {
        assert!(!project.path(&format!("generated/{target}/{ADAPTER}")).exists(), "{target}");
    }
    assert!(!project.path("generated/agents-md/hooks").exists());
}

#[test]
fn a_pattern_or_an_mcp_name_is_left_for_the_adapter_to_match() {
    let project = with_hooks(&json!({
        "PreToolUse": [{ "matcher": "Ba.*", "hooks": [check()] }, { "matcher": "Edit", "hooks": [check()] }],
        "PostToolUseFailure": [{ "matcher": "mcp__db__query", "hooks": [check()] }],
    }));
    project.targets("build --target gemini").ok();
    let events = &project.json("generated/gemini/hooks/hooks.json")["hooks"];
    for event in ["BeforeTool", "AfterTool"] {
        let keys: Vec<_> = events[event][0].as_object().unwrap().keys().collect();
        assert_eq!(keys, ["hooks"], "{event}");
    }
}

#[test]
fn what_the_adapter_cannot_run_is_reported_and_needs_no_adapter() {
    let project = with_hooks(&json!({
        "PreToolUse": [
            { "hooks": [{ "type": "prompt", "prompt": "Safe?" }, check_with("asyncRewake", true)] },
            { "hooks": [check_with("args", ["${user_config.key}"].as_slice())] },
            { "matcher": "NotebookEdit", "hooks": [check()] },
        ],
        "Notification": [{ "hooks": [check()] }],
    }));
    (project.targets("build --target codex").ok())
        .says("only command hooks run outside Claude")
        .says("cannot be woken")
        .says("only Claude fills in")
        .says("none of their tools")
        .says("no such event");
    assert!(!project.path(&format!("generated/codex/{ADAPTER}")).exists());
    assert!(!project.path("generated/codex/hooks/hooks.json").exists());
}

#[test]
fn a_guard_that_would_see_only_some_of_its_tools_is_reported() {
    let group = json!([{ "matcher": "Read|Bash|MultiEdit", "hooks": [check()] }]);
    let project = with_hooks(&json!({ "PreToolUse": group }));
    project.targets("build --target codex").ok().says("never see `Read`");
    project.targets("build --target gemini").ok().never_says("never see");
}

#[test]
fn a_condition_a_windows_command_and_async_reach_the_adapter() {
    let handler = json!({ "type": "command", "command": "true", "commandWindows": "exit 0", "if": "Bash(git *)", "async": true });
    let project = with_hooks(&json!({ "PostToolUse": [{ "hooks": [handler] }] }));
    project.targets("build --target codex").ok().says("what they print is lost");
    assert_eq!(
        project.json("generated/codex/hooks/claude-adapter.json")["hooks"],
        json!([{ "event": "PostToolUse", "timeout": 600, "if": "Bash(git *)", "command": "true", "commandWindows": "exit 0", "async": true }])
    );
}

#[test]
fn a_body_that_runs_a_shell_command_is_reported() {
    for (body, runs) in [
        ("!`git status`\n", true),
        ("See:\n\n```!\ngit status\n```\n", true),
        ("Branch:\t!`git branch`\n", true),
        ("Say `Hi!` and `bye`.\n", false),
    ] {
        let project = plugin();
        project.file("plugin-src/skills/greet/SKILL.md", markdown("description: Greets.", body));
        let report = project.targets("build --target codex").ok();
        assert_eq!(
            format!("{}{}", report.stdout, report.stderr).contains("inline commands are not run"),
            runs,
            "{body}"
        );
    }
}

#[test]
fn always_on_rules_over_a_hosts_limit_stop_no_bundle() {
    let project = plugin();
    let rule = "Keep each function short.\n".repeat(1700);
    project.file("plugin-src/rules/long.md", &rule);
    project.targets("build").ok().says("the limit on claude, codex");
    let answer = project.json("generated/copilot/hooks/rules-SessionStart.json");
    assert_eq!(answer, json!({ "additionalContext": rule.trim_end() }));
    assert!(project.path("generated/agents-md/AGENTS.md").exists());
}

#[test]
fn hooks_that_call_the_executable_go_to_every_host_with_hooks() {
    let project = own_plugin();
    let call = json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/libexec/piton", "args": ["hook", "claude"], "timeout": 7 });
    let hooks = json!({ "PreToolUse": [{ "matcher": "Bash", "hooks": [call] }], "Stop": [{ "hooks": [call] }] });
    project.file("plugin-src/hooks/hooks.json", json!({ "hooks": hooks }).to_string());
    project.targets("build").ok();

    let handler = |command: &str, timeout: u32| json!({ "type": "command", "command": command, "timeout": timeout });
    let gemini = &project.json("generated/gemini/hooks/hooks.json")["hooks"];
    let call = handler("sh \"${extensionPath}/libexec/piton\" hook gemini", 7000);
    assert_eq!(
        gemini["BeforeTool"],
        json!([{ "matcher": "^(run_shell_command)$", "hooks": [call] }])
    );
    assert_eq!(gemini["AfterAgent"], json!([{ "hooks": [call] }]));
    let cursor = project.json("generated/cursor/hooks/hooks.json");
    let call = json!({ "command": "\"${CURSOR_PLUGIN_ROOT}/libexec/piton\" hook cursor", "timeout": 7, "loop_limit": null });
    assert_eq!((&cursor["version"], &cursor["hooks"]["stop"]), (&json!(1), &json!([call])));
    let antigravity = &project.json("generated/antigravity/hooks.json")["piton"];
    assert_eq!(
        antigravity["Stop"],
        json!([handler("\"./libexec/piton\" hook antigravity Stop", 7)])
    );
    assert_eq!(antigravity["PreToolUse"][0]["matcher"], "^(run_command)$");
}

#[test]
fn mcp_servers_are_translated_or_reported() {
    let project = plugin();
    let servers = json!({
        "local": { "command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"], "env": { "KEY": "${KEY}" } },
        "remote": { "type": "http", "url": "https://example.com/mcp", "headers": { "Authorization": "Bearer ${TOKEN}" } },
        "private": { "command": "run", "args": ["${user_config.key}"] },
    });
    project.file("plugin-src/.mcp.json", servers.to_string()).file("plugin-src/server.js", "");
    project.targets("build").ok().says("only Claude sets").says("expands no variables");

    assert_eq!(project.json("generated/claude/.mcp.json")["mcpServers"], servers);
    let codex = json!({
        "local": { "command": "node", "args": ["./server.js"], "cwd": ".", "env_vars": ["KEY"] },
        "remote": { "url": "https://example.com/mcp", "bearer_token_env_var": "TOKEN" },
    });
    assert_eq!(project.json("generated/codex/.mcp.json")["mcpServers"], codex);
    let gemini = &project.json("generated/gemini/gemini-extension.json")["mcpServers"];
    assert_eq!(gemini["local"]["args"][0], "${extensionPath}/server.js");
    assert_eq!(
        (&gemini["remote"]["httpUrl"], &gemini["private"]),
        (&json!("https://example.com/mcp"), &json!(null))
    );
    let variables =
        &project.json("generated/cursor/.cursor-plugin/plugin.json")["variables"]["properties"];
    assert_eq!(variables.as_object().unwrap().keys().collect::<Vec<_>>(), ["KEY", "TOKEN"]);
}
