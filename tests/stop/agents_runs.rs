//! The agent's own plain run spares the stop a second one, and no other run does.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::support::{
    Project,
    payload::{bash, edited, event, prompt, ran},
    session::{ADDS, SUBTRACTS, TEST_OLD, sums},
};

const TEST: &str = "./scripts/test";
const GREEN: &str = "ok 1 - test_adds\n# pass 1\n# fail 0\n";

/// In the midst of a turn that has edited the code.
fn at_work(project: Project) -> Project {
    let project = project.approvals_off();
    project.file(".gitignore", "local.txt\nnode_modules\n*.log\n").file("local.txt", "");
    project.file("node_modules/a/a", "").begin().hook("claude", &prompt("Go."));
    project.edit("lib/add.sh", &format!("{ADDS}# one\n"));
    project
}

/// The hooks are told that `command` was green, and `meanwhile` happens between them.
fn claims(project: &Project, command: &str, output: &str, meanwhile: &str) {
    project.hook("claude", &bash(command));
    // A file's time can be a tick behind the hook's.
    sleep(Duration::from_millis(20));
    project.sh(meanwhile).ok();
    project.hook("claude", &ran(command, 0, output));
    sleep(Duration::from_millis(20));
}

#[track_caller]
fn runs_it_itself(project: &Project, case: &str) {
    let runs = project.runs();
    project.stop().never_says("agent's own");
    assert!(project.runs() > runs, "{case}");
}

