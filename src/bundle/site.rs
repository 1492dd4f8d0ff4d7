//! A tree held against a folder on disk. `check` reports the differences; `build` removes them.
//!
//! A lock file of SHA-256 sums records what we wrote. A file is replaced or removed only while it
//! still has its recorded sum.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fs as disk,
    io::Read,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::tree::{self, File, Tree};
use crate::base::{
    Digest, Error, RelPath, Result, Text,
    fs::{self, Mode},
};

pub const LOCK: &str = "build-targets.lock";
/// For the marketplace files at a repository's root.
pub const ROOT_LOCK: &str = "packaging/marketplaces.lock";

type Listing = HashMap<String, disk::FileType>;
type Sums = BTreeMap<RelPath, Digest>;

pub struct Site {
    pub dir: PathBuf,
    pub tree: Tree,
    pub lock: RelPath,
    /// The files and folders that this run is about. The lock keeps its entries for all others.
    pub scope: Vec<RelPath>,
    /// Folders that should hold nothing but our files.
    pub exclusive: Vec<RelPath>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Drift {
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
pub enum Overwrite {
    OnlyOurs,
    Force,
}

/// How the disk differs from a site's tree.
pub struct Survey<'a> {
    pub site: &'a Site,
    pub drift: Vec<(RelPath, Drift)>,
    lock: String,
}

impl Site {
    pub fn survey(&self, overwrite: Overwrite) -> Result<Survey<'_>> {
        let lock_text = Text::read(&fs::confine(&self.dir, &self.lock)?)?;
        let recorded = match lock_text.as_ref().map(parse_lock) {
            Some(Err(_)) if overwrite == Overwrite::Force => Sums::new(),
            parsed => parsed.transpose()?.unwrap_or_default(),
        };
        let (recorded, mut sums): (Sums, Sums) = recorded
            .into_iter()
            .partition(|(path, _)| self.scope.iter().any(|dir| path.is_within(dir)));
        let gone: Vec<_> = recorded.keys().filter(|path| !self.tree.contains_key(*path)).collect();
        let on_disk = self.on_disk();
        self.refuse_obstacles(&gone, &on_disk)?;

        let judge = |(path, file): (&RelPath, &File)| {
            let is_plain = on_disk.get(&**path).is_some_and(disk::FileType::is_file);
            let drift = match is_plain && is_exactly(&path.under(&self.dir), file) {
                true => None,
                false => self.judge(path, Some(file), &recorded)?,
            };
            Ok((path.clone(), Digest::ignoring_line_ends(&file.bytes), drift))
        };
        let mut drift = Vec::new();
        for (path, sum, state) in self.tree.par_iter().map(judge).collect::<Result<Vec<_>>>()? {
            drift.extend(state.map(|state| (path.clone(), state)));
            sums.insert(path, sum);
        }
        for path in gone {
            drift.extend(self.judge(path, None, &recorded)?.map(|state| (path.clone(), state)));
        }
        let is_stray = |(path, kind): &(&String, &disk::FileType)| {
            !kind.is_dir()
                && !self.tree.contains_key(path.as_str())
                && !recorded.contains_key(path.as_str())
        };
        let strays: Vec<_> = on_disk
            .par_iter()
            .filter(is_stray)
            .filter_map(|(path, _)| RelPath::new(path))
            .collect();
        drift.extend(strays.into_iter().map(|path| (path, Drift::Stray)));
        drift.sort_by(|a, b| a.0.cmp(&b.0));

        let lock = sha256sum(&sums);
        match lock_text {
            None if !lock.is_empty() => drift.push((self.lock.clone(), Drift::Missing)),
            Some(old) if old.content != lock => drift.push((self.lock.clone(), Drift::Changed)),
            _ => {}
        }
        Ok(Survey { site: self, drift, lock })
    }

