//! Where a host's format departs from Claude's. Each payload has the shape that its host documents.

use piton::testing::host::Host;
use serde_json::{Value, json};

use crate::support::{
    Output, Project,
    payload::{bash, event},
    plans::{TWO_TASKS, approved},
    repository,
    session::{SUBTRACTS, sums},
};

const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";
const BRIEF: &str = "Piton plan p";

/// It has an ignored secret, and ignored work of which no copy is kept.
fn project() -> Project {
    let project = Project::new();
    project.file(".gitignore", "*.env\n*.db\n").file("api/a.txt", "a\n").commit("Start");
    project.file("api/prod.env", format!("API_KEY={KEY}\n")).file("api/shop.db", "orders\n");
    project
}

/// Only if the bundle's matchers let the tool through to the hook.
#[track_caller]
fn assert_matched(file: &str, pointer: &str, tool: &str) {
    let text = std::fs::read(repository().join("generated").join(file)).unwrap();
    let hooks: Value = serde_json::from_slice(&text).unwrap();
    let matches = |it: &&Value| {
        regex_lite::Regex::new(it["matcher"].as_str().unwrap()).unwrap().is_match(tool)
    };
    let count = hooks.pointer(pointer).unwrap().as_array().unwrap().iter().filter(matches).count();
    assert_eq!(count, 1, "hooks for {tool} in {file}");
}

fn antigravity(project: &Project, name: &str, mut payload: Value) -> Output {
    payload["conversationId"] = "one".into();
    payload["workspacePaths"] = json!([project.root]);
    payload["cwd"] = Value::Null;
    project.hook(&format!("antigravity {name}"), &payload)
}

fn call(name: &str, args: &Value) -> Value {
    json!({ "toolCall": { "name": name, "args": args } })
}

#[track_caller]
fn before_on_antigravity(project: &Project, name: &str, args: &Value) -> Output {
    assert_matched("antigravity/hooks.json", "/piton/PreToolUse", name);
    antigravity(project, "PreToolUse", call(name, args))
}

#[track_caller]
fn before_on_cursor(project: &Project, name: &str, input: &Value) -> Output {
    assert_matched("cursor/hooks/hooks.json", "/hooks/preToolUse", name);
    project.hook("cursor", &event("preToolUse", json!({ "tool_name": name, "tool_input": input })))
}

#[test]
fn a_notice_before_a_tool_is_no_answer_where_an_empty_one_could_deny() {
    let broken = || {
        let project = project();
        project.file(".piton/config.toml", "[");
        project
    };
    broken().hook("claude", &bash("ls")).says("config.toml");
    before_on_antigravity(&broken(), "run_command", &json!({ "CommandLine": "ls" })).says_nothing();
    before_on_cursor(&broken(), "Shell", &json!({ "command": "ls" })).says_nothing();
}

#[test]
fn antigravity_hears_of_an_edit_before_its_next_request_and_not_after_the_tool() {
    let project = project();
    antigravity(&project, "SessionStart", json!({})).says("injectSteps");
    project.file("a.js", "1\n".repeat(2000));
    let write = call("write_to_file", &json!({ "TargetFile": project.path("a.js") }));
    let after = antigravity(&project, "PostToolUse", write).stdout;
    assert!(["", "{}"].contains(&after.trim()), "{after}");
    let next = antigravity(&project, "PreInvocation", json!({})).json();
    assert!(next["injectSteps"][0]["ephemeralMessage"].as_str().unwrap().contains("a.js"));
    antigravity(&project, "PreInvocation", json!({})).says_nothing();
}

#[test]
fn each_of_antigravitys_tools_is_judged() {
    let project = project();
    let api = project.path("api");
    let template = project.path(".env.example");
    let mark = concat!("[piton-masked", ":API_KEY]");
    let chunks = |text: &str| json!([{ "TargetContent": mark, "ReplacementContent": text }]);
    let search = |globs| json!({ "SearchPath": api, "Query": "API_KEY", "Includes": globs });
    let cases = [
        ("run_command", json!({ "CommandLine": "rm shop.db", "Cwd": api }), Some("force_ask")),
        ("run_command", json!({ "CommandLine": "rm shop.db", "Cwd": project.root }), None),
        ("grep_search", search(json!(["*.txt", "*.env"])), Some("deny")),
        ("grep_search", search(json!(["*.txt"])), None),
        ("grep_search", search(json!([])), None),
        (
            "multi_replace_file_content",
            json!({ "TargetFile": api.join("prod.env"), "ReplacementChunks": chunks("x") }),
            Some("deny"),
        ),
        (
            "multi_replace_file_content",
            json!({ "TargetFile": template, "ReplacementChunks": chunks(mark) }),
            Some("deny"),
        ),
        (
            "multi_replace_file_content",
            json!({ "TargetFile": template, "ReplacementChunks": chunks("x") }),
            None,
        ),
        (
            "call_mcp_tool",
            json!({ "ToolName": "write_file", "Arguments": { "text": mark } }),
            Some("deny"),
        ),
    ];
    for (tool, args, wanted) in cases {
        let answer = before_on_antigravity(&project, tool, &args).stdout;
        let answer = serde_json::from_str::<Value>(&answer).ok();
        assert_eq!(
            answer.map(|it| it["decision"].clone()),
            wanted.map(Value::from),
            "{tool} {args}"
        );
    }
}

