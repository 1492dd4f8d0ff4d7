//! Which files a task has touched, and what they held when it started.

use std::{collections::BTreeSet, time::SystemTime};

use super::{Plan, fold::Progress, home, id::TaskId, intent::Task, status::Status};
use crate::{
    base::{RelPath, Result, blob::Hashes, fs, git::Git, pattern, root::Root},
    ecosystem::listing,
    snapshot::{
        baseline::Start,
        store::{self, Before},
        tree::{Changes, Tree},
    },
    state::local,
};

pub(super) struct Work {
    /// The project when the task started. Failing a note of that, the commit that it started from,
    /// or else the checked-out one. `None` without git either.
    start: Option<Tree>,
    now: Tree,
    changes: Changes,
    pub declared: BTreeSet<RelPath>,
    pub changed: BTreeSet<RelPath>,
}

/// A moment of which the project's files are noted.
#[derive(Clone, Copy)]
pub(super) enum Moment<'t> {
    /// The last one before any work.
    Approval,
    Start(&'t TaskId),
    /// The latest red run of the task's gate.
    Red(&'t TaskId),
    LastClosing,
}

impl Work {
    /// Where it started, as far as the files that are `chosen` go.
    pub(super) fn start(&self, chosen: &dyn Fn(&RelPath) -> bool) -> Start {
        start_of(self.start.clone().unwrap_or_default(), self.changes.clone(), chosen)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.declared.union(&self.changed)
    }

    pub(super) fn before(&self, root: &Root, file: &RelPath) -> Before {
        match (&self.start, self.changes.get(file)) {
            (None, _) => Before::Unknown,
            (_, Some(change)) => store::get(root, file, change.before.as_ref()),
            (Some(start), None) => start.content(root, file),
        }
    }

    /// The same at the commit that the work started from, whatever was uncommitted then.
    pub(super) fn committed(&self, root: &Root, file: &RelPath) -> Before {
        match self.start.as_ref().filter(|start| start.head.is_some()) {
            Some(start) => match start.dirty.get(file) {
                Some(change) => store::get(root, file, change.before.as_ref()),
                None => self.before(root, file),
            },
            None => Before::Unknown,
        }
    }
}

fn originals(changes: &Changes) -> Hashes {
    changes.iter().map(|(file, it)| (file.clone(), it.before.clone().map(|it| it.id))).collect()
}

fn start_of(tree: Tree, changes: Changes, chosen: &dyn Fn(&RelPath) -> bool) -> Start {
    let originals =
        changes.into_iter().filter(|it| chosen(&it.0)).map(|(file, it)| (file, it.before));
    Start {
        originals: originals.collect(),
        time: SystemTime::now(),
        ignored: tree.ignored,
        head: tree.head,
    }
}

impl Plan<'_> {
    pub(super) fn starts_folder(&self) -> String {
        format!("{}/starts", home(&self.id))
    }

    fn file_of(&self, moment: Moment) -> String {
        match moment {
            Moment::Approval => format!("{}/.approval.json", self.starts_folder()),
            Moment::Start(task) => format!("{}/{task}.json", self.starts_folder()),
            Moment::Red(task) => format!("{}/{task}.red.json", self.starts_folder()),
            Moment::LastClosing => format!("{}/.closing.json", self.starts_folder()),
        }
    }

    fn keep(&self, moment: Moment, tree: &Tree) -> Result<()> {
        local::save(&self.space.root, &self.file_of(moment), tree)?;
        store::keep(&self.space.root, tree);
        Ok(())
    }

    pub(super) fn note_moment(&self, moment: Moment) -> Result<()> {
        self.keep(moment, &Tree::take_whole(&self.space.root)?)
    }

    /// `None` if that moment was not noted in this clone.
    pub(super) fn start_at(
        &self,
        moment: Moment,
        chosen: &dyn Fn(&RelPath) -> bool,
    ) -> Result<Option<Start>> {
        let then = local::load(&self.space.root, &self.file_of(moment));
        then.map(|then| self.start_from(then, chosen)).transpose()
    }

    pub(super) fn start_from(
        &self,
        then: Tree,
        chosen: &dyn Fn(&RelPath) -> bool,
    ) -> Result<Start> {
        let root = &self.space.root;
        let changes = then.changes_to(&Tree::take_whole(root)?, root.dir());
        Ok(start_of(then, changes, chosen))
    }

    /// The files that `entry` in a task's list stands for. One that is missing stands for itself.
    pub(super) fn expand(&self, entry: &RelPath) -> Result<Vec<RelPath>> {
        let place = entry.under(self.space.root.dir());
        if place.is_file() || !place.is_dir() && !pattern::is_glob(entry) {
            return Ok(vec![entry.clone()]);
        }
        let mut files = listing::own(self.space.root.dir())?;
        files.retain(|file| entry.is_empty() || pattern::covers(entry, file));
        Ok(files)
    }

    pub(super) fn declared(&self, task: &Task) -> Result<BTreeSet<RelPath>> {
        let lists = task.files.iter().map(|entry| self.expand(entry));
        Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The files that differ from the commit `base`. Without git, all of them.
    pub(super) fn differing(&self, base: Option<String>) -> Result<Vec<RelPath>> {
        let root = &self.space.root;
        Ok(Tree::at(base).changes_to(&Tree::take_whole(root)?, root.dir()).into_keys().collect())
    }

    /// The project now, with those of `declared` that git ignores.
    fn tree_with(&self, declared: &BTreeSet<RelPath>) -> Result<Tree> {
        let mut tree = Tree::take_whole(&self.space.root)?;
        tree.include(&self.space.root, declared.iter());
        Ok(tree)
    }

    /// Notes what the checked-out commit does not tell, and returns that commit.
    pub(super) fn note_start(&self, task: &Task) -> Result<Option<String>> {
        let start = self.tree_with(&self.declared(task)?)?;
        self.keep(Moment::Start(&task.id), &start)?;
        // A task that was reopened has had a red before.
        fs::remove(&local::path(&self.space.root, &self.file_of(Moment::Red(&task.id))))?;
        Ok(start.head)
    }

    pub(super) fn work(&self, task: &Task) -> Result<Work> {
        let (root, declared) = (&self.space.root, self.declared(task)?);
        let (git, now) = (Git::within(root.dir()), self.tree_with(&declared)?);
        let started = self.state().tasks.get(&task.id).and_then(|state| state.base.as_deref());
        let is_started = *self.progress(&task.id) != Progress::Todo;
        let noted = local::load::<Tree>(root, &self.file_of(Moment::Start(&task.id)))
            .filter(|it| is_started && it.head.as_deref() == started);
        // A rebase may have done away with the commit.
        let head = match started {
            Some(base) if now.head.as_deref() != Some(base) => {
                git.as_ref().and_then(|git| git.commit(base)).or(now.head.clone())
            }
            None if noted.is_some() => None,
            _ => now.head.clone(),
        };
        let start = noted.or(git.map(|_| Tree::default())).map(|noted| Tree { head, ..noted });
        let changes = start.as_ref().unwrap_or(&Tree::default()).changes_to(&now, root.dir());
        let changed = match self.progress(&task.id) {
            // What has changed since is later tasks' work.
            Progress::Done { files, .. } => files.keys().cloned().collect(),
            _ => changes.keys().cloned().collect(),
        };
        Ok(Work { start, now, changes, declared, changed })
    }

    /// Keeps the files as they are now, and returns the changed ones as they were when the work
    /// began. For a task that was never started, that is when the last one closed.
    pub(super) fn keep_for_diff(&self, task: &Task, work: &Work) -> Option<Hashes> {
        let root = &self.space.root;
        store::keep(root, &work.now);
        if *self.progress(&task.id) == Progress::Todo
            && let Some(then) = local::load::<Tree>(root, &self.file_of(Moment::LastClosing))
        {
            return Some(originals(&then.changes_to(&work.now, root.dir())));
        }
        work.start.is_some().then(|| originals(&work.changes))
    }

    /// The files that have changed between an open task's start and `now`, as they were at that
    /// start. `None` if it was not noted in this clone.
    pub(crate) fn changed_so_far(&self, task: &Task, now: &Tree) -> Option<Hashes> {
        let (root, base) = (&self.space.root, &self.state().tasks.get(&task.id)?.base);
        let start = local::load::<Tree>(root, &self.file_of(Moment::Start(&task.id)))?;
        if start.head != *base {
            return None;
        }
        let mut now = now.clone();
        now.include(root, start.dirty.keys().chain(&task.files));
        Some(originals(&start.changes_to(&now, root.dir())))
    }

    /// The files that closing the task would vouch for anew, each as it was at the task's start.
    pub(crate) fn changes_of(&self, id: &TaskId) -> Result<Vec<(RelPath, Before)>> {
        const MOST: usize = 100;
        let (root, task) = (&self.space.root, self.task(id)?);
        if !matches!(self.status(task), Status::Todo | Status::Doing | Status::Stale)
            || self.objection(task).is_some()
        {
            return Ok(Vec::new());
        }
        let (work, now) = (self.work(task)?, Tree::take_whole(root)?);
        let uncommitted =
            work.changed.iter().filter(|file| now.dirty.contains_key(*file)).take(MOST);
        Ok(uncommitted.map(|file| (file.clone(), work.before(root, file))).collect())
    }
}
