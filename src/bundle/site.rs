//! A tree held against a folder on disk. `check` reports the differences; `build` removes them.
//!
//! A lock file of SHA-256 sums records what we wrote. A file is replaced or removed only while it
//! still has its recorded sum.

use std::{collections::BTreeSet, fs as disk, path::PathBuf};

use rayon::prelude::*;

use super::{
    lock::{Lock, Sums},
    scan::{Scan, scan},
    tree::{File, Tree},
};
use crate::base::{
    Digest, Error, RelPath, Result, Text,
    fs::{self, Mode},
};

pub(crate) struct Site {
    pub dir: PathBuf,
    pub tree: Tree,
    pub lock: RelPath,
    /// What the files are made from, if another source could be built into the same place.
    pub owner: Option<String>,
    /// The files and folders that this run is about, beside the tree's. The lock keeps its entries for all others.
    pub scope: Vec<RelPath>,
    /// Folders that should hold nothing but our files.
    pub exclusive: Vec<RelPath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Drift {
    Missing,
    /// Ours, and its source has changed.
    Changed,
    Mode,
    /// Ours, and its source is gone.
    Orphaned,
    /// Was ours, until someone changed it.
    Edited,
    /// Someone else's, standing where one of ours goes.
    InTheWay,
    /// Someone else's, in a folder that is shipped whole.
    Stray,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overwrite {
    OnlyOurs,
    Force,
}

/// How the disk differs from a site's tree.
pub(crate) struct Survey<'a> {
    pub site: &'a Site,
    pub drift: Vec<(RelPath, Drift)>,
    lock: String,
}

struct Locks {
    /// The lock file as it should be.
    next: String,
    /// What the present one says of this run's scope.
    recorded: Sums,
    /// Those of them that the tree no longer has.
    gone: Vec<RelPath>,
}

impl Site {
    pub(crate) fn survey(&self, overwrite: Overwrite) -> Result<Survey<'_>> {
        let old = Text::read(&fs::confine(&self.dir, &self.lock)?)?;
        let (locks, Scan { unsettled, others }) = rayon::join(
            || self.locks(old.as_ref(), overwrite),
            || scan(&self.dir, &self.exclusive, &self.tree),
        );
        let Locks { next, recorded, gone } = locks?;
        let doubtful: Vec<_> = (unsettled.into_iter().map(|(path, file)| (path, Some(file))))
            .chain(gone.iter().map(|path| (path, None)))
            .collect();
        self.refuse_obstacles(doubtful.iter().map(|(path, _)| *path), &gone)?;

        let judge = |&(path, wanted): &(&RelPath, _)| {
            Ok(self.judge(path, wanted, &recorded)?.map(|drift| (path.clone(), drift)))
        };
        let judged = doubtful.par_iter().map(judge).collect::<Result<Vec<_>>>()?;
        let strays = others.into_iter().filter(|path| !recorded.contains_key(path));
        let mut drift: Vec<_> =
            judged.into_iter().flatten().chain(strays.map(|path| (path, Drift::Stray))).collect();
        drift.sort_by(|a, b| a.0.cmp(&b.0));
        match old {
            None if !next.is_empty() => drift.push((self.lock.clone(), Drift::Missing)),
            Some(old) if old.content != next => drift.push((self.lock.clone(), Drift::Changed)),
            _ => {}
        }
        Ok(Survey { site: self, drift, lock: next })
    }

    /// Records files that were kept by hand as ours, so that a build may replace them.
    pub(crate) fn adopt(&self, paths: &[&RelPath]) -> Result<()> {
        let place = fs::confine(&self.dir, &self.lock)?;
        let old = Text::read(&place)?.as_ref().map(Lock::parse).transpose()?;
        let mut lock = old.unwrap_or_else(|| Lock { owner: self.owner.clone(), sums: Sums::new() });
        for &path in paths {
            let bytes = fs::read_if_exists(&path.under(&self.dir))?.unwrap_or_default();
            lock.sums.insert(path.clone(), Digest::ignoring_line_ends(&bytes));
        }
        fs::write(&place, lock.print().as_bytes(), Mode::Plain)
    }

    fn locks(&self, old: Option<&Text>, overwrite: Overwrite) -> Result<Locks> {
        let sum = |(path, file): (&RelPath, &File)| (path.clone(), file.sum());
        let sums = Sums::from_iter(self.tree.par_iter().map(sum).collect::<Vec<_>>());
        let mut lock = Lock { owner: self.owner.clone(), sums };
        let next = lock.print();
        if old.is_some_and(|old| old.content == next) {
            return Ok(Locks { next, recorded: lock.sums, gone: Vec::new() });
        }
        let Lock { owner, sums: mut recorded } = match old.map(Lock::parse) {
            Some(Err(_)) if overwrite == Overwrite::Force => Lock::default(),
            parsed => parsed.transpose()?.unwrap_or_default(),
        };
        if let (Some(theirs), Some(ours), Overwrite::OnlyOurs) = (&owner, &self.owner, overwrite)
            && theirs != ours
        {
            let dir = fs::shown(&self.dir);
            return Err(Error::refused(format!("{dir} holds the files of `{theirs}`, not `{ours}`"))
                .help("give each plugin an `--out` of its own, or list both in a marketplace; after a rename, build with `--force`"));
        }
        let is_elsewhere = |path: &RelPath| {
            !self.tree.contains_key(path) && !self.scope.iter().any(|dir| path.is_within(dir))
        };
        lock.sums.extend(recorded.extract_if(.., |path, _| is_elsewhere(path)));
        let gone = recorded.keys().filter(|path| !self.tree.contains_key(*path)).cloned().collect();
        Ok(Locks { next: lock.print(), recorded, gone })
    }

