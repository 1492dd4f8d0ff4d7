//! Is the new code held? `piton check --deep`, with each language's real runner.

use serde_json::json;

use crate::{
    runners::with_go_cache,
    support::{Project, session::node},
};

const PYTEST_INI: &str = "[pytest]\n";
const CARGO_TOML: &str = "[package]\nname = 'calc'\nversion = '0.1.0'\nedition = '2021'\n";

impl Project {
    /// What is not held, what was not probed, and the count.
    #[track_caller]
    fn probed(&self) -> String {
        let report = self.ready().piton("check --deep --format json").json();
        let findings = report["findings"].as_array().unwrap().iter();
        let findings = findings.filter(|it| it["kind"] == "not-held").map(|it| {
            format!(
                "{}:{} {}",
                it["file"].as_str().unwrap(),
                it["line"],
                it["text"].as_str().unwrap()
            )
        });
        let unchecked = report["unchecked"].as_array().unwrap().iter().filter_map(|it| it.as_str());
        let unchecked = unchecked.filter(|it| it.contains("not probed"));
        let unchecked = unchecked.map(|it| it.split(" (").next().unwrap().to_owned());
        let count = format!("{} of {}", report["held"]["held"], report["held"]["places"]);
        findings.chain(unchecked).chain([count]).collect::<Vec<_>>().join("\n")
    }
}

/// With all else committed, so that `code` is the change.
fn python(code: &str, tests: &str) -> Project {
    let project = Project::new().with_tools(&["pytest"]);
    project.file("pytest.ini", PYTEST_INI).file("calc.py", "");
    project.file("tests/test_calc.py", format!("import os, calc\n{tests}")).commit("Start");
    project.file("calc.py", code);
    project
}

const ADD: &str = "def add(a, b):\n    return a + b\n";
const ADDS: &str = "def test_adds():\n    assert calc.add(2, 3) == 5\n";
/// A test calls it, and looks at nothing.
const NOTE: &str = "def note(notes):\n    notes.append(1)\n";

#[test]
fn python_in_any_layout() {
    let code = "\u{feff}\"\"\"Sums.\"\"\"\nfrom __future__ import annotations\nTOTAL = 0\n\
        def add(a, b): return a + b\n\
        class Shop:\n\tdef price(self, n):\n\t\t'''Café.'''\n\t\tlabel = '''a\n\t\tb'''\n\
        \t\tif n > 10:\n\t\t\treturn len(label)\n\t\treturn n\n\
        def count():\n    global TOTAL\n    TOTAL += 1\n    return TOTAL\n\
        def unused():\n    return 1\n\
        def later():\n    ...\n";
    let tests = "def test_all():\n    assert calc.add(2, 3) == 5\n    assert calc.count() == 1\n    \
        assert [calc.Shop().price(n) for n in (2, 20)] == [2, 5]\n";
    let project = python(&code.replace('\n', "\r\n"), tests);
    let before = project.snapshot(".");
    assert_eq!(
        project.probed(),
        "calc.py:10 `price` stays green with `>` made `>=`\ncalc.py:17 no test reaches `unused`\n2 of 4"
    );
    assert_eq!(project.read("calc.py").as_bytes(), before["calc.py"].0);
}

#[test]
fn what_does_nothing_new_is_not_probed() {
    let old = "def a(x):\n    return x+1\ndef b(x):\n    check(x)\n    return x\n\
        def c(x):\n    return x * 2\ndef d(x):\n    return x - 2\n\
        def e(x):\n    if x:\n        go()\n    stop()\ndef f(x):\n    return x * (x + 1)\n";
    let project = python(&format!("{ADD}{old}"), ADDS);
    project.commit("More");
    let new = "def a(\n    x,\n):\n    '''Adds.'''\n    return (x + 1)  # one\ndef b(x):\n    return x\n\
        def c(x):\n    if x > 3:\n        log.debug('large %s', x)\n    return x * 2\n\
        def e(x):\n    if x:\n        go()\n        stop()\ndef f(x):\n    return x * x + 1\n";
    project
        .file("calc.py", format!("{ADD}{new}"))
        .file("moved.py", "def renamed(x):\n    return x - 2\n");
    project.file("made.py", "# @generated\ndef g():\n    return 1\n").file("calc.c", "int one;\n");
    assert_eq!(
        project.probed(),
        "calc.py:14 no test reaches `e`\ncalc.py:18 no test reaches `f`\n\
         calc.c: not probed, since Piton cannot alter such code\n0 of 3"
    );
}

#[test]
fn a_test_that_fails_anyway_holds_nothing() {
    let tests = format!("def test_old():\n    assert calc.note([])\n{ADDS}");
    assert_eq!(
        python(&format!("{ADD}{NOTE}"), &tests).probed(),
        "calc.py:3 `note` stays green when it is made to throw\n1 of 2"
    );
}

