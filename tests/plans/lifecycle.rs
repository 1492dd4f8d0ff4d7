//! A plan from `new` to the archive, and back.

use super::{PLAN, TWO_TASKS, approved, drafted};
use crate::support::Project;

fn phase(project: &Project) -> String {
    project.piton("next p --json").ok().json()["phase"].as_str().unwrap().to_owned()
}

#[test]
fn the_scaffold_is_a_valid_plan_also_with_its_examples_switched_on() {
    let project = Project::new();
    project.piton("plan new p --title 'Say \"hi\"' --track tdd").ok();
    project.piton("plan propose p").exits(1).says("has no tasks");
    let uncomment = |line: &str| {
        line.strip_prefix("# ")
            .filter(|it| it.starts_with('[') || it.contains(" = "))
            .unwrap_or(line)
            .to_owned()
    };
    project.file(PLAN, project.read(PLAN).lines().map(uncomment).collect::<Vec<_>>().join("\n"));
    project.piton("plan propose p").ok().says("Plan p: Say \"hi\"").says("git log -5");
    jsonschema::validate(&project.piton("plan schema").json(), &project.toml(PLAN)).unwrap();
    project.piton("plan new P").exits(1).says("already a plan");
    project.piton("plan new ../x").exits(2);
}

#[test]
fn the_full_track_takes_three_confirmations() {
    let project = drafted(&TWO_TASKS.replace("words\"", "words\"\ntrack = \"full\""));
    project.piton("plan confirm p requirement --said yes").exits(1).says("nothing to confirm");
    project.file(
        ".piton/plans/p/PLAN.md",
        "## Requirement\nWords.\n## Approach\nType.\n## Expected Results\nTwo words.\n",
    );
    for (section, before) in
        [("requirement", "discuss"), ("approach", "research"), ("results", "plan")]
    {
        assert_eq!(phase(&project), before);
        project.piton("plan propose p").exits(1).says(&format!("piton plan confirm p {section}"));
        project.piton(&format!("plan confirm p {section} --said 'Looks right'")).ok();
    }
    project
        .replace(".piton/plans/p/PLAN.md", "Type.", "Paste.")
        .piton("plan propose p")
        .exits(1)
        .says("\"Approach\"");
    project.replace(".piton/plans/p/PLAN.md", "Paste.", "Type.").approve();
    assert_eq!(phase(&project), "execute");

    project
        .piton("plan reopen p research --why 'A better way'")
        .ok()
        .says("piton plan confirm p approach");
    project.piton("task start p one").exits(1).says("reopened at research");
    project.piton("plan reopen p verify").exits(1);
}

#[test]
fn next_leads_through_a_tdd_task() {
    let project = approved(&TWO_TASKS.replace("words\"", "words\"\ntrack = \"tdd\""));
    project.piton("next").ok().says("piton task start p one");
    project.piton("task start p two").exits(1).says("comes after one");
    project.piton("task start p one").ok().says("Write the test");
    project.write_test("one").piton("gate run p one").says("It is red. Write the least code");
    project.write_code("one").piton("gate run p one").ok().says("It is green. Refactor");
    let answers = ["reviewed", "docs", "numbers", "learned"]
        .map(|name| format!("--answer {name}='Nothing of note'"))
        .join(" ");
    project
        .file("lib/one.txt", "one, tidied\n")
        .piton(&format!("task done p one --what Wrote {answers}"))
        .ok();

    project.piton("task start p two").ok();
    project
        .write_test("two")
        .write_code("two")
        .piton(&format!("task done p two --what Wrote {answers}"))
        .ok();
    project
        .piton("review p")
        .ok()
        .says("TDD: followed: red, green, refactor")
        .says("TDD: **not followed**");
    assert_eq!(phase(&project), "verify");
}

#[test]
fn quick_writes_and_proposes_in_one_call() {
    let project = Project::new();
    project
        .piton("quick 'Fix the café bug' --gate 'grep -q \"x\" a.txt' --files a.txt")
        .ok()
        .says("piton approve fix-café-bug");
    project.at_terminal("approve").ok().says("piton task start fix-café-bug t1");
    project
        .piton("quick 'Fix the café bug' --gate true")
        .ok()
        .says("fix-café-bug-2")
        .says("cannot fail");
    project.piton("quick Other --gate false").ok();
    project.at_terminal("approve").exits(1).says("several plans wait");
    project.piton("quick Empty --gate ' '").exits(2).says("runs nothing");
    assert!(!project.has(".piton/plans/empty"));
}

