//! The hook adapter, started by the command in each host's bundle and given that host's payloads.

#![expect(clippy::needless_pass_by_value, reason = "callers write their JSON in place")]

use std::fs;

use serde_json::{Value, json};

use crate::{
    support::{Output, Project, lifeline::eventually},
    tools,
};
use Host::{Antigravity, Codex, Copilot, Cursor, Gemini};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Host {
    Codex,
    Gemini,
    Copilot,
    Cursor,
    Antigravity,
}

const HOSTS: [Host; 5] = [Codex, Gemini, Copilot, Cursor, Antigravity];

/// Records its payload, and then does what `$ACT` says.
const PROBE: &str = "#!/bin/sh\nprintf '%s\\n' \"$(cat)\" >> \"$HOME/seen\"\neval \"${1-$ACT}\"\n";

impl Host {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn event(self, claudes: &str) -> String {
        match (self, claudes) {
            (Gemini, "PreToolUse") => "BeforeTool".into(),
            (Gemini, "PostToolUse") => "AfterTool".into(),
            (Gemini, "UserPromptSubmit") => "BeforeAgent".into(),
            (Gemini, "Stop") => "AfterAgent".into(),
            (Cursor, "UserPromptSubmit") => "beforeSubmitPrompt".into(),
            (Cursor, _) => claudes[..1].to_lowercase() + &claudes[1..],
            _ => claudes.into(),
        }
    }

    fn call(self, name: &str, input: Value) -> Value {
        match self {
            Antigravity => json!({ "toolCall": { "name": name, "args": input } }),
            _ => json!({ "tool_name": name, "tool_input": input }),
        }
    }

    fn shell(self, line: &str) -> Value {
        match self {
            Codex | Copilot => self.call("Bash", json!({ "command": line })),
            Gemini => self.call("run_shell_command", json!({ "command": line })),
            Cursor => self.call("Shell", json!({ "command": line })),
            Antigravity => self.call("run_command", json!({ "CommandLine": line })),
        }
    }

    /// Why it would not run the tool unasked, by the one form that this host obeys.
    fn objection(self, answer: &Value) -> Option<String> {
        let (decision, refusals, reason): (_, &[&str], _) = match self {
            Codex => {
                let specific = &answer["hookSpecificOutput"];
                (&specific["permissionDecision"], &["deny"], &specific["permissionDecisionReason"])
            }
            Gemini => (&answer["decision"], &["block"], &answer["reason"]),
            Copilot => (
                &answer["permissionDecision"],
                &["deny", "ask"],
                &answer["permissionDecisionReason"],
            ),
            Cursor => (&answer["permission"], &["deny"], &answer["agent_message"]),
            Antigravity if *answer == json!({}) => return Some(String::new()),
            Antigravity => (&answer["decision"], &["deny", "force_ask"], &answer["reason"]),
        };
        refusals.contains(&decision.as_str()?).then(|| reason.as_str().unwrap().to_owned())
    }

    fn context(self, answer: &Value) -> &Value {
        match self {
            Codex | Gemini => &answer["hookSpecificOutput"]["additionalContext"],
            Copilot => &answer["additionalContext"],
            Cursor => &answer["additional_context"],
            Antigravity => &answer["injectSteps"][0]["ephemeralMessage"],
        }
    }
}

/// A built plugin, and a project that uses it.
#[derive(Clone)]
struct Rig {
    plugin: Project,
    project: Project,
}

fn probe(more: Value) -> Value {
    merged(json!({ "type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}/hooks/probe\"" }), more)
}

fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

