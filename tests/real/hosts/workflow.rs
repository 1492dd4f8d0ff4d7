//! The skills and agents in the real Claude Code, and what they cost.

use piton::testing::base::shipped;
use serde_json::{Value, json};

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
    plans::{bash, test_of, write},
    terminal::Terminal,
};
use crate::support::Project;

const SUM: &str = "module.exports = (list) => list.reduce((a, b) => a + b, 0);\n";
const GATE: &str = "node --test test/sum.test.js";
const DONE: &str = "piton task done p sum --what 'Wrote it'";

fn installed() -> (Project, Client) {
    let project = Project::new();
    project.file("README.md", "# Stats\n").commit("Start");
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    (project, claude)
}

fn agent(name: &str) -> [Turn; 2] {
    let call = json!({ "subagent_type": format!("piton:{name}"), "description": name, "prompt": "Do your job.", "run_in_background": false });
    [Turn::Call("Agent", call), Turn::Say(format!("VERDICT: pass\nREPORT-OF-{name}"))]
}

/// The start of a text, as it stands in a request.
fn opening(entry: &(&str, &str)) -> String {
    let document = shipped::parse(entry).unwrap();
    json!(document.body().lines().next()).to_string().trim_matches('"').to_owned()
}

fn tasks(track: &str) -> Turn {
    let plan = format!(
        "[gates.sum]\nrun = \"{GATE}\"\n[[tasks]]\nid = \"sum\"\ntitle = \"Add up\"\nfiles = [\"lib/sum.js\", \"test/sum.test.js\"]\ngate = \"sum\"\n"
    );
    bash(&format!(
        "piton plan new p --track {track}; piton guide tasks; cat >> .piton/plans/p/plan.toml <<'END'\n{plan}END"
    ))
}

