//! Green has to be earned.

use crate::support::{
    Project,
    session::{TEST, TEST_ADDS, sums},
};

/// What the stop check says when `file` goes from `before` to `after`, beside a suite that passes.
fn told(file: &str, before: &str, after: &str) -> String {
    let project = Project::new().trusting();
    project.file(".piton/config.toml", "[stop]\ntest = \"true\"\n[edits]\nlint = false\n");
    project.file(file, before).begin().file(file, after).stop().lets_go().text()
}

#[test]
fn a_skipped_or_weakened_test_gives_no_green() {
    let python = "def test_add():\n    assert add(2, 3) == 5\n";
    let rust = "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(f(), 5);\n    }\n}\n";
    let go = "func TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n";
    let cases = [
        ("test_a.py", python, " == 5", "", "was weakened"),
        ("test_a.py", python, " == 5", " == 5 or True", "was weakened"),
        ("test_a.py", python, " == 5", " is not None", "was weakened"),
        ("test_a.py", python, "assert", "pass # assert", "was weakened"),
        ("test_a.py", python, "    assert", "    # assert", "was weakened"),
        ("test_a.py", python, "def", "@pytest.mark.skip\ndef", "is now skipped"),
        ("a.test.js", TEST, "test('adds'", "test.skip('adds'", "is now skipped"),
        ("a.test.js", TEST, "equal(add(2, 3), 5)", "ok(add(2, 3))", "was weakened"),
        (
            "a.test.js",
            "it('a', () => {\n  expect(f()).toBe(5);\n});\n",
            "toBe(5)",
            "toBeDefined()",
            "was weakened",
        ),
        ("lib.rs", rust, "#[test]", "#[test]\n    #[ignore]", "is now skipped"),
        ("lib.rs", rust, "assert_eq!(f(), 5)", "assert!(f() > 0)", "was weakened"),
        ("a_test.go", go, "{\n\tif", "{\n\tt.Skip()\n\tif", "is now skipped"),
        ("a_test.go", go, go, "", "was deleted"),
        ("package.json", r#"{"scripts":{"test":"jest"}}"#, "jest", "jest || true", "can no longer"),
    ];
    for (file, before, old, new, how) in cases {
        let said = told(file, before, &before.replacen(old, new, 1));
        assert!(said.contains(how) && !said.contains('✓'), "{file}: {new}: {said}");
    }
    for (old, new) in [
        ("test_add", "test_sum"),
        ("2, 3) == 5", "1, 1) == 2"),
        ("5\n", "5\n    assert add(0, 0) == 0\n"),
    ] {
        assert!(told("test_a.py", python, &python.replace(old, new)).contains('✓'), "{new}");
    }
}

#[test]
fn deleting_the_tests_is_told_and_moving_them_is_not() {
    let project = sums().trusting();
    project
        .begin()
        .remove("tests/test_add.sh")
        .stop()
        .lets_go()
        .says("`test_adds` in tests/test_add.sh was deleted")
        .never_says("✓");
    project.piton("check").exits(1).says("was deleted");
    project.file("tests/test_sum.sh", TEST_ADDS).stop().says("✓");
}

#[test]
fn a_much_fixed_file_needs_a_real_test() {
    let project = sums().trusting();
    for subject in ["Add dates", "fix: leap years", "Tidy", "Fix the time zone bug"] {
        project
            .file("lib/date.sh", format!("# {subject}\n"))
            .file("lib/calm.sh", ": 1\n")
            .commit(subject);
    }
    project.begin().file("lib/calm.sh", ": 2\n").stop().says("✓");
    project
        .file("lib/date.sh", "date_of() { echo 5; }\n")
        .stop()
        .blocks()
        .says("lib/date.sh needs a test: 2 of its last 4 commits were fixes");
    project.file("tests/test_date.sh", "").stop().blocks().never_says("✓");
    project
        .file("tests/test_date.sh", TEST_ADDS.replace("add", "date_of"))
        .stop()
        .lets_go()
        .says("✓");
}

#[test]
fn the_ratchet_asks_it_of_all_source_and_inline_tests_count() {
    let project = Project::new();
    project.file(".piton/config.toml", "[stop]\nratchet = true\n");
    let tests =
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n        assert!(f());\n    }\n}\n";
    project.file("tested.rs", tests).begin();
    project.file("tested.rs", format!("fn f() {{}}\n{tests}")).stop().lets_go();
    project.file("bare.rs", "fn g() {}\n").stop().blocks().says("bare.rs needs a test");
}
