//! OpenCode's payloads, as `hooks.mjs` makes them, and its settings. `real/hosts/opencode.rs` has
//! the client itself.

use serde_json::{Value, json};

use crate::support::{
    Project,
    payload::{event, prompt, tool},
    plans::{TWO_TASKS, drafted, plan_of},
};

const SETTINGS: &str = "../home dir/.config/opencode/opencode.json";
const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";

fn decision(project: &Project, name: &str, input: &Value) -> Value {
    let mut payload = tool(name, input.clone());
    payload["cwd"] = project.root.to_str().into();
    let answer = project.hook("opencode", &payload).stdout.parse::<Value>().unwrap_or_default();
    answer["hookSpecificOutput"]["permissionDecision"].clone()
}

#[test]
fn each_tool_that_reads_writes_or_runs_is_guarded() {
    let project = Project::new();
    project.file(".gitignore", "*.env\n").file("notes.txt", "Old\n").commit("Start");
    project.file("api/prod.env", format!("KEY={KEY}\n")).file("notes.txt", "Unsaved\n");
    let patch =
        |line: &str| json!({ "patchText": format!("*** Begin Patch\n{line}\n*** End Patch") });
    for (name, input) in [
        ("read", json!({ "filePath": "api/prod.env" })),
        ("lsp", json!({ "operation": "hover", "filePath": "api/prod.env" })),
        ("grep", json!({ "pattern": "KEY", "path": "api/prod.env" })),
        ("write", json!({ "filePath": "api/prod.env", "content": "" })),
        ("edit", json!({ "filePath": "api/prod.env", "oldString": "a", "newString": "b" })),
        ("apply_patch", patch("*** Delete File: api/prod.env")),
        ("apply_patch", patch("*** Update File: notes.txt\n*** Move to: api/prod.env")),
        ("bash", json!({ "command": "cat p*", "workdir": "api" })),
        // Elsewhere this asks.
        ("bash", json!({ "command": "git push --force origin main" })),
        ("files_write", json!({ "text": concat!("[piton-masked", ":KEY]") })),
    ] {
        assert_eq!(decision(&project, name, &input), "deny", "{name} {input}");
    }
    for (name, input) in
        [("read", json!({ "filePath": "notes.txt" })), ("bash", json!({ "command": "cat p*" }))]
    {
        assert_eq!(decision(&project, name, &input), Value::Null, "{name} {input}");
    }
    let mut payload = tool("bash", json!({ "command": r"Get-Content api\prod.env" }));
    payload["shell"] = r"C:\Program Files\PowerShell\7\pwsh.exe".into();
    project.hook("opencode", &payload).says("is an environment file");
}

#[test]
fn outputs_and_errors_keep_their_shape_and_lose_its_own_keys() {
    let project = Project::new();
    let stored = "h4Xw9Tb2Qe7Rk5Yc8Ns3Vd6MpL0z";
    let provider = json!({ "provider": { "own": { "options": { "apiKey": KEY } } } });
    let signed_in = json!({ "other": { "type": "api", "key": stored } });
    project.file(SETTINGS, provider.to_string());
    project.file("../home dir/.local/share/opencode/auth.json", signed_in.to_string());
    let resource = json!({ "content": [{ "type": "resource", "resource": { "text": KEY } }] });
    for (name, response, pointer) in [
        ("PostToolUse", resource, "/content/0/resource/text"),
        ("PostToolUseFailure", json!(format!("Bad {stored}")), ""),
    ] {
        let call = json!({ "tool_name": "kit_probe", "tool_input": {}, "tool_response": response });
        let answer = project.hook("opencode", &event(name, call)).json();
        let text = answer["hookSpecificOutput"]["updatedToolOutput"].pointer(pointer);
        assert!(text.and_then(Value::as_str).is_some_and(|it| it.contains("masked")), "{answer}");
    }
}

#[test]
fn an_approval_counts_unless_an_agent_started_the_client() {
    for typed in ["piton approve p", "\"piton approve\"", "/piton:approve p"] {
        let project = drafted(TWO_TASKS).with_env("OPENCODE", "1");
        project.piton("plan propose p").ok();
        for marker in ["OPENCODE_SESSION_ID", "CLAUDECODE", "PITON_ENGINE"] {
            let nested = project.with_env(marker, "1");
            nested.hook("opencode", &prompt(typed)).says("no user attends");
        }
        project.hook("opencode", &prompt("Say piton approve p")).never_says("user's approval");
        project.hook("opencode", &prompt(typed)).says("recorded the user's approval");
    }
}

