//! `piton hook`, given payloads.

use serde_json::json;

use crate::support::{Output, PITON, Project, payload::tool};

fn is_denied(project: &Project, name: &str, path: &str) -> bool {
    let output = project.hook("claude", &tool(name, json!({ "file_path": path })));
    !output.stdout.is_empty() && output.json()["hookSpecificOutput"]["permissionDecision"] == "deny"
}

#[test]
fn secret_files_are_refused() {
    let project = Project::new();
    project.file(".env", "A=1").link("notes.txt", ".env");
    project.file("tls/server.pem", "-----BEGIN PRIVATE KEY-----\n");
    project.file(".npmrc", "//host/:_authToken=abc\n");
    let secrets = [
        ".env",
        ".ENV",
        "api/.env.local",
        "src/../.env",
        "prod.env",
        "notes.txt",
        "tls/server.pem",
        ".npmrc",
        "/home/dev/.ssh/id_ed25519",
        "/home/dev/.aws/credentials",
    ];
    for path in secrets {
        for name in ["Read", "Write", "Edit"] {
            assert!(is_denied(&project, name, path), "{name} {path}");
        }
    }
}

#[test]
fn lookalikes_are_not() {
    let project = Project::new();
    project.file("ca.pem", "-----BEGIN CERTIFICATE-----\n").file(".env/lib/site.py", "");
    project.file(".npmrc", "//host/:_authToken=${NPM_TOKEN}\n");
    let harmless = [
        "src/token.py",
        "password_reset.py",
        ".env.example",
        ".env.local.sample",
        "id_rsa.pub",
        "ca.pem",
        ".env/lib/site.py",
        ".env.d.ts",
        "src/env.ts",
        ".npmrc",
        ".envrc",
    ];
    for path in harmless {
        assert!(!is_denied(&project, "Read", path), "{path}");
    }
}

#[test]
fn each_host_is_refused_in_its_own_words() {
    let project = Project::new();
    let patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: .env\n*** End Patch\n";
    let file = json!({ "file_path": ".env" });
    let cases = [
        (
            "codex",
            tool("apply_patch", json!({ "command": patch })),
            "/hookSpecificOutput/permissionDecision",
            "deny",
        ),
        (
            "gemini",
            json!({ "hook_event_name": "BeforeTool", "tool_name": "read_file", "tool_input": file }),
            "/decision",
            "block",
        ),
        (
            "cursor",
            json!({ "hook_event_name": "preToolUse", "tool_name": "Read", "tool_input": file }),
            "/permission",
            "deny",
        ),
        (
            "antigravity PreToolUse",
            json!({ "toolCall": { "name": "view_file", "args": { "AbsolutePath": "/p/.env" } } }),
            "/decision",
            "deny",
        ),
    ];
    for (host, payload, pointer, word) in cases {
        assert_eq!(project.hook(host, &payload).json().pointer(pointer).unwrap(), word, "{host}");
    }
}

#[test]
fn rules_are_injected_only_where_the_bundle_cannot_carry_them() {
    let project = Project::new();
    for event in ["SessionStart", "SubagentStart"] {
        project.hook("claude", &json!({ "hook_event_name": event })).says("Done means checked");
    }
    project
        .hook("gemini", &json!({ "hook_event_name": "SessionStart" }))
        .never_says("Done means")
        .says(json!(PITON).to_string().trim_matches('"'));
    assert!(project.snapshot(".").is_empty(), "a hook wrote into the project");
}

#[test]
fn session_start_extends_the_path_once_and_keeps_what_others_wrote() {
    let project = Project::new();
    project.file("env.sh", "export OTHER=1");
    for _ in 0..2 {
        let mut command = project.command(PITON);
        command.args(["hook", "claude"]).env("CLAUDE_ENV_FILE", project.path("env.sh"));
        Output::of(&mut command, br#"{"hook_event_name":"SessionStart"}"#).ok();
    }
    assert_eq!(
        ["export PATH=", " mask "].map(|it| project.read("env.sh").matches(it).count()),
        [1, usize::from(cfg!(unix))]
    );
    project.sh(". ./env.sh; echo $OTHER; piton --version").ok().says("1\npiton ");
}

#[test]
fn a_broken_payload_lets_the_work_go_on() {
    let project = Project::new();
    for payload in [&b""[..], b"{", b"\xff\xfe"] {
        let output = Output::of(project.command(PITON).args(["hook", "claude"]), payload).ok();
        assert!(output.json()["systemMessage"].as_str().unwrap().contains("not JSON"));
    }
    project.hook("claude", &json!({ "hook_event_name": "SomethingNew" })).says_nothing();
}
