//! The old tests on the new code, with the real runners: what is said, and what is run.

use crate::support::{
    Project,
    session::{GOOD, TEST, node},
};

/// Each test notes its name when it runs.
const PYTHON: &str = "import os\nfrom shop import total\n\n\
    def ran(name):\n    open(os.environ['HOME'] + '/ran', 'a').write(name + ' ')\n\n\
    def test_total():\n    ran('total')\n    assert total([2, 3]) == 5\n\n\
    def test_empty():\n    ran('empty')\n    assert total([]) == 0\n";
const RUST: &str = "pub fn total(items: &[u32]) -> u32 {\n    items.iter().sum()\n}\n\n\
    #[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn adds() {\n        assert_eq!(total(&[2, 3]), 5);\n    }\n}\n";
const GO: &str = "package shop\n\nimport \"testing\"\n\n\
    func TestTotal(t *testing.T) {\n\tif got := Total(2, 3); got != 5 {\n\t\tt.Errorf(\"got %d, want %d\", got, 5)\n\t}\n}\n\n\
    func TestTwice(t *testing.T) {\n\tif Twice(4) != 8 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n";
const TWICE: &str = "\nfunc Twice(a int) int { return a * 2 }\n";

fn python() -> Project {
    let project = Project::new().with_tools(&["pytest"]).approvals_off();
    project
        .file("pytest.ini", "[pytest]\n")
        .file("shop.py", "def total(items):\n    return sum(items)\n");
    project.file("test_shop.py", PYTHON).begin();
    project
}

fn ran(project: &Project) -> String {
    project.sh("cat ~/ran && rm ~/ran").stdout
}

#[test]
fn only_what_a_change_could_have_altered_is_run_again() {
    let project = python();
    project.replace("test_shop.py", "import os\n", "import math\nimport os\n");
    project
        .append("test_shop.py", "\ndef test_half():\n    assert math.isclose(total([0.5]), 0.5)\n");
    project.stop().says("✓");
    assert_eq!(ran(&project), "total empty ");
    project.replace("test_shop.py", "total([]) == 0", "0 == total([])").stop().says("✓");
    assert_eq!(ran(&project), "total empty empty ");
    project.file("test_shop.py", PYTHON.replace("name + ' '", "f'{name} '")).stop().says("✓");
    assert_eq!(ran(&project), "total empty total empty ");
}

#[test]
fn a_new_name_or_parameter_is_followed_and_hides_no_other_value() {
    let project = python();
    project.file("shop.py", "def sum_up(items):\n    return sum(items)\n");
    project.file(
        "test_shop.py",
        PYTHON.replace("import total", "import sum_up").replace(" total(", " sum_up("),
    );
    project.stop().says("✓");
    project.replace("shop.py", "sum(items)", "max(items, default=0)").replace(
        "test_shop.py",
        "== 5",
        "== 3",
    );
    project
        .stop()
        .blocks()
        .says("`test_total` wanted 5, and the new code gives 3 (test_shop.py:7)");

    let project = python();
    project.file("shop.py", "def total(items, fee):\n    return sum(items) + fee\n");
    project.file("test_shop.py", PYTHON.replace("])", "], 0)")).stop().says("✓");

    let project = python();
    project.file("shop.py", "def total(items: list) -> int:\n    return sum(items[1:])\n");
    project
        .replace("test_shop.py", "[2, 3]", "[0, 2, 3]")
        .stop()
        .blocks()
        .says("wanted 5, and the new code gives 3");

    let project = node().approvals_off();
    project.begin().file("lib/add.js", "exports.add = async (fee, a, b) => fee + a + b;\n");
    project.file(
        "test/add.test.js",
        TEST.replace("() =>", "async () =>").replace("add(2", "await add(0, 2"),
    );
    project.stop().says("✓");
}

