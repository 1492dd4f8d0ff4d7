//! For each runner, a project with a quick test of `add` and a slow one that has nothing to do with it.
//!
//! The slow test sleeps for as many seconds as `~/seconds` says, and then counts as a run.

use std::path::Path;

use serde_json::json;

use super::{Project, repository, session::GOOD};

pub(crate) const RUNNERS: [&str; 6] = ["pytest", "jest", "vitest", "node:test", "cargo", "go"];
const WAIT: &str = "sleep $(cat ~/seconds); echo >> ~/runs";

pub(crate) struct SlowSuite {
    pub project: Project,
    /// It holds `a + b`.
    pub source: &'static str,
    /// As an agent would type it.
    pub command: &'static str,
}

impl SlowSuite {
    pub(crate) fn of(runner: &str, seconds: u32) -> Self {
        let project = Project::new();
        project.user_config("approvals = \"off\"\n[edits]\nlint = false\nformat = false\n");
        let (source, command) = match runner {
            "pytest" => (python(&project), "pytest -q"),
            "cargo" => (rust(&project), "cargo test 2>&1"),
            "go" => (go(&project), "go test ./..."),
            _ => (javascript(&project, runner), "npm run test"),
        };
        let suite = Self { project, source, command };
        suite.takes(seconds);
        suite
    }

    pub(crate) fn takes(&self, seconds: u32) {
        self.project.file("../home dir/seconds", seconds.to_string());
    }
}

fn python(project: &Project) -> &'static str {
    project.link_tool("pytest", &repository().join("target/tools/python/bin/pytest"));
    let near = "from calc import add\n\ndef test_adds():\n    assert add(2, 3) == 5\n";
    let far = format!("import os\n\ndef test_waits():\n    assert os.system('{WAIT}') == 0\n");
    project.file("tests/test_calc.py", near).file("tests/test_batch.py", far);
    project.file("pytest.ini", "[pytest]\npythonpath = .\n");
    project.file("calc.py", "def add(a, b):\n    return a + b\n");
    "calc.py"
}

fn javascript(project: &Project, runner: &str) -> &'static str {
    let (script, head) = match runner {
        "jest" => ("jest", ""),
        "vitest" => ("vitest run --globals --testTimeout=0", ""),
        _ => ("node --test", "const test = require('node:test');\n"),
    };
    if runner != "node:test" {
        let program = format!("node_modules/.bin/{runner}");
        project.link(&program, repository().join("target/tools").join(&program));
    }
    let head = format!("{head}const assert = require('node:assert');\n");
    let near = "const { add } = require('../lib/add');\ntest('adds', () => { assert.equal(add(2, 3), 5); });\n";
    let far = format!(
        "test('waits', () => {{ assert.ok(require('child_process').execSync('{WAIT}')); }});\n"
    );
    project.file("test/add.test.js", head.clone() + near).file("test/batch.test.js", head + &far);
    project.file("package.json", json!({ "scripts": { "test": script } }).to_string());
    project.file(".gitignore", "node_modules\n").file("lib/add.js", GOOD);
    "lib/add.js"
}

fn rust(project: &Project) -> &'static str {
    for tool in ["cargo", "rustc", "rustdoc"] {
        project.link_tool(tool, &Path::new(env!("CARGO")).with_file_name(tool));
    }
    let add = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(2, 3), 5);\n}\n";
    let far = format!(
        "#[test]\nfn waits() {{\n    assert!(std::process::Command::new(\"sh\").args([\"-c\", \"{WAIT}\"]).status().is_ok());\n}}\n"
    );
    let manifest = "[package]\nname = \"sums\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    project.file("Cargo.toml", manifest).file(".gitignore", "target\n");
    project.file("src/lib.rs", "pub mod calc;\nmod batch;\n").file("src/batch.rs", far);
    project.file("src/calc.rs", add);
    "src/calc.rs"
}

fn go(project: &Project) -> &'static str {
    let near = "package sums\n\nimport \"testing\"\n\nfunc TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal(\"want 5\")\n\t}\n}\n";
    let far = format!(
        "package sums\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\nfunc TestWaits(t *testing.T) {{\n\tif exec.Command(\"sh\", \"-c\", \"{WAIT}\").Run() != nil {{\n\t\tt.Fatal(\"no shell\")\n\t}}\n}}\n"
    );
    // The standard library takes long to build.
    let cache = repository().join("target/tools/go-cache");
    project.file("../home dir/.config/go/env", format!("GOCACHE={}\n", cache.display()));
    project.file("go.mod", "module sums\n\ngo 1.20\n");
    project.file("calc_test.go", near).file("batch_test.go", far);
    project.file("calc.go", "package sums\n\nfunc Add(a, b int) int { return a + b }\n");
    "calc.go"
}