    fn judge(
        &self,
        path: &RelPath,
        wanted: Option<&File>,
        recorded: &Sums,
    ) -> Result<Option<Drift>> {
        let place = path.under(&self.dir);
        let absent = Ok(wanted.map(|_| Drift::Missing));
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
            return Ok(Mode::of(&metadata)
                .filter(|mode| *mode != wanted.mode)
                .map(|_| Drift::Mode));
        }
        Ok(Some(match recorded.get(path) {
            None => Drift::InTheWay,
            Some(sum) if *sum != Digest::ignoring_line_ends(&bytes) => Drift::Edited,
            Some(_) if wanted.is_some() => Drift::Changed,
            Some(_) => Drift::Orphaned,
        }))
    }

    /// A link in place of a folder would carry our writes elsewhere, and a file would stop them halfway.
    fn refuse_obstacles(&self, gone: &[&RelPath], known: &Listing) -> Result<()> {
        let paths = self.tree.keys().chain(gone.iter().copied());
        let is_unsure = |folder: &&str| !known.get(*folder).is_some_and(disk::FileType::is_dir);
        let folders: BTreeSet<&str> = paths.flat_map(RelPath::folders).filter(is_unsure).collect();
        let is_obstacle = |folder: &&str| {
            let on_disk = disk::symlink_metadata(self.dir.join(folder));
            let gives_way = |file: &disk::Metadata| {
                file.is_file()
                    && (self.tree.contains_key(*folder)
                        || gone.iter().any(|old| &***old == *folder))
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

    /// Everything in the folders that should hold only our files.
    fn on_disk(&self) -> Listing {
        self.exclusive.par_iter().flat_map_iter(|folder| self.list(folder)).collect()
    }

    fn list(&self, folder: &str) -> Vec<(String, disk::FileType)> {
        let mut all = Vec::new();
        for entry in disk::read_dir(self.dir.join(folder)).into_iter().flatten().flatten() {
            if let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type())
                && !tree::is_litter(&name)
            {
                let path = format!("{folder}/{name}");
                all.extend(kind.is_dir().then(|| self.list(&path)).into_iter().flatten());
                all.push((path, kind));
            }
        }
        all
    }
}

/// The usual case, in the fewest system calls.
fn is_exactly(place: &Path, wanted: &File) -> bool {
    let compare = |mut file: disk::File| {
        let metadata = file.metadata().ok().filter(|it| it.len() == wanted.bytes.len() as u64)?;
        let mut bytes = vec![0; wanted.bytes.len()];
        file.read_exact(&mut bytes).ok()?;
        Some(bytes == *wanted.bytes && Mode::of(&metadata).is_none_or(|mode| mode == wanted.mode))
    };
    disk::File::open(place).ok().and_then(compare).unwrap_or(false)
}

impl Survey<'_> {
    pub fn place(&self, path: &RelPath) -> PathBuf {
        path.under(&self.site.dir)
    }

    /// What `path` should hold. `None` if it should not exist.
    pub fn wanted(&self, path: &RelPath) -> Option<File> {
        let lock = || {
            (*path == self.site.lock && !self.lock.is_empty())
                .then(|| File::text(self.lock.clone()))
        };
        self.site.tree.get(path).cloned().or_else(lock)
    }

    /// The files that hold someone's work and that [`Survey::apply`] would destroy.
    pub fn at_risk(&self) -> impl Iterator<Item = &(RelPath, Drift)> {
        self.drift.iter().filter(|(_, drift)| matches!(drift, Drift::Edited | Drift::InTheWay))
    }

    /// Makes the disk match. Returns how many files were written or removed.
    pub fn apply(&self) -> Result<usize> {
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
            return fs::write(&place, &file.bytes, file.mode);
        }
        disk::remove_file(&place).map_err(Error::io("remove", &place))?;
        let folders: Vec<_> = path.folders().collect();
        // Stops at the first folder that still holds something.
        let _ = folders
            .iter()
            .rev()
            .try_for_each(|folder| disk::remove_dir(self.site.dir.join(folder)));
        Ok(())
    }
}

/// Git may add carriage returns on checkout. That harms no file but a script.
fn is_checkout_of(on_disk: &[u8], wanted: &File) -> bool {
    let without_returns = || str::from_utf8(on_disk).map(|text| text.replace("\r\n", "\n"));
    on_disk == *wanted.bytes
        || wanted.mode == Mode::Plain
            && without_returns().is_ok_and(|text| text.as_bytes() == *wanted.bytes)
}

/// The format that `sha256sum -c` reads.
pub fn sha256sum(sums: &Sums) -> String {
    sums.iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect()
}

fn parse_lock(text: &Text) -> Result<Sums> {
    let mut at = 0;
    let entry = |line: &str| {
        at += line.len() + 1;
        let parsed = line.split_once("  ").and_then(|(sum, path)| {
            Some((RelPath::new(path).filter(|path| !path.is_empty())?, sum.parse().ok()?))
        });
        parsed.ok_or_else(|| {
            Error::unusable(
                "the lock file is damaged, so it is not known which files are generated",
            )
            .at(text.locate(at - line.len() - 1..at))
            .help("restore it from git, or build with `--force` to overwrite every output")
        })
    };
    text.content.lines().map(entry).collect()
}
