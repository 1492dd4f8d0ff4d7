//! What closes a task, what does not, and what makes it stale.

use super::{PLAN, TWO_TASKS, approved};
use crate::support::Project;

fn started(intent: &str) -> Project {
    let project = approved(intent);
    project.piton("task start p one").ok();
    project
}

fn with_gate(command: &str) -> Project {
    started(&TWO_TASKS.replace("sh tests/one.sh", command))
}

#[test]
fn red_then_green_closes_a_task() {
    let project = started(TWO_TASKS);
    project.write_test("one").piton("gate run p one").exits(1);
    project
        .done("one")
        .exits(1)
        .says("[ ] green: not yet; the gate is red")
        .says("never bend a red gate");
    project
        .write_code("one")
        .done("one")
        .ok()
        .says("Gate one was red, and is green")
        .says("Started Task two");
    assert_eq!(project.statuses(), "done doing");
    project.piton("validate").ok();
}

#[test]
fn a_refusal_prints_what_is_open_and_check_the_whole_list() {
    let project = started(&TWO_TASKS.replace(
        "title = \"Two words\"",
        "title = \"t\"\ntrack = \"tdd\"\nconditions = { risk = \"What could break?\" }",
    ));
    let wanted = "\
Task one stays open.
  [ ] log: say what was done, with --what \"...\"
  [ ] files: missing: tests/one.sh
  [ ] answer risk: What could break? Answer in a sentence.
Then:
  piton task done p one --what \"...\" --answer risk=\"...\"
";
    assert_eq!(project.piton("task done p one --answer risk=").exits(1).stdout, wanted);
    project.piton("task done p one --answer rsik=x").exits(2).says("did you mean `risk`?");
    project.piton("task done p one --force").exits(2);
    project
        .piton("task check p one")
        .ok()
        .says("[x] approved")
        .says("[?] red")
        .says("Letter case.");
    assert_eq!(project.statuses(), "doing todo");
}

#[test]
fn a_gate_that_cannot_fail_or_runs_no_test_closes_nothing() {
    with_gate("true")
        .write_test("one")
        .write_code("one")
        .done("one")
        .exits(1)
        .says("it is green without the changes to lib/one.txt");
    let project = with_gate("sh tests/one.sh && echo 'no tests ran in 0.01s'");
    project.write_test("one").piton("gate run p one").exits(1).says("is red");
    project.write_code("one").done("one").exits(1).says("zero tests ran");
}

#[test]
fn a_missing_program_or_a_timeout_is_not_red() {
    for command in
        ["test -f ready || no-such-program", "test -f ready || sleep 60\"\ntimeout = 1\n#"]
    {
        let project = with_gate(command);
        project.write_test("one").piton("gate run p one").exits(1).says("void");
        project.file("ready", "").done("one").exits(1).says("[ ] red: inconclusive");
    }
}

#[test]
fn a_red_counts_only_for_the_tests_and_scripts_as_they_are_now() {
    let project = started(TWO_TASKS);
    project.file("tests/one.sh", "false\n").piton("gate run p one").exits(1);
    project.file("tests/one.sh", "true\n").write_code("one").done("one").exits(1).says("[ ] red");

    let project = with_gate("./check");
    project
        .write_test("one")
        .script("check", "#!/bin/sh\nexit 1\n")
        .piton("gate run p one")
        .exits(1);
    project.script("check", "#!/bin/sh\n").done("one").exits(1).says("no change to undo");

    let project = with_gate("for t in tests/*.sh; do sh $t || exit 1; done");
    project
        .write_test("one")
        .write_code("one")
        .file("tests/decoy.sh", "false\n")
        .piton("gate run p one")
        .exits(1);
    project
        .remove("tests/decoy.sh")
        .file("tests/one.sh", "true\n")
        .done("one")
        .exits(1)
        .says("[ ] red");

    let project = with_gate("sh check.sh");
    project.write_test("one").file("check.sh", "exit 1").piton("gate run p one").exits(1);
    project.file("check.sh", "").done("one").exits(1).says("[ ] red");
}

