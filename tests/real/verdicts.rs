//! Runs that mislead, with the real runners.

use serde_json::json;

use crate::{
    runners::{CALC, PYTEST, crate_of_two_targets, go_module, tells_old_from_new},
    support::{
        Project,
        session::{BAD, GOOD, TEST, node},
    },
};

/// Only `app` has a test of `lib`. With no script at the `root`, each package has its own.
fn workspace(manager: &str, root: Option<&str>) -> Project {
    let project = Project::new().with_tools(&["pnpm"]);
    let own =
        if root == Some("node --test") { json!({}) } else { json!({ "test": "node --test" }) };
    let top = json!({ "private": true, "workspaces": ["packages/*"], "scripts": root.map_or(json!({}), |it| json!({ "test": it })) });
    project.file("package.json", top.to_string()).file(".gitignore", "node_modules\n");
    let version = if manager == "pnpm" { "workspace:*" } else { "*" };
    for (name, needs) in
        [("lib", json!({})), ("app", json!({ "lib": version })), ("other", json!({}))]
    {
        let manifest =
            json!({ "name": name, "version": "1.0.0", "dependencies": needs, "scripts": own });
        project.file(&format!("packages/{name}/package.json"), manifest.to_string());
        project.file(
            &format!("packages/{name}/test/own.test.js"),
            format!("require('node:test')('{name} loads', () => {{}});\n"),
        );
    }
    project
        .file("packages/lib/index.js", GOOD)
        .file("packages/app/test/add.test.js", TEST.replace("../lib/add", "lib"));
    if manager == "pnpm" {
        project.file("pnpm-workspace.yaml", "packages: ['packages/*']\n");
    }
    project.ready().run(manager, &["install", "--offline"]).ok();
    project
}

#[test]
fn a_break_shows_in_the_packages_that_depend_on_it() {
    let layouts = [
        ("npm", Some("node --test")),
        ("npm", Some("npm test --workspaces")),
        ("npm", None),
        ("pnpm", Some("pnpm -r test")),
        ("pnpm", None),
    ];
    for (manager, root) in layouts {
        let project = workspace(manager, root);
        let reason =
            project.begin().file("packages/lib/index.js", BAD).stop().blocks().says("✗ adds");
        reason.never_says("count as new").never_says("packages/other");
    }
}

#[test]
fn an_old_failure_in_a_workspace_is_told_from_a_new_one() {
    for (manager, root, command) in
        [("npm", Some("node --test"), "npm test"), ("pnpm", None, "cd packages/app && pnpm test")]
    {
        let project = workspace(manager, root);
        project.append(
            "packages/app/test/add.test.js",
            "test('old', () => assert.equal(add(0, 0), 1));\n",
        );
        tells_old_from_new(&project, "packages/lib/index.js", command);
    }
    let project = workspace("pnpm", Some("pnpm -r test"));
    project.append(
        "packages/lib/test/own.test.js",
        "require('node:test')('old', () => { throw 1 });\n",
    );
    project
        .begin()
        .file("packages/lib/index.js", BAD)
        .file("settings.json", "{}")
        .stop()
        .blocks()
        .says("the run stopped early");
}

#[test]
fn a_gates_run_of_cargo_test_hides_nothing() {
    let project = crate_of_two_targets();
    project.ready().begin().piton("quick Tidy --gate 'cargo test' --proof green").ok();
    project.replace("src/lib.rs", "a + b", "a - b").piton("gate run tidy g1").exits(1);
    project.stop().blocks().says("adds");
}

