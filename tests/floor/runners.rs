//! Finding the command, and telling old failures from new, for each kind of project.

use serde_json::json;

use super::{BAD, GOOD, TEST, node};
use crate::support::Project;

/// The project has one old failure, and `file` a `+` that a test depends on.
#[track_caller]
fn tells_old_from_new(project: &Project, file: &str, command: &str) {
    project
        .user_config("approvals = \"off\"\n[stop]\nseconds = 200\n[edits]\nlint = false\n")
        .begin();
    project
        .replace(file, "a + b", "b + a")
        .stop()
        .lets_go()
        .says(&format!("`{command}` is red, as it was before"));
    project.replace(file, "b + a", "a - b").stop().blocks().says("adds");
}

#[test]
fn pytest() {
    let project = Project::new().with_tools(&["pytest"]);
    project.file("calc.py", "def add(a, b):\n    return a + b\n");
    project.file("tests/test_calc.py", "from calc import add\n\ndef test_adds():\n    assert add(2, 3) == 5\n\ndef test_old():\n    assert 0\n");
    tells_old_from_new(&project, "calc.py", "pytest");
}

#[test]
fn cargo() {
    let project = Project::new().with_tools(&["cargo", "rustc", "rustdoc"]);
    project.file("Cargo.toml", "[package]\nname = \"calc\"\nedition = \"2021\"\n");
    project.file(
        "src/lib.rs",
        "pub fn add(a: i8, b: i8) -> i8 { a + b }\n#[test]\nfn old() { panic!() }\n",
    );
    project.file("tests/add.rs", "#[test]\nfn adds() { assert_eq!(calc::add(2, 3), 5) }\n");
    tells_old_from_new(&project, "src/lib.rs", "cargo test");
}

#[test]
fn go() {
    let project = Project::new().with_tools(&["go"]);
    project
        .file("go.mod", "module calc\n")
        .file("calc.go", "package calc\n\nfunc Add(a, b int) int { return a + b }\n");
    let tests = "package calc\nimport \"testing\"\nfunc TestOld(t *testing.T) { t.Fail() }\nfunc Test_adds(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n";
    project.file("calc_test.go", tests);
    tells_old_from_new(&project, "calc.go", "go test ./...");
}

#[test]
fn the_command_is_found_for_each_kind_of_project() {
    let scripts = r#"{"scripts":{"test":"vitest"}}"#;
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files, &str, &str); 10] = [
        (&[("package.json", scripts), ("pnpm-lock.yaml", "")], "a.ts", "pnpm test"),
        (&[("package.json", scripts), ("yarn.lock", "")], "a.ts", "yarn test"),
        (&[("package.json", scripts), ("bun.lock", "")], "a.ts", "bun run test"),
        (
            &[
                ("package.json", "\u{feff}{\"packageManager\":\"pnpm@9\"}\r\n"),
                ("my app/package.json", scripts),
            ],
            "my app/a.ts",
            "cd 'my app' && pnpm test",
        ),
        (
            &[
                ("package.json", r#"{"scripts":{"test":"echo \"Error: no test specified\""}}"#),
                ("Makefile", "test: all\n"),
            ],
            "a.js",
            "make test",
        ),
        (&[("justfile", "test *args:\n")], "a.c", "just test"),
        (&[("scripts/test", "")], "a.rb", "sh scripts/test"),
        (
            &[("Cargo.toml", "[workspace]\nmembers = []\n"), ("a/Cargo.toml", "")],
            "a/src/lib.rs",
            "cargo test --workspace",
        ),
        (
            &[("package.json", scripts), ("pytest.ini", ""), (".venv/bin/pytest", "")],
            "a.py",
            ".venv/bin/pytest",
        ),
        (
            &[("package.json", scripts), (".piton/config.toml", "[stop]\ntest = \"./mine\"\n")],
            "a.js",
            "./mine",
        ),
    ];
    for (files, changed, command) in cases {
        let project = Project::new();
        files.iter().for_each(|(path, content)| _ = project.file(path, content));
        let reason = project.begin().file(changed, "1\n").stop().blocks().json()["reason"].clone();
        assert_eq!(
            reason.as_str().unwrap().lines().skip(1).collect::<Vec<_>>(),
            [format!("  {command}")]
        );
    }
}

#[test]
fn in_a_monorepo_only_the_changed_package_is_tested() {
    let project = Project::new().with_tools(&["npm"]).trusting();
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
    let project = node().trusting();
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
    let project = Project::new().with_tools(&["make"]).trusting();
    project.file("Makefile", "test:\n\tgrep -q good a.c\n").file("a.c", "good\n").begin();
    project.file("a.c", "bad\n").stop().blocks().says("`make test` is red");
    project.file("a.c", "still good\n").stop().lets_go().says("`make test` is green");
}
