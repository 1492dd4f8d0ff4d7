//! Status, derived from the intent, the journal and the files as they are now.

use std::{collections::HashMap, fmt};

use serde::{Deserialize, Serialize};

use super::{
    Plan, approval,
    fact::{Phase, Rest, Vouched},
    fold::Progress,
    intent::{Task, Track},
    prose::Section,
    terms,
};
use crate::{
    base::{RelPath, blob::BlobId},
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

/// How many tasks are finished, stale or not, of those that were not dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Score {
    pub done: usize,
    pub all: usize,
}

/// Every task with its status.
pub(crate) struct Board<'p> {
    /// In the plan's order.
    pub tasks: Vec<(&'p Task, Status)>,
    pub score: Score,
}

impl<'p> Board<'p> {
    pub(crate) fn with(&self, status: Status) -> impl Iterator<Item = &'p Task> {
        self.tasks.iter().filter(move |(_, it)| *it == status).map(|(task, _)| *task)
    }

    /// As in `4/4 done, 2 to recheck`.
    pub(crate) fn tally(&self) -> String {
        let mut tally = format!("{}/{} done", self.score.done, self.score.all);
        let others = [
            (Status::Stale, "to recheck"),
            (Status::Blocked, "blocked"),
            (Status::Dropped, "dropped"),
        ];
        for (status, label) in others {
            let count = self.with(status).count();
            if count > 0 {
                tally += &format!(", {count} {label}");
            }
        }
        tally
    }
}

/// Tasks share files, and each is read once.
type Read<'p> = HashMap<&'p RelPath, Option<BlobId>>;

impl Plan<'_> {
    pub(crate) fn board(&self) -> Board<'_> {
        let mut read = Read::new();
        let tasks = self.intent.tasks.iter().map(|task| (task, status(self, task, &mut read)));
        Board { tasks: tasks.collect(), score: self.score() }
    }

    pub(crate) fn status(&self, task: &Task) -> Status {
        status(self, task, &mut Read::new())
    }

    /// It reads no file of the project.
    pub(crate) fn score(&self) -> Score {
        let mut score = Score { done: 0, all: 0 };
        for progress in self.intent.tasks.iter().map(|task| self.progress(&task.id)) {
            score.done += usize::from(matches!(progress, Progress::Done { .. }));
            score.all += usize::from(!matches!(progress, Progress::Dropped { .. }));
        }
        score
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
        self.intent.tasks.iter().filter(|task| {
            *self.progress(&task.id) == Progress::Todo
                && self.waits_for(task).is_empty()
                && terms::objection(self, task).is_none()
        })
    }

    pub(crate) fn phase(&self) -> Phase {
        let state = self.state();
        let is_approved = state.approved.aim.is_some();
        let is_agreed = is_approved || !state.tasks.is_empty() || terms::is_waived(self);
        let lacks_requirement =
            self.prose.get(Section::Requirement).is_none() && self.intent.track != Track::Full;
        match (state.held, approval::unconfirmed(self)) {
            (Some(phase), _) => phase,
            (_, Some(Section::Requirement)) if !is_approved => Phase::Discuss,
            (_, Some(Section::Approach)) if !is_approved => Phase::Research,
            _ if self.intent.tasks.is_empty() && lacks_requirement => Phase::Discuss,
            _ if self.intent.tasks.is_empty() || !is_agreed => Phase::Plan,
            _ if self.open_tasks().next().is_some() => Phase::Execute,
            _ => Phase::Verify,
        }
    }
}

fn status<'p>(plan: &'p Plan, task: &Task, read: &mut Read<'p>) -> Status {
    let (command, vouched) = match plan.progress(&task.id) {
        Progress::Todo => return Status::Todo,
        Progress::Doing => return Status::Doing,
        Progress::Blocked { .. } => return Status::Blocked,
        Progress::Dropped { .. } => return Status::Dropped,
        // A finished plan is history, and the code may move on.
        Progress::Done { .. } if plan.state().life.is_over() => return Status::Done,
        Progress::Done { command, vouched } => (command, vouched),
    };
    let has_same_gate = command.is_none()
        || *command == plan.intent.gate_of(task).map(|(_, gate)| Stamp::of(&gate.run));
    if has_same_gate && is_unchanged(plan, vouched, read) { Status::Done } else { Status::Stale }
}

fn is_unchanged<'p>(plan: &Plan, vouched: &'p Vouched, read: &mut Read<'p>) -> bool {
    let root = plan.space.root.dir();
    let has_same_files = vouched.files.iter().all(|(path, then)| {
        then == read.entry(path).or_insert_with(|| BlobId::of_file(&path.under(root)))
    });
    let has_same_sum =
        |Rest { paths, sum }: &Rest| plan.present.sum(paths).is_ok_and(|it| it == *sum);
    has_same_files && vouched.rest.as_ref().is_none_or(has_same_sum)
}
