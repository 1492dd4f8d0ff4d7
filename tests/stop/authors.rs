//! A session answers for its own changes, and only for those.

use std::{thread::sleep, time::Duration};

use serde_json::json;

use crate::support::{
    Project,
    payload::{bash, edited, event, of_session, prompt, ran, start, stop, tool},
    session::{SUBTRACTS, TEST_OLD, sums},
};

const BREAK: &str = "sed -i.log 's/+/-/' lib/add.sh";

/// An approved project, and a colleague's clone that has pushed a failing test.
fn behind_origin() -> Project {
    let project = sums().approvals_off();
    project.commit("Start").git("clone -q . ../origin");
    project.git("remote add origin ../origin");
    project
        .sibling("origin")
        .file("tests/test_theirs.sh", TEST_OLD)
        .append("lib/add.sh", "\n\n\n# theirs\n")
        .commit("Theirs");
    project.hook("claude", &start("startup", "one"));
    project.hook("claude", &prompt("Go."));
    project
}

fn tick() {
    sleep(Duration::from_millis(20));
}

#[test]
fn a_rebase_does_not_hide_a_break_nor_add_to_it() {
    let project = behind_origin();
    project.agent_runs("echo 'add() { echo 0; }' > lib/zero.sh; git add -A; git commit -qm Mine; git pull -q --rebase origin main");
    assert!(project.has("tests/test_theirs.sh"));
    project.stop().blocks().says("✗ test_adds").never_says("✗ test_old");
}

#[test]
fn nor_does_a_merge() {
    let project = behind_origin();
    project.agent_runs("echo 'add() { echo 0; }' > lib/zero.sh; git add -A; git commit -qm Mine; git pull -q --no-rebase origin main");
    project.stop().blocks().says("✗ test_adds").never_says("✗ test_old");
}

#[test]
fn a_pull_alone_is_not_checked() {
    behind_origin().agent_runs("git pull -q --ff-only origin main").stop().says_nothing();
}

#[test]
fn a_resumed_session_still_answers_for_its_break() {
    let project = sums().approvals_off();
    project.begin().hook("claude", &prompt("Go."));
    project.agent_runs(BREAK).hook("claude", &event("SessionEnd", json!({})));
    project.hook("claude", &start("resume", "one"));
    project.hook("claude", &prompt("Go on."));
    project.stop().blocks().says("✗ test_adds");
}

#[test]
fn but_not_for_what_the_user_did_while_it_was_closed() {
    let project = sums().approvals_off();
    project.begin().hook("claude", &prompt("Go."));
    project.agent_runs("touch notes.md").hook("claude", &event("SessionEnd", json!({})));
    tick();
    project.file("lib/add.sh", SUBTRACTS);
    tick();
    project.hook("claude", &start("resume", "one"));
    project.stop().says_nothing();
}

#[test]
fn a_turn_that_only_talks_and_reads_goes_free_and_formats_nothing() {
    let project = sums().approvals_off();
    project
        .file(".editorconfig", "")
        .script("../home dir/bin/shfmt", "#!/bin/sh\ntouch \"$HOME/formatted\"; cat\n");
    project.begin().hook("claude", &prompt("What is this?"));
    project.agent_runs("git status; ls | head -n 3 2>/dev/null; sed -n 1p lib/add.sh");
    project.file("lib/add.sh", SUBTRACTS).stop().says_nothing();
    assert!(!project.has("../home dir/formatted") && project.runs() == 0);

    project.hook("claude", &prompt("Now work."));
    project.hook("claude", &tool("mcp__editor__replace", json!({})));
    project
        .append("tests/test_add.sh", TEST_OLD)
        .stop()
        .blocks()
        .says("✗ test_old")
        .never_says("✗ test_adds");
    assert!(project.has("../home dir/formatted"));
}

#[test]
fn another_sessions_break_is_its_own() {
    for by_shell in [false, true] {
        let project = sums().approvals_off();
        project.begin().hook("claude", &start("startup", "two"));
        for session in ["one", "two"] {
            project.hook("claude", &of_session(session, prompt("Go.")));
        }
        project.agent_runs("echo : > lib/mine.sh");
        tick();
        if by_shell {
            project.hook("claude", &of_session("two", bash("./rewrite")));
        }
        project.file("lib/add.sh", SUBTRACTS);
        project.hook(
            "claude",
            &of_session(
                "two",
                if by_shell { ran("./rewrite", 0, "") } else { edited("lib/add.sh") },
            ),
        );
        project.stop().lets_go().says("No failure is new");
        project.hook("claude", &of_session("two", stop())).blocks().says("✗ test_adds");
    }
}
