//! Whether a call would destroy something that neither git nor a tool brings back.

mod deletion;
mod earlier;
mod find;
pub(super) mod git;
mod launched;
mod lists;
mod mounts;
mod overwrite;
mod services;
mod unsaved;

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    time::Instant,
};

pub(super) use deletion::any as any_deletion;
use launched::Place;

use super::{Action, Guard, UNCHECKED};
use crate::{
    base::{fs, shell::Call, words},
    host::Tool,
    snapshot::{checkpoint::Authorship, corner::Corner},
};

/// One call of a script, to be judged on the project as the calls before it will leave it.
#[derive(Clone, Copy)]
struct Step<'a> {
    guard: &'a Guard<'a>,
    call: &'a Call,
    earlier: &'a [Call],
    /// Brought forward by a step that gives up.
    deadline: &'a Cell<Instant>,
    /// How many lists deep it is.
    depth: usize,
}

impl Guard<'_> {
    pub(super) fn loss(&self, tool: &Tool, action: &Action) -> Option<String> {
        if action.calls.is_empty() {
            return self.loss_by_tool(tool, &action.changes);
        }
        let deadline = &Cell::new(self.deadline);
        let mut calls = action.calls.iter().enumerate();
        calls.find_map(|(at, call)| {
            Step { guard: self, call, earlier: &action.calls[..at], deadline, depth: 0 }.loss()
        })
    }

    /// An agent may clear away a file that it made.
    fn is_sessions_own(&self, file: &Path) -> bool {
        let load = || Authorship::load(Corner::of(&self.space.root), self.session);
        self.authorship.get_or_init(load).is_own(file)
    }

    fn loss_of(&self, lost: &[PathBuf]) -> Option<String> {
        let shown =
            |path: &PathBuf| fs::slashed(path.strip_prefix(self.space.root.dir()).unwrap_or(path));
        let names: Vec<_> = lost.iter().map(shown).collect();
        (!names.is_empty()).then(|| {
            format!(
                "this would destroy {}, which git cannot bring back. Commit or stash it first, or \
                 move it aside.",
                words::clip(&words::some_of(&names, 4), 400)
            )
        })
    }
}

/// The calls that a package runner or a container would start on the project's own files.
pub(super) fn started_here(call: &Call) -> Vec<Call> {
    let launched = launched::by(call).unwrap_or_default().into_iter();
    launched.filter(|(_, place)| *place == Place::Here).map(|(call, _)| call).collect()
}

impl Step<'_> {
    fn loss(self) -> Option<String> {
        let Ok(launched) = launched::by(self.call) else {
            return Some(UNCHECKED.into());
        };
        let in_launched = |(call, place): &(Call, Place)| match place {
            Place::Here => Step { call, ..self }.own_loss(),
            Place::Elsewhere => services::loss(call),
        };
        (self.own_loss())
            .or_else(|| launched.iter().find_map(in_launched))
            .or_else(|| self.is_late().then(|| UNCHECKED.into()))
    }

    /// Once it is, any step may stop short, since the call then goes to the user.
    fn is_late(self) -> bool {
        Instant::now() >= self.deadline.get()
    }

    /// The call then goes to the user.
    fn give_up(self) {
        self.deadline.set(Instant::now());
    }

    fn own_loss(self) -> Option<String> {
        (self.removal())
            .or_else(|| self.overwrite())
            .or_else(|| self.git_loss())
            .or_else(|| services::loss(self.call))
    }

    fn root(&self) -> &Path {
        self.guard.space.root.dir()
    }
}
