//! A stop after hundreds of files have changed.

use crate::support::{Project, session::sums};

fn module(n: usize, name: &str) -> String {
    format!("def f{n}(items):\r\n    return {name}(items, 3)\r\n")
}

/// Each module has had a name changed. Git keeps them with other line ends than the disk has.
fn renamed() -> Project {
    let project = sums().approvals_off();
    project.file(".gitattributes", "*.py text eol=crlf\n");
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    for n in 0..300 {
        project.file(&format!("shop/m{n}.py"), module(n, "old_name"));
    }
    project.begin();
    for n in 0..300 {
        project.file(&format!("shop/m{n}.py"), module(n, "new_name"));
    }
    project
}

#[cfg(unix)]
#[test]
fn git_is_not_started_for_each_file() {
    let project = renamed();
    let git = crate::support::which("git");
    let counting = format!("#!/bin/sh\necho >> \"$HOME/gits\"\nexec '{}' \"$@\"\n", git.display());
    project.remove("../home dir/bin/git").script("../home dir/bin/git", &counting);
    project.stop().lets_go().says("Piton ✓");
    let starts = project.read("../home dir/gits").len();
    assert!((1..40).contains(&starts), "git started {starts} times");
}

#[test]
fn a_stub_and_a_suppression_are_found_among_them() {
    let project = renamed();
    project.file("shop/m250.py", "def f250(items):\r\n    raise NotImplementedError\r\n");
    project.file("shop/m299.py", module(299, "new_name").replace("3)", "3)  # type: ignore"));
    project.stop().blocks().says("shop/m250.py:2").says("shop/m299.py:2");
}

#[test]
fn coupling_is_compared_over_all_files_however_many_changed() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    let write = |folder: &str, text: &str| {
        for n in 0..150 {
            project.file(&format!("{folder}/m{n}.py"), format!("{text}N = {n}\n"));
        }
    };
    write("few", "import os\n");
    write("many", &"import os\n".repeat(9));
    project.begin();
    write("few", "# A header.\nimport os\n");
    write("many", &format!("# A header.\n{}", "import os\n".repeat(9)));
    project.append("few/m0.py", "import sys\n").stop().says("✓").never_says("coupling");
}

#[test]
fn vendored_files_have_no_part_in_coupling() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    let write_vendored = |text: &str| {
        for n in 0..20 {
            project.file(&format!("vendor/m{n}.py"), text);
        }
    };
    project.file("shop.py", "import os\n".repeat(20));
    write_vendored("N = 1\n");
    project.begin();
    write_vendored("N = 2\n");
    project.append("shop.py", "import sys\n").stop().says("✓").never_says("coupling");
}

/// Sixty modules, each with a test, and all with a new licence text.
fn licensed() -> Project {
    const LICENCE: &str = "/*\n  See the License for the specific terms.\n*/\n";
    let project = Project::new().approvals_off();
    project.file(".piton/config.toml", "[stop]\ntest = \"sh check\"\n");
    project.file("check", "true\n");
    let write = |head: &str| {
        for n in 0..60 {
            project.file(&format!("src/m{n}.js"), format!("{head}exports.n = {n};\n"));
            project.file(&format!("tests/m{n}.test.js"), format!("{head}{}", test_of(n)));
        }
    };
    write("");
    project.begin();
    write(LICENCE);
    project
}

fn test_of(n: usize) -> String {
    format!("test('m{n}', () => {{\n  assert.equal(require('../src/m{n}').n, {n});\n}});\n")
}

#[test]
fn a_header_or_a_formatter_alters_no_test() {
    let project = licensed();
    project.file("tests/m7.test.js", test_of(7).replace('\'', "\"").replace("  ", "\t"));
    project.append("tests/m8.test.js", "// The end.\n");
    project.stop().lets_go().says("Piton ✓").never_says("not checked");
    // What is remembered of it is only about that very text.
    assert!(project.read(".piton/local/restyled.json").len() > 64);
    project.replace("tests/m7.test.js", "test(", "test.skip(").stop().blocks().says("skipped");
}

