//! Notes of what the project's files were at the moments that a plan's work is measured from. They
//! are local to one clone.

use std::time::SystemTime;

use super::{Plan, home, id::TaskId};
use crate::{
    base::{RelPath, Result, fs},
    snapshot::{
        baseline::Start,
        store,
        tree::{Changes, Tree},
    },
    state::local,
};

#[derive(Clone, Copy)]
pub(super) enum Moment<'t> {
    /// The last one before any work.
    Approval,
    Start(&'t TaskId),
    /// The latest red run of the task's gate.
    Red(&'t TaskId),
    LastClosing,
}

/// Picks the changed files that count.
pub(super) type Choice<'c> = &'c dyn Fn(&RelPath) -> bool;

/// Under `.piton/local/`.
pub(super) fn folder(plan: &Plan) -> String {
    format!("{}/starts", home(&plan.id))
}

impl Moment<'_> {
    fn file(self, plan: &Plan) -> String {
        let name = match self {
            Self::Approval => ".approval".to_owned(),
            Self::Start(task) => task.to_string(),
            Self::Red(task) => format!("{task}.red"),
            Self::LastClosing => ".closing".to_owned(),
        };
        format!("{}/{name}.json", folder(plan))
    }

    /// It is now.
    pub(super) fn note(self, plan: &Plan) -> Result<()> {
        self.note_as(plan, &*plan.present.tree()?)
    }

    pub(super) fn note_as(self, plan: &Plan, tree: &Tree) -> Result<()> {
        local::save(&plan.space.root, &self.file(plan), tree)?;
        store::keep(&plan.space.root, tree);
        Ok(())
    }

    pub(super) fn forget(self, plan: &Plan) -> Result<()> {
        fs::remove(&local::path(&plan.space.root, &self.file(plan)))
    }

    /// `None` if it was not noted in this clone.
    pub(super) fn tree(self, plan: &Plan) -> Option<Tree> {
        local::load(&plan.space.root, &self.file(plan))
    }

    /// The same, as the start of all that has changed since.
    pub(super) fn as_start(self, plan: &Plan, chosen: Choice) -> Result<Option<Start>> {
        self.tree(plan).map(|then| since(plan, &then, chosen)).transpose()
    }
}

pub(super) fn since(plan: &Plan, then: &Tree, chosen: Choice) -> Result<Start> {
    let changes = then.changes_to(&*plan.present.tree()?, plan.space.root.dir());
    Ok(start_of(then, &changes, chosen))
}

pub(super) fn start_of(then: &Tree, changes: &Changes, chosen: Choice) -> Start {
    let changes = changes.iter().filter(|(file, _)| chosen(file));
    Start {
        originals: changes.map(|(file, change)| (file.clone(), change.before.clone())).collect(),
        time: SystemTime::now(),
        ignored: then.ignored.clone(),
        head: then.head.clone(),
    }
}
