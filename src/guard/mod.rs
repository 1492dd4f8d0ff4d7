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
    time::{Duration, Instant},
};

use loss::git;
pub(crate) use secrets::in_prompt;

use crate::{
    base::{
        RelPath, fs,
        root::Root,
        shell::{Call, Change, MOST_PATHS, TooComplex},
        words::is_listed,
    },
    host::{Decision, Tool},
    snapshot::checkpoint::Authorship,
    state::{Workspace, session::Session},
};

/// From the start of the hook. A host gives up on it after ten seconds, and lets the call through.
const PATIENCE: Duration = Duration::from_secs(4);
/// For working out which files a script changes.
const LISTING_TIME: Duration = Duration::from_secs(2);
pub(crate) const UNCHECKED: &str =
    "this command is too long or too deeply nested, or reaches too many files, to be checked.";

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
    deadline: Instant,
    authorship: OnceCell<Authorship>,
}

impl Action {
    pub(crate) fn of_calls(calls: Vec<Call>) -> Result<Self, TooComplex> {
        let began = Instant::now();
        let mut changes = Vec::new();
        for call in &calls {
            changes.extend(call.changes());
            if changes.len() > MOST_PATHS || began.elapsed() > LISTING_TIME {
                return Err(TooComplex);
            }
        }
        Ok(Self { calls, changes, reads: Vec::new() })
    }

    /// The file that decides which project a file tool works in. A command works in the session's.
    pub(crate) fn subject(&self) -> Option<&Path> {
        if !self.calls.is_empty() {
            return None;
        }
        self.reads.first().or(self.changes.first().map(|(path, _)| path)).map(PathBuf::as_path)
    }

    /// The files of the project at `root` that it changes.
    pub(crate) fn changed_in(&self, root: &Root) -> impl Iterator<Item = RelPath> {
        self.changes.iter().filter_map(|(path, _)| root.relative(path))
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
    /// `began` is when the hook did.
    pub(crate) fn new(
        space: &'a Workspace,
        session: &'a Session,
        cwd: &'a Path,
        began: Instant,
    ) -> Self {
        Self { space, session, cwd, deadline: began + PATIENCE, authorship: OnceCell::new() }
    }

    pub(crate) fn check(&self, tool: &Tool, action: &Action) -> Decision {
        let on = &self.space.config.guard;
        if on.secrets
            && let Some(reason) = secrets::exposure(tool, action, self.cwd)
        {
            Decision::Deny(format!("Piton: {reason}"))
        } else if on.never_delete
            && let Some(reason) = loss::any_deletion(action)
        {
            Decision::Deny(format!("Piton: {reason}"))
        } else if on.settings
            && let Some(reason) = own::change(tool, action)
        {
            Decision::Ask(format!("Piton: {reason}"))
        } else if on.destructive
            && let Some(reason) = self.loss(tool, action)
        {
            Decision::Ask(format!("Piton: {reason}"))
        } else {
            Decision::Proceed
        }
    }
}