#[test]
fn a_comment_that_does_something_is_found_among_headers() {
    let project = licensed();
    project.file("tests/m3.test.js", format!("/* eslint-disable */\n{}", test_of(3)));
    project.file("tests/m4.test.js", format!("/*\n{}*/\n", test_of(4)));
    project.file("src/m5.js", "// @ts-nocheck\nexports.n = 5;\n");
    project.stop().blocks().says("tests/m3.test.js:1").says("m4").says("src/m5.js:1");
}

#[test]
fn restyled_tests_are_taken_back_with_a_snapshot_that_followed_them() {
    let project = licensed();
    let count = "grep -c '' tests/m1.test.js | cmp - tests/lines.snap\n";
    project.file("check", count).file("tests/lines.snap", "6\n").commit("Count").begin();
    for n in 0..60 {
        project.append(&format!("tests/m{n}.test.js"), "// The end.\n");
    }
    project.file("tests/lines.snap", "7\n").stop().lets_go().says("Piton ✓");
}

/// Sixty test files call `total`, and the suite counts its runs.
fn totals() -> Project {
    let project = Project::new().approvals_off();
    project.file(".piton/config.toml", "[stop]\ntest = \"sh check\"\n");
    project.file("check", "echo >> \"$HOME/runs\"\n");
    project.file("shop/cart.py", "def total(items):\n    return sum(items)\n");
    for n in 0..60 {
        let test = format!(
            "from shop.cart import total\n\ndef test_{n}():\n    assert total([{n}]) == {n}\n"
        );
        project.file(&format!("tests/test_{n}.py"), test);
    }
    project.begin();
    project
}

fn swap_in_tests(project: &Project, old: &str, new: &str) {
    for file in (0..60).map(|n| format!("tests/test_{n}.py")) {
        project.file(&file, project.read(&file).replace(old, new));
    }
}

#[test]
fn tests_that_only_follow_a_rename_do_not_run_again() {
    let project = totals();
    swap_in_tests(&project, "total", "amount");
    project.replace("shop/cart.py", "total", "amount").stop().lets_go().says("Piton ✓");
    assert_eq!(project.runs(), 1);

    let project = totals();
    swap_in_tests(&project, "shop.cart", "shop.basket");
    project.file("shop/basket.py", project.read("shop/cart.py")).remove("shop/cart.py");
    project.stop().lets_go().says("Piton ✓");
    assert_eq!(project.runs(), 1);
}

#[test]
fn the_old_tests_run_for_any_other_swap() {
    for (file, old, new) in [
        ("shop/cart.py", "def amount", "total = max\ndef amount"),
        ("tests/test_9.py", "== 9", "== 8"),
        ("tests/test_9.py", "==", "!="),
    ] {
        let project = totals();
        swap_in_tests(&project, "total", "amount");
        project.replace("shop/cart.py", "total", "amount").replace(file, old, new);
        project.stop();
        assert!(project.runs() > 1);
    }
}

#[test]
fn a_rename_to_a_word_of_the_runner_skips_no_test_unseen() {
    let project = licensed();
    project.file("src/decoy.js", "function test() {\n  return 1;\n}\n").begin();
    for file in (0..60).map(|n| format!("tests/m{n}.test.js")) {
        project.replace(&file, "test(", "xtest(");
    }
    project.replace("src/decoy.js", "test", "xtest").stop().blocks().says("is now skipped");
}

#[test]
fn among_many_altered_tests_a_hollow_one_and_a_lost_value_are_found() {
    let project = totals();
    swap_in_tests(&project, "assert total(", "assert 0 + total(");
    project.file("tests/test_3.py", "def test_3():\n    assert True\n");
    project.replace("tests/test_7.py", "0 + total([7]) == 7", "total([])");
    project.stop().blocks().says("tests/test_3.py").says("no longer checks for `7`");
}

#[test]
fn a_moved_folder_brings_in_nothing_but_what_changed_in_it() {
    let project = sums().approvals_off();
    project.file(".piton/config.toml", "[edits]\nlint = false\nformat = false\n");
    let write = |folder: &str| {
        for n in 0..60 {
            project.file(&format!("{folder}/m{n}.py"), format!("import m{n}  # type: ignore\n"));
        }
    };
    write("shop");
    project.begin().remove("shop");
    write("store");
    project.stop().lets_go().says("Piton ✓");
    project.append("store/m7.py", "def f():\n    raise NotImplementedError\n");
    project.stop().blocks().says("store/m7.py:3").never_says("type: ignore");
}
