//! Files that need a test.

use crate::support::{
    Project,
    session::{TEST_ADDS, sums},
};

#[test]
fn a_much_fixed_file_needs_a_real_test() {
    let project = sums().approvals_off();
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