    fn judge(
        &self,
        path: &RelPath,
        wanted: Option<&File>,
        recorded: &Sums,
    ) -> Result<Option<Drift>> {
        let place = path.under(&self.dir);
        let absent = Ok(wanted.is_some().then_some(Drift::Missing));
        let metadata = match disk::symlink_metadata(&place) {
            Err(error) if fs::is_absent(&error) => return absent,
            other => other.map_err(Error::io("read", &place))?,
        };
        // A folder of ours that is about to give way to a file, or the other way round.
        if metadata.is_dir()
            && (wanted.is_none() || recorded.keys().any(|old| old.inside(path).is_some()))
        {
            return absent;
        }
        if !metadata.is_file() {
            return Ok(Some(Drift::InTheWay));
        }
        let bytes = disk::read(&place).map_err(Error::io("read", &place))?;
        if let Some(wanted) = wanted.filter(|wanted| is_checkout_of(&bytes, wanted)) {
            let has_other_mode = Mode::of(&metadata).is_some_and(|mode| mode != wanted.mode);
            return Ok(has_other_mode.then_some(Drift::Mode));
        }
        Ok(Some(match recorded.get(path) {
            None => Drift::InTheWay,
            Some(sum) if *sum != Digest::ignoring_line_ends(&bytes) => Drift::Edited,
            Some(_) if wanted.is_some() => Drift::Changed,
            Some(_) => Drift::Orphaned,
        }))
    }

    /// A link in place of a folder would carry our writes elsewhere, and a file would stop them
    /// halfway.
    fn refuse_obstacles<'p>(
        &self,
        paths: impl Iterator<Item = &'p RelPath>,
        gone: &[RelPath],
    ) -> Result<()> {
        let folders: BTreeSet<&str> = paths.flat_map(RelPath::folders).collect();
        let is_obstacle = |folder: &&str| {
            let on_disk = disk::symlink_metadata(self.dir.join(folder));
            let gives_way = |file: &disk::Metadata| {
                file.is_file()
                    && (self.tree.contains_key(*folder) || gone.iter().any(|old| &**old == *folder))
            };
            on_disk.is_ok_and(|found| !found.is_dir() && !gives_way(&found))
        };
        match folders.into_par_iter().find_first(is_obstacle) {
            None => Ok(()),
            Some(folder) => {
                let folder = fs::shown(&self.dir.join(folder));
                Err(Error::refused(format!(
                    "{folder} is a link or a file, where a folder has to go"
                ))
                .help("move it away"))
            }
        }
    }
}

impl Survey<'_> {
    pub(crate) fn place(&self, path: &RelPath) -> PathBuf {
        path.under(&self.site.dir)
    }

    /// What `path` should hold. `None` if it should not exist.
    pub(crate) fn wanted(&self, path: &RelPath) -> Option<File> {
        if *path == self.site.lock && !self.lock.is_empty() {
            return Some(File::text(self.lock.clone()));
        }
        self.site.tree.get(path).cloned()
    }

    /// The files that hold someone's work and that [`Survey::apply`] would destroy.
    pub(crate) fn at_risk(&self) -> impl Iterator<Item = &(RelPath, Drift)> {
        self.drift.iter().filter(|(_, drift)| matches!(drift, Drift::Edited | Drift::InTheWay))
    }

    /// Makes the disk match. Returns how many files were written or removed.
    pub(crate) fn apply(&self) -> Result<usize> {
        let changes = self.drift.iter().filter(|(_, drift)| *drift != Drift::Stray);
        let (lock, files): (Vec<_>, Vec<_>) =
            changes.map(|(path, _)| path).partition(|path| **path == self.site.lock);
        let (writes, removals): (Vec<_>, Vec<_>) =
            files.iter().copied().partition(|path| self.site.tree.contains_key(*path));
        removals.into_iter().try_for_each(|path| self.settle(path))?;
        writes.into_par_iter().try_for_each(|path| self.settle(path))?;
        // Last, so that an interrupted run still knows the files that it has not reached.
        lock.into_iter().try_for_each(|path| self.settle(path))?;
        Ok(files.len())
    }

    fn settle(&self, path: &RelPath) -> Result<()> {
        let place = self.place(path);
        if let Some(file) = self.wanted(path) {
            return fs::write(&place, &file.bytes(), file.mode);
        }
        disk::remove_file(&place).map_err(Error::io("remove", &place))?;
        let folders: Vec<_> = path.folders().collect();
        for folder in folders.iter().rev() {
            // It fails at the first one that still holds something.
            if disk::remove_dir(self.site.dir.join(folder)).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// Git may add carriage returns on checkout. That harms no file but a script.
fn is_checkout_of(on_disk: &[u8], wanted: &File) -> bool {
    let without_returns = || str::from_utf8(on_disk).map(|text| text.replace("\r\n", "\n"));
    let bytes = &*wanted.bytes();
    on_disk == bytes
        || wanted.mode == Mode::Plain && without_returns().is_ok_and(|it| it.as_bytes() == bytes)
}
