//! Which files a task has touched, and what they held when it started.

use std::collections::BTreeSet;

use super::{
    Plan,
    fold::Progress,
    id::TaskId,
    intent::Task,
    moments::{self, Choice, Moment},
    scope::{self, Scope},
    status::Status,
    terms,
};
use crate::{
    base::{RelPath, Result, blob::Hashes, git::Git, root::Root},
    snapshot::{
        baseline::Start,
        store::{self, Before},
        tree::{Changes, Tree},
    },
};

pub(super) struct Work {
    /// The project when the task started. `None` if that is not known, as without git.
    start: Option<Tree>,
    now: Tree,
    changes: Changes,
    pub changed: BTreeSet<RelPath>,
    pub scope: Scope,
}

impl Work {
    pub(super) fn of(plan: &Plan, task: &Task) -> Result<Self> {
        let now = tree_for(plan, task)?;
        let start = start_for(plan, task, &now);
        let changes =
            start.as_ref().unwrap_or(&Tree::default()).changes_to(&now, plan.space.root.dir());
        let changed = match plan.progress(&task.id) {
            // What has changed since is later tasks' work.
            Progress::Done { vouched, .. } => vouched.files.keys().cloned().collect(),
            _ => changes.keys().cloned().collect(),
        };
        let scope = Scope::of(plan, task, &changed)?;
        Ok(Self { start, now, changes, changed, scope })
    }

    /// Where it started, as far as the files that are `chosen` go.
    pub(super) fn start(&self, chosen: Choice) -> Start {
        moments::start_of(self.start.as_ref().unwrap_or(&Tree::default()), &self.changes, chosen)
    }

    pub(super) fn before(&self, root: &Root, file: &RelPath) -> Before {
        match (&self.start, self.changes.get(file)) {
            (None, _) => Before::Unknown,
            (_, Some(change)) => store::get(root, file, change.before.as_ref()),
            (Some(start), None) => start.content(root, file),
        }
    }

    /// The same for many files at once.
    pub(super) fn all_before<'f>(
        &self,
        root: &Root,
        files: impl Iterator<Item = &'f RelPath>,
    ) -> Vec<(RelPath, Before)> {
        let (changed, others): (Vec<_>, Vec<_>) =
            files.partition(|file| self.start.is_some() && self.changes.contains_key(*file));
        let versions: Vec<_> =
            changed.iter().map(|file| (*file, self.changes[*file].before.as_ref())).collect();
        let changed = changed.into_iter().cloned().zip(store::get_each(root, &versions));
        let others = others.into_iter().map(|file| (file.clone(), self.before(root, file)));
        changed.chain(others).collect()
    }

    /// The task's own files that were uncommitted when it started, as that commit has them.
    pub(super) fn before_its_start(&self, root: &Root) -> Vec<(RelPath, Before)> {
        let Some(start) = self.start.as_ref().filter(|start| start.head.is_some()) else {
            return Vec::new();
        };
        let own = start.dirty.iter().filter(|(file, _)| self.scope.declares(file));
        let versions: Vec<_> = own.map(|(file, change)| (file, change.before.as_ref())).collect();
        let files = versions.iter().map(|(file, _)| (*file).clone());
        files.zip(store::get_each(root, &versions)).collect()
    }

    /// The files of the task's list that were there when this was read, and have changed since.
    pub(super) fn rewritten_since(&self, plan: &Plan, task: &Task) -> Result<Vec<RelPath>> {
        let mut changes = self.now.changes_to(&tree_for(plan, task)?, plan.space.root.dir());
        changes.retain(|file, change| change.before.is_some() && task.covers(file));
        Ok(changes.into_keys().collect())
    }

    /// Keeps the files as they are now, and returns the changed ones as they were when the work
    /// began. For a task that was never started, that is when the last one closed.
    pub(super) fn keep_for_diff(&self, plan: &Plan, task: &Task) -> Option<Hashes> {
        let root = &plan.space.root;
        store::keep(root, &self.now);
        if *plan.progress(&task.id) == Progress::Todo
            && let Some(then) = Moment::LastClosing.tree(plan)
        {
            return Some(originals(&then.changes_to(&self.now, root.dir())));
        }
        self.start.as_ref().map(|_| originals(&self.changes))
    }
}

