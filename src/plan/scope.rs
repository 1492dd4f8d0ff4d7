//! The files that a task answers for: those of its list, and any others that it changed.

use std::collections::BTreeSet;

use super::{
    Plan,
    fact::{Rest, Vouched},
    intent::Task,
};
use crate::{
    base::{RelPath, Result, blob, pattern, root::Root},
    ecosystem::files,
    snapshot::present,
};

/// An event names so many of the files under a task's folders and globs, and so many of those that
/// it changed. It has one sum for the rest.
const MOST_DECLARED: usize = 200;
const MOST_CHANGED: usize = 1000;

pub(super) struct Scope {
    /// Those that are known one by one.
    pub files: BTreeSet<RelPath>,
    /// The folders and globs that hold the others.
    rest: Vec<RelPath>,
    declared: Vec<RelPath>,
}

/// Whether an entry of a task's list is no folder and no glob. The file need not exist.
pub(super) fn is_one_file(root: &Root, entry: &RelPath) -> bool {
    let place = entry.under(root.dir());
    place.is_file() || !place.is_dir() && !pattern::is_glob(entry)
}

/// The first files that `entry` stands for.
pub(super) fn expand(plan: &Plan, entry: &RelPath) -> Result<Vec<RelPath>> {
    if is_one_file(&plan.space.root, entry) {
        return Ok(vec![entry.clone()]);
    }
    plan.present.covered_by(std::slice::from_ref(entry), MOST_DECLARED)
}

impl Scope {
    pub(super) fn of(plan: &Plan, task: &Task, changed: &BTreeSet<RelPath>) -> Result<Self> {
        let (named, wide): (Vec<_>, Vec<_>) =
            task.files.iter().cloned().partition(|entry| is_one_file(&plan.space.root, entry));
        let mut files: BTreeSet<_> = named.into_iter().collect();
        let mut rest = Vec::new();
        if !wide.is_empty() {
            match plan.present.covered_by(&wide, MOST_DECLARED + 1)? {
                few if few.len() <= MOST_DECLARED => files.extend(few),
                _ => rest = wide,
            }
        }
        // A red run rests on the tests, so those are the last to go unnamed.
        let mut changed: Vec<_> = changed.iter().collect();
        if changed.len() > MOST_CHANGED {
            changed.sort_by_cached_key(|file| !files::is_test(file));
        }
        let unnamed = changed.split_off(changed.len().min(MOST_CHANGED));
        files.extend(changed.into_iter().cloned());
        let left_out = unnamed.into_iter().filter(|file| !present::covers(&rest, file));
        let folders = folders_of(left_out);
        rest.extend(folders);
        Ok(Self { files, rest, declared: task.files.clone() })
    }

    /// Whether the task's list has it.
    pub(super) fn declares(&self, file: &RelPath) -> bool {
        present::covers(&self.declared, file)
    }

    pub(super) fn is_wide(&self) -> bool {
        !self.rest.is_empty()
    }

    /// The files that are known one by one, as they are now.
    pub(super) fn hashes(&self, plan: &Plan) -> blob::Hashes {
        blob::hash_all(plan.space.root.dir(), &self.files)
    }

    /// `files`, and the rest as it is now.
    pub(super) fn vouch_for(&self, plan: &Plan, files: blob::Hashes) -> Result<Vouched> {
        if !self.is_wide() {
            return Ok(Vouched { files, rest: None });
        }
        let sum = plan.present.sum(&self.rest)?;
        Ok(Vouched { files, rest: Some(Rest { paths: self.rest.clone(), sum }) })
    }
}

/// A few folders that hold all of `files`.
fn folders_of<'f>(files: impl Iterator<Item = &'f RelPath>) -> BTreeSet<RelPath> {
    const MOST: usize = 20;
    let mut folders: BTreeSet<_> = files.map(RelPath::parent).collect();
    while folders.len() > MOST {
        let deepest = folders.iter().map(|it| it.matches('/').count()).max().unwrap_or_default();
        let lift = |it: RelPath| if it.matches('/').count() == deepest { it.parent() } else { it };
        folders = folders.into_iter().map(lift).collect();
    }
    folders
}

/// What has changed since a task vouched for its files.
pub(super) struct Drift {
    /// As they are now.
    pub files: blob::Hashes,
    /// `None` unless that has changed.
    pub rest: Option<Rest>,
}

impl Drift {
    pub(super) fn of(plan: &Plan, vouched: &Vouched) -> Result<Self> {
        let rest = match &vouched.rest {
            Some(Rest { paths, .. }) => {
                Some(Rest { paths: paths.clone(), sum: plan.present.sum(paths)? })
            }
            None => None,
        };
        Ok(Self {
            files: drifted(plan, &vouched.files),
            rest: if rest == vouched.rest { None } else { rest },
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.rest.is_none()
    }
}

/// Those of `files` that have changed, as they are now.
pub(super) fn drifted(plan: &Plan, files: &blob::Hashes) -> blob::Hashes {
    let mut now = blob::hash_all(plan.space.root.dir(), files.keys());
    now.retain(|path, hash| files[path] != *hash);
    now
}