#[test]
fn setup_allows_the_reading_commands_only_where_opencode_would_ask() {
    for (theirs, is_changed) in [
        (json!({}), false),
        (json!({ "permission": { "*": "ask", "bash": "deny" } }), false),
        (json!({ "permission": "ask" }), true),
        (json!({ "permission": { "bash": "ask" } }), true),
        (json!({ "permission": { "bash": { "*": "ask", "piton next *": "deny" } } }), true),
    ] {
        let project = Project::new();
        project.file(SETTINGS, theirs.to_string()).piton("setup --host opencode --yes").ok();
        let rules = &project.json(SETTINGS)["permission"];
        assert_eq!(rules["bash"]["piton status *"] == "allow", is_changed, "{rules}");
        assert!(rules["bash"]["*"] == "ask" || rules["*"] == "ask" || !is_changed, "{rules}");
        assert_eq!(rules.to_string().contains("deny"), theirs.to_string().contains("deny"));
        project.piton("setup --host opencode --yes").ok().says("Nothing to change");
        project.piton("uninstall --yes").ok();
        assert_eq!(project.read(SETTINGS), theirs.to_string());
    }
}

#[test]
fn the_doctor_notices_another_version_of_the_plugin() {
    let project = Project::new();
    let plugin = project.sibling("plugin");
    plugin.file("package.json", r#"{ "name": "piton", "version": "0.0.1" }"#);
    project.file(SETTINGS, json!({ "plugin": [plugin.root] }).to_string());
    project.piton("doctor").exits(1).says("OpenCode has 0.0.1");
}

#[test]
fn a_projects_rules_for_reading_hold_in_a_read_only_session() {
    let project = Project::new().with_env("PITON_READ_ONLY", "1");
    let rules = json!({ "*": "ask", "read": { "*": "allow", "in/*": "deny", "*.md": "allow" } });
    project.file(".opencode/opencode.jsonc", json!({ "permission": rules }).to_string());
    project.commit("Start");
    for (file, is_refused) in [("a.txt", false), ("in/deep/a.txt", true), ("in/a.md", false)] {
        let input = json!({ "filePath": project.path(file) });
        assert_eq!(decision(&project, "read", &input) == "deny", is_refused, "{file}");
    }
    assert_eq!(decision(&project, "grep", &json!({ "pattern": "a" })), "deny");
    assert_eq!(decision(&project, "deploy", &json!({})), "deny");
}

/// OpenCode's place is taken by a script that prints `event` and fails.
fn with_engine(event: &Value) -> Project {
    let project = plan_of(&[("a", "")]);
    project.file("../home dir/event", event.to_string());
    project.script("../home dir/bin/opencode", "#!/bin/sh\ntouch ~/started; cat ~/event; exit 1\n");
    project.user_config("[engines]\nenabled = [\"opencode\"]\n");
    project
}

#[test]
fn it_is_not_started_unguarded_nor_where_a_question_would_run_the_projects_code() {
    let project = with_engine(&Value::Null);
    project.with_env("OPENCODE_PURE", "1").piton("ask Why").exits(1).says("cannot guard it");
    project.piton("run p -- --attach=http://127.0.0.1:1").exits(1).says("cannot guard it");
    for (file, text) in [(".opencode/plugins/a.js", ""), ("opencode.json", r#"{"plugin":["a"]}"#)] {
        project.file(file, text).piton("ask Why").exits(1).says("the project's plugins");
        project.remove(file);
    }
    assert!(!project.has("../home dir/started"));
}

#[test]
fn its_errors_are_told_apart() {
    let api = |status: u16, body: &str| json!({ "name": "APIError", "data": { "message": "No", "statusCode": status, "responseBody": body } });
    for (error, words) in [
        (api(429, ""), "is at a limit: No"),
        (api(529, ""), "is at a limit: No"),
        (api(429, r#"{"error":{"code":"insufficient_quota"}}"#), "waiting will not lift"),
        (api(401, r#"{"error":{"type":"CreditsError"}}"#), "waiting will not lift"),
        (api(401, ""), "is not signed in"),
        (json!({ "name": "ProviderAuthError", "data": { "message": "No" } }), "is not signed in"),
        (api(400, ""), "gave no answer: No"),
    ] {
        with_engine(&json!({ "type": "error", "error": error })).piton("ask Why").says(words);
    }
}
