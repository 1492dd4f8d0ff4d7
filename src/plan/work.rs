//! Which files a task has touched, and what they held when it started.

use std::collections::BTreeSet;

use super::{Plan, fold::Progress, home, intent::Task};
use crate::{
    base::{
        RelPath, Result,
        blob::{self, Hashes},
        git::Git,
        pattern,
        worktree::{self, own_files},
    },
    state::{
        copies::{Before, Copies},
        local,
    },
};

/// A larger file is noted at the start but not copied, so its change cannot be undone.
const MOST_BYTES_KEPT: u64 = 4 << 20;

pub struct Work {
    /// The commit that it started from, or the checked-out one if that is unknown or gone.
    base: Option<String>,
    /// The files that the commit does not tell, as they were at the start.
    at_start: Hashes,
    pub declared: BTreeSet<RelPath>,
    pub changed: BTreeSet<RelPath>,
}

impl Work {
    pub fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.declared.union(&self.changed)
    }
}

impl Plan<'_> {
    fn git(&self) -> Option<Git> {
        Git::within(self.space.root.dir())
    }

    fn start_file(&self, task: &Task) -> String {
        format!("{}/starts/{}.json", home(&self.id), task.id)
    }

    fn copies_folder(&self) -> String {
        format!("{}/blobs", home(&self.id))
    }

    /// The files that `entry` in a task's list stands for. One that is missing stands for itself.
    pub(super) fn expand(&self, entry: &RelPath) -> Result<Vec<RelPath>> {
        let place = entry.under(self.space.root.dir());
        if place.is_file() || !place.is_dir() && !pattern::is_glob(entry) {
            return Ok(vec![entry.clone()]);
        }
        let mut files = worktree::own(self.space.root.dir())?;
        files.retain(|file| entry.is_empty() || pattern::covers(entry, file));
        Ok(files)
    }

    pub(super) fn declared(&self, task: &Task) -> Result<BTreeSet<RelPath>> {
        Ok(task
            .files
            .iter()
            .map(|entry| self.expand(entry))
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// The files that differ from the commit `base`. Without git, all of them.
    pub(super) fn differing(&self, base: Option<&str>) -> Result<Vec<RelPath>> {
        let root = self.space.root.dir();
        Ok(own_files(
            root,
            self.git().map_or_else(|| worktree::files(root), |git| git.changed_since(base))?,
        ))
    }

    /// Notes what the checked-out commit does not tell, and returns that commit.
    pub(super) fn note_start(&self, task: &Task) -> Result<Option<String>> {
        let (root, base) = (&self.space.root, self.git().and_then(|git| git.head()));
        let copies = Copies { dir: local::prepare(root, &self.copies_folder())? };
        let mut files = self.declared(task)?;
        files.extend(self.differing(base.as_deref())?);
        let at_start = blob::hash_all(root.dir(), &files);
        for (file, id) in at_start.iter().filter_map(|(file, id)| Some((file, id.as_ref()?))) {
            copies.keep(&file.under(root.dir()), id, MOST_BYTES_KEPT)?;
        }
        local::save(root, &self.start_file(task), &(&base, at_start))?;
        Ok(base)
    }

    pub(super) fn work(&self, task: &Task) -> Result<Work> {
        let (root, state) = (&self.space.root, self.state().tasks.get(&task.id));
        let started = state.and_then(|state| state.base.as_deref());
        let base = self
            .git()
            .and_then(|git| started.and_then(|base| git.commit(base)).or_else(|| git.head()));
        let noted = local::load::<(Option<String>, Hashes)>(root, &self.start_file(task));
        let is_started = *self.progress(&task.id) != Progress::Todo;
        let at_start = noted
            .filter(|(then, _)| is_started && then.as_deref() == started)
            .unwrap_or_default()
            .1;
        let changed = match self.progress(&task.id) {
            // What has changed since is later tasks' work.
            Progress::Done { files, .. } => files.keys().cloned().collect(),
            _ => {
                let mut changed = BTreeSet::from_iter(self.differing(base.as_deref())?);
                changed.retain(|path| !at_start.contains_key(path));
                changed.extend(self.drifted(&at_start).into_keys());
                changed
            }
        };
        Ok(Work { base, at_start, declared: self.declared(task)?, changed })
    }

    pub(super) fn before(&self, work: &Work, path: &RelPath) -> Before {
        let copies = Copies { dir: local::path(&self.space.root, &self.copies_folder()) };
        match work.at_start.get(path) {
            Some(noted) => copies.get(noted.as_ref()),
            None => self.committed(work, path),
        }
    }

    /// The same at the commit that the work started from, whatever was uncommitted then.
    pub(super) fn committed(&self, work: &Work, path: &RelPath) -> Before {
        match self.git().zip(work.base.as_deref()) {
            Some((git, base)) => Before::at_commit(&git, base, path),
            None if work.at_start.is_empty() || work.at_start.contains_key(path) => Before::Unknown,
            None => Before::Absent,
        }
    }
}
