//! Piton's agents in the clients: each gets its own instructions, and its verdict reaches the plan.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
};
use crate::support::plans::{TWO_TASKS, approved};

/// `calls` start the verifier and wait for it, and `report` is how it ends.
fn verify(kind: Kind, calls: Vec<Turn>, report: Turn) {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    let client = Client::new(kind, &project);
    client.install(&packaged(&project), "piton");
    project.piton(&format!("setup --host {} --yes", format!("{kind:?}").to_lowercase())).ok();
    if kind == Kind::Codex {
        // With the scripted model's name it would keep its tools for agents behind a search.
        client.run(&["features", "enable", "multi_agent_v2"]);
    }
    let verifier =
        piton::testing::base::shipped::AGENTS.iter().find(|it| it.0 == "verifier").unwrap();
    let instructions = piton::testing::base::shipped::parse(verifier).unwrap();
    let opening = json!(instructions.body().trim().lines().next()).to_string();
    // Only a request that holds the agent's instructions is answered with the report.
    client.model.route(opening.trim_matches('"'), [report]);
    client.session("Go.", calls).sent(0, "implementer").sent(0, "challenger");
    project.piton("review p").ok().says("verifier passed");
}

const PASS: &str = "VERDICT: pass";

#[test]
fn a_verifiers_verdict_on_claude() {
    let call = json!({ "subagent_type": "piton:verifier", "description": "Verify", "prompt": "Verify p.", "run_in_background": false });
    verify(Kind::Claude, vec![Turn::Call("Agent", call)], Turn::Say(PASS.into()));
}

#[test]
fn a_verifiers_verdict_on_codex() {
    let call = json!({ "task_name": "verify", "message": "Verify p.", "fork_turns": "none", "agent_type": "piton-verifier" });
    let calls = vec![
        Turn::Call("collaboration.spawn_agent", call),
        Turn::Call("collaboration.wait_agent", json!({ "timeout_ms": 120_000 })),
    ];
    verify(Kind::Codex, calls, Turn::Say(PASS.into()));
}

#[test]
fn a_verifiers_verdict_on_gemini() {
    let call = json!({ "agent_name": "verifier", "prompt": "Verify p." });
    let report = Turn::Call("complete_task", json!({ "result": PASS }));
    verify(Kind::Gemini, vec![Turn::Call("invoke_agent", call)], report);
}

#[test]
fn a_verifiers_verdict_on_opencode() {
    let call = json!({ "subagent_type": "piton:verifier", "description": "Verify", "prompt": "Verify p." });
    verify(Kind::Opencode, vec![Turn::Call("task", call)], Turn::Say(PASS.into()));
}
