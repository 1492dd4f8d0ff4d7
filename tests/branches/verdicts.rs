//! What fails a branch, and what is only listed.

use super::{branched, check, checked, faults, on_branch};
use crate::support::session::{SUBTRACTS, TEST_OLD, sums};

#[test]
fn a_test_that_passed_on_the_base_is_broken_committed_or_not() {
    let project = on_branch();
    project.file("lib/add.sh", SUBTRACTS);
    assert_eq!(faults(&checked(&project, 1)), ["broken"]);
    let result = checked(project.commit("Subtract\n\nPiton-Answer: test_adds: it is meant"), 1);
    assert_eq!((faults(&result), &result["standing"]), (vec!["broken"], &"red".into()));
    assert_eq!(result["findings"][0]["name"], "test_adds");
}

#[test]
fn an_old_failure_is_a_note_and_hides_no_new_one() {
    let project = sums();
    project.file("tests/test_old.sh", TEST_OLD);
    let project = branched(project);
    check(project.append("lib/add.sh", "# Adds.\n"))
        .ok()
        .says("Note: `test_old` failed on the base too")
        .never_says("✓");
    check(project.file("lib/add.sh", SUBTRACTS)).exits(1).says("Broken: `test_adds` fails");
}

#[test]
fn a_failure_is_not_called_old_when_the_packages_may_be_its_cause() {
    let project = sums();
    project.file("tests/test_old.sh", TEST_OLD).file("requirements.txt", "sums==1\n");
    project.file(".piton/config.toml", "[stop]\ntest = \"scripts/test\"\n");
    let project = branched(project);
    project.append("lib/add.sh", "# Adds.\n").file("requirements.txt", "sums==2\n");
    check(&project).exits(1).says("Not checked").says("requirements.txt has changed");
}

#[test]
fn a_suite_that_cannot_run_is_not_checked() {
    let project = sums();
    project.file(".piton/config.toml", "[stop]\ntest = \"no-such-runner\"\n");
    let project = branched(project);
    let result = checked(project.append("lib/add.sh", "# Adds.\n"), 1);
    assert_eq!((faults(&result), &result["standing"]), (vec![], &"unproven".into()));
    assert!(result["unchecked"][0].as_str().unwrap().contains("no test was seen to run"));
}