#[test]
fn tasks_can_be_blocked_and_dropped_and_plans_paused() {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    project
        .piton("task block p one --needs owner --why 'Which word?'")
        .ok()
        .says("blocked (needs owner): Which word?");
    project.done("one").exits(1).says("[ ] in order: blocked");
    project.piton("task unblock p one").ok();
    assert_eq!(project.statuses(), "doing todo");
    project.piton("task drop p one --why 'Not needed'").ok();
    project.piton("plan pause p").ok();
    project.piton("task start p two").exits(1).says("piton plan resume p");
    project.piton("plan resume p").ok();
    project.complete("two").piton("plan close p").exits(1).says("one was dropped: Not needed");
}

#[test]
fn closing_reruns_each_command_once_waits_for_the_user_and_archives() {
    let counted = "echo >> ../runs; sh tests/one.sh";
    let project = approved(&format!(
        "{TWO_TASKS}\n[gates.a]\nrun = \"{counted}\"\n[gates.b]\nrun = \"{counted}\"\n"
    ));
    project.complete("one").piton("plan close p").exits(1).says("open tasks: two");
    project.complete("two").piton("learn p --what 'Zebras matter'").ok();
    project
        .file("lib/two.txt", "wrong\n")
        .piton("plan close p")
        .exits(1)
        .says("a gate is not green");
    project
        .write_code("two")
        .remove("../runs")
        .piton("plan close p")
        .exits(1)
        .says("needs the user's approval");
    assert_eq!(project.read("../runs"), "\n");
    project
        .file("lib/two.txt", "wrong\n")
        .at_terminal("approve")
        .exits(1)
        .says("changed since it was shown");
    project.write_code("two").at_terminal("approve").ok().says("Plan p is closed");

    assert!(!project.has(".piton/plans/p") && project.snapshot(".piton/archive").len() == 3);
    project.file("lib/one.txt", "moved on\n");
    assert_eq!((project.statuses().as_str(), project.entries_with("zebras")), ("done done", 1));
    project.piton("validate").ok();
    project.piton("plan list").ok().says("No plans");
    project.piton("plan list --all").ok().says("closed");
    project.piton("log p --what more").exits(1).says("piton plan reopen p");

    project.piton("plan reopen p execute --task two").ok().says("piton task start p two");
    assert_eq!((project.statuses().as_str(), project.entries_with("zebras")), ("stale todo", 1));
    assert!(project.snapshot(".piton/archive").keys().eq([".gitattributes"]));
}

#[test]
fn abandoning_takes_approval_and_keeps_notes() {
    let project = approved(TWO_TASKS);
    project
        .file(".piton/plans/p/research.md", "Mine.")
        .piton("plan abandon p --why 'Not worth it'")
        .exits(1);
    project.piton("status").ok().says("approve abandoning");
    project.at_terminal("plan abandon p --why 'Not worth it'").ok().says("Plan p is abandoned");
    assert_eq!(project.snapshot(".piton/plans").into_keys().collect::<Vec<_>>(), ["p/research.md"]);
}

#[test]
fn context_steps_are_performed_within_a_cap() {
    let steps = r#"context = [{ read = ["lib/*.txt", "big.txt"] }, { run = "echo TOKEN=abcdef123456" }, { read = [".env"], on_error = "skip" }]"#;
    let project =
        approved(&TWO_TASKS.replace("gate = \"one\"", &format!("gate = \"one\"\n{steps}")));
    project.piton("task start p one").exits(1).says("there is no file big.txt");
    assert_eq!(project.statuses(), "todo todo");
    project.file("big.txt", "line\n".repeat(100_000)).file(".env", "s3cret");
    let output = project
        .piton("task start p one")
        .ok()
        .says("--- lib/two.txt\nnothing")
        .says("[cut to fit]")
        .says("Skipped: .env is");
    assert!(output.never_says("s3cret").never_says("abcdef123456").stdout.len() < 13_000);
}