#[test]
fn a_run_that_cannot_be_made_to_go_on_clears_nothing() {
    let python = Project::new().with_tools(&["pytest"]);
    python
        .file("calc.py", CALC)
        .file("tests/test_calc.py", PYTEST)
        .file("Makefile", "test:\n\tpytest -x\n");
    let chain = node();
    chain.file(
        "package.json",
        r#"{"scripts":{"test":"node --test old.js && node --test test/add.test.js"}}"#,
    );
    chain
        .file("old.js", "require('./lib/add');\nrequire('node:test')('old', () => { throw 1 });\n");
    for (project, file) in [(python, "calc.py"), (chain, "lib/add.js")] {
        project
            .ready()
            .begin()
            .replace(file, "a + b", "a - b")
            .stop()
            .blocks()
            .says("the run stopped early");
        project.stop().lets_go().says("not checked").never_says("No failure is new");
    }
}

#[test]
fn go_that_does_not_compile_in_another_package() {
    let project = go_module();
    project.file("other/other.go", "package other\n").ready().begin();
    project
        .append("other/other.go", "var x int = missing\n")
        .stop()
        .blocks()
        .says("✗ calc/other: ")
        .says("undefined: missing");
}

#[test]
fn a_toolchain_that_is_too_old_checks_nothing() {
    let (go, rust) = (go_module(), crate_of_two_targets());
    go.append("go.mod", "go 1.99\n");
    rust.append("Cargo.toml", "rust-version = \"1.999\"\n");
    for (project, file) in [(go, "calc.go"), (rust, "src/lib.rs")] {
        project
            .ready()
            .begin()
            .replace(file, "a + b", "a - b")
            .stop()
            .lets_go()
            .says("not checked")
            .never_says("No failure is new");
    }
}

#[test]
fn a_line_number_in_a_log_and_an_ignored_module_blame_nobody() {
    let project = Project::new().with_tools(&["pytest"]);
    let module = "import logging\nfrom _version import V\ndef add(a, b):\n    logging.error('adding')\n    return a + b\n";
    project
        .file("calc.py", module)
        .file("_version.py", "V = 1\n")
        .file(".gitignore", "_version.py\n")
        .file("tests/test_calc.py", PYTEST);
    project
        .ready()
        .begin()
        .file("calc.py", format!("# A comment.\n{module}"))
        .stop()
        .lets_go()
        .says("No failure is new");
}

