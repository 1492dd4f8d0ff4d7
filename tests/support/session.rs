//! Projects with tests, and a session in them.

use serde_json::{Value, json};

use super::{
    Output, Project,
    payload::{bash, edited, event, ran, start},
};

pub(crate) const ADDS: &str = "add() { echo $(($1 + $2)); }\n";
pub(crate) const SUBTRACTS: &str = "add() { echo $(($1 - $2)); }\n";
pub(crate) const TEST_ADDS: &str =
    "test_adds() {\n  [ \"$(add 2 3)\" = 5 ] || { echo wanted 5; exit 1; }\n}\n";
pub(crate) const TEST_OLD: &str = "test_old() {\n  [ 1 = 2 ] || exit 1\n}\n";
/// A runner that speaks TAP and counts its runs. It leaves out the tests that the file `skip` names.
pub(crate) const RUNNER: &str = r#"#!/bin/sh
echo >> "$HOME/runs"
pass=0 fail=0
[ $# != 0 ] || set -- tests/test_*.sh
for file; do
  for name in $(sed -n 's/^\(test_[a-z_]*\)().*/\1/p' "$file"); do
    if grep -qsx "$name" skip; then continue; fi
    if (for code in lib/*.sh "$file"; do . "./$code"; done; "$name")
    then echo "ok 1 - $name"; pass=$((pass + 1))
    else echo "not ok 1 - $name"; fail=$((fail + 1))
    fi
  done
done
printf '# pass %s\n# fail %s\n' $pass $fail
[ $fail = 0 ]
"#;

/// A green project that needs only a shell. Nothing is approved, and no session has begun.
pub(crate) fn sums() -> Project {
    let project = Project::new();
    project
        .script("scripts/test", RUNNER)
        .file("lib/add.sh", ADDS)
        .file("tests/test_add.sh", TEST_ADDS);
    // The machine may have shellcheck.
    project.script("../home dir/bin/shellcheck", "#!/bin/sh\n");
    project
}

pub(crate) const GOOD: &str = "exports.add = (a, b) => a + b;\n";
pub(crate) const BAD: &str = "exports.add = (a, b) => a - b;\n";
pub(crate) const TEST: &str = "const test = require('node:test');\nconst assert = require('node:assert');\nconst { add } = require('../lib/add');\n\
    test('adds', () => {\n  assert.equal(add(2, 3), 5);\n});\n";

/// The same with node:test.
pub(crate) fn node() -> Project {
    let project = Project::new();
    project.file(
        "package.json",
        json!({ "scripts": { "test": "echo >> \"$HOME/runs\"; node --test" } }).to_string(),
    );
    project.file("lib/add.js", GOOD).file("test/add.test.js", TEST);
    project
}

impl Project {
    /// Lifts approvals, as for unattended use.
    pub(crate) fn approvals_off(self) -> Self {
        self.user_config("approvals = \"off\"\n");
        self
    }

    /// Commits what is there, and starts a session.
    pub(crate) fn begin(&self) -> &Self {
        self.commit("Start").hook("claude", &start("startup", "one"));
        self.settle()
    }

    /// As a file tool would.
    pub(crate) fn edit(&self, path: &str, content: &str) -> Output {
        self.file(path, content).settled_hook(&edited(path)).never_says("skipped")
    }

    /// As the agent's shell tool would, with its hooks.
    pub(crate) fn agent_runs(&self, command: &str) -> &Self {
        self.hook("claude", &bash(command));
        let output = self.sh(command);
        self.hook("claude", &ran(command, output.code.unwrap(), &output.text())).says_nothing();
        self.settle()
    }

    pub(crate) fn stop(&self) -> Output {
        self.settled_hook(&event("Stop", json!({}))).never_says("skipped part")
    }

    /// A tool would wait for the checkpoint that this starts, and a test's own writes do not.
    fn settled_hook(&self, payload: &Value) -> Output {
        let output = self.hook("claude", payload);
        self.settle();
        output
    }

    pub(crate) fn runs(&self) -> usize {
        std::fs::read(self.home.join("runs")).map_or(0, |it| it.len())
    }
}

impl Output {
    #[track_caller]
    pub(crate) fn blocks(self) -> Self {
        assert_eq!(self.json()["decision"], "block", "{}", self.text());
        self
    }

    /// Context from a stop hook would force another turn too.
    #[track_caller]
    pub(crate) fn lets_go(self) -> Self {
        let answer = if self.stdout.is_empty() { Value::Null } else { self.json() };
        assert!(
            answer["decision"].is_null() && answer["hookSpecificOutput"].is_null(),
            "{}",
            self.text()
        );
        self
    }
}
