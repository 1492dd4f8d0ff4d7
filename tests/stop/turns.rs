//! When the agent is sent back, and when it is not.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::support::{
    payload::{approval, bash, event, prompt},
    session::{ADDS, SUBTRACTS, TEST_ADDS, TEST_OLD, sums},
};

#[test]
fn a_new_failure_blocks_until_it_is_mended_and_a_commit_does_not_hide_it() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS).commit("Break it");
    project.stop().blocks().says("`./scripts/test` is red").says("wanted 5").says("(1 of 3)");
    project
        .file("lib/add.sh", format!("{ADDS}# mended\n"))
        .stop()
        .lets_go()
        .says("Piton ✓ `./scripts/test` is green (1 passed");
}

#[test]
fn after_three_blocks_it_says_so_and_costs_nothing_more() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS);
    for _ in 0..3 {
        project.stop().blocks();
    }
    project.stop().lets_go().says("still red");
    project.stop().says_nothing();
    assert_eq!(project.runs(), 2, "once live, and once on the baseline");
    project.append("lib/add.sh", "# more\n").stop().lets_go().says("still red");
    project.append("tests/test_add.sh", TEST_OLD).stop().blocks();
}

#[test]
fn only_a_failure_that_is_new_blocks() {
    let project = sums().approvals_off();
    // Uncommitted when the session starts, so the commit alone does not explain it.
    project.commit("Green").append("tests/test_add.sh", TEST_OLD);
    project.hook("claude", &crate::support::payload::start("startup", "one"));
    project
        .append("lib/add.sh", "# harmless\n")
        .stop()
        .lets_go()
        .says("as it was before this session");
    project.file("lib/add.sh", SUBTRACTS).stop().blocks();
}

#[test]
fn prose_a_question_and_an_unchanged_tree_run_nothing() {
    let project = sums().approvals_off();
    project.begin().stop().says_nothing();
    project.file("README.md", "Words.\n").stop().says_nothing();
    assert_eq!(project.runs(), 0);
    project.append("lib/add.sh", "# one\n").stop().says("✓");
    project.stop().says_nothing();
    project.commit("Keep it").stop().says_nothing();
    // The user breaks it between two turns, and then only asks something.
    project.file("lib/add.sh", SUBTRACTS);
    sleep(Duration::from_millis(20));
    project.hook("claude", &prompt("Why?"));
    project.stop().says_nothing();
    assert_eq!(project.runs(), 1);
    project.append("lib/add.sh", "# the agent's\n").stop().lets_go().says("No failure is new");
}

#[test]
fn a_question_after_an_interrupted_block_is_not_blocked() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS).stop().blocks();
    project.hook("claude", &prompt("Wait, what does it do?"));
    project.stop().says_nothing();
}

#[test]
fn what_a_checkout_brings_is_not_the_sessions_change() {
    let project = sums().approvals_off();
    project.commit("Green").git("checkout -qb other");
    project.remove("tests").commit("No tests here").git("checkout -q main");
    project.begin().git("checkout -q other");
    project.stop().says_nothing();
}

#[test]
fn it_waits_for_background_agents() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS);
    project
        .hook(
            "claude",
            &event(
                "Stop",
                json!({ "background_tasks": [{ "type": "subagent", "status": "running" }] }),
            ),
        )
        .says_nothing();
    project.stop().blocks();
}

#[test]
fn without_approval_the_agent_is_asked_once_and_nothing_runs() {
    let project = sums();
    project.begin().file("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("run this").says("./scripts/test").says("approve checks");
    project.append("lib/add.sh", "# again\n").stop().lets_go().says("not checked");
    project.as_agent("one").piton("check").exits(1).says("not approved");
    assert_eq!(project.runs(), 0);
    project
        .with_env("CLAUDE_CODE_SESSION_ATTENDED", "1")
        .hook("claude", &approval("checks"))
        .says("may now run `./scripts/test`");
    project.edit("lib/add.sh", &format!("{SUBTRACTS}# and again\n"));
    project.stop().blocks().says("is red");
    project.git("clone -q . ../clone");
    project.sibling("clone").piton("check").exits(1).says("not approved");
}

#[test]
fn an_agent_that_has_just_run_the_tests_is_not_asked_to() {
    let project = sums();
    project.begin().edit("lib/add.sh", &format!("{ADDS}# one\n"));
    project.hook("claude", &bash("./scripts/test 2>&1 | tail"));
    project.stop().lets_go();
}

#[test]
fn a_gates_run_is_reused_and_its_expected_red_stands() {
    let project = sums().approvals_off();
    project.begin().piton("quick Subtract --gate './scripts/test'").ok();
    project.piton("task start subtract t1").ok();
    project
        .file("tests/test_sub.sh", TEST_ADDS.replace("add", "sub").replace("2 3", "8 3"))
        .stop()
        .says_nothing();
    project.file("lib/sub.sh", "sub() { echo 0; }\n").piton("gate run subtract g1").exits(1);
    project.stop().says_nothing();
    project.file("lib/sub.sh", "sub() { echo $(($1 - $2)); }\n");
    project.piton("task done subtract t1 --what 'Wrote it' --answer reviewed='One line'").ok();
    // Red, green, and without the work.
    assert_eq!(project.runs(), 3);
    project.stop().says("✓");
    assert_eq!(project.runs(), 3);
}

#[test]
fn a_red_is_tried_again_after_a_command_that_changed_no_file() {
    let project = sums().approvals_off();
    project
        .file(".gitignore", "node_modules\n")
        .begin()
        .append("lib/add.sh", ". ./node_modules/left-pad/index.js\n")
        .stop()
        .blocks();
    project.hook("claude", &bash("npm install --no-save left-pad"));
    project.file("node_modules/left-pad/index.js", "").stop().lets_go().says("✓");
}

#[test]
fn a_project_that_uses_piton_is_asked_for_the_lesson_once() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "").begin().file("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("remember --lesson");
    project.stop().blocks().never_says("remember --lesson");
}

#[test]
fn a_missing_program_is_said_once() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[stop]\ntest = \"no-such-runner\"\n").begin();
    project.file("lib/add.sh", SUBTRACTS).stop().lets_go().says("cannot run `no-such-runner`");
    project.append("lib/add.sh", "# more\n").stop().says_nothing();
}

#[test]
fn check_is_the_same_thing_as_a_command() {
    let project = sums();
    project.commit("Start").at_terminal("check").ok().says("✓ `./scripts/test` is green");
    let report = project.file("lib/add.sh", SUBTRACTS).at_terminal("check --json").exits(1).json();
    assert_eq!(
        (&report["standing"], &report["suites"][0]["tests"]["failed"]),
        (&json!("red"), &json!(1))
    );
    project.piton("trust").says("No command is approved");
}
