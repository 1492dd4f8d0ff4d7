//! Closing a plan, its review, and what is kept of it.

use serde_json::json;

use crate::support::{
    Project, payload,
    session::{SUBTRACTS, sums},
};

const TESTS: &str = "tests/test_add.sh";

/// A quick fix that closes itself, approved and red. The project has a suite of its own.
pub(super) fn fixing() -> Project {
    let project = sums();
    project
        .file("check.sh", "grep -q hello word.txt || { echo 'FAIL: no hello'; exit 1; }\n")
        .commit("Start");
    project
        .piton("quick 'Say hello' --gate 'sh check.sh' --files word.txt")
        .ok()
        .says("The whole suite, before the plan closes");
    project.at_terminal("approve").ok();
    project.piton("task start say-hello t1").ok();
    project.piton("gate run say-hello g1").exits(1);
    project.file("word.txt", "hello\n");
    project
}

pub(super) fn finish(project: &Project) -> crate::support::Output {
    project.piton("task done say-hello t1 --what 'Wrote the word'").ok()
}

#[test]
fn a_quick_fix_leaves_a_short_record_beside_compact_events() {
    let project = fixing();
    finish(&project)
        .says("Plan say-hello is closed")
        .says("The whole suite: `./scripts/test` was green");
    project.piton("next").ok().says("Plan say-hello is over, and not committed");
    let archive = project.snapshot(".piton/archive");
    let text = |ending: &str| {
        String::from_utf8(archive.iter().find(|it| it.0.ends_with(ending)).unwrap().1.0.clone())
            .unwrap()
    };
    let wanted = "\
# Say hello

## Look here

- Not verified by: challenger, verifier, reviewer, security

Plan `say-hello` is closed: 1/1 done.

| Task | Red test | Its failure | How that red was obtained | Green |
|---|---|---|---|---|
| t1: Say hello |  | ` FAIL: no hello ` | run before the code worked | green |

The whole suite: ` ./scripts/test ` was green (1 passed, 0 failed). Verdicts: challenger not verified, verifier not verified, reviewer not verified, security not verified.

<details><summary>The plan and its notes</summary>

- **t1**: Wrote the word · Gate: ` sh check.sh `

</details>
";
    assert_eq!(text(".md"), wanted);
    assert_eq!(
        (text(".json").lines().count(), text("attributes").as_str()),
        (1, "*.json linguist-generated\n")
    );
    assert!(project.piton("review say-hello").ok().stdout.lines().count() <= 25);

    project.piton("plan reopen say-hello execute").ok();
    assert_eq!(project.snapshot(".piton/archive").len(), 1);
}

#[test]
fn a_suite_that_the_work_broke_keeps_the_plan_open_and_an_old_failure_does_not() {
    let project = fixing();
    finish(project.file("lib/add.sh", SUBTRACTS)).says("stays open").says("test_adds");
    project.piton("plan close say-hello --answer suite='It is meant so'").exits(2);
    project.piton("review say-hello").ok().says("## Look here\n\n- Broken: ");

    let project = sums();
    project
        .file("lib/add.sh", SUBTRACTS)
        .commit("Start")
        .piton("quick Note --gate 'test -e note' --proof green")
        .ok();
    project.at_terminal("approve").ok();
    project.file("note", "").piton("task done note t1 --what 'Wrote it'").ok().says("is closed");
    project.piton("review note").ok().says("as it was before the plan");
}

#[test]
fn a_suite_that_cannot_be_compared_takes_the_answer_that_it_asks_for() {
    let project = Project::new();
    project.script("scripts/test", "#!/bin/sh\necho '1..0'\n").commit("Start");
    project.piton("quick Note --gate 'test -e note' --proof green").ok();
    project.at_terminal("approve").ok();
    let done = project.file("note", "").piton("task done note t1 --what 'Wrote it'").ok();
    done.says("whether that is new is not known").says("--answer suite=");
    project.piton("plan close note --answer suite='There are no tests yet'").ok();
    project.piton("review note").ok().says("There are no tests yet");
}

#[test]
fn tests_that_were_switched_off_keep_it_open_and_an_unplanned_edit_does_not() {
    let project = fixing();
    let intent = ".piton/plans/say-hello/plan.toml";
    project.replace(intent, "closes_itself = true", "").piton("plan propose say-hello").ok();
    project.at_terminal("approve").ok();
    finish(&project);
    let tests = project.read(TESTS);
    project
        .file("notes.sh", "true\n")
        .file(TESTS, "test_other() {\n  [ 1 = \"$(add 1 0)\" ]\n}\n")
        .commit("Other work");
    // A list that grew after the approval hides nothing.
    project.replace(intent, "\"word.txt\"", "\"word.txt\", \"notes.sh\"");
    project.at_terminal("plan close say-hello").exits(1).says("stays open").says("test_adds");
    let review = project.piton("review say-hello").ok().stdout;
    let top: Vec<_> = review.lines().skip(4).take(2).collect();
    assert!(top[0].contains("test_adds") && top[0].ends_with("**Not answered.**"), "{review}");
    assert!(top[1].starts_with("- Unplanned, as no task lists it: ` notes.sh `"), "{review}");

    project.file(TESTS, tests).at_terminal("plan close say-hello").ok().says("is closed");
    project
        .piton("review say-hello")
        .ok()
        .says("## Look here\n\n- Unplanned, as no task lists it: ` notes.sh `\n");
}

#[test]
fn validate_reruns_closed_plans_and_with_a_base_only_the_branchs() {
    let project = fixing();
    project.git("checkout -qb work");
    finish(&project);
    project.commit("Fix").piton("validate --rerun").ok();
    project.file("word.txt", "gone\n").piton("validate").ok();
    project.piton("validate --rerun").exits(1).says("plan say-hello: a finished task's gate fails");
    project.piton("validate --rerun --base main").exits(1);
    project.piton("validate --rerun --base work").ok();
    project.piton("validate --rerun --base nowhere").exits(2);
}

/// As Claude Code tells it.
pub(super) fn judge(project: &Project, agent: &str, message: &str) {
    let report = json!({ "agent_id": "a1", "agent_type": format!("piton:{agent}"), "last_assistant_message": message });
    project.hook("claude", &payload::event("SubagentStop", report)).ok();
}

#[test]
fn a_failed_verdict_keeps_open_a_plan_that_closes_itself_even_with_approvals_off() {
    let project = fixing();
    judge(&project, "verifier", "VERDICT: fail\nIt greets nobody.");
    project.user_config("approvals = \"off\"\n");
    finish(&project).says("verdict is a fail").says("Approving accepts").never_says("is closed");
    project.piton("plan close say-hello").exits(1);
    project.at_terminal("approve").ok().says("is closed");
    project
        .piton("review say-hello")
        .ok()
        .says("## Look here\n\n- The verifier's verdict is a fail")
        .says("It greets nobody")
        .says("The user accepted that");
    project.piton("validate").ok();
}

#[test]
fn a_pass_goes_stale_with_the_code_and_a_new_one_lets_the_plan_close() {
    let project = fixing();
    judge(&project, "reviewer", "VERDICT: ready");
    finish(project.file("word.txt", "hello there\n")).says("reviewer's verdict is stale");
    judge(&project, "reviewer", "VERDICT: ready");
    project.piton("plan close say-hello").ok().says("is closed");
    project.piton("review say-hello").ok().says("reviewer passed").never_says("stale");
}
