//! Each host's way to replace an output, or to do without.

use serde_json::{Value, json};

use super::{KEY, MARK, project};
use crate::support::payload::{event, ran};

fn after(name: &str, tool: &str, more: Value) -> Value {
    let mut payload = event(name, more);
    payload["tool_name"] = tool.into();
    payload
}

#[test]
fn claude_gets_each_tools_own_shape_back_with_its_pictures() {
    let project = project();
    let picture =
        json!({ "type": "image", "mimeType": "image/png", "data": format!("AAAA+AIza{KEY}x") });
    let responses = |key: &str| {
        [
            (
                "Read",
                json!({ "type": "text", "file": { "content": format!("k = '{key}'\n"), "numLines": 2 } }),
            ),
            ("Grep", json!({ "mode": "content", "content": format!("a/b/.env:1:K={key}") })),
            ("Agent", json!({ "content": [{ "type": "text", "text": key }] })),
            ("mcp__db__query", json!([{ "type": "text", "text": key }, picture])),
        ]
    };
    for ((tool, given), (_, wanted)) in responses(KEY).into_iter().zip(responses(MARK)) {
        let answer = project
            .hook("claude", &after("PostToolUse", tool, json!({ "tool_response": given })))
            .json();
        assert_eq!(answer["hookSpecificOutput"]["updatedToolOutput"], wanted);
    }
}

#[test]
fn codex_and_gemini_get_the_output_as_a_reason() {
    let project = project();
    let text = format!("a {KEY} z");
    for (host, name, response) in [
        ("codex", "PostToolUse", json!(text)),
        ("codex", "PostToolUse", json!({ "content": [{ "type": "text", "text": text }] })),
        ("gemini", "AfterTool", json!({ "llmContent": [{ "text": text }], "returnDisplay": text })),
        ("gemini", "AfterTool", json!({ "llmContent": text, "error": { "message": text } })),
    ] {
        let answer =
            project.hook(host, &after(name, "mcp_a_b", json!({ "tool_response": response })));
        let reason = answer.never_says(KEY).blocks().json()["reason"].to_string();
        assert!(reason.contains(&format!("a {MARK} z")), "{reason}");
    }
}

#[test]
fn an_error_that_claude_would_send_as_it_is_ends_the_turn() {
    let project = project();
    let batch = event("PostToolBatch", json!({}));
    project.hook("claude", &ran("./script", 1, "plain"));
    project.hook("claude", &batch).says_nothing();
    project
        .hook("claude", &after("PostToolUseFailure", "mcp__db__query", json!({ "error": KEY })))
        .never_says(KEY);
    assert_eq!(
        project.hook("claude", &batch).says("the value of API_KEY").json()["continue"],
        false
    );
    project.hook("claude", &batch).says_nothing();
}

#[test]
fn cursor_replaces_only_what_an_mcp_tool_gives() {
    let output = json!({ "tool_output": json!({ "rows": [KEY] }).to_string() });
    let answer = project().hook("cursor", &after("postToolUse", "MCP:query", output)).json();
    assert_eq!(answer["updated_mcp_tool_output"], json!({ "rows": [MARK] }));
}

#[test]
fn a_tests_output_is_quoted_and_stored_without_values() {
    let project = crate::support::session::sums().approvals_off();
    project.file(".gitignore", ".env\n").file(".env", format!("API_KEY={KEY}\n")).begin();
    project.edit("lib/add.sh", "add() { . ./.env; echo \"got $API_KEY\" >&2; }\n");
    project.stop().blocks().says(&format!("got {MARK}")).never_says(KEY);
    project.piton("check").exits(1).says(&format!("got {MARK}")).never_says(KEY);
    project.hook(
        "claude",
        &ran("scripts/test", 1, &format!("not ok 1 - got {KEY}\n# pass 0\n# fail 1\n")),
    );
    project.piton("quick Mend --gate scripts/test --files lib/add.sh").ok();
    project.piton("gate run mend g1").says(MARK).never_says(KEY);
    let stored =
        [project.snapshot(".piton"), project.settle().snapshot(project.home.to_str().unwrap())];
    for (file, (bytes, _)) in stored.into_iter().flatten() {
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{file}");
    }
}