#[test]
fn each_of_cursors_tools_is_judged() {
    let project = project();
    let cases = [
        ("Delete", json!({ "file_path": "api/shop.db" }), true),
        ("Delete", json!({ "path": "api/a.txt" }), false),
        ("Grep", json!({ "pattern": "API_KEY", "file_path": "api/prod.env" }), true),
        ("Grep", json!({ "pattern": "API_KEY", "file_path": "api/a.txt" }), false),
        (
            "Shell",
            json!({ "command": "rm shop.db", "working_directory": project.path("api") }),
            true,
        ),
        ("Shell", json!({ "command": "rm shop.db", "cwd": "api" }), true),
        ("Shell", json!({ "command": "rm shop.db", "cwd": "" }), false),
    ];
    for (tool, input, is_denied) in cases {
        let answer = before_on_cursor(&project, tool, &input);
        assert_eq!(answer.stdout.contains(r#""permission":"deny""#), is_denied, "{tool} {input}");
    }
}

#[test]
fn cursors_roots_on_windows_lose_their_first_slash() {
    for (root, folder) in [("/C:/x", "C:/x"), ("/c:", "c:"), ("/a:b/x", "/a:b/x"), ("/x", "/x")] {
        let payload = json!({ "cwd": "", "workspace_roots": [root] });
        assert_eq!(Host::Cursor.client().cwd(&payload), Some(folder));
    }
}

#[test]
fn a_stop_that_the_model_did_not_choose_starts_no_further_turn() {
    let project = sums().approvals_off();
    antigravity(project.commit("Start"), "SessionStart", json!({}));
    let edit = call("run_command", &json!({ "CommandLine": "./rewrite" }));
    antigravity(&project, "PreToolUse", edit.clone());
    antigravity(project.file("lib/add.sh", SUBTRACTS), "PostToolUse", edit);
    let stop = |reason, error| {
        antigravity(&project, "Stop", json!({ "terminationReason": reason, "error": error }))
    };
    stop("error", "").says_nothing();
    stop("model_stop", "quota").says_nothing();
    stop("max_steps_exceeded", "").says_nothing();
    assert_eq!(stop("model_stop", "").json()["decision"], "continue");

    let project = sums().approvals_off();
    project.commit("Start").hook("cursor", &event("sessionStart", json!({})));
    let edit = json!({ "tool_name": "Write", "tool_input": { "file_path": "lib/add.sh" } });
    project.file("lib/add.sh", SUBTRACTS).hook("cursor", &event("postToolUse", edit));
    let stop = |status| project.hook("cursor", &event("stop", json!({ "status": status })));
    stop("error").says_nothing();
    stop("aborted").says_nothing();
    stop("completed").says("followup_message");
}

#[test]
fn a_patch_in_codexs_shell_is_an_edit() {
    let project = project();
    let patch =
        |header: &str| format!("<<'EOF'\n*** Begin Patch\n*** {header}\n+x\n*** End Patch\nEOF");
    let run = |command: String| project.hook("codex", &bash(&command));
    run(format!("apply_patch {}", patch("Add File: .env"))).says("is an environment file");
    run(format!("cd api && apply_patch {}", patch("Delete File: shop.db"))).says("shop.db");
    run(format!("apply_patch {}", patch("Add File: b.txt"))).says_nothing();
    // Among other commands, both it and they are judged.
    run(format!("apply_patch {}\nls", patch("Update File: api/prod.env"))).says("prod.env");
    run(format!("apply_patch {}\nrm api/shop.db", patch("Add File: b.txt"))).says("shop.db");
    run(format!("cat > notes.txt {}", patch("Add File: .env"))).says_nothing();
}

#[test]
fn geminis_search_of_ignored_files_is_a_search_of_everything() {
    let project = project();
    let search = |no_ignore: bool| {
        let input = json!({ "pattern": "API_KEY", "no_ignore": no_ignore });
        project.hook(
            "gemini",
            &event("BeforeTool", json!({ "tool_name": "grep_search", "tool_input": input })),
        )
    };
    search(false).says_nothing();
    search(true).says("prod.env");
}

#[test]
fn the_brief_returns_once_after_a_compaction_that_starts_no_session() {
    let project = approved(TWO_TASKS);
    let path = project.path("../chat.jsonl");
    let chat = "../chat.jsonl";
    let prompt = || {
        project.hook(
            "gemini",
            &event("BeforeAgent", json!({ "prompt": "Go", "transcript_path": path })),
        )
    };
    let compress =
        |trigger| project.hook("gemini", &event("PreCompress", json!({ "trigger": trigger })));
    let made_up = json!({ "content": [{ "text": "Got it. Thanks for the additional context!" }] });
    project.file(chat, format!("{}\n", json!({ "output": made_up.to_string() })));
    compress("auto");
    prompt().never_says(BRIEF);
    project.append(chat, &format!("{made_up}\n"));
    prompt().says(BRIEF);
    prompt().never_says(BRIEF);
    compress("manual");
    prompt().says(BRIEF);

    let after = || project.hook("cursor", &event("postToolUse", json!({ "tool_name": "Read" })));
    project.hook("cursor", &event("preCompact", json!({ "trigger": "auto" })));
    project.hook("cursor", &event("beforeSubmitPrompt", json!({ "prompt": "Go" })));
    after().says(BRIEF);
    after().never_says(BRIEF);
}

#[test]
fn a_verifiers_summary_on_cursor_is_its_verdict() {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    for (agent, status) in [("verifier", "completed"), ("reviewer", "error")] {
        let end = json!({ "subagent_type": agent, "status": status, "summary": "VERDICT: pass" });
        project.hook("cursor", &event("subagentStop", end));
    }
    project.piton("review p").ok().says("verifier passed, reviewer not verified");
}
