//! What Piton knows of a project, and what it remembers.

mod brief;
mod memory;
mod probe;
mod project;

use crate::support::{Project, payload::start};

impl Project {
    /// What a new session's model is told.
    pub(crate) fn told_at_start(&self) -> String {
        let output = self.hook("claude", &start("startup", "one")).never_says("skipped");
        output.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
    }
}
