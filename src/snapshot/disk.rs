//! Everything on the disk that a project's tests could depend on, ignored or not.

use std::{
    collections::HashSet,
    fs::{self as disk, Metadata},
    ops::Range,
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    base::{
        Error, Result, fs,
        git::Git,
        log,
        root::{self, PITON, Root},
    },
    ecosystem::{
        files::{self, Filling},
        listing,
    },
};

/// For one ignored file, and for one ignored folder without its installed packages.
const MOST_IGNORED_BYTES: [u64; 2] = [20 << 20, 200 << 20];
const MOST_IGNORED_ENTRIES: usize = 20_000;
const MOST_ENTRIES: usize = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Tracked,
    Untracked,
    Ignored,
    /// Ignored, and too large to be something that a build needs.
    Bulky,
    /// In a folder of installed packages.
    Package,
}

pub(crate) struct Entry {
    pub path: PathBuf,
    pub metadata: Metadata,
    pub class: Class,
}

/// Without git's own folders, caches, build folders and other worktrees. A folder comes before what
/// it holds.
#[derive(Default)]
pub(crate) struct Survey {
    pub entries: Vec<Entry>,
    /// The folders that have a `.git`.
    pub repositories: Vec<PathBuf>,
    /// The build folders that were left out.
    pub builds: Vec<PathBuf>,
    /// An ignored folder had too many entries to list.
    pub is_partial: bool,
    /// The files that are not ignored, and their folders.
    tracked: HashSet<PathBuf>,
    untracked: HashSet<PathBuf>,
}

/// The top of the repository that the project is in, since its tests can reach all of that.
pub(crate) fn top_of(root: &Root) -> PathBuf {
    let top = Git::enclosing(root.dir()).map(|git| git.root).filter(|top| !listing::is_home(top));
    top.unwrap_or_else(|| root.dir().to_owned())
}

/// When a file last changed. A deletion shows in its folder's time.
pub(crate) fn time_of(path: &Path) -> SystemTime {
    let metadata = path.ancestors().find_map(|path| path.symlink_metadata().ok());
    metadata.map_or_else(SystemTime::now, |it| fs::changed_at(&it))
}

impl Entry {
    /// A package manager that links a file into another project changes its other time.
    pub(crate) fn changed_at(&self) -> SystemTime {
        #[cfg(unix)]
        if self.metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(&self.metadata) > 1 {
            return self.metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        }
        fs::changed_at(&self.metadata)
    }

    /// Whether it has changed since `time`. A folder has not, if a cache in it accounts for that.
    fn is_newer_than(&self, time: SystemTime) -> bool {
        let is_new_cache = |entry: disk::DirEntry| {
            files::filling_of(&entry.path()) == Some(Filling::Cache)
                && entry.metadata().is_ok_and(|it| fs::changed_at(&it) >= time)
        };
        let has_new_cache =
            || disk::read_dir(&self.path).is_ok_and(|all| all.flatten().any(is_new_cache));
        self.changed_at() >= time && !(self.metadata.is_dir() && has_new_cache())
    }

    /// Where it leads, if it is a link.
    pub(crate) fn target(&self) -> Option<PathBuf> {
        let target = self.metadata.is_symlink().then(|| disk::read_link(&self.path).ok())??;
        Some(fs::tidy(&self.path.parent()?.join(target)))
    }
}

impl Survey {
    pub(crate) fn of(top: &Path) -> Result<Self> {
        let mut survey = Self::default();
        survey.list(top)?;
        survey.add(top, Class::Tracked)?;
        Ok(survey)
    }

    /// Adds a file, or a folder with what it holds.
    pub(crate) fn add(&mut self, path: &Path, class: Class) -> Result<()> {
        let metadata = match path.metadata() {
            Err(error) if fs::is_absent(&error) => return Ok(()),
            other => other.map_err(Error::io("read", path))?,
        };
        self.enter(Entry { path: path.to_owned(), metadata, class }, usize::MAX)
    }