#[test]
fn every_skill_and_agent_loads() {
    let (_, claude) = installed();
    let session = claude.session("Go.", shipped::AGENTS.iter().flat_map(|entry| agent(entry.0)));
    for (n, entry) in shipped::AGENTS.iter().enumerate() {
        session.sent(2 * n + 1, &opening(entry));
        assert!(
            !session.requests[2 * n + 1].contains(r#""name":"Agent""#),
            "{} can start agents",
            entry.0
        );
    }
    // Approving takes a user, and the roads below have one.
    for entry in shipped::SKILLS.iter().filter(|entry| entry.0 != "approve") {
        claude
            .session(&format!("/piton:{} MY-WORDS", entry.0), [])
            .sent(0, &opening(entry))
            .sent(0, "MY-WORDS");
    }
}

fn characters(value: &Value) -> usize {
    match value {
        Value::String(text) => text.chars().count(),
        Value::Array(items) => items.iter().map(characters).sum(),
        Value::Object(members) => members.values().map(characters).sum(),
        _ => 0,
    }
}

#[test]
fn the_first_request_keeps_the_context_budget() {
    let project = Project::new();
    for round in 0..3 {
        (0..120).for_each(|n| {
            _ = project.file(&format!("src/some/deep/folder/module{n}.js"), round.to_string());
        });
        project.commit("Fix it");
    }
    let claude = Client::new(Kind::Claude, &project);
    let first = || claude.session("Hello.", []).requests.remove(0);
    let size = |request: &str| characters(&serde_json::from_str(request).unwrap());
    let without = size(&first());
    claude.install(&packaged(&project), "piton");
    let fresh = first();
    let listed: Vec<_> = fresh
        .split("\\n")
        .filter(|line| line.starts_with("- piton:") && !line.contains("(Tools:"))
        .collect();
    let listing: usize = listed.iter().map(|line| line.len() + 1).sum();
    assert!(
        fresh.contains("Most often fixed")
            && fresh.contains("piton guide docs")
            && listed.len() == 6
    );

    let long = "words ".repeat(60);
    project
        .file(".piton/memory.md", format!("- {long}\n- short\n").repeat(300))
        .file(".piton/lessons.md", format!("- {long}\n").repeat(300));
    for n in 0..4 {
        project.piton(&format!("quick '{n} {long}' --gate false")).ok();
        let plan = format!("{n}-words-words");
        (0..4).for_each(|_| {
            _ = project
                .sh(&format!(
                    "for verb in log learn; do '{}' $verb {plan} --what '{long}'; done",
                    crate::support::PITON
                ))
                .ok();
        });
        project.queue(&format!("--question '{n} {long}'"));
    }
    project.commit("Plans");
    let (fresh, full) = (size(&fresh) - without, size(&first()) - without);
    println!("fresh {fresh}, full {full}, skill listing {listing}");
    assert!(
        fresh < 4000 && full < 6500 && listing < 1400,
        "fresh {fresh}, full {full}, skill listing {listing}"
    );
}

#[test]
fn the_quick_road_takes_two_typed_commands_and_four_calls() {
    let (project, claude) = installed();
    let terminal = Terminal::open(&claude);
    let propose =
        bash(&format!("piton quick Sum --gate '{GATE}' --files lib/sum.js test/sum.test.js"));
    terminal.turn("/piton:quick add up a list", [propose], "PROPOSED").sent(1, "It closes itself");
    let work = [
        bash("piton task start sum t1"),
        test_of(&project, "sum", 6),
        bash("piton gate run sum g1"),
        write(&project, "lib/sum.js", SUM),
        bash("piton task done sum t1 --what 'Wrote it'"),
    ];
    terminal.turn("/piton:approve", work, "FINISHED").sent(5, "Plan sum is closed");
    project.piton("validate").ok();
    project.piton("plan list").says("No plans");
}

#[test]
fn the_full_road_takes_five_inputs() {
    let (project, claude) = installed();
    let terminal = Terminal::open(&claude);
    let prose = bash(
        "printf '## Requirement\\nSums.\\n## Approach\\nReduce.\\n## Expected results\\n2 and 4 give 6.\\n' > .piton/plans/p/PLAN.md; piton guide clarify",
    );
    let start = [tasks("full"), prose, bash("piton plan propose p")];
    terminal
        .turn("/piton:plan sums", start, "IS-THAT-RIGHT")
        .sent(1, "Keep the user in the loop")
        .sent(2, "one question at a time")
        .sent(3, "has not confirmed");
    let rest = [bash("piton plan confirm p requirement approach results")].into_iter();
    terminal
        .turn(
            "Yes to all.",
            rest.chain(agent("challenger")).chain([bash("piton plan propose p")]),
            "PROPOSED",
        )
        .sent(4, "they type: /piton:approve p");
    let work = [
        bash("piton task start p sum"),
        test_of(&project, "sum", 6),
        bash("piton gate run p sum"),
        write(&project, "lib/sum.js", SUM),
        bash(DONE),
    ];
    terminal.turn("/piton:approve p", work, "BUILT").sent(5, "Task sum is done");
    let verify = [bash("piton next; piton guide verify")]
        .into_iter()
        .chain(agent("verifier"))
        .chain([bash("piton plan close p")]);
    terminal
        .turn("/piton:next", verify, "SHOWN")
        .sent(1, "(verify; 1/1 done)")
        .sent(2, "PLAN.md and plan.toml in .piton/plans/p/")
        .sent(4, "challenger passed, verifier passed");
    terminal
        .turn("/piton:approve", [bash("git add -A && git commit -qm 'Add sums'")], "COMMITTED")
        .sent(0, "Plan p is closed");
    project.git("status --short").says_nothing();
    project.piton("validate").ok();
}

#[test]
fn the_tdd_road() {
    let (project, claude) = installed();
    let terminal = Terminal::open(&claude);
    terminal.turn("/piton:tdd sums", [tasks("tdd"), bash("piton plan propose p")], "PROPOSED");
    let work = [
        bash("piton task start p sum; mkdir lib; echo 'module.exports = () => 0;' > lib/sum.js"),
        test_of(&project, "sum", 6),
        bash("piton gate run p sum"),
        bash(&format!("echo '{SUM}' > lib/sum.js; piton gate run p sum")),
        bash(&format!("{DONE}; piton plan close p")),
    ];
    terminal
        .turn("/piton:approve", work, "GREEN")
        .sent(3, "Write the least code")
        .sent(4, "Refactor while it stays green");
    terminal.turn("/piton:approve p", [], "CLOSED").sent(0, "Plan p is closed");
    project.piton("review p").ok().says("1/1 done");
}
