//! `piton check --base` with real runners: new tests on the base, and where a broken test is.

use serde_json::{Value, json};

use crate::support::{Project, session::node};

fn checked(project: &Project, code: i32) -> Value {
    project.piton("check --base HEAD --format json").exits(code).json()
}

/// Each new test, as `name: how it fares`, with a mark if that is proof.
#[track_caller]
fn new_tests(project: &Project) -> Vec<String> {
    let told = |test: &Value| {
        let mark = if test["is_proof"] == true { " ✓" } else { "" };
        format!("{}: {}{mark}", test["name"], test["on_base"]).replace('"', "")
    };
    checked(project, 0)["new_tests"].as_array().unwrap().iter().map(told).collect()
}

#[track_caller]
fn broken(project: &Project) -> Value {
    let finding = &checked(project, 1)["findings"][0];
    json!([finding["kind"], finding["name"], finding["file"], finding["line"]])
}

#[test]
fn python() {
    let project = Project::new().approvals_off().with_tools(&["pytest"]);
    project.file("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\".\"]\n");
    project.file("sums.py", "def add(a, b):\n    return abs(a) + b\n");
    let test = "from sums import add\n\n\ndef test_adds():\n    assert add(2, 3) == 5\n";
    project.file("tests/test_add.py", test).commit("Start");
    project
        .replace("sums.py", "abs(a)", "a")
        .append("sums.py", "\n\ndef double(a):\n    return a * 2\n");
    project.append("tests/test_add.py", "\n\ndef test_negative():\n    assert add(-2, 3) == 1\n");
    project.append("tests/test_add.py", "\n\ndef test_zero():\n    assert add(0, 0) == 0\n");
    let doubles = "from sums import double\n\n\ndef test_doubles():\n    assert double(3) == 6\n";
    project.file("tests/test_double.py", doubles);
    assert_eq!(
        new_tests(&project),
        ["test_negative: fails ✓", "test_doubles: lacks-name ✓", "test_zero: passes"]
    );
    project.replace("tests/test_double.py", "double(3) == 6", "sum([3, 3]) == 6");
    assert!(new_tests(&project).contains(&"test_doubles: lacks-name".into()));
    project
        .piton("check --base HEAD --format github")
        .ok()
        .says("::warning file=sums.py,line=5,title=Not held::");
    project.git("checkout -q tests");
    project.replace("sums.py", "a + b", "a - b");
    assert_eq!(broken(&project), json!(["broken", "test_adds", "tests/test_add.py", 4]));
    assert!(!project.has("__pycache__") && !project.has(".pytest_cache"));
}

#[test]
fn javascript() {
    let project = node().approvals_off();
    project.commit("Start").replace("lib/add.js", "(a, b)", "(a, b = 0)");
    project
        .append("test/add.test.js", "test('takes one', () => {\n  assert.equal(add(2), 2);\n});\n");
    project.append(
        "test/add.test.js",
        "test('takes one and two', () => {\n  assert.equal(add(1, 2), 3);\n});\n",
    );
    assert_eq!(new_tests(&project), ["takes one: fails ✓", "takes one and two: passes"]);
    project.git("checkout -q test");
    project.replace("test/add.test.js", "5);", "5);\n  assert.equal(add(2), 2);");
    assert_eq!(new_tests(&project), ["adds: fails ✓"]);
    project.git("checkout -q test");
    project.replace("lib/add.js", "a + b", "a - b");
    assert_eq!(broken(&project), json!(["broken", "adds", "test/add.test.js", 4]));
    project.replace("package.json", "\"test\"", "\"old-test\"");
    let result = checked(&project, 1);
    assert!(result["suites"][0]["command"] == "npm test" && result["passes"] == false, "{result}");
}

#[test]
fn rust() {
    let project = Project::new().approvals_off().with_tools(&["cargo", "rustc", "rustdoc"]);
    project.file(
        "Cargo.toml",
        "[package]\nname = \"sums\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
    );
    let tests = "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n}\n";
    project.file(
        "src/lib.rs",
        format!("pub fn add(a: i32, b: i32) -> i32 {{\n    a.abs() + b\n}}\n{tests}"),
    );
    project.commit("Start").replace("src/lib.rs", "a.abs()", "a");
    let negative = "    #[test]\n    fn negative() {\n        assert_eq!(add(-2, 3), 1);\n    }\n    #[test]\n";
    project.replace("src/lib.rs", "    #[test]\n", negative);
    assert_eq!(new_tests(&project), ["negative: fails ✓"]);
    assert!(!project.has("target") && !project.has("Cargo.lock"));
}
