//! What a plan says from its proposal to its review, pinned whole.

use insta::assert_snapshot;

use super::{TWO_TASKS, approved, drafted};
use crate::support::Project;

/// Each command, what it printed, and its exit code.
fn transcript(project: &Project, commands: &[&str]) -> String {
    let shown = |command: &&str| {
        let output = project.piton(command);
        format!("$ piton {command}\n{}[exit {}]\n\n", output.pinned(), output.code.unwrap())
    };
    commands.iter().map(shown).collect()
}

#[test]
fn before_its_approval() {
    let commands = ["next", "plan propose p", "task start p one", "plan list"];
    assert_snapshot!(transcript(&drafted(TWO_TASKS), &commands));
}

#[test]
fn while_a_task_is_open() {
    let project = approved(TWO_TASKS);
    project.write_test("one");
    let commands = [
        "task ready p",
        "task start p two",
        "task start p one",
        "gate run p one",
        "task check p one",
        "task done p one --what Nothing",
        "task block p one --needs owner --why 'The word is not chosen'",
        "status",
        "brief",
    ];
    assert_snapshot!(transcript(&project, &commands));
}

#[test]
fn when_its_tasks_are_done() {
    let project = approved(TWO_TASKS);
    project.complete("one").complete("two");
    assert_snapshot!(transcript(&project, &["status", "validate", "plan close p", "review p"]));
}
