//! The stop check, with real test runners.

mod advice;
mod runners;
mod stops;
mod weakening;

use serde_json::{Value, json};

use crate::support::{Output, Project, payload::event};

pub const GOOD: &str = "exports.add = (a, b) => a + b;\n";
pub const BAD: &str = "exports.add = (a, b) => a - b;\n";
pub const TEST: &str = "const test = require('node:test');\nconst assert = require('node:assert');\nconst { add } = require('../lib/add');\n\
    test('adds', () => {\n  assert.equal(add(2, 3), 5);\n});\n";

/// A green project that counts its test runs. Nothing is trusted, and no session has begun.
pub fn node() -> Project {
    let project = Project::new().with_tools(&["npm"]);
    project.file(
        "package.json",
        json!({ "scripts": { "test": "echo >> \"$HOME/runs\"; node --test" } }).to_string(),
    );
    project.file("lib/add.js", GOOD).file("test/add.test.js", TEST);
    project
}

impl Project {
    pub fn stop(&self) -> Output {
        self.hook("claude", &event("Stop", json!({}))).never_says("skipped part")
    }

    fn runs(&self) -> usize {
        std::fs::read(self.home.join("runs")).map_or(0, |it| it.len())
    }
}

impl Output {
    #[track_caller]
    pub fn blocks(self) -> Self {
        assert_eq!(self.json()["decision"], "block", "{}", self.text());
        self
    }

    /// Context from a stop hook would force another turn too.
    #[track_caller]
    pub fn lets_go(self) -> Self {
        let answer = if self.stdout.is_empty() { Value::Null } else { self.json() };
        assert!(
            answer["decision"].is_null() && answer["hookSpecificOutput"].is_null(),
            "{}",
            self.text()
        );
        self
    }
}
