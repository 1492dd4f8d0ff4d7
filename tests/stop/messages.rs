//! What the agent and the user read at a stop, whole.

use insta::assert_snapshot;

use crate::support::{
    Output, Project,
    session::{SUBTRACTS, TEST_OLD, sums},
};

fn stop(project: &Project) -> String {
    let answer = project.stop().json();
    let part =
        |reader: &str, key: &str| Some(format!("To the {reader}:\n{}\n", answer[key].as_str()?));
    let parts = [part("agent", "reason"), part("user", "systemMessage")];
    let stdout = parts.into_iter().flatten().collect();
    Output { code: None, stdout, stderr: String::new() }.pinned()
}

#[test]
fn a_broken_test() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS);
    assert_snapshot!("sent_back", stop(&project));
    project.stop().blocks();
    project.stop().blocks();
    assert_snapshot!("still_red", stop(&project));
    assert_snapshot!("red_check", project.piton("check").pinned());
}

#[test]
fn an_old_failure() {
    let project = sums().approvals_off();
    project.file("tests/test_old.sh", TEST_OLD).begin().append("lib/add.sh", "# one\n");
    assert_snapshot!(stop(&project));
}

#[test]
fn a_command_that_is_not_approved() {
    let project = sums();
    project.begin().append("lib/add.sh", "# one\n");
    assert_snapshot!(stop(&project));
}
