//! Hooks and MCP servers, in each host's names, units and variables.

use serde_json::json;

use super::{MANIFEST, own_plugin, plugin};

#[test]
fn another_authors_hooks_go_only_where_claudes_format_is_understood() {
    let project = plugin();
    project.script("plugin-src/hooks/check.sh", "#!/bin/sh\n");
    let run = json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/check.sh", "args": ["a b"], "timeout": 5 });
    let hooks = json!({
        "PreToolUse": [{ "matcher": "Write|MultiEdit", "hooks": [run, { "type": "prompt", "prompt": "Safe?" }] }],
        "Notification": [{ "hooks": [run] }],
    });
    project.file(MANIFEST, json!({ "name": "demo", "hooks": hooks }).to_string());
    project
        .targets("build")
        .ok()
        .says("they speak Claude's format")
        .says("only command hooks")
        .says("no such event");

    assert_eq!(project.json("generated/claude/hooks/hooks.json"), json!({ "hooks": hooks }));
    let shell = json!({ "type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/hooks/check.sh\" 'a b'", "timeout": 5 });
    let codex =
        json!({ "hooks": { "PreToolUse": [{ "matcher": "^(apply_patch)$", "hooks": [shell] }] } });
    assert_eq!(project.json("generated/codex/hooks/hooks.json"), codex);
    for target in ["cursor", "gemini", "antigravity", "agents-md"] {
        assert!(
            !project
                .snapshot(&format!("generated/{target}"))
                .keys()
                .any(|path| path.contains("hooks")),
            "{target}"
        );
    }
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
    let call = handler("\"${extensionPath}/libexec/piton\" hook gemini", 7000);
    assert_eq!(
        gemini["BeforeTool"],
        json!([{ "matcher": "^(run_shell_command)$", "hooks": [call] }])
    );
    assert_eq!(gemini["AfterAgent"], json!([{ "hooks": [call] }]));
    let cursor = project.json("generated/cursor/hooks/hooks.json");
    let call =
        json!({ "command": "\"${CURSOR_PLUGIN_ROOT}/libexec/piton\" hook cursor", "timeout": 7 });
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