#[test]
fn a_wider_test_holds_what_the_nearest_ones_miss() {
    let project = python(ADD, "def test_calls():\n    assert calc.add(0, 0) != 1\n");
    project.file("shop.py", "from calc import add as total\n");
    let child = "import subprocess, sys\ndef test_total():\n    \
        code = 'import shop; assert shop.total(2, 3) == 5'\n    \
        assert subprocess.run([sys.executable, '-B', '-c', code], env={}).returncode == 0\n";
    assert_eq!(project.file("tests/test_shop.py", child).probed(), "1 of 1");
}

#[test]
fn runs_that_trip_over_each_other_hold_nothing() {
    let project = python(&format!("{ADD}{NOTE}"), "");
    let lock = json!(project.home.join("lock"));
    let tests = format!(
        "import time\ndef test_alone():\n    calc.note([])\n    total = calc.add(2, 3)\n    \
         os.mkdir({lock})\n    time.sleep(0.5)\n    os.rmdir({lock})\n    assert total == 5\n"
    );
    assert_eq!(
        project.append("tests/test_calc.py", &tests).probed(),
        "calc.py:3 `note` stays green when it does nothing\n1 of 2"
    );
}

#[test]
fn altered_code_sees_no_secret_and_no_home() {
    let project = python(ADD, "").with_env("SHOP_PASSWORD", "abc").with_env("SHOP_NAME", "mine");
    project.file(".gitignore", ".env\n").file(".env", "SHOP_TOKEN=made-up-7Hq2Zx9Lw4\n");
    let tests = format!(
        "def test_looks():\n    \
         seen = [os.path.exists(it) for it in ('.env', os.path.expanduser('~/.gitconfig'))]\n    \
         seen += [it in os.environ for it in ('SHOP_PASSWORD', 'SHOP_NAME')]\n    \
         print(seen, file=open({}, 'a'))\n{ADDS}",
        json!(project.home.join("seen"))
    );
    assert_eq!(project.append("tests/test_calc.py", &tests).probed(), "1 of 1");
    let seen = project.read("../home dir/seen");
    let mut lines: Vec<_> = seen.lines().collect();
    lines.dedup();
    assert_eq!(lines, ["[True, True, True, True]", "[False, False, False, True]"]);
}

#[test]
fn tests_that_need_a_secret_accuse_nothing() {
    let reason = "`add`: not probed, since in a copy with no secrets and a scratch home, `pytest`";
    let needs = "def test_adds():\n    assert calc.add(2, 3) == len(os.environ['SHOP_TOKEN'])\n";
    let skips = format!(
        "import pytest\ndef test_one():\n    pass\n\
         @pytest.mark.skipif('SHOP_TOKEN' not in os.environ, reason='')\n{ADDS}"
    );
    for (tests, end) in [(needs, "is red"), (&skips, "runs fewer tests")] {
        let project = python(ADD, tests).with_env("SHOP_TOKEN", "abcde");
        assert_eq!(project.probed(), format!("{reason} {end}\n0 of 1"));
    }
}

#[test]
fn tests_that_run_other_code_than_the_copys_accuse_nothing() {
    let project = python(ADD, "");
    let tests =
        format!("import sys\nsys.path.insert(0, {})\nimport calc\n{ADDS}", json!(project.root));
    assert_eq!(
        project.file("tests/test_calc.py", tests).probed(),
        "`add`: not probed, since in a copy of the project, breaking the code does not show\n0 of 1"
    );
}

#[test]
fn rust_with_every_lint_and_no_std() {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]);
    let head = "#![no_std]\n#![forbid(warnings, unsafe_code, unused, rust_2018_idioms)]\n";
    project.file("Cargo.toml", format!("{CARGO_TOML}[lib]\ndoctest = false\n"));
    project.file(".gitignore", "target\n").file("src/lib.rs", head).commit("Start");
    let code = "#[derive(Debug, PartialEq)]\npub struct Sum(pub u32);\n\
        pub fn add(a: u32, b: u32) -> Sum { Sum(a + b) }\n\
        pub const fn twice(a: u32) -> u32 { a * 2 }\n\
        pub fn note(notes: &mut u32) { *notes = 1; }\n\
        pub fn drain(n: &mut u64) { while *n != 0 { *n -= 1; } }\n\
        pub fn unused() -> bool { true }\n\
        #[test]\nfn works() {\n    assert_eq!((add(2, 3), twice(4)), (Sum(5), 8));\n    note(&mut 0);\n    \
        let mut n = 2;\n    drain(&mut n);\n    assert_eq!(n, 0);\n}\n";
    assert_eq!(
        project.append("src/lib.rs", code).probed(),
        "src/lib.rs:7 `note` stays green when it does nothing\nsrc/lib.rs:9 no test reaches `unused`\n3 of 5"
    );
}

#[test]
fn what_does_not_compile_is_not_held() {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]);
    project.file("Cargo.toml", format!("{CARGO_TOML}[lib]\ndoctest = false\n"));
    project.file(".gitignore", "target\n").file("src/lib.rs", "").commit("Start");
    let code = "pub const fn size() -> usize { 3 }\npub static ROW: [u8; size()] = [0; 3];\n#[test]\nfn works() {}\n";
    assert_eq!(
        project.file("src/lib.rs", code).probed(),
        "`size`: not probed, since the altered code does not build, load or pass a linter\n0 of 1"
    );
}

