//! The guards. Each test hands the hook a payload; no command is ever run.

mod destruction;
mod earlier;
mod everyday;
mod ignored;
mod messages;
mod pathspecs;
mod powershell;
mod robustness;
mod secrets;
mod services;

use serde_json::Value;

use crate::support::{Project, payload::bash};

/// A committed project with secrets, build output and a feature branch.
fn project() -> Project {
    let project = Project::new();
    project
        .file(".gitignore", ".env\nnode_modules\n*.log\ndev.sqlite\n")
        .file(".env.example", "API_KEY=\n");
    project
        .file("src/app.js", "1\n")
        .file("src/token.py", "1\n")
        .file("x/a.txt", "1\n")
        .commit("Start");
    project
        .file(".env", "API_KEY=abc\n")
        .file("node_modules/a/index.js", "1\n")
        .file("target/debug/app", "1\n");
    project
}

impl Project {
    /// `allow`, `ask` or `deny`.
    pub(crate) fn ruling(&self, payload: &Value) -> String {
        let output = self.hook("claude", payload);
        let answer = if output.stdout.is_empty() { Value::Null } else { output.json() };
        assert!(!output.stdout.contains("skipped"), "{}", output.stdout);
        answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("allow").to_owned()
    }

    /// Every line of `commands` gets `ruling`.
    #[track_caller]
    fn rules(&self, ruling: &str, commands: &str) {
        let commands = commands.lines().map(str::trim).filter(|line| !line.is_empty());
        let wrong: Vec<_> =
            commands.map(|it| (self.ruling(&bash(it)), it)).filter(|it| it.0 != ruling).collect();
        assert!(wrong.is_empty(), "not `{ruling}`: {wrong:#?}");
    }
}