#[test]
fn no_tests_are_not_green() {
    let project = node();
    project
        .node_modules(&["mocha"])
        .file("package.json", r#"{"scripts":{"test":"mocha --grep nothing"}}"#);
    project.file("test/add.test.js", TEST.replace("require('node:test')", "it"));
    project.ready().begin().file("lib/add.js", BAD).stop().says("ran no tests").never_says("✓");
    project.piton("check").exits(1);
}

#[test]
fn a_runner_that_is_ended_from_inside_is_not_green() {
    let tests = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(calc.add(2, 3), 5)\n";
    for recipe in
        ["@pytest -qq", "@sh -c 'pytest -p no:junitxml'", "@python3 -m unittest test_calc"]
    {
        let project = Project::new().with_tools(&["pytest"]);
        project
            .file("calc.py", CALC)
            .file("test_calc.py", tests)
            .file("Makefile", format!("test:\n\t{recipe}\n"));
        project.ready().begin().append("calc.py", "# one\n").stop().says("✓");
        project
            .replace("calc.py", "return a + b", "import os; os._exit(0)")
            .stop()
            .blocks()
            .says("did not reach its end");
    }
    let project = node();
    project.node_modules(&["mocha"]).file("package.json", r#"{"scripts":{"test":"mocha"}}"#);
    project.file("test/add.test.js", TEST.replace("require('node:test')", "it")).ready().begin();
    project
        .file("lib/add.js", "exports.add = () => process.exit(0);\n")
        .stop()
        .blocks()
        .says("did not reach its end");
}

#[test]
fn a_lone_test_that_times_out_is_red() {
    let project = node();
    let test =
        "require('node:test')('waits', { timeout: 500 }, () => require('../lib/add').add());\n";
    project.file("test/add.test.js", test).ready().begin();
    project.file("lib/add.js", "exports.add = () => new Promise((go) => setTimeout(go, 1500));\n");
    project.stop().blocks().says("is red (0 passed, 1 failed").says("✗ waits: test timed out");
}

#[test]
fn a_red_test_that_prints_a_gigabyte() {
    let project = node();
    project.file("package.json", r#"{"scripts":{"test":"node test/add.test.js"}}"#).ready().begin();
    let flood = "const line = Buffer.alloc(1 << 20, 'x'.repeat(63) + '\\n');\nfor (let n = 0; n < 1024; n++) require('fs').writeSync(1, line);\n";
    project.file("lib/add.js", format!("{BAD}{flood}")).stop().blocks();
}

#[test]
fn the_agents_own_red_pytest_needs_no_approval() {
    let project = Project::new().with_tools(&["pytest"]);
    project.file("calc.py", CALC).file("test_calc.py", PYTEST.replace("== 1", "== 0")).begin();
    project.edit("calc.py", &CALC.replace('+', "-"));
    project
        .agent_runs("pytest -q 2>&1 | tail -n 15")
        .stop()
        .blocks()
        .says("✗ test_calc.test_adds: assert -1 == 5");
    project.edit("calc.py", &format!("{CALC}# mended\n"));
    project.agent_runs("pytest -k old").stop().blocks().says("Before you stop, run this");
    project.stop().lets_go().says("is red").says("code has changed since");
}

#[test]
fn a_comment_a_barrel_and_a_table_row_need_no_new_test() {
    let project = node();
    let table = "const test = require('node:test');\nconst { plus } = require('..');\nconst rows = [\n  [1, 1, 2],\n];\n\
                 test('sums', () => {\n  for (const [a, b, c] of rows) require('node:assert').equal(plus(a, b), c);\n});\n";
    project
        .remove("test")
        .file("test/sums.test.js", table)
        .file("index.js", "module.exports = require('./lib');\n");
    project
        .file("lib/index.js", "exports.plus = require('./add').add;\n")
        .file("lib/lone.js", "1;\n")
        .ready();
    for subject in ["Fix one", "Fix two"] {
        project.append("lib/add.js", "1;\n").append("lib/lone.js", "1;\n").commit(subject);
    }
    project
        .begin()
        .append("lib/add.js", "2;\n")
        .append("lib/lone.js", "// A comment.\n")
        .stop()
        .lets_go()
        .says("✓");
    project.append("lib/lone.js", "2;\n").stop().blocks().says("lib/lone.js needs a test");
    project
        .replace("test/sums.test.js", "[1, 1, 2],\n", "[1, 1, 2],\n  [2, 2, 4],\n")
        .stop()
        .lets_go()
        .says("✓");
}

#[test]
fn a_package_is_built_before_those_that_use_it_and_again_in_the_copy() {
    let project = workspace("npm", None);
    let scripts = json!({ "test": "mkdir -p dist && cp index.js dist && node --test" });
    project.file(
        "packages/lib/package.json",
        json!({ "name": "lib", "main": "dist/index.js", "scripts": scripts }).to_string(),
    );
    project.append(".gitignore", "dist\n").sh("cd packages/lib && npm test").ok();
    project.append(
        "packages/app/test/add.test.js",
        "test('old', () => assert.equal(add(0, 0), 1));\n",
    );
    tells_old_from_new(&project, "packages/lib/index.js", "cd packages/app && npm test");
}

#[test]
fn a_broken_manifest_is_a_break() {
    let project = node();
    project.ready().begin().append("package.json", ",").stop().blocks().says("EJSONPARSE");
}

#[test]
fn tests_do_not_see_what_was_added_for_their_runner() {
    let project = node();
    let test = "it('is alone', () => require('node:assert').equal(process.env.NODE_OPTIONS, undefined));\n";
    project
        .node_modules(&["mocha"])
        .file("package.json", r#"{"scripts":{"test":"mocha"}}"#)
        .file("test/add.test.js", test);
    project.ready().commit("Start").piton("check").ok().says("1 passed");
}