#[test]
fn an_old_setting_is_taken_from_a_manifest_and_a_new_dependency_is_no_setting() {
    let project = node().approvals_off();
    project.file("test/other.test.js", "require('node:test')('other', () => {});\n").begin();
    project.replace("package.json", "{", r#"{"version":"2.0.0","#).stop().says("✓");
    assert_eq!(project.runs(), 1);
    project.replace("lib/add.js", "+", "*").replace(
        "package.json",
        "--test",
        "--test test/other.test.js",
    );
    project
        .stop()
        .blocks()
        .says("`adds` no longer runs, though it wanted 5, and the new code gives 6");
}

#[test]
fn a_projects_first_tests_and_scripts_have_no_old_ones_to_answer_to() {
    for scripts in [r"{}", r#"{"test":"echo \"Error: no test specified\" && exit 1"}"#] {
        let project = Project::new().approvals_off();
        project.file("package.json", format!(r#"{{"scripts":{scripts}}}"#)).begin();
        project.file("package.json", r#"{"scripts":{"test":"node --test","typecheck":"true"}}"#);
        project.file("lib/add.js", GOOD).file("test/add.test.js", TEST).stop().says("✓");
    }
    let project = Project::new().with_tools(&["pytest"]).approvals_off();
    project.file("src/shop.py", "def total(items):\n    return sum(items)\n").begin();
    project.file("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['src']\n");
    project.file("tests/conftest.py", "").file("tests/test_shop.py", PYTHON).stop().says("✓");
    project.file("Makefile", "test:\n\tpytest\n").stop().says("✓ `make test`");
}

#[test]
fn an_example_in_documentation_is_a_test() {
    let project = python();
    let code = "def half(n):\n    \"\"\"\n    >>> half(8)\n    4\n    \"\"\"\n    return n // 2\n";
    project
        .file("pytest.ini", "[pytest]\naddopts = --doctest-modules\n")
        .file("half.py", code)
        .commit("Half");
    project.file("half.py", code.replace("// 2", "// 4").replace("    4", "    2"));
    project
        .piton("check")
        .exits(1)
        .says("with half.py as it was, `half.half.half` fails on the new code");
}

#[test]
fn a_new_test_that_new_settings_leave_out_is_run() {
    let project = python();
    project.append("test_shop.py", "\ndef test_half():\n    assert total([0.5]) == 1\n");
    project.append("pytest.ini", "addopts = -k 'not half'\n");
    project.stop().blocks().says("no longer runs, though it wanted 1, and the new code gives 0.5");
}

#[test]
fn inline_tests_count() {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]).approvals_off();
    project.file(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
    );
    project.file(".gitignore", "target\nCargo.lock\n").file("src/lib.rs", RUST).begin();
    project.replace("src/lib.rs", "iter()", "iter().skip(1)").replace(
        "src/lib.rs",
        "), 5)",
        "), 3)",
    );
    project.stop().blocks().says("`adds` wanted 5, and the new code gives 3 (src/lib.rs:9)");
}

#[test]
fn a_copy_builds_its_own_crate_and_not_the_dependencies() {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]).approvals_off();
    let manifest = |name: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
    };
    let count = "use std::io::Write;\nfn main() {\n    let runs = concat!(env!(\"HOME\"), \"/runs\");\n    \
                 std::fs::File::options().create(true).append(true).open(runs).unwrap().write_all(b\".\").unwrap();\n}\n";
    let library = project.sibling("library");
    library.file("Cargo.toml", manifest("library")).file("build.rs", count).file("src/lib.rs", "");
    library.git("init -q").ok();
    library.commit("Start");
    let source =
        format!("[dependencies]\nlibrary = {{ git = \"file://{}\" }}\n", library.root.display());
    project
        .file("Cargo.toml", manifest("shop") + &source)
        .file(".gitignore", "target\nCargo.lock\n")
        .file("src/lib.rs", RUST)
        .begin();
    project.replace("src/lib.rs", "iter()", "iter().skip(1)").replace(
        "src/lib.rs",
        "), 5)",
        "), 3)",
    );
    project.stop().blocks().says("`adds` wanted 5, and the new code gives 3");
    assert_eq!(project.runs(), 1);
}

#[test]
fn a_test_that_went_with_its_function_is_a_note_and_hides_nothing_in_its_package() {
    let project = Project::new().approvals_off();
    project.file(".piton/config.toml", "[stop]\nseconds = 240\n");
    project.file("go.mod", "module shop\n\ngo 1.22\n").file("shop_test.go", GO);
    project
        .file(
            "shop.go",
            format!("package shop\n\nfunc Total(a, b int) int {{ return a + b }}\n{TWICE}"),
        )
        .begin();
    project
        .replace("shop.go", TWICE, "")
        .file("shop_test.go", &GO[..GO.find("\nfunc TestTwice").unwrap()]);
    project.stop().lets_go().says("✓").says("Note: `TestTwice` went with `Twice`");
    project.replace("shop.go", "a + b", "a * b").replace("shop_test.go", "!= 5", "!= 6");
    project.stop().blocks().says("`TestTotal` wanted 5, and the new code gives 6");
}

#[test]
fn tests_that_the_new_code_makes_skip_themselves_keep_a_plan_open() {
    let project = python();
    let tests = "import pytest, shop\n\n@pytest.mark.skipif(not hasattr(shop, 'TAX'), reason='')\n\
        def test_tax():\n    assert shop.TAX == 21\n\n@pytest.mark.skip\ndef test_later():\n    pass\n";
    project.file("test_tax.py", tests).append("shop.py", "\nTAX = 21\n").commit("Start");
    project.piton("quick Rename --gate 'pytest test_shop.py' --files shop.py --proof green").ok();
    project.piton("task start rename t1").ok();
    let done = project.replace("shop.py", "TAX", "VAT").piton("task done rename t1 --what Renamed");
    done.says("stays open").says("skip 1 test that passed").never_says("test_later");
    project.append("shop.py", "TAX = VAT\n").piton("plan close rename").ok().says("is closed");
}