impl Rig {
    fn new(hooks: Value) -> Self {
        tools::installed("");
        let project = Project::new();
        let plugin = project.sibling("the kit");
        plugin
            .file(".claude-plugin/plugin.json", r#"{ "name": "kit", "version": "1.0.0" }"#)
            .file(".mcp.json", r#"{ "mcpServers": { "own": { "command": "serve" } } }"#)
            .file("hooks/hooks.json", json!({ "hooks": hooks }).to_string())
            .script("hooks/probe", PROBE);
        plugin.targets("build --target codex,gemini,copilot,cursor,antigravity").ok();
        Self { plugin, project }
    }

    fn on(event: &str, matcher: &str) -> Self {
        Self::new(json!({ event: [{ "matcher": matcher, "hooks": [probe(json!({}))] }] }))
    }

    fn with_env(&self, name: &str, value: &str) -> Self {
        Self { project: self.project.with_env(name, value), ..self.clone() }
    }

    fn answering(&self, answer: Value) -> Self {
        self.with_env("ANSWER", &answer.to_string()).with_env("ACT", r#"printf %s "$ANSWER""#)
    }

    /// Returns the answer, or `null`.
    #[track_caller]
    fn fire(&self, host: Host, event: &str, payload: Value) -> Value {
        let (folder, event) = (format!("generated/{}", host.name()), host.event(event));
        let events = match host {
            Antigravity => self.plugin.json(&format!("{folder}/hooks.json"))["kit"].take(),
            _ => self.plugin.json(&format!("{folder}/hooks/hooks.json"))["hooks"].take(),
        };
        let entry = &events[&event][0];
        let line = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap();
        let (root, project) = (self.plugin.path(&folder), &self.project.root);
        let mut command = self.project.command("/bin/sh");
        let (variable, base) = match host {
            Codex => ("PLUGIN_ROOT", json!({ "session_id": "s1", "cwd": project })),
            Gemini => ("extensionPath", json!({ "session_id": "s1", "cwd": project })),
            Copilot => ("CLAUDE_PLUGIN_ROOT", json!({ "session_id": "s1", "cwd": project })),
            Cursor => (
                "CURSOR_PLUGIN_ROOT",
                json!({ "conversation_id": "s1", "workspace_roots": [project] }),
            ),
            Antigravity => {
                ("UNUSED", json!({ "conversationId": "s1", "workspacePaths": [project] }))
            }
        };
        command.args(["-c", line]).env(variable, &root);
        if [Copilot, Cursor, Antigravity].contains(&host) {
            command.current_dir(&root);
        }
        let output = Output::of(&mut command, merged(base, payload).to_string().as_bytes());
        // The other two take a failure for no answer.
        let output = if [Codex, Cursor].contains(&host) { output } else { output.ok() };
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    /// What the probe was given since the last look.
    fn seen(&self) -> Vec<Value> {
        let file = self.project.home.join("seen");
        let text = fs::read_to_string(&file).unwrap_or_default();
        fs::write(file, "").unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn calls_seen(&self) -> Value {
        self.seen().iter().map(|it| json!([it["tool_name"], it["tool_input"]])).collect()
    }
}

fn decision(decision: &str) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": "NOT THAT" } })
}

#[test]
fn every_way_to_object_on_claude_stops_the_tool_on_every_host() {
    let rig = Rig::on("PreToolUse", "Bash");
    let ways = [
        rig.answering(decision("deny")),
        rig.answering(decision("ask")),
        rig.answering(merged(decision("deny"), json!({ "unknown": 1 }))),
        rig.answering(json!({ "decision": "block", "reason": "NOT THAT" })),
        rig.answering(json!({ "continue": false, "stopReason": "NOT THAT" })),
        rig.with_env("ACT", "echo NOT THAT >&2; exit 2"),
    ];
    for host in HOSTS {
        for (n, way) in ways.iter().enumerate() {
            let answer = way.fire(host, "PreToolUse", host.shell("ls"));
            let objection = host.objection(&answer).unwrap_or_default();
            assert!(objection.starts_with("NOT THAT"), "{host:?}, way {n}: {answer}");
        }
    }
}

#[test]
fn a_hook_that_fails_or_a_machine_without_node_denies_nothing() {
    let rig = Rig::on("PreToolUse", "Bash");
    let acts =
        ["true", "echo broken >&2; exit 1", "no-such-program", "echo '{ half'", "kill -9 $$"];
    for host in HOSTS {
        for act in acts {
            let answer = rig.with_env("ACT", act).fire(host, "PreToolUse", host.shell("ls"));
            assert_eq!(host.objection(&answer), None, "{host:?}: {act}");
        }
        assert_eq!(rig.seen().len(), acts.len());
        let bare = rig.answering(decision("deny")).with_env("PATH", "/nowhere");
        assert_eq!(bare.fire(host, "PreToolUse", host.shell("ls")), Value::Null, "{host:?}");
    }
    let answer = rig.with_env("ACT", acts[1]).fire(Gemini, "PreToolUse", Gemini.shell("ls"));
    assert_eq!(answer, json!({ "systemMessage": "A PreToolUse hook of kit failed: broken" }));
}

#[test]
fn a_hook_past_its_time_is_ended_and_the_others_are_still_heard() {
    let slow = probe(json!({ "args": ["sleep 600 3> ~/life; exit 2"], "timeout": 2 }));
    let slow = merged(slow, json!({ "command": "${CLAUDE_PLUGIN_ROOT}/hooks/probe" }));
    let rig = Rig::new(json!({ "PreToolUse": [{ "hooks": [slow, probe(json!({}))] }] }));
    let lifeline = rig.project.lifeline();
    let answer = rig.answering(decision("deny")).fire(Gemini, "PreToolUse", Gemini.shell("ls"));
    let notice = "A PreToolUse hook of kit failed: no answer in 2 s";
    assert_eq!(
        answer,
        json!({ "decision": "block", "reason": "NOT THAT", "systemMessage": notice })
    );
    lifeline.ends();
}

#[test]
fn an_edit_arrives_in_claudes_names_with_a_whole_path() {
    let rig = Rig::on("PreToolUse", "Write|Edit");
    let file = rig.project.path("a.txt");
    let write = json!(["Write", { "file_path": file, "content": "one\n" }]);
    let edit = json!(["Edit", { "file_path": file, "old_string": "one", "new_string": "two" }]);
    let cases = [
        (Gemini, "write_file", json!({ "file_path": "a.txt", "content": "one\n" }), &write),
        (
            Gemini,
            "replace",
            json!({ "file_path": "a.txt", "old_string": "one", "new_string": "two" }),
            &edit,
        ),
        (Copilot, "Write", json!({ "path": "a.txt", "file_text": "one\n" }), &write),
        (Copilot, "Edit", json!({ "path": file, "old_str": "one", "new_str": "two" }), &edit),
        (
            Copilot,
            "Edit",
            json!("*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch\n"),
            &write,
        ),
        (Cursor, "Write", json!({ "path": "a.txt", "contents": "one\n" }), &write),
        (Cursor, "Write", edit[1].clone(), &edit),
        (
            Antigravity,
            "write_to_file",
            json!({ "TargetFile": file, "CodeContent": "one\n" }),
            &write,
        ),
        (
            Antigravity,
            "replace_file_content",
            json!({ "TargetFile": file, "TargetContent": "one", "ReplacementContent": "two" }),
            &edit,
        ),
    ];
    for (host, name, input, expected) in cases {
        rig.fire(host, "PreToolUse", host.call(name, input));
        assert_eq!(rig.calls_seen(), json!([expected]), "{host:?}: {name}");
    }
    let chunk = |new| json!({ "TargetContent": "one", "ReplacementContent": new });
    let input = json!({ "TargetFile": file, "ReplacementChunks": [chunk("two"), chunk("three")] });
    rig.fire(Antigravity, "PreToolUse", Antigravity.call("multi_replace_file_content", input));
    assert_eq!(rig.seen()[0]["tool_input"]["new_string"], "two\nthree");
}

#[test]
fn a_patch_is_one_call_for_each_file_and_one_denial_stops_it() {
    let group = json!([{ "matcher": "Write|Edit", "hooks": [probe(json!({}))] }]);
    let rig = Rig::new(json!({ "PreToolUse": group, "PostToolUse": group }));
    rig.project.file("gone.txt", "old\n").file("from.txt", "a\nb\n");
    let patch = "*** Begin Patch\n*** Add File: new.txt\n+one\n*** Update File: kept.txt\n@@\n same\n-a\n+b\n\
        *** Delete File: gone.txt\n*** Update File: from.txt\n*** Move to: src/to.txt\n@@\n-b\n+c\n*** End Patch\n";
    let (call, at) =
        (Codex.call("apply_patch", json!({ "command": patch })), |it| rig.project.path(it));
    rig.fire(Codex, "PreToolUse", call.clone());
    let calls = json!([
        ["Write", { "file_path": at("new.txt"), "content": "one\n" }],
        ["Edit", { "file_path": at("kept.txt"), "old_string": "same\na", "new_string": "same\nb", "replace_all": false }],
        ["Edit", { "file_path": at("gone.txt"), "old_string": "old\n", "new_string": "" }],
        ["Edit", { "file_path": at("from.txt"), "old_string": "a\nb\n", "new_string": "" }],
        ["Write", { "file_path": at("src/to.txt"), "content": "a\nc\n" }],
    ]);
    assert_eq!(rig.calls_seen(), calls);

    rig.fire(Codex, "PostToolUse", call.clone());
    let left: Vec<_> =
        rig.seen().iter().map(|it| it["tool_response"]["filePath"].clone()).collect();
    assert_eq!(left, ["new.txt", "kept.txt", "src/to.txt"].map(|it| json!(at(it))));

    let guard =
        rig.with_env("ACT", "! grep -q src/to.txt ~/seen || { echo NOT THERE >&2; exit 2; }");
    assert_eq!(Codex.objection(&guard.fire(Codex, "PreToolUse", call)).unwrap(), "NOT THERE");
}

#[test]
fn matchers_see_claudes_names_for_mcp_tools_too() {
    let rig = Rig::on("PreToolUse", "^(Rea.|mcp__my-db__drop_it|mcp__plugin_kit_own__.*)$");
    let of_gemini = json!({ "mcp_context": { "server_name": "my-db", "tool_name": "drop_it" } });
    let (none, drop) = (json!({}), Some("mcp__my-db__drop_it"));
    let cases = [
        (Gemini, Gemini.call("read_file", json!({ "file_path": "a" })), Some("Read")),
        (Gemini, Gemini.shell("ls"), None),
        (Gemini, merged(Gemini.call("mcp_my-db_drop_it", none.clone()), of_gemini), drop),
        (Copilot, Copilot.call("my-db-drop_it", none.clone()), drop),
        (Copilot, Copilot.call("my-db-query", none.clone()), None),
        (Copilot, Copilot.call("own-ping", none.clone()), Some("mcp__plugin_kit_own__ping")),
        (Codex, Codex.call("mcp__own__ping", none.clone()), Some("mcp__plugin_kit_own__ping")),
        (Codex, Codex.call("mcp__my_db__drop_it", none.clone()), drop),
        (Cursor, Cursor.call("MCP:drop_it", none.clone()), drop),
        (Cursor, Cursor.call("MCP:query", none), None),
        (
            Antigravity,
            Antigravity
                .call("call_mcp_tool", json!({ "ServerName": "my-db", "ToolName": "drop_it" })),
            drop,
        ),
    ];
    for (host, call, name) in cases {
        rig.fire(host, "PreToolUse", call.clone());
        assert_eq!(rig.seen().first().map(|it| it["tool_name"].as_str().unwrap()), name, "{call}");
    }
}

#[test]
fn a_condition_is_tested_before_the_hook_runs() {
    let hooks = ["Bash(git push:*)", "Write(src/**/*.ts)"].map(|rule| probe(json!({ "if": rule })));
    let rig = Rig::new(json!({ "PreToolUse": [{ "hooks": hooks }] }));
    let write = |path| Gemini.call("write_file", json!({ "file_path": path, "content": "" }));
    for (call, runs) in [
        (Gemini.shell("git push"), 1),
        (Gemini.shell("make && A='b c' git push origin"), 1),
        (Gemini.shell("echo \"$(git push)\""), 1),
        (Gemini.shell("echo 'then; git push'"), 0),
        (Gemini.shell("git pushy"), 0),
        (write("src/a.ts"), 1),
        (write("src/deep/a.ts"), 1),
        (write("test/a.ts"), 0),
    ] {
        rig.fire(Gemini, "PreToolUse", call.clone());
        assert_eq!(rig.seen().len(), runs, "{call}");
    }
}

#[test]
fn a_changed_input_is_applied_or_the_call_is_refused() {
    let rig = Rig::on("PreToolUse", "Bash|Write");
    let changing =
        |input| rig.answering(json!({ "hookSpecificOutput": { "updatedInput": input } }));
    let safer = changing(json!({ "command": "ls -l" }));
    for (host, place) in [
        (Codex, "/hookSpecificOutput/updatedInput"),
        (Gemini, "/hookSpecificOutput/tool_input"),
        (Copilot, "/modifiedArgs"),
        (Cursor, "/updated_input"),
    ] {
        let answer = safer.fire(host, "PreToolUse", host.shell("ls"));
        assert_eq!(answer.pointer(place), Some(&json!({ "command": "ls -l" })), "{host:?}");
    }
    let refusal =
        Antigravity.objection(&safer.fire(Antigravity, "PreToolUse", Antigravity.shell("ls")));
    assert!(refusal.unwrap().ends_with(r#"{"CommandLine":"ls -l"}"#));
    assert_eq!(safer.fire(Antigravity, "PreToolUse", Antigravity.shell("ls -l")), Value::Null);

    let create = Copilot.call("Write", json!({ "path": "/a", "file_text": "one" }));
    let answer = changing(json!({ "file_path": "/b", "content": "two" })).fire(
        Copilot,
        "PreToolUse",
        create,
    );
    assert_eq!(answer, json!({ "modifiedArgs": { "path": "/b", "file_text": "two" } }));
}

#[test]
fn a_result_is_claudes_and_a_failed_command_is_another_event() {
    let group = json!([{ "matcher": "Bash", "hooks": [probe(json!({}))] }]);
    let rig = Rig::new(json!({ "PostToolUse": group, "PostToolUseFailure": group }))
        .answering(json!({ "decision": "block", "reason": "LOOK AGAIN" }));
    let result = |host, exit| match host {
        Gemini => {
            let line = if exit == 0 { String::new() } else { format!("\nExit Code: {exit}") };
            json!({ "tool_response": { "llmContent": format!("<untrusted_context>\nOutput: hi{line}\nProcess Group PGID: 5\n</untrusted_context>") } })
        }
        Copilot => {
            json!({ "tool_result": { "text_result_for_llm": format!("hi\n<shellId: 0 completed with exit code {exit}>") } })
        }
        Cursor => json!({ "tool_output": json!({ "stdout": "hi", "exitCode": exit }).to_string() }),
        _ => json!({ "tool_response": "hi" }),
    };
    for host in [Codex, Gemini, Copilot, Cursor] {
        let answer = rig.fire(host, "PostToolUse", merged(host.shell("x"), result(host, 0)));
        assert_eq!(rig.seen()[0]["tool_response"]["stdout"], "hi", "{host:?}");
        // A block would take the result away.
        assert_eq!(
            (host.context(&answer), &answer["decision"]),
            (&json!("LOOK AGAIN"), &Value::Null)
        );
    }
    for host in [Gemini, Copilot, Cursor] {
        rig.fire(host, "PostToolUse", merged(host.shell("x"), result(host, 3)));
        let seen = &rig.seen()[0];
        assert_eq!(
            [&seen["hook_event_name"], &seen["error"]],
            ["PostToolUseFailure", "Exit code 3\nhi"]
        );
    }
}

#[test]
fn text_at_the_start_arrives_in_whatever_form_a_script_gives_it() {
    let rig = Rig::on("SessionStart", "startup|clear");
    let forms = [
        rig.with_env("ACT", "echo HELLO"),
        rig.answering(json!({ "hookSpecificOutput": { "additionalContext": "HELLO" } })),
        rig.answering(json!({ "additionalContext": "HELLO" })),
        rig.answering(json!({ "additional_context": "HELLO" })),
        rig.with_env("COPILOT_CLI", "1")
            .with_env("ACT", "echo HELLO${COPILOT_CLI-}${CURSOR_PLUGIN_ROOT-}"),
    ];
    for host in HOSTS {
        let start = match host {
            Copilot => json!({ "source": "new" }),
            Codex | Gemini => json!({ "source": "startup" }),
            Cursor | Antigravity => json!({}),
        };
        for form in &forms {
            assert_eq!(
                host.context(&form.fire(host, "SessionStart", start.clone())),
                "HELLO",
                "{host:?}"
            );
        }
    }
    assert_eq!(forms[0].fire(Codex, "SessionStart", json!({ "source": "resume" })), json!({}));
}

#[test]
fn a_hook_runs_in_the_project_with_claudes_variables() {
    let act =
        r#"test -d "$CLAUDE_PLUGIN_DATA" && echo "$PWD|$CLAUDE_PROJECT_DIR|$CLAUDE_PLUGIN_ROOT""#;
    let rig =
        Rig::on("SessionStart", "").with_env("ACT", act).with_env("CLAUDE_PROJECT_DIR", "/stale");
    for host in HOSTS {
        let (project, root) =
            (rig.project.root.display(), rig.plugin.path("generated").join(host.name()));
        let answer = rig.fire(host, "SessionStart", json!({}));
        assert_eq!(*host.context(&answer), format!("{project}|{project}|{}", root.display()));
    }
}

#[test]
fn a_blocked_stop_is_known_at_the_next_and_is_no_prompt() {
    let group = json!([{ "hooks": [probe(json!({}))] }]);
    let rig = Rig::new(json!({ "Stop": group, "UserPromptSubmit": group })).with_env(
        "ACT",
        r#"grep -q '"stop_hook_active":true' ~/seen || { echo GO ON >&2; exit 2; }"#,
    );
    for host in HOSTS {
        let stop = |count: u32| match host {
            Cursor => json!({ "status": "completed", "loop_count": count }),
            Antigravity => json!({ "terminationReason": "model_stop" }),
            _ => json!({ "stop_hook_active": count > 0 }),
        };
        let blocked = match host {
            Cursor => json!({ "followup_message": "GO ON" }),
            Antigravity => json!({ "decision": "continue", "reason": "GO ON" }),
            _ => json!({ "decision": "block", "reason": "GO ON" }),
        };
        for _turn in 0..2 {
            assert_eq!(rig.fire(host, "Stop", stop(0)), blocked, "{host:?}");
            if host != Antigravity {
                rig.fire(host, "UserPromptSubmit", json!({ "prompt": "GO ON" }));
            }
            assert_eq!(rig.fire(host, "Stop", stop(1)), json!({}), "{host:?}");
            assert_eq!(rig.seen().len(), 2, "{host:?}");
        }
    }
    for (host, stop) in [
        (Cursor, json!({ "status": "error", "loop_count": 0 })),
        (Antigravity, json!({ "terminationReason": "error" })),
        (Copilot, json!({ "agent_id": "a1", "stop_hook_active": false })),
    ] {
        assert_eq!(rig.fire(host, "Stop", stop), json!({}), "{host:?}");
    }
    for host in [Codex, Gemini, Copilot] {
        assert_eq!(
            rig.fire(host, "UserPromptSubmit", json!({ "prompt": "hi" }))["decision"],
            "block"
        );
    }
    assert_eq!(rig.fire(Cursor, "UserPromptSubmit", json!({ "prompt": "hi" }))["continue"], false);
}

#[test]
fn at_a_stop_the_transcript_ends_with_the_last_message_in_claudes_form() {
    let act = r#"tail -n 1 "$(node -p 'JSON.parse(fs.readFileSync(0)).transcript_path' < ~/seen)" >&2; exit 2"#;
    let rig = Rig::on("Stop", "").with_env("ACT", act);
    let records = [
        json!({ "type": "assistant.message", "data": { "content": "Done." } }),
        json!({ "type": "PLANNER_RESPONSE", "content": "Done." }),
    ];
    rig.project.file("log", format!("{}\n{}\n", records[0], records[1]));
    let log = rig.project.path("log");
    let last = json!({ "type": "assistant", "message": { "role": "assistant", "content": [{ "type": "text", "text": "Done." }] } });
    for (host, stop) in [
        (Codex, json!({ "last_assistant_message": "Done." })),
        (Gemini, json!({ "prompt_response": "Done." })),
        (Copilot, json!({ "transcript_path": log })),
        (Antigravity, json!({ "transcriptPath": log })),
    ] {
        assert_eq!(rig.fire(host, "Stop", stop)["reason"], last.to_string(), "{host:?}");
        let copy = rig.seen()[0]["transcript_path"].take();
        assert!(!fs::exists(copy.as_str().unwrap()).unwrap());
    }
}

#[test]
fn a_stop_waits_for_the_last_message_where_the_transcript_is_written_late() {
    let rig = Rig::on("Stop", "");
    let turn = |text: &str, time: &str| {
        let said = json!({ "type": "assistant.message", "data": { "content": text } });
        format!("{said}\n{}\n", json!({ "type": "hook.start", "timestamp": time }))
    };
    let now = "2026-05-01T10:00:09.000Z";
    rig.project.file("log", turn("Earlier.", "2026-05-01T10:00:01.000Z"));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(700));
            rig.project.append("log", &turn("Done.", now));
        });
        let stop = json!({ "transcript_path": rig.project.path("log"), "timestamp": now });
        rig.fire(Copilot, "Stop", stop);
    });
    assert_eq!(rig.seen()[0]["last_assistant_message"], "Done.");
}

#[test]
fn an_async_hook_runs_without_holding_up_the_tool() {
    let rig = Rig::new(json!({ "PreToolUse": [{ "hooks": [probe(json!({ "async": true }))] }] }))
        .with_env("ACT", "cat ~/gate; touch ~/through; exit 2");
    rig.project.sh("mkfifo ~/gate").ok();
    assert_eq!(rig.fire(Gemini, "PreToolUse", Gemini.shell("ls")), json!({}));
    fs::write(rig.project.home.join("gate"), "").unwrap();
    eventually("the hook ends", || rig.project.home.join("through").exists());
    assert_eq!(rig.calls_seen(), json!([["Bash", { "command": "ls" }]]));
}