#[test]
fn go() {
    let project = with_go_cache(&Project::new());
    let tests = "package calc\n\nimport \"testing\"\n\nfunc TestAll(t *testing.T) {\n\tNote(map[int]int{})\n\
        \tif sum, _ := Add(2, 3); sum != 5 || Join(\"a\", \"b\") != \"ab\" {\n\t\tt.Fail()\n\t}\n}\n";
    project
        .file("go.mod", "module example.com/calc\n\ngo 1.16\n")
        .file("calc_test.go", tests)
        .commit("Start");
    let code = "package calc\n\nfunc Add(a, b int) (sum int, err error) {\n\tsum, more := a+b, 0\n\t_ = more\n\treturn\n}\n\
        func Join(a, b string) string { return a + b }\n\
        func Note(notes map[int]int) { notes[1] = 1 }\n";
    assert_eq!(
        project.file("calc.go", code).probed(),
        "calc.go:9 `Note` stays green when it does nothing\n2 of 3"
    );
}

#[test]
fn typescript_behind_a_linter_and_without_nodes_types() {
    let project = Project::new();
    // One linter is called by name, and the other is out of sight.
    let script = "xo && sh style && tsc && node --test test/*.js";
    let options = json!({ "strict": true, "types": [], "lib": ["es5"], "skipLibCheck": true, "outDir": "dist", "rootDir": "src", "module": "commonjs" });
    project.file("style", "prettier --check src");
    project.script("node_modules/.bin/xo", "#!/bin/sh\n! grep -r throw src\n");
    project.node_modules(&["prettier", "tsc"]).append(".gitignore", "dist\n");
    project.file("package.json", json!({ "scripts": { "test": script } }).to_string());
    project.file(
        "tsconfig.json",
        json!({ "compilerOptions": options, "include": ["src"] }).to_string(),
    );
    project.file(
        "src/use.ts",
        "import { add } from \"./calc\";\nexport const five: number = add(2, 3);\n",
    );
    let tests = "const calc = require('../dist/calc');\nrequire('node:test')('works', () => {\n  \
        require('node:assert').equal(calc.add(2, 3), 5);\n  calc.note([]);\n});\n";
    project.file("test/all.js", tests).commit("Start");
    let code = "export const add = (a: number, b: number) => a + b;\n\
        export function note(notes: number[]): void {\n  notes.push(1);\n}\n";
    assert_eq!(
        project.file("src/calc.ts", code).probed(),
        "src/calc.ts:2 `note` stays green when it does nothing\n1 of 2"
    );
}

#[test]
fn jest_with_a_coverage_threshold() {
    let project = Project::new();
    let jest = json!({ "collectCoverage": true, "coverageReporters": ["text"], "coverageThreshold": { "global": { "branches": 100 } } });
    project.node_modules(&["jest"]);
    project
        .file("package.json", json!({ "scripts": { "test": "jest" }, "jest": jest }).to_string());
    let tests = "const calc = require('./calc');\ntest('works', () => {\n  \
        expect(calc.add(2, 3)).toBe(5);\n  calc.note([]);\n});\n";
    project.file("calc.test.js", tests).commit("Start");
    let code =
        "exports.add = (a, b) => a + b;\nexports.note = function (notes) { notes.push(1); };\n";
    assert_eq!(
        project.file("calc.js", code).probed(),
        "calc.js:2 `note` stays green when it does nothing\n1 of 2"
    );
}

#[test]
fn a_handler_without_a_name_is_a_place_and_a_benchmark_is_not() {
    let project = node();
    project.file("lib/routes.js", "").commit("Start");
    project.file("lib/routes.js", "app.get('/sum', (request) => {\n  request.end();\n});\n");
    project.file("benchmarks/add.js", "function time() {\n  return 1;\n}\n");
    assert_eq!(project.probed(), "lib/routes.js:1 no test reaches `app.get('/sum'…`\n0 of 1");
}

#[test]
fn what_there_is_no_time_for_is_counted() {
    let project = python(ADD, "");
    let command = json!("[ -z \"$PITON_PROBE\" ] || sleep 60");
    project.user_config(&format!(
        "approvals = 'off'\n[plans]\ngate_timeout = 2\n[stop]\ntest = {command}\n"
    ));
    let told = project.piton("check --deep").never_says("Not held");
    told.says("0 of 1 changed place is held by a test, and there was no time for 1");
}

#[test]
fn old_code_is_probed_where_it_is_named() {
    let code = "def add(a, b):\n    return a + b\n\ndef half(a):\n    return a / 2\n";
    let project =
        python(code, "def test_it():\n    assert calc.add(2, 3) == 5\n    calc.half(4)\n");
    project.commit("All").ready();
    project.piton("check --deep .").ok().says("Not held: `half`").never_says("`add`");
    project.piton("check --deep tests").exits(2).says("no code to probe at `tests`");
}