fn originals(changes: &Changes) -> Hashes {
    changes.iter().map(|(file, it)| (file.clone(), it.before.clone().map(|it| it.id))).collect()
}

/// The project now, with those of the task's files that git ignores.
fn tree_for(plan: &Plan, task: &Task) -> Result<Tree> {
    let mut tree = Tree::clone(&*plan.present.tree()?);
    let root = &plan.space.root;
    tree.include(root, task.files.iter().filter(|entry| scope::is_one_file(root, entry)));
    Ok(tree)
}

/// Failing a note of the task's start, the commit that it started from, or else the checked-out one.
fn start_for(plan: &Plan, task: &Task, now: &Tree) -> Option<Tree> {
    let git = Git::within(plan.space.root.dir());
    let base = plan.state().tasks.get(&task.id).and_then(|state| state.base.as_deref());
    let is_started = *plan.progress(&task.id) != Progress::Todo;
    let noted = Moment::Start(&task.id).tree(plan);
    let noted = noted.filter(|tree| is_started && tree.head.as_deref() == base);
    let head = match base {
        // A rebase may have done away with the commit.
        Some(base) if now.head.as_deref() != Some(base) => {
            git.as_ref().and_then(|git| git.commit(base)).or(now.head.clone())
        }
        None if noted.is_some() => None,
        _ => now.head.clone(),
    };
    match noted {
        Some(noted) => Some(Tree { head, ..noted }),
        None => git.map(|_| Tree::at(head)),
    }
}

/// Notes what the checked-out commit does not tell, and returns that commit.
pub(super) fn note_start(plan: &Plan, task: &Task) -> Result<Option<String>> {
    let start = tree_for(plan, task)?;
    Moment::Start(&task.id).note_as(plan, &start)?;
    // A task that was reopened has had a red before.
    Moment::Red(&task.id).forget(plan)?;
    Ok(start.head)
}

/// The files that differ from the commit `base`. Without git, all of them.
pub(super) fn differing(plan: &Plan, base: Option<String>) -> Result<Vec<RelPath>> {
    let changes = Tree::at(base).changes_to(&*plan.present.tree()?, plan.space.root.dir());
    Ok(changes.into_keys().collect())
}

/// The files that have changed between an open task's start and `now`.
pub(super) fn changed_until(plan: &Plan, task: &Task, now: &Tree) -> Vec<RelPath> {
    let start = start_for(plan, task, now).unwrap_or_default();
    changes_until(plan, task, &start, now).into_keys().collect()
}

/// The same, as they were at that start. `None` if it was not noted in this clone.
pub(crate) fn changed_so_far(plan: &Plan, task: &Task, now: &Tree) -> Option<Hashes> {
    let base = &plan.state().tasks.get(&task.id)?.base;
    let start = Moment::Start(&task.id).tree(plan).filter(|start| start.head == *base)?;
    Some(originals(&changes_until(plan, task, &start, now)))
}

fn changes_until(plan: &Plan, task: &Task, start: &Tree, now: &Tree) -> Changes {
    let root = &plan.space.root;
    let named = task.files.iter().filter(|entry| scope::is_one_file(root, entry));
    let mut now = now.clone();
    now.include(root, start.dirty.keys().chain(named));
    start.changes_to(&now, root.dir())
}

/// The files that closing the task would vouch for anew, each as it was at the task's start.
pub(crate) fn changes_of(plan: &Plan, id: &TaskId) -> Result<Vec<(RelPath, Before)>> {
    const MOST: usize = 100;
    let task = plan.task(id)?;
    if !matches!(plan.status(task), Status::Todo | Status::Doing | Status::Stale)
        || terms::objection(plan, task).is_some()
    {
        return Ok(Vec::new());
    }
    let work = Work::of(plan, task)?;
    let now = plan.present.tree()?;
    let uncommitted = work.changed.iter().filter(|file| now.dirty.contains_key(*file));
    Ok(work.all_before(&plan.space.root, uncommitted.take(MOST)))
}
