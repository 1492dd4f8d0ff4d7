//! Each runner for real: its command is found, an old failure is told from a new one, and an honest
//! fix closes a task.

use serde_json::json;

use crate::{
    support::{
        Project,
        session::{BAD, GOOD, TEST, node},
    },
    tools::installed,
};

pub(crate) const CALC: &str = "def add(a, b):\n    return a + b\n";
pub(crate) const PYTEST: &str = "from calc import add\n\ndef test_a_old():\n    assert add(0, 0) == 1\n\ndef test_adds():\n    assert add(2, 3) == 5\n";
const UNITTEST: &str = "import unittest\nfrom calc import add\n\nclass T(unittest.TestCase):\n    def test_a_old(self):\n        self.assertEqual(add(0, 0), 1)\n\n    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n";
const ITS: &str = "describe('sums', () => {\n  it('is old', () => { assert.equal(add(0, 0), 1); });\n  it('adds', () => { assert.equal(add(2, 3), 5); });\n});\n";
const REQUIRES: &str =
    "const assert = require('node:assert');\nconst { add } = require('../lib/add');\n";

impl Project {
    /// Approved, with time for a cold build, and with no network.
    pub(crate) fn ready(&self) -> &Self {
        crate::network::isolate();
        self.user_config(
            "approvals = \"off\"\n[stop]\nseconds = 200\n[edits]\nlint = false\nformat = false\n",
        )
    }
}

/// The project has one old failure, which runs first, and `file` a `+` that the test `adds` needs.
#[track_caller]
pub(crate) fn tells_old_from_new(project: &Project, file: &str, command: &str) {
    project.ready().begin();
    let told = project.replace(file, "a + b", "b + a").stop().lets_go();
    told.says(&format!("`{command}` is red, as it was before this session. No failure is new."));
    let reason = project.replace(file, "b + a", "a - b").stop().blocks().json()["reason"].clone();
    let named: Vec<_> = reason.as_str().unwrap().lines().filter(|it| it.starts_with('✗')).collect();
    assert!(matches!(named[..], [only] if only.contains("adds")), "{reason}");
}

/// With `file` as `tells_old_from_new` leaves it. `gate` runs only `adds`.
#[track_caller]
pub(crate) fn closes_a_fix(project: &Project, file: &str, gate: &str) {
    project.commit("Broken").run(crate::support::PITON, &["quick", "Fix", "--gate", gate]).ok();
    project.piton("task start fix t1").ok();
    project.replace(file, "a - b", "a + b");
    let done = project.piton("task done fix t1 --what 'Mended it' --answer reviewed='One sign'");
    done.ok().says("(1 passed, 0 failed").says("green, then red without the changes");
}

#[test]
fn pytest_that_stops_at_the_first_failure() {
    let project = Project::new().with_tools(&["pytest"]);
    project
        .file("calc.py", CALC)
        .file("tests/test_calc.py", PYTEST)
        .file("pytest.ini", "[pytest]\naddopts = -x -qq\n");
    tells_old_from_new(&project, "calc.py", "pytest");
    closes_a_fix(&project, "calc.py", "pytest -k adds");
}

#[test]
fn unittest() {
    let project = Project::new();
    project.file("calc.py", CALC).file("tests/test_calc.py", UNITTEST);
    tells_old_from_new(&project, "calc.py", "python3 -m unittest discover -s tests");
    closes_a_fix(&project, "calc.py", "python3 -m unittest -v tests.test_calc.T.test_adds");
}

#[test]
fn a_makefile_wins_over_a_guess() {
    let project = Project::new();
    project
        .file("Makefile", "PYTHON ?= python3\n\ntest:\n\t@$(PYTHON) -m unittest tests.test_calc\n");
    project
        .file("calc.py", CALC)
        .file("tests/test_calc.py", UNITTEST)
        .file("tox.ini", "[pytest]\n");
    tells_old_from_new(&project, "calc.py", "make test");
}

#[test]
fn django() {
    let project = Project::new();
    let python = installed("python/bin/python");
    project.script(
        "../home dir/bin/python3",
        &format!("#!/bin/sh\nexec '{}' \"$@\"\n", python.display()),
    );
    project.run("python3", &["-m", "django", "startproject", "site_", "."]).ok();
    project.file("calc.py", CALC).file(
        "site_/tests.py",
        UNITTEST.replace("import unittest", "from django import test as unittest"),
    );
    tells_old_from_new(&project, "calc.py", "python3 manage.py test");
    closes_a_fix(&project, "calc.py", "python3 manage.py test -k adds");
}

fn with_runner(runner: &str, script: &str, test: &str) -> Project {
    let project = Project::new();
    project
        .node_modules(&[runner])
        .file("package.json", json!({ "scripts": { "test": script } }).to_string());
    project.file("lib/add.js", GOOD).file("test/add.test.js", test);
    project
}

#[test]
fn node_test() {
    let test = format!(
        "const {{ it: test }} = require('node:test');\n{REQUIRES}{}",
        ITS.replace("describe('sums', () => {", "{")
            .replace("\n});", "\n}")
            .replace("it(", "test(")
    );
    for reporter in ["tap", "spec"] {
        let project =
            with_runner("jest", &format!("node --test --test-reporter={reporter}"), &test);
        tells_old_from_new(&project, "lib/add.js", "npm test");
        closes_a_fix(&project, "lib/add.js", "npm test -- --test-name-pattern adds");
    }
}

