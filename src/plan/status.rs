//! Status, derived from the intent, the journal and the files as they are now.

use std::{collections::HashMap, fmt};

use serde::Serialize;

use super::{
    Plan,
    fact::Phase,
    fold::Progress,
    intent::{Task, Track},
    prose::Section,
};
use crate::{
    base::{
        RelPath,
        blob::{self, BlobId, Hashes},
    },
    state::event::Stamp,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Todo,
    Doing,
    Blocked,
    Done,
    /// Was done, and its files or its gate have changed since.
    Stale,
    Dropped,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["todo", "doing", "blocked", "done", "stale", "dropped"][*self as usize])
    }
}

/// Every task with its status, in the plan's order.
pub(crate) struct Board<'p>(pub Vec<(&'p Task, Status)>);

impl<'p> Board<'p> {
    pub(crate) fn with(&self, status: Status) -> impl Iterator<Item = &'p Task> {
        self.0.iter().filter(move |(_, it)| *it == status).map(|(task, _)| *task)
    }

    /// How many are finished, and how many count.
    pub(crate) fn score(&self) -> (usize, usize) {
        let finished = self.with(Status::Done).chain(self.with(Status::Stale)).count();
        (finished, self.0.len() - self.with(Status::Dropped).count())
    }

    /// As in `4/4 done, 2 to recheck`.
    pub(crate) fn tally(&self) -> String {
        let (done, all) = self.score();
        let others = [
            (Status::Stale, "to recheck"),
            (Status::Blocked, "blocked"),
            (Status::Dropped, "dropped"),
        ];
        let others = others.map(|(status, label)| (self.with(status).count(), label));
        let others = others.iter().filter(|it| it.0 > 0).map(|(n, label)| format!(", {n} {label}"));
        format!("{done}/{all} done{}", others.collect::<String>())
    }
}

impl Plan<'_> {
    pub(crate) fn board(&self) -> Board<'_> {
        // Tasks share files, and each is read once.
        let mut seen = HashMap::new();
        Board(
            self.intent
                .tasks
                .iter()
                .map(|task| (task, self.status_given(task, &mut seen)))
                .collect(),
        )
    }

    pub(crate) fn status(&self, task: &Task) -> Status {
        self.status_given(task, &mut HashMap::new())
    }

    fn status_given<'p>(
        &'p self,
        task: &Task,
        seen: &mut HashMap<&'p RelPath, Option<BlobId>>,
    ) -> Status {
        let (command, files) = match self.progress(&task.id) {
            Progress::Todo => return Status::Todo,
            Progress::Doing => return Status::Doing,
            Progress::Blocked { .. } => return Status::Blocked,
            Progress::Dropped { .. } => return Status::Dropped,
            // A finished plan is history, and the code may move on.
            Progress::Done { .. } if self.state().life.is_over() => return Status::Done,
            Progress::Done { command, files } => (command, files),
        };
        let root = self.space.root.dir();
        let is_fresh = (command.is_none()
            || *command == self.intent.gate_of(task).map(|(_, gate)| Stamp::of(&gate.run)))
            && files.iter().all(|(path, then)| {
                then == seen.entry(path).or_insert_with(|| BlobId::of_file(&path.under(root)))
            });
        if is_fresh { Status::Done } else { Status::Stale }
    }

    /// Those of `files` that have changed, as they are now.
    pub(super) fn drifted(&self, files: &Hashes) -> Hashes {
        let mut now = blob::hash_all(self.space.root.dir(), files.keys());
        now.retain(|path, hash| files[path] != *hash);
        now
    }

    /// The tasks that `task` still waits for. A stale one holds up nobody.
    pub(crate) fn waits_for<'t>(&self, task: &'t Task) -> Vec<&'t str> {
        task.after.iter().filter(|id| self.progress(id).is_open()).map(|id| &**id).collect()
    }

    /// The tasks that are neither done nor dropped.
    pub(crate) fn open_tasks(&self) -> impl Iterator<Item = &Task> {
        self.intent.tasks.iter().filter(|task| self.progress(&task.id).is_open())
    }

    /// The tasks that could start now.
    pub(crate) fn ready(&self) -> impl Iterator<Item = &Task> {
        let is_ready = |task: &&Task| {
            *self.progress(&task.id) == Progress::Todo
                && self.waits_for(task).is_empty()
                && self.objection(task).is_none()
        };
        self.intent.tasks.iter().filter(is_ready)
    }

    pub(crate) fn phase(&self) -> Phase {
        let state = self.state();
        let is_agreed = state.approved.aim.is_some() || !state.tasks.is_empty() || self.is_waived();
        let is_empty =
            |section| self.prose.get(section).is_none() && self.intent.track != Track::Full;
        match (state.held, self.unconfirmed()) {
            (Some(phase), _) => phase,
            (_, Some(Section::Requirement)) if state.approved.aim.is_none() => Phase::Discuss,
            (_, Some(Section::Approach)) if state.approved.aim.is_none() => Phase::Research,
            _ if self.intent.tasks.is_empty() && is_empty(Section::Requirement) => Phase::Discuss,
            _ if self.intent.tasks.is_empty() || !is_agreed => Phase::Plan,
            _ if self.open_tasks().next().is_some() => Phase::Execute,
            _ => Phase::Verify,
        }
    }
}