    fn list(&mut self, dir: &Path) -> Result<()> {
        let listed = match Git::within(dir) {
            Some(git) => {
                git.paths(&["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])?
            }
            None => listing::files(dir)?.iter().map(|file| format!("? {file}")).collect(),
        };
        for (tag, file) in listed.iter().filter_map(|line| line.split_once(' ')) {
            let set = if tag == "?" { &mut self.untracked } else { &mut self.tracked };
            let path = dir.join(file);
            path.ancestors()
                .take_while(|it| *it != dir && set.insert((*it).to_owned()))
                .for_each(drop);
        }
        Ok(())
    }

    /// Lists no more once there are `most` entries.
    fn enter(&mut self, entry: Entry, most: usize) -> Result<()> {
        let dir = entry.path.clone();
        let class = entry.class;
        let is_dir = entry.metadata.is_dir();
        if self.entries.len() >= MOST_ENTRIES {
            return Err(Error::refused("the project and its packages have over a million files"));
        }
        self.entries.push(entry);
        let children = match is_dir.then(|| disk::read_dir(&dir)) {
            Some(Ok(children)) => children,
            Some(Err(error)) if class == Class::Tracked => {
                return Err(Error::io("read", &dir)(error));
            }
            // Such as a database's folder, which belongs to another user.
            _ => return Ok(()),
        };
        let is_own = matches!(class, Class::Tracked | Class::Untracked);
        if is_own && Git::starts_at(&dir) {
            if self.entries.len() > 1 {
                self.list(&dir)?;
            }
            self.repositories.push(dir.clone());
        }
        for child in children.flatten() {
            let (path, Ok(metadata)) = (child.path(), child.metadata()) else { continue };
            let Some(own_class) = self.class_of(&path, &metadata, class) else { continue };
            if self.entries.len() >= most && own_class != Class::Package {
                break;
            }
            let first = self.entries.len();
            let starts_ignored = own_class == Class::Ignored && class != Class::Ignored;
            let most = match own_class {
                Class::Ignored if starts_ignored => first + MOST_IGNORED_ENTRIES,
                Class::Ignored => most,
                _ => usize::MAX,
            };
            self.enter(Entry { path, metadata, class: own_class }, most)?;
            if starts_ignored {
                self.weigh(first);
            }
        }
        Ok(())
    }

    fn class_of(&mut self, path: &Path, metadata: &Metadata, parent: Class) -> Option<Class> {
        let class = match parent {
            _ if path.ends_with(".git") => return None,
            Class::Tracked | Class::Untracked if self.tracked.contains(path) => Class::Tracked,
            Class::Tracked | Class::Untracked if self.untracked.contains(path) => Class::Untracked,
            Class::Package => Class::Package,
            _ => Class::Ignored,
        };
        if !metadata.is_dir() || class == Class::Tracked {
            return (metadata.is_dir() || metadata.is_file() || metadata.is_symlink())
                .then_some(class);
        }
        if class == Class::Package {
            return (files::filling_of(path) != Some(Filling::Cache)).then_some(class);
        }
        let is_worktree = Git { root: path.to_owned() }.own_dir().join("commondir").exists();
        if is_worktree
            || path.ends_with(Path::new(PITON).join("local"))
            || path == root::state_dir()
        {
            return None;
        }
        match files::filling_inside(path) {
            Some(Filling::Packages) => Some(Class::Package),
            Some(Filling::Build) => {
                self.builds.push(path.to_owned());
                None
            }
            Some(Filling::Cache) => None,
            None => Some(class),
        }
    }

    /// Marks what is too large in the ignored file or folder whose entries start at `first`.
    fn weigh(&mut self, first: usize) {
        let own = self.entries[first..].iter_mut().filter(|it| it.class == Class::Ignored);
        let (large, small): (Vec<_>, Vec<_>) =
            own.partition(|it| it.metadata.len() > MOST_IGNORED_BYTES[0]);
        let is_endless = large.len() + small.len() >= MOST_IGNORED_ENTRIES;
        let is_heavy = is_endless
            || small.iter().map(|it| it.metadata.len()).sum::<u64>() > MOST_IGNORED_BYTES[1];
        let mut bulky = large;
        if is_heavy {
            bulky.extend(small);
        }
        for entry in bulky {
            entry.class = Class::Bulky;
        }
        self.is_partial |= is_endless;
    }

    /// Adds what the links lead to outside `top`.
    pub(crate) fn follow_links(&mut self, top: &Path) -> Result<()> {
        let targets = self.entries.iter().filter_map(Entry::target);
        let outside: HashSet<_> =
            targets.filter(|it| !it.starts_with(top) && !top.starts_with(it)).collect();
        for target in outside {
            let Ok(metadata) = target.metadata() else { continue };
            let first = self.entries.len();
            let entry = Entry { path: target, metadata, class: Class::Ignored };
            self.enter(entry, first + MOST_IGNORED_ENTRIES)?;
            self.weigh(first);
        }
        Ok(())
    }
}

/// When the ignored file or folder `place` last changed within `time`, if it did.
pub(crate) fn last_change(place: &Path, time: &Range<SystemTime>) -> Option<SystemTime> {
    let class = if holds_packages(place) { Class::Package } else { Class::Ignored };
    let mut survey = Survey::default();
    let metadata = place.metadata().ok()?;
    let most = if class == Class::Package { usize::MAX } else { MOST_IGNORED_ENTRIES };
    log::ok(
        "survey an ignored folder",
        survey.enter(Entry { path: place.to_owned(), metadata, class }, most),
    )?;
    let changed = survey.entries.iter().filter(|entry| entry.is_newer_than(time.start));
    changed.map(Entry::changed_at).filter(|at| *at < time.end).max()
}

pub(crate) fn holds_packages(place: &Path) -> bool {
    files::filling_inside(place) == Some(Filling::Packages)
}
