//! Secret values in what tools give back. Every value here is made up.

mod hosts;
mod sizes;
#[cfg(unix)] // Windows has no `piton mask`.
mod stream;
mod values;

use crate::support::{Project, payload::ran};

const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";
const PASSWORD: &str = "tr0ub&dor/ \"é3";
const MARK: &str = concat!("[piton-masked", ":API_KEY]");

fn project() -> Project {
    let project = Project::new();
    project.file(".gitignore", ".env\nprivate/\n").commit("Start");
    project.file(".env", format!("PORT=3000\nAPI_KEY={KEY}\nDB_PASSWORD='{PASSWORD}'\n"));
    project
}

impl Project {
    /// What Claude's model gets of a command that printed `output`.
    fn shown(&self, output: &str) -> String {
        let answer = self.hook("claude", &ran("./script", 0, output));
        let answer = if answer.stdout.is_empty() { serde_json::Value::Null } else { answer.json() };
        answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            .as_str()
            .unwrap_or(output)
            .to_owned()
    }

    /// Each line of `values` is hidden, and the text around it is not.
    #[track_caller]
    fn hides(&self, values: &str) {
        let shown = self
            .shown(&values.lines().map(|it| format!("a {} z\n", it.trim())).collect::<String>());
        let is_hidden = |line: &&str| line.starts_with("a [piton-masked:") && line.ends_with("] z");
        let leaks: Vec<_> = shown.lines().filter(|it| !is_hidden(it)).collect();
        assert!(leaks.is_empty() && shown.lines().count() == values.lines().count(), "{leaks:#?}");
    }
}
