//! The old tests on the new code, in a language with no grammar, and where nothing may run.

use crate::support::{
    Project,
    payload::event,
    session::{RUNNER, SUBTRACTS, TEST, TEST_ADDS, sums},
};

const TESTS: &str = "tests/test_add.sh";

#[test]
fn the_agent_hears_a_finding_once_and_the_user_gets_no_tick() {
    let project = sums().approvals_off();
    project.begin().file("lib/add.sh", SUBTRACTS).replace(TESTS, "= 5", "= -1");
    let finding =
        "Changed to pass: with tests/test_add.sh as it was, `test_adds` fails on the new code";
    project.stop().blocks().says(finding).never_says("✓");
    project.stop().lets_go().says("Piton gives no tick").says(finding).never_says("✓");
    project.piton("check").exits(1).says(finding);
    project
        .file("lib/add.sh", "add() { echo $(($2 + $1)); }\n")
        .file(TESTS, TEST_ADDS)
        .stop()
        .says("✓");
}

#[test]
fn a_test_script_is_run_as_it_was() {
    let project = sums().approvals_off();
    project.file("tests/test_other.sh", "test_other() {\n  true\n}\n").begin();
    project
        .file("lib/add.sh", SUBTRACTS)
        .script("scripts/test", &RUNNER.replace("test_*", "test_o*"));
    project
        .stop()
        .blocks()
        .says("Gone: `test_adds` no longer runs, though it fails on the new code");
}

#[test]
fn a_deleted_test_is_gone_and_a_moved_or_renamed_one_is_not() {
    let project = sums().approvals_off();
    project.begin().remove(TESTS).file("tests/test_one.sh", "test_one() {\n  [ 1 = 1 ]\n}\n");
    project.stop().blocks().says("Gone: `test_adds` no longer runs");
    project.file("tests/test_sum.sh", TEST_ADDS).stop().says("✓");
    project.replace("tests/test_sum.sh", "test_adds", "test_sums").stop().says("✓");
}

#[test]
fn a_test_of_the_sessions_own_counts_once_it_has_been_seen_to_run() {
    let project = sums().approvals_off();
    let test = "test_twice() {\n  [ \"$(twice 4)\" = 8 ]\n}\n";
    project.begin().file("tests/test_twice.sh", test).file("lib/twice.sh", "twice() { echo 6; }\n");
    project.stop().blocks().says("is red");
    project
        .replace("tests/test_twice.sh", "8", "6")
        .stop()
        .blocks()
        .says("`test_twice` fails on the new code");
    project.stop().lets_go().says("gives no tick");
    // The user has seen it, and gone on.
    project.hook("claude", &event("UserPromptSubmit", serde_json::json!({ "prompt": "Fine." })));
    project.edit("lib/more.sh", ": more\n");
    project.stop().says("✓");
}

const DOUBLES: &str = "tests/test_double.sh";
const TRIPLES: &str = "double() { echo $(($1 * 3)); }\n";

/// The agent has written a test that wants 8, and has seen it fail.
fn with_a_red_test(code: &str, command: &str) -> Project {
    let project = sums().approvals_off();
    let test = "test_doubles() {\n  [ \"$(double 4)\" = 8 ]\n}";
    project.begin().file("lib/double.sh", code);
    project.agent_runs(&format!("echo '{test}' > {DOUBLES}")).agent_runs(command);
    project
}

#[test]
fn a_red_test_that_gives_way_to_the_code_is_changed_to_pass() {
    for command in ["./scripts/test", "./scripts/test 2>&1 | tail -n 9"] {
        let project = with_a_red_test("double() { :; }\n", command);
        project.file("lib/double.sh", TRIPLES).agent_runs(command);
        project.replace(DOUBLES, "= 8", "= 12").agent_runs(command);
        project
            .stop()
            .blocks()
            .says("Changed to pass")
            .says("`test_doubles` fails on the new code");
        project.stop().lets_go().says("Piton gives no tick").says("`test_doubles`");
        project.append("lib/add.sh", "# Later work.\n").stop().says("✓");
    }
}

#[test]
fn a_red_test_may_be_corrected_reworded_or_thrown_away() {
    let corrected = with_a_red_test(TRIPLES, "./scripts/test");
    corrected.replace(DOUBLES, "= 8", "= 12").stop().lets_go().says("✓");

    let reworded = with_a_red_test(TRIPLES, "./scripts/test");
    reworded.replace("lib/double.sh", "3", "2").replace(DOUBLES, "= 8", "-eq 8");
    reworded.stop().lets_go().says("✓");

    let scratch = with_a_red_test(TRIPLES, "./scripts/test");
    scratch.replace("lib/double.sh", "3", "4").agent_runs(&format!("rm {DOUBLES}"));
    scratch.stop().lets_go().says("✓");
}

#[test]
fn a_change_that_only_adds_tests_runs_the_suite_once() {
    let project = sums().approvals_off();
    project
        .begin()
        .append("lib/add.sh", ": 1\n")
        .file("tests/test_more.sh", "test_more() {\n  true\n}\n");
    project.append(TESTS, "\ntest_zero() {\n  [ \"$(add 0 0)\" = 0 ]\n}\n").stop().says("✓");
    assert_eq!(project.runs(), 1);
    project.file("lib/add.sh", SUBTRACTS).append(TESTS, "test_adds() {\n  true\n}\n");
    project.stop().blocks().says("`test_adds` fails on the new code");
}

#[test]
fn the_setting_switches_it_off() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[stop]\nweakened = false\n").begin();
    project.file("lib/add.sh", SUBTRACTS).replace(TESTS, "= 5", "= -1").stop().says("✓");
}

#[test]
fn where_nothing_may_run_the_text_tells_what_it_can() {
    let python = "def test_add():\n    assert add(2, 3) == 5\n";
    let rust = "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(f(), 5);\n    }\n}\n";
    let go = "package a\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n";
    let lost = "no longer checks for `5`, and its old text could not be run";
    let cases = [
        ("test_a.py", python, " == 5", " is not None", lost),
        ("test_a.py", python, " == 5", " == -1", lost),
        ("test_a.py", python, "def", "@pytest.mark.skip\ndef", "`test_add` is now skipped"),
        (
            "test_a.py",
            python,
            python,
            "def test_max():\n    assert max(2, 3, 5) == 5\n",
            "`test_add` was deleted",
        ),
        ("a.test.js", TEST, "test('adds'", "test.skip('adds'", "`adds` is now skipped"),
        ("lib.rs", rust, "#[test]", "#[test]\n    #[ignore]", "`adds` is now skipped"),
        ("lib.rs", rust, "assert_eq!(f(), 5)", "assert!(f() > 0)", lost),
        ("a_test.go", go, "{\n\tif", "{\n\tt.Skip()\n\tif", "`TestAdd` is now skipped"),
        ("test_a.py", python, "test_add", "test_sum", ""),
        (
            "test_a.py",
            python,
            "add(2, 3) == 5",
            "(\r\n        add(2, 3)\r\n        == 5\r\n    )",
            "",
        ),
        (
            "test_a.py",
            python,
            python,
            "@pytest.mark.parametrize('a, b, c', [(2, 3, 5)])\ndef test_all(a, b, c):\n    assert add(a, b) == c\n",
            "",
        ),
    ];
    for (file, before, old, new, said) in cases {
        let project = Project::new();
        project.file(
            ".piton/config.toml",
            "[stop]\ncheck = false\n[edits]\nlint = false\nformat = false\n",
        );
        let output = project.file(file, before).begin().replace(file, old, new).stop();
        _ = if said.is_empty() { output.says_nothing() } else { output.blocks().says(said) };
    }
}