#[test]
fn with_no_red_on_record_one_is_sought_in_a_copy() {
    for commit_first in [false, true] {
        let project = approved(TWO_TASKS);
        project.file("lib/one.txt", "uncommitted before the task\n").piton("task start p one").ok();
        project.write_test("one").write_code("one");
        if commit_first {
            project.commit("Work");
        }
        let before = project.snapshot("lib");
        project.done("one").ok().says("green, then red without the changes to lib/one.txt");
        assert_eq!(project.snapshot("lib"), before);
        project.piton("validate").ok();
        project.piton("gate verify p one").ok();
    }
}

#[test]
fn that_works_without_git_and_for_code_written_before_the_start() {
    let project = super::drafted(TWO_TASKS);
    project.remove(".git").approve().piton("task start p one").ok();
    project.write_test("one").write_code("one").done("one").ok();
    approved(TWO_TASKS).write_test("one").write_code("one").done("one").ok();
}

#[test]
fn break_stands_in_for_undoing_and_never_touches_the_live_tree() {
    let intent = TWO_TASKS.replace("blind = ", "break = \"echo broken > lib/one.txt\"\nblind = ");
    let project = approved(&intent);
    project.write_test("one").write_code("one").commit("Already there");
    project
        .piton("gate verify p --all")
        .exits(1)
        .says("Gate one: in a scratch copy")
        .says("Gate two: inconclusive");
    project.done("one").ok();
    assert_eq!(project.read("lib/one.txt"), "one\n");
}

#[test]
fn inline_rust_tests_stay_when_the_code_is_undone() {
    let gate = "grep -q 'fn one' src/lib.rs && grep -q 'mod tests' src/lib.rs || { grep -c 'mod tests' src/lib.rs; exit 1; }";
    let project = approved(
        &TWO_TASKS
            .replace("sh tests/one.sh", gate)
            .replace("\"lib/one.txt\", \"tests/one.sh\"", "\"src\""),
    );
    project.file("src/lib.rs", "fn zero() {}\n").commit("Lib").piton("task start p one").ok();
    project.file("src/lib.rs", "fn one() {}\n#[cfg(test)]\nmod tests {}\n").done("one").ok();
    assert_eq!(project.read(".piton/local/plans/p/logs/one-in-a-copy.log"), "1\n");
}

#[test]
fn a_change_makes_it_stale_until_the_gate_is_green_again() {
    let project = started(TWO_TASKS);
    project.file("lib/undeclared.txt", "a\n").complete("one");
    project.file("lib/one.txt", "one\r\n").file("README.md", "Unrelated.");
    assert_eq!(project.statuses(), "done doing");

    project.sh("cp -p lib/undeclared.txt ../then; echo b > lib/undeclared.txt").ok();
    // Windows shows no time that a program cannot set.
    #[cfg(unix)]
    project.sh("touch -r ../then lib/undeclared.txt").ok();
    assert_eq!(project.statuses(), "stale doing");
    project.piton("validate").exits(1).says("task one is stale").says("piton gate run p one");
    project.piton("validate --rerun").ok();

    project.file("lib/one.txt", "wrong\n").piton("gate run p one").exits(1);
    project.piton("validate --rerun").exits(1).says("gate fails");
    assert_eq!(project.statuses(), "stale doing");
    project.write_code("one").piton("gate run p one").ok();
    assert_eq!(project.statuses(), "done doing");
}

#[test]
fn a_changed_gate_makes_it_stale_and_cannot_vouch_until_approved() {
    let project = approved(TWO_TASKS);
    project.complete("one").write_test("two").write_code("two");
    project.replace(PLAN, "sh tests/one.sh", "sh tests/two.sh").piton("gate run p one").ok();
    assert_eq!(project.statuses(), "stale doing");
    project.approve().done("one").ok().says("done again");
}

#[test]
fn what_a_gate_writes_is_not_evidence_and_a_deleted_file_can_be() {
    let project = with_gate("date +%N > coverage.txt; test ! -e lib/one.txt");
    project.write_test("one").piton("gate run p one").exits(1);
    project.remove("lib/one.txt").done("one").ok();
    project.file("coverage.txt", "later");
    assert_eq!(project.statuses(), "done doing");
    project.write_code("one");
    assert_eq!(project.statuses(), "stale doing");
}

#[test]
fn proof_green_needs_no_red() {
    let project =
        approved(&TWO_TASKS.replace("gate = \"one\"", "gate = \"one\"\nproof = \"green\""));
    project
        .write_test("one")
        .write_code("one")
        .commit("Already there")
        .done("one")
        .ok()
        .never_says("red:");
}