#[test]
fn a_plain_green_run_is_not_repeated() {
    let spellings =
        [TEST, "sh scripts/test 2>&1", "cd lib && cd .. && CI=1 timeout 60 scripts/test"];
    for command in spellings {
        let project = at_work(sums());
        project
            .edit("tests/test_zero.sh", "test_zero() {\n  [ \"$(add 0 0)\" = 0 ] || exit 1\n}\n");
        let told = project.agent_runs(command).agent_runs("git commit -qam One").stop();
        insta::allow_duplicates! {
            insta::assert_snapshot!(told.pinned(), @r#"{"systemMessage":"Piton ✓ `./scripts/test` is green (2 passed, 0 failed) in the agent's own run."}"#);
        }
        assert_eq!(project.runs(), 1, "{command}");
    }
}

#[test]
fn a_script_of_a_package_has_several_spellings() {
    let same = ["npm test", "npm run test --silent", "pnpm t", "npx vitest", "npm test -- --run"];
    let other = ["npm test -- add", "npm test -v", "npm test --ignore-scripts", "npx vitest -t a"];
    let project = sums();
    project.script("../home dir/bin/npm", "#!/bin/sh\nexec scripts/test\n");
    project.file("package.json", r#"{"scripts":{"test":"vitest run"}}"#);
    project.script("node_modules/.bin/vitest", "").file("add.js", "");
    let project = project.approvals_off();
    project.file(".gitignore", "node_modules\n").begin();
    for command in same.into_iter().chain(other) {
        project.append("add.js", "//\n");
        claims(&project, command, "      Tests  1 passed (1)\n", ":");
        let told = project.stop().says("✓").text();
        assert_eq!(told.contains("agent's own"), same.contains(&command), "{command}");
    }
    assert_eq!(project.runs(), other.len());
}

#[test]
fn a_run_that_is_not_plain_does_not_count() {
    let project = at_work(sums());
    for command in [
        "./scripts/test tests/test_add.sh",
        "ONLY=one ./scripts/test",
        "cd lib && ../scripts/test",
        "./scripts/test | tail",
        "./scripts/test || true",
        "./scripts/test; true",
        "./scripts/test &",
        "./scripts/test > /dev/null",
        "echo >> lib/add.sh && ./scripts/test",
        "./scripts/test && echo >> lib/add.sh",
        "sh -n scripts/test",
    ] {
        claims(project.append("lib/add.sh", "#\n"), command, GREEN, ":");
        runs_it_itself(&project, command);
    }
}

#[test]
fn nor_does_one_whose_end_was_not_heard() {
    let project = at_work(sums());
    let long = GREEN.repeat(2000);
    for output in [&format!("... [90 lines truncated] ...\n{GREEN}"), &long, "# pass 0\n# fail 0\n"]
    {
        claims(project.append("lib/add.sh", "#\n"), TEST, output, ":");
        runs_it_itself(&project, &output[..15]);
    }
    for field in ["backgroundTaskId", "persistedOutputPath"] {
        let mut payload = ran(TEST, 0, GREEN);
        payload["tool_response"][field] = "one".into();
        project.append("lib/add.sh", "#\n").hook("claude", &bash(TEST));
        project.hook("claude", &payload);
        runs_it_itself(&project, field);
    }
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": TEST }, "tool_response": GREEN });
    project.append("lib/add.sh", "#\n").hook("claude", &bash(TEST));
    project.hook("codex", &event("PostToolUse", call));
    runs_it_itself(&project, "no exit status");
}

#[test]
fn a_change_during_the_run_or_after_it_outdates_it() {
    for change in [
        "echo >> lib/add.sh",
        "echo > data.json",
        "echo > local.txt",
        "rm local.txt",
        "echo > node_modules/a/a",
    ] {
        let project = at_work(sums());
        claims(&project, TEST, GREEN, change);
        runs_it_itself(&project, change);

        let project = at_work(sums());
        claims(&project, TEST, GREEN, ":");
        project.sh(change).ok();
        runs_it_itself(&project, change);
    }
}

#[test]
fn what_tools_leave_behind_does_not() {
    let project = at_work(sums());
    let leaves = "mkdir lib/__pycache__ node_modules/.new && echo > node_modules/.new/CACHEDIR.TAG \
                  && echo > test.log && echo > .coverage";
    claims(&project, TEST, GREEN, leaves);
    project.stop().says("in the agent's own run");
    project.hook("claude", &prompt("Update the packages."));
    project.agent_runs("echo > node_modules/a/a");
    runs_it_itself(&project, "a package has changed since");
}

#[test]
fn another_command_may_have_changed_its_result() {
    let project = at_work(sums());
    project.agent_runs(TEST).agent_runs("sh -c 'kill -0 $$'");
    runs_it_itself(&project, "after it");

    project.append("lib/add.sh", "#\n").hook("claude", &bash("install-it"));
    project.agent_runs(TEST).hook("claude", &ran("install-it", 0, ""));
    runs_it_itself(&project, "beside it");

    project.append("lib/add.sh", "#\n").agent_runs(TEST).edit("../library/sums.sh", ADDS);
    runs_it_itself(&project, "an edit outside the project");

    project.hook("claude", &bash(TEST));
    sleep(Duration::from_millis(20));
    project.append("lib/add.sh", "#\n").hook("claude", &edited("lib/add.sh"));
    claims(&project, TEST, GREEN, ":");
    runs_it_itself(&project, "the same one, begun before an edit");

    project.append("lib/add.sh", "#\n").agent_runs("export ONLY=one").agent_runs(TEST);
    runs_it_itself(&project, "before it, in a shell that lasts");
}

#[test]
fn a_red_run_sends_the_agent_back_once_on_its_own_evidence() {
    let project = at_work(sums());
    project.stop().says("✓");
    project.edit("lib/add.sh", SUBTRACTS);
    project.agent_runs(TEST).stop().blocks().says("in the agent's own run").says("✗ test_adds");
    assert_eq!(project.runs(), 2);
    runs_it_itself(&project, "it may be red only in the agent's sandbox");
}

#[test]
fn failures_that_are_known_to_be_old_need_no_second_run() {
    let project = sums();
    project.file("tests/test_old.sh", TEST_OLD);
    let project = at_work(project);
    project.stop().says("No failure is new");
    let runs = project.runs();
    project.append("lib/add.sh", "#\n").agent_runs(TEST).stop().lets_go();
    assert_eq!(project.runs(), runs + 1);
    project.file("lib/add.sh", SUBTRACTS).agent_runs(TEST).stop().blocks().says("✗ test_adds");
}