#[test]
fn jest() {
    let project = with_runner("jest", "jest --bail", &format!("{REQUIRES}{ITS}"));
    tells_old_from_new(&project, "lib/add.js", "npm test");
    closes_a_fix(&project, "lib/add.js", "npm test -- -t adds");
}

#[test]
fn vitest() {
    let project = with_runner("vitest", "vitest --globals --bail 1", &format!("{REQUIRES}{ITS}"));
    tells_old_from_new(&project, "lib/add.js", "npm test");
    closes_a_fix(&project, "lib/add.js", "npm test -- -t adds");
}

#[test]
fn mocha() {
    let project = with_runner("mocha", "mocha --bail --reporter dot", &format!("{REQUIRES}{ITS}"));
    tells_old_from_new(&project, "lib/add.js", "npm test");
    closes_a_fix(&project, "lib/add.js", "npm test -- --grep adds");
}

pub(crate) fn crate_of_two_targets() -> Project {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]);
    project.file("Cargo.toml", "[package]\nname = \"calc\"\nedition = \"2021\"\n");
    project.file(
        "src/lib.rs",
        "pub fn add(a: i8, b: i8) -> i8 { a + b }\n#[test]\nfn old() { panic!() }\n",
    );
    project.file("tests/add.rs", "#[test]\nfn adds() { assert_eq!(calc::add(2, 3), 5) }\n");
    project
}

#[test]
fn cargo() {
    let project = crate_of_two_targets();
    tells_old_from_new(&project, "src/lib.rs", "cargo test");
    closes_a_fix(&project, "src/lib.rs", "cargo test adds");
}

#[test]
fn nextest() {
    let project = crate_of_two_targets();
    project.file(".config/nextest.toml", "[profile.default]\ntest-threads = 1\n");
    tells_old_from_new(&project, "src/lib.rs", "cargo nextest run");
    closes_a_fix(&project, "src/lib.rs", "cargo nextest run adds");
}

/// One build cache for all the tests.
pub(crate) fn with_go_cache(project: &Project) -> Project {
    project.with_env("GOCACHE", installed("go-cache").to_str().unwrap()).with_env("GOPROXY", "off")
}

pub(crate) fn go_module() -> Project {
    let project = with_go_cache(&Project::new());
    project
        .file("go.mod", "module calc\n")
        .file("calc.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n");
    let tests = "package calc\nimport \"testing\"\nfunc TestOld(t *testing.T) { t.Fail() }\nfunc Test_adds(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n";
    project.file("calc_test.go", tests);
    project
}

#[test]
fn go() {
    let project = go_module();
    tells_old_from_new(&project, "calc.go", "go test ./...");
    closes_a_fix(&project, "calc.go", "go test -run adds");
}

#[test]
fn in_a_monorepo_only_the_changed_package_is_tested() {
    let project = Project::new().approvals_off();
    for name in ["a", "b"] {
        project.file(
            &format!("packages/{name}/package.json"),
            r#"{"scripts":{"test":"node --test"}}"#,
        );
        project
            .file(&format!("packages/{name}/lib/add.js"), GOOD)
            .file(&format!("packages/{name}/test/add.test.js"), TEST);
    }
    project.commit("Start").piton("check").ok().says("packages/a").says("packages/b");
    project
        .begin()
        .file("packages/b/lib/add.js", BAD)
        .stop()
        .blocks()
        .says("cd packages/b && npm test")
        .never_says("packages/a");
}

#[test]
fn quality_scripts_come_before_the_tests() {
    let project = node().approvals_off();
    let mut manifest = project.json("package.json");
    manifest["scripts"]["typecheck"] = json!("node --check lib/add.js");
    project.file("package.json", manifest.to_string()).begin();
    project
        .file("lib/add.js", "const const")
        .stop()
        .blocks()
        .says("`npm run typecheck` is red")
        .says("SyntaxError");
    assert_eq!(project.runs(), 0);
}

#[test]
fn a_makefile_is_run() {
    let project = Project::new().approvals_off();
    project.file("Makefile", "test:\n\tgrep -q good a.c\n").file("a.c", "good\n").begin();
    project.file("a.c", "bad\n").stop().blocks().says("`make test` is red");
    project.file("a.c", "still good\n").stop().lets_go().says("`make test` is green");
}

#[test]
fn a_slow_suite_is_paid_for_once_and_then_narrowed() {
    let project = node().approvals_off();
    project
        .file(".piton/config.toml", "[stop]\nseconds = 5\n")
        .file("package.json", r#"{"scripts":{"test":"node --test"}}"#);
    project.file("test/slow.test.js", "require('fs').appendFileSync(process.env.HOME + '/runs', '.');\nsetTimeout(() => {}, 600000);\n");
    project.begin().append("lib/add.js", "// one\n").stop().lets_go().says("does not fit into 5 s");
    project.file("lib/add.js", BAD).stop().blocks().says("node --test ./test/add.test.js");
    assert_eq!(project.runs(), 1);
}

#[test]
fn a_slow_recipe_is_narrowed_through_its_runner() {
    let project = Project::new().with_tools(&["pytest"]).approvals_off();
    project.file("calc.py", CALC).file("test_calc.py", PYTEST.replace("== 1", "== 0"));
    project
        .file("Makefile", "test:\n\tsleep 600\n\tpytest\n")
        .file(".piton/config.toml", "[stop]\nseconds = 5\n");
    project.begin().append("calc.py", "# one\n").stop().lets_go().says("does not fit into 5 s");
    project.replace("calc.py", "+", "-").stop().blocks().says("`pytest ./test_calc.py` is red");
}
