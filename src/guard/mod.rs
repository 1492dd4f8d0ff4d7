//! The checks before a tool runs. None starts a process unless the call would destroy something.

pub(crate) mod commits;
mod loss;
mod malformed;
mod own;
mod printed;
mod search;
mod secrets;

use std::{
    cell::OnceCell,
    path::{Path, PathBuf},
};

use loss::git;
pub(crate) use secrets::in_prompt;

use crate::{
    base::{
        fs,
        shell::{Call, Change},
        words::is_listed,
    },
    host::{Decision, Tool},
    snapshot::checkpoint::Authorship,
    state::{Workspace, session::Session},
};

/// A tool call, taken apart once for every feature that looks at it. Paths are absolute.
#[derive(Debug, Default)]
pub(crate) struct Action {
    pub calls: Vec<Call>,
    pub reads: Vec<PathBuf>,
    pub changes: Vec<(PathBuf, Change)>,
}

pub(crate) struct Guard<'a> {
    space: &'a Workspace,
    session: &'a Session,
    cwd: &'a Path,
    authorship: OnceCell<Authorship>,
}

impl Action {
    /// The file that decides which project a file tool works in. A command works in the session's.
    pub(crate) fn subject(&self) -> Option<&Path> {
        let file = self.reads.first().or(self.changes.first().map(|(path, _)| path));
        file.map(PathBuf::as_path).filter(|_| self.calls.is_empty())
    }

    /// Whether it removes files, or has git discard changes.
    pub(crate) fn deletes(&self) -> bool {
        let discards = |call: &Call| {
            call.git_verb().is_some_and(|it| is_listed("reset checkout restore switch", it))
        };
        loss::any_deletion(self).is_some() || self.calls.iter().any(discards)
    }

    /// Every path that it reads, or that a command's plain arguments could stand for.
    pub(crate) fn named(&self) -> Vec<PathBuf> {
        let mut named = self.reads.clone();
        for call in &self.calls {
            let words = call.args().iter().chain(&call.inputs).take(100);
            named.extend(
                words
                    .filter_map(|it| it.text.rsplit('=').next())
                    .map(|it| fs::tidy(&call.cwd.join(it))),
            );
        }
        named
    }
}

impl<'a> Guard<'a> {
    pub(crate) fn new(space: &'a Workspace, session: &'a Session, cwd: &'a Path) -> Self {
        Self { space, session, cwd, authorship: OnceCell::new() }
    }

    pub(crate) fn check(&self, tool: &Tool, action: &Action) -> Decision {
        let on = &self.space.config.guard;
        let refusal = (on.secrets.then(|| secrets::exposure(tool, action, self.cwd)).flatten())
            .or_else(|| on.never_delete.then(|| loss::any_deletion(action)).flatten());
        if let Some(reason) = refusal {
            return Decision::Deny(format!("Piton: {reason}"));
        }
        let question = (on.settings.then(|| own::change(tool, action)).flatten())
            .or_else(|| on.destructive.then(|| self.loss(tool, action)).flatten());
        question.map_or(Decision::Proceed, |reason| Decision::Ask(format!("Piton: {reason}")))
    }
}
