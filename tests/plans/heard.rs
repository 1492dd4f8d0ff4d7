//! What a plan takes from an agent's last message, and from the host's questions.

use serde_json::{Value, json};

use super::{
    PLAN, TWO_TASKS, approved,
    ending::{finish, fixing},
};
use crate::support::{
    Project,
    payload::{approval, event, prompt},
};

fn report(agent: &str, message: &str) -> Value {
    let fields =
        json!({ "agent_id": "a1", "agent_type": agent, "last_assistant_message": message });
    event("SubagentStop", fields)
}

#[test]
fn each_hosts_report_is_a_verdict_and_another_agents_is_not() {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    let gemini = |agent: &str, reason: &str| {
        let run =
            json!({ "returnDisplay": { "result": "VERDICT: pass", "terminateReason": reason } });
        let input = json!({ "agent_name": agent });
        let call =
            json!({ "tool_name": "invoke_agent", "tool_input": input, "tool_response": run });
        project.hook("gemini", &event("AfterTool", call));
    };
    project.hook("claude", &report("piton:challenger", "VERDICT: sound")).says_nothing();
    project.hook("codex", &report("verifier", "VERDICT: fail")).says_nothing();
    gemini("reviewer", "GOAL");
    gemini("security", "MAX_TURNS");
    project.hook("claude", &report("security", "VERDICT: pass"));
    (project.piton("review p").ok())
        .says("challenger passed, verifier failed, reviewer passed, security not verified");
    project
        .write_code("one")
        .piton("review p")
        .ok()
        .says("challenger passed, verifier failed, reviewer stale");
}

#[test]
fn a_failed_verdict_stops_a_plan_that_would_close_itself() {
    let project = fixing().with_env("CLAUDE_CODE_SESSION_ATTENDED", "1");
    project.hook("claude", &report("piton:verifier", "VERDICT: fail\nIt says hello twice."));
    finish(&project).says("hello twice").says("needs the user's approval").never_says("is closed");
    project.hook("claude", &approval("")).says("is closed");
    let review = project.piton("review say-hello").ok().stdout;
    assert!(review.lines().nth(4).unwrap().contains("hello twice"), "{review}");
}

#[test]
fn the_full_track_takes_at_most_five_inputs() {
    let project = Project::new().as_agent("one").with_env("CLAUDE_CODE_SESSION_ATTENDED", "1");
    project.file("lib/one.txt", "nothing\n").file("lib/two.txt", "nothing\n").commit("Start");
    let answer = |text: &str| {
        let response = json!({ "answers": { "Is that right?": text } });
        event("PostToolUse", json!({ "tool_name": "AskUserQuestion", "tool_response": response }))
    };
    let mut inputs = [
        prompt("/piton:plan two words"),
        answer("In English"),
        answer("All three read well"),
        approval(""),
        approval(""),
    ]
    .into_iter();
    let mut owner = || project.hook("claude", &inputs.next().unwrap());

    owner();
    project.piton("plan new p --track full").ok();
    owner();
    let prose = "## Requirement\nWords.\n## Approach\nFiles.\n## Expected results\nTwo.\n";
    project.file(".piton/plans/p/PLAN.md", prose);
    owner();
    project.piton("plan confirm p requirement approach results").ok().never_says("no words");
    project.file(PLAN, TWO_TASKS.replacen('\n', "\ntrack = \"full\"\n", 1));
    project.piton("plan propose p").ok();
    owner().says("Approved");
    project.complete("one").complete("two").piton("plan close p").exits(1);
    owner().says("Plan p is closed");
    let archive = project.snapshot(".piton/archive");
    assert!(
        archive.values().any(|it| String::from_utf8_lossy(&it.0).contains("All three read well"))
    );
}
