//! The checks before a tool runs. None starts a process unless the call would destroy something.

pub mod commits;
mod deletion;
mod git;
mod own;
mod search;
mod secrets;
mod services;

use std::path::{Path, PathBuf};

pub use secrets::in_prompt;

use crate::{
    base::shell::{Call, Change},
    host::{Decision, Tool},
    state::{Workspace, session::Session},
};

/// A tool call, taken apart once for every feature that looks at it. Paths are absolute.
#[derive(Debug, Default)]
pub struct Action {
    pub calls: Vec<Call>,
    pub reads: Vec<PathBuf>,
    pub changes: Vec<(PathBuf, Change)>,
}

pub struct Guard<'a> {
    pub space: &'a Workspace,
    pub session: &'a Session,
    pub cwd: &'a Path,
}

impl Action {
    /// The file that decides which project a file tool works in. A command works in the session's.
    pub fn subject(&self) -> Option<&Path> {
        let file = self.reads.first().or(self.changes.first().map(|(path, _)| path));
        file.map(PathBuf::as_path).filter(|_| self.calls.is_empty())
    }
}

impl Guard<'_> {
    pub fn check(&self, tool: &Tool, action: &Action) -> Decision {
        let on = &self.space.config.guard;
        let refusal = (on.secrets.then(|| secrets::exposure(tool, action, self.cwd)).flatten())
            .or_else(|| on.never_delete.then(|| deletion::any(action)).flatten());
        if let Some(reason) = refusal {
            return Decision::Deny(format!("Piton: {reason}"));
        }
        let loss = |call| {
            (self.removal(call)).or_else(|| self.git_loss(call)).or_else(|| services::loss(call))
        };
        let question = (on.settings.then(|| own::change(tool, action)).flatten())
            .or_else(|| action.calls.iter().filter(|_| on.destructive).find_map(loss));
        question.map_or(Decision::Proceed, |reason| Decision::Ask(format!("Piton: {reason}")))
    }
}
