//! Copilot CLI's and Qwen Code's hooks, by payloads in the form that the real clients send.

use serde_json::{Value, json};

use crate::support::{
    Output, PITON, Project,
    payload::{event, prompt, start, stop, tool},
    repository,
    session::sums,
};

const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";

fn with_secret() -> Project {
    let project = Project::new();
    project.file(".gitignore", ".env\n").file("docs/a.md", "A\n").commit("Start");
    project.file(".env", format!("API_KEY={KEY}\n"));
    project
}

fn with(mut payload: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("{more} is no object") };
    payload.as_object_mut().unwrap().extend(more);
    payload
}

#[test]
fn each_of_copilots_tools_meets_the_guards() {
    let project = with_secret();
    let patch = "*** Begin Patch\n*** Add File: a.txt\n+A\n*** Delete File: .env\n*** End Patch\n";
    for (name, input, ruling) in [
        ("Bash", json!({ "command": "cat .env" }), "deny"),
        ("Bash", json!({ "command": "git push --force origin main" }), "ask"),
        ("Read", json!({ "path": ".env" }), "deny"),
        ("Write", json!({ "path": ".env", "file_text": "A=1" }), "deny"),
        ("Edit", json!({ "path": ".env", "old_str": "A", "new_str": "B" }), "deny"),
        ("Edit", json!({ "command": "view", "path": ".env" }), "deny"),
        ("Edit", json!(patch), "deny"),
        ("Grep", json!({ "pattern": "KEY", "paths": ".env" }), "deny"),
        ("Grep", json!({ "pattern": "KEY", "paths": ["docs", ".env"] }), "deny"),
        ("manage_schedule", json!({ "prompt": "piton approve" }), "deny"),
    ] {
        let answer = project.hook("copilot", &tool(name, input.clone())).json();
        assert_eq!(answer["permissionDecision"], ruling, "{name} {input}");
    }
    project.hook("copilot", &tool("Read", json!({ "path": "docs/a.md" }))).says_nothing();
}

#[test]
fn copilot_shows_a_secret_that_it_cannot_mask_in_a_line_of_its_own() {
    let project = with_secret();
    let failed = json!({ "tool_name": "db-query", "tool_input": {}, "error": KEY });
    project.hook("copilot", &event("PostToolUseFailure", failed));
    let said = project.hook("copilot", &prompt("Go on.")).never_says(KEY);
    let line: Value = said.stdout.lines().next().unwrap().parse().unwrap();
    assert_eq!(line["type"], "progress");
    assert!(line["message"].as_str().unwrap().contains("printed the value of API_KEY"));
}

#[test]
fn only_the_users_own_prompt_approves() {
    let project = sums();
    project.commit("Start").piton("quick Mend --gate scripts/test --files lib/add.sh").ok();
    let phrase = prompt("piton approve");
    let recorded = "recorded the user's approval";
    let of_subagent = json!({ "agent_id": "two", "parent_agent_id": "one" });
    project.hook("copilot", &with(phrase.clone(), of_subagent)).says_nothing();
    let nested = project.clone().with_env("COPILOT_AGENT_SESSION_ID", "outer");
    nested.hook("copilot", &phrase).blocks().never_says(recorded);

    let hooks = project.clone().with_env("QWEN_CODE_SESSION_ID", "one");
    let typed = with(prompt("The skill's text"), json!({ "submitted_prompt": "/piton:approve" }));
    hooks.hook("qwen", &phrase).blocks().never_says(recorded);
    hooks.clone().with_env("QWEN_CODE", "1").hook("qwen", &typed).blocks().never_says(recorded);
    hooks.hook("qwen", &typed).says(recorded);
}

#[test]
fn a_stop_goes_by_the_agents_own_run_and_its_reason_is_no_prompt() {
    let red = "not ok 1 - adds\n# pass 0\n# fail 1\n";
    let of_copilot = format!("{red}<shellId: 0 completed with exit code 1>");
    let of_qwen = format!(
        "Command: scripts/test\nDirectory: (root)\nOutput: {red}\nError: (none)\nExit Code: 1\nSignal: (none)"
    );
    let result = json!({ "tool_result": { "text_result_for_llm": of_copilot } });
    for (host, shell, after) in [
        ("copilot", "Bash", event("PostToolUse", result)),
        ("qwen", "run_shell_command", event("PostToolUseFailure", json!({ "error": of_qwen }))),
    ] {
        let project = sums();
        project.begin().edit("lib/add.sh", "add() { echo 0; }\n");
        let before = tool(shell, json!({ "command": "scripts/test" }));
        project.hook(host, &before);
        project.hook(host, &with(before, after));
        let answer = project.hook(host, &stop()).says("your last run of `./scripts/test` is red");
        let answer: Value = answer.stdout.lines().last().unwrap().parse().unwrap();
        // As a prompt, this would be refused.
        project.file(".env", format!("API_KEY={KEY}\n"));
        let reason = format!("{} See @.env", answer["reason"].as_str().unwrap());
        project.hook(host, &prompt(&reason)).says_nothing();
        project.hook(host, &prompt("See @.env")).blocks();
    }
}

