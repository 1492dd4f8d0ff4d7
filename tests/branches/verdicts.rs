//! What fails a branch, and what is only listed.

use super::{branched, check, checked, faults, on_branch};
use crate::support::session::{RUNNER, SUBTRACTS, TEST_OLD, sums};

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

#[test]
fn new_tests_are_tried_on_the_base_in_a_language_without_a_grammar() {
    let project = on_branch();
    project.file("lib/double.sh", "double() { add $1 $1; }\n").append(
        "tests/test_add.sh",
        "test_zero() {\n  [ $(add 0 0) = 0 ]\n}\ntest_doubles() {\n  [ \"$(double 2)\" = 4 ]\n}\n",
    );
    check(&project).ok().says(
        "New tests, on the base's code:\n  Red there, green here: `test_doubles`\n  Green there too: `test_zero`\n",
    );
}

#[test]
fn tests_that_run_a_built_version_say_nothing_of_the_base() {
    let project = sums();
    project.script("scripts/test", &RUNNER.replace("lib/*.sh", "built/*.sh"));
    project.file(".gitignore", "built\n");
    let project = branched(project);
    project.append("lib/add.sh", "double() { add $1 $1; }\n").sh("cp -R lib built").ok();
    project.append("tests/test_add.sh", "test_doubles() {\n  [ \"$(double 2)\" = 4 ]\n}\n");
    assert_eq!(checked(&project, 0)["new_tests"][0]["on_base"], "unknown");
}
