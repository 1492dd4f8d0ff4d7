//! When the agent is sent back, and when it is not.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use super::{BAD, GOOD, TEST, node};
use crate::support::payload::{approval, bash, event, prompt};

#[test]
fn a_new_failure_blocks_until_it_is_mended_and_a_commit_does_not_hide_it() {
    let project = node().trusting();
    project.begin().file("lib/add.js", BAD).commit("Break it");
    project.stop().blocks().says("`npm test` is red").says("-1 == 5").says("(1 of 3)");
    project
        .file("lib/add.js", format!("{GOOD}// mended\n"))
        .stop()
        .lets_go()
        .says("Piton ✓ `npm test` is green (1 passed");
}

#[test]
fn after_three_blocks_it_says_so_and_costs_nothing_more() {
    let project = node().trusting();
    project.begin().file("lib/add.js", BAD);
    for _ in 0..3 {
        project.stop().blocks();
    }
    project.stop().lets_go().says("still red");
    project.stop().says_nothing();
    assert_eq!(project.runs(), 2, "once live, and once on the baseline");
    project.append("lib/add.js", "// more\n").stop().lets_go().says("still red");
    project
        .append("test/add.test.js", "test('other', () => assert.equal(1, 2));\n")
        .stop()
        .blocks();
}

#[test]
fn only_a_failure_that_is_new_blocks() {
    let project = node().trusting();
    // Uncommitted when the session starts, so the commit alone does not explain it.
    project.commit("Green").append("test/add.test.js", "test('old', () => assert.equal(1, 2));\n");
    project.hook("claude", &crate::support::payload::start("startup", "one"));
    project
        .append("lib/add.js", "// harmless\n")
        .stop()
        .lets_go()
        .says("as it was before this session");
    project.file("lib/add.js", BAD).stop().blocks();
}

#[test]
fn prose_a_question_and_an_unchanged_tree_run_nothing() {
    let project = node().trusting();
    project.begin().stop().says_nothing();
    project.file("README.md", "Words.\n").stop().says_nothing();
    assert_eq!(project.runs(), 0);
    project.append("lib/add.js", "// one\n").stop().says("✓");
    project.stop().says_nothing();
    project.commit("Keep it").stop().says_nothing();
    // The person breaks it between two turns, and then only asks something.
    project.file("lib/add.js", BAD);
    sleep(Duration::from_millis(20));
    project.hook("claude", &prompt("Why?"));
    project.stop().says_nothing();
    assert_eq!(project.runs(), 1);
    project.append("lib/add.js", "// the agent's\n").stop().lets_go().says("No failure is new");
}

#[test]
fn a_question_after_an_interrupted_block_is_not_blocked() {
    let project = node().trusting();
    project.begin().file("lib/add.js", BAD).stop().blocks();
    project.hook("claude", &prompt("Wait, what does it do?"));
    project.stop().says_nothing();
}

#[test]
fn what_a_checkout_brings_is_not_the_sessions_change() {
    let project = node().trusting();
    project.commit("Green").git("checkout -qb other");
    project.remove("test").commit("No tests here").git("checkout -q main");
    project.begin().git("checkout -q other");
    project.stop().says_nothing();
}

#[test]
fn it_waits_for_background_agents() {
    let project = node().trusting();
    project.begin().file("lib/add.js", BAD);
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
fn without_trust_the_agent_is_asked_once_and_nothing_runs() {
    let project = node();
    project.begin().file("lib/add.js", BAD);
    project.stop().blocks().says("run this").says("npm test").says("approve checks");
    project.append("lib/add.js", "// again\n").stop().says_nothing();
    project.as_agent("one").piton("check").exits(1).says("not trusted");
    assert_eq!(project.runs(), 0);
    project
        .with_env("CLAUDE_CODE_SESSION_ATTENDED", "1")
        .hook("claude", &approval("checks"))
        .says("may now run `npm test`");
    project.append("lib/add.js", "// and again\n").stop().blocks().says("is red");
    project.git("clone -q . ../clone");
    project.sibling("clone").piton("check").exits(1).says("not trusted");
}

#[test]
fn an_agent_that_has_just_run_the_tests_is_not_asked_to() {
    let project = node();
    project.begin().edit("lib/add.js", &format!("{GOOD}// one\n"));
    project.hook("claude", &bash("npm test 2>&1 | tail"));
    project.stop().lets_go();
}

#[test]
fn a_gates_run_is_reused_and_its_expected_red_stands() {
    let project = node().trusting();
    project.begin().piton("quick Subtract --gate 'npm test'").ok();
    project.piton("task start subtract t1").ok();
    project
        .file("test/sub.test.js", TEST.replace("add", "sub").replace("2, 3", "8, 3"))
        .stop()
        .says_nothing();
    project.file("lib/sub.js", "exports.sub = () => 0;\n").piton("gate run subtract g1").exits(1);
    project.stop().says_nothing();
    project.file("lib/sub.js", "exports.sub = (a, b) => a - b;\n");
    project.piton("task done subtract t1 --what 'Wrote it' --answer reviewed='One line'").ok();
    project.stop().says("✓");
    assert_eq!(project.runs(), 2);
}

#[test]
fn a_red_is_tried_again_after_a_command_that_changed_no_file() {
    let project = node().trusting();
    project
        .file(".gitignore", "node_modules\n")
        .begin()
        .append("lib/add.js", "require('left-pad');\n")
        .stop()
        .blocks();
    project.hook("claude", &bash("npm install --no-save left-pad"));
    project.file("node_modules/left-pad/index.js", "").stop().lets_go().says("✓");
}

#[test]
fn a_project_that_uses_piton_is_asked_for_the_lesson_once() {
    let project = node().trusting();
    project.file(".piton/config.toml", "").begin().file("lib/add.js", BAD);
    project.stop().blocks().says("remember --lesson");
    project.stop().blocks().never_says("remember --lesson");
}

#[test]
fn a_missing_program_is_said_once() {
    let project = node().trusting();
    project.file(".piton/config.toml", "[stop]\ntest = \"no-such-runner\"\n").begin();
    project.file("lib/add.js", BAD).stop().lets_go().says("cannot run `no-such-runner`");
    project.append("lib/add.js", "// more\n").stop().says_nothing();
}

#[test]
fn a_slow_suite_is_paid_for_once_and_then_narrowed() {
    let project = node().trusting();
    project
        .file(".piton/config.toml", "[stop]\nseconds = 5\n")
        .file("package.json", r#"{"scripts":{"test":"node --test"}}"#);
    project.file("test/slow.test.js", "require('fs').appendFileSync(process.env.HOME + '/runs', '.');\nsetTimeout(() => {}, 600000);\n");
    project.begin().append("lib/add.js", "// one\n").stop().lets_go().says("does not fit into 5 s");
    project.file("lib/add.js", BAD).stop().blocks().says("node --test ./test/add.test.js");
    assert_eq!(project.runs(), 1);
}

#[test]
fn check_is_the_same_thing_as_a_command() {
    let project = node();
    project.commit("Start").at_terminal("check").ok().says("✓ `npm test` is green");
    let report = project.file("lib/add.js", BAD).at_terminal("check --json").exits(1).json();
    assert_eq!(
        (&report["standing"], &report["suites"][0]["tests"]["failed"]),
        (&json!("red"), &json!(1))
    );
    project.piton("trust").says("No command is trusted");
}