#[test]
fn qwen_ends_the_turn_for_a_secret_in_an_error_that_it_cannot_replace() {
    let project = with_secret();
    let call = |response: Value| {
        let parts = json!([{ "functionResponse": { "response": response } }]);
        json!({ "tool_response": { "response_parts": parts, "result_display": KEY } })
    };
    let batch = |first: &str| {
        let calls = [call(json!({ "error": first })), call(json!({ "output": "Fine" }))];
        project.hook("qwen", &event("PostToolBatch", json!({ "tool_calls": calls })));
        project.hook("qwen", &prompt(""))
    };
    batch("Plain").says_nothing();
    assert_eq!(batch(KEY).says("the value of API_KEY").json()["continue"], false);
}

#[test]
fn no_fault_of_ours_fails_a_hook_on_copilot() {
    let project = Project::new();
    let bundle = repository().join("generated/copilot");
    let hooks: Value =
        serde_json::from_slice(&std::fs::read(bundle.join("hooks/hooks.json")).unwrap()).unwrap();
    let run = |event: &str, root: &str| {
        let line = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        let mut shell = project.command("sh");
        shell.args(["-c", line]).env("CLAUDE_PLUGIN_ROOT", root);
        Output::of(
            &mut shell,
            with(start("new", "one"), json!({ "hook_event_name": event })).to_string().as_bytes(),
        )
        .ok()
    };
    let root = bundle.to_str().unwrap();
    run("PreToolUse", "gone");
    run("PreToolUse", root).says_nothing();
    assert_eq!(run("SessionStart", root).says("switched off").json()["type"], "progress");
    for fault in ["exit 1", "exit 2", "exit 101", "kill -KILL $$"] {
        project.script("../home dir/bin/piton", &format!("#!/bin/sh\necho ran; {fault}\n"));
        run("PreToolUse", root).says("ran");
    }
}

#[test]
fn the_launcher_of_claudes_bundle_knows_which_host_started_it() {
    let project = Project::new();
    project.link("libexec/piton", repository().join("packaging/launcher.sh"));
    project.script("../home dir/bin/piton", "#!/bin/sh\necho \"[$*]\"\n");
    for (line, arguments) in [
        ("QWEN_PROJECT_DIR=. libexec/piton", "[hook qwen]"),
        ("COPILOT_PLUGIN_ROOT=. libexec/piton hook claude", "[hook copilot]"),
        ("QWEN_PROJECT_DIR=. libexec/piton status", "[status]"),
        ("QWEN_CODE=1 libexec/piton", "[]"),
    ] {
        project.sh(line).ok().says(arguments);
    }
}

#[test]
fn setup_gives_qwen_agents_that_run_and_the_doctor_says_what_is_amiss() {
    let project = Project::new();
    let manifest = json!({ "version": "0.0.1" });
    let own = "../home dir/.qwen/agents/reviewer.md";
    project.file("../home dir/.qwen/extensions/piton/qwen-extension.json", manifest.to_string());
    let before = project.file(own, "Mine\n").snapshot("../home dir/.qwen");
    let doctor = || project.piton("doctor").exits(1);
    doctor().says("Qwen Code has 0.0.1").says("set QWEN_HOME").says("piton setup --host qwen");
    project.piton("setup --host qwen --yes").ok().says("reviewer.md is your own agent");
    assert!(!project.has("../home dir/.qwen/agents/piton-reviewer.md"));
    doctor().never_says("piton setup --host qwen");
    project.piton("uninstall --yes").ok();
    assert!(project.snapshot("../home dir/.qwen") == before);
}

#[test]
fn copilot_is_told_where_piton_is_only_if_it_would_not_find_it() {
    let project = Project::new();
    project.hook("copilot", &start("new", "one")).says("run it as");
    project.link_tool("piton", PITON.as_ref());
    project.hook("copilot", &start("new", "two")).says("Done means").never_says("run it as");
}
