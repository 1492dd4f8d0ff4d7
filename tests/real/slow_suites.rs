//! With each real runner, a slow suite runs no more often than it has to.

use crate::{
    network,
    support::{payload::prompt, slow_suites::SlowSuite},
    tools,
};

/// The slow test never comes to its end until the code is green, and then does so once.
fn is_waited_for_once(runner: &str) {
    tools::installed("");
    network::isolate();
    let suite = SlowSuite::of(runner, 600);
    let SlowSuite { project, source, command } = &suite;
    let told = project.begin().replace(source, "a + b", "a - b").stop().blocks();
    told.says("in its nearest tests").says("dds");
    project.replace(source, "a - b", "a * b").stop().blocks().says("dds");
    assert_eq!(project.runs(), 0);

    suite.takes(0);
    project.replace(source, "a * b", "b + a").stop().says("✓").says("(2 passed");
    assert_eq!(project.runs(), 1, "a green rests on the whole suite");

    project.hook("claude", &prompt("Go on."));
    project.edit(source, &project.read(source).replace("b + a", "0 + a + b"));
    project.agent_runs(command).stop().says("✓").says("in the agent's own run");
    assert_eq!(project.runs(), 2);
}

#[test]
fn pytest() {
    is_waited_for_once("pytest");
}

#[test]
fn jest() {
    is_waited_for_once("jest");
}

#[test]
fn vitest() {
    is_waited_for_once("vitest");
}

#[test]
fn node_test() {
    is_waited_for_once("node:test");
}

#[test]
fn cargo() {
    is_waited_for_once("cargo");
}

#[test]
fn go() {
    is_waited_for_once("go");
}

fn pytest_project(seconds: u32) -> SlowSuite {
    tools::installed("");
    SlowSuite::of("pytest", seconds)
}

/// So many that the suite is taken for slow at once.
fn add_many_files(suite: &SlowSuite) {
    for n in 0..20 {
        suite.project.file(&format!("tests/test_{n}.py"), "def test_it():\n    assert 1\n");
    }
}

#[test]
fn an_old_failure_nearby_is_left_to_the_whole_suite() {
    let suite = pytest_project(0);
    add_many_files(&suite);
    let project = &suite.project;
    project.append("tests/test_calc.py", "\ndef test_old():\n    assert add(0, 0) == 1\n").begin();
    project.replace("calc.py", "a + b", "b + a").stop().lets_go().says("No failure is new");
}

#[test]
fn a_nearby_file_that_the_suite_leaves_out_is_not_run() {
    for setting in ["testpaths = tests", "addopts = --ignore=live"] {
        let suite = pytest_project(0);
        add_many_files(&suite);
        let project = &suite.project;
        let live = "import calc\n\ndef test_live():\n    assert open('../ran', 'w')\n";
        project.append("pytest.ini", setting).file("live/test_calc.py", live).begin();
        project.replace("calc.py", "a + b", "b + a").stop().says("✓");
        assert!(!project.has("../ran"), "{setting}");
    }
}

#[test]
fn what_failed_last_runs_first_however_far_it_is() {
    let suite = pytest_project(600);
    add_many_files(&suite);
    let project = &suite.project;
    let far = "def test_rate():\n    assert open('rate.txt').read() == '5'\n";
    project.file("tests/test_far.py", far).file("rate.txt", "5").begin();
    project.file("rate.txt", "6").agent_runs("pytest -q -k rate");
    project.file("rate.txt", "7").stop().blocks().says("test_rate");
    assert_eq!(project.runs(), 0);
}

#[test]
fn a_bent_test_is_found_after_a_run_that_names_no_tests() {
    let SlowSuite { project, .. } = pytest_project(0);
    project.begin().replace("calc.py", "a + b", "a * b").replace("tests/test_calc.py", "5", "6");
    let told = project.agent_runs("python -m pytest -q || true").agent_runs("pytest -q tests/");
    let runs = told.runs();
    project.stop().blocks().says("`test_adds` wanted 5, and the new code gives 6");
    assert_eq!(project.runs(), runs);

    project.file("tests/test_calc.py", "").agent_runs("pytest -q");
    project.stop().blocks().says("Gone: `test_adds` was deleted");
}
