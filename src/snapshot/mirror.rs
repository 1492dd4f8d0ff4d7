//! Makes a folder hold what a project does, and copies only what differs.

use std::{
    collections::{HashMap, HashSet},
    fs::{self as disk, Metadata},
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    thread,
    time::SystemTime,
};

use super::{
    disk::{Class, Entry, Survey, top_of},
    repository,
    routes::Routes,
};
use crate::{
    base::{Error, Result, fs, root::Root, scratch},
    ecosystem::{
        self,
        files::{self, Filling},
    },
};

pub(super) const MOST_BYTES: u64 = 5 << 30;
/// A larger file is not searched for paths.
const MOST_REWIRED: u64 = 4 << 20;

/// One number for each file that was copied, which changes when it or its copy does.
pub(super) type Stamps = HashSet<u64>;

pub(super) struct Mirror {
    pub routes: Routes,
    pub survey: Survey,
}

impl Mirror {
    /// Decides what goes where under `home`, and writes nothing.
    pub(super) fn plan(root: &Root, home: &Path) -> Result<Self> {
        let top = top_of(root);
        let mut survey = Survey::of(&top)?;
        let name = top.file_name().unwrap_or("project".as_ref());
        let mut routes = Routes(vec![(top.clone(), home.join("tree").join(name))]);
        let linked = survey.entries.iter().filter(|it| it.metadata.is_symlink());
        let linked = linked.filter(|it| {
            it.class != Class::Package && files::filling_inside(&it.path) == Some(Filling::Packages)
        });
        let outside = ecosystem::all().flat_map(|language| language.outside_packages(root.dir()));
        let inherited = Routes::into_worktree(root).unwrap_or_default();
        for dir in linked
            .filter_map(Entry::target)
            .chain(outside)
            .chain(inherited.borrowed())
            .collect::<Vec<_>>()
        {
            if routes.path(&dir).is_none() && !top.starts_with(&dir) {
                let copy =
                    home.join(routes.0.len().to_string()).join(dir.file_name().unwrap_or(name));
                survey.add(&dir, Class::Package)?;
                routes.0.push((dir, copy));
            }
        }
        // In a task's worktree, variables still name the project that it was made from.
        let onward =
            inherited.0.into_iter().filter_map(|(live, own)| Some((live, routes.path(&own)?)));
        routes.0.extend(onward.collect::<Vec<_>>());
        survey.entries.retain(|entry| entry.class != Class::Bulky);
        let bytes: u64 = survey.entries.iter().map(|entry| entry.metadata.len()).sum();
        if bytes > MOST_BYTES {
            let size = bytes as f64 / f64::from(1 << 30);
            return Err(Error::refused(format!(
                "the project and its packages have {size:.1} GB, and a copy may have 5"
            )));
        }
        Ok(Self { routes, survey })
    }

    /// `old` is what the last call returned for this place.
    pub(super) fn fill(&self, old: &Stamps) -> Result<Stamps> {
        let places =
            self.survey.entries.iter().filter_map(|it| Some((self.routes.path(&it.path)?, it)));
        let wanted: HashMap<_, _> = places.collect();
        for (_, copy) in &self.routes.0 {
            fs::make_private(copy)
                .and_then(|()| prune(copy, &wanted))
                .map_err(Error::io("clear", copy))?;
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            wanted.iter().partition(|(_, it)| it.metadata.is_dir());
        for (place, entry) in folders {
            let is_top = self.routes.0.iter().any(|(_, copy)| copy == place);
            let made = disk::create_dir_all(place)
                .and_then(|()| if is_top { Ok(()) } else { keep_mode(entry, place) });
            made.map_err(Error::io("create", place))?;
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let copy_all = |files: &[(&PathBuf, &&Entry)]| -> Result<Vec<u64>> {
            let copy = |(place, entry): &(&PathBuf, &&Entry)| {
                self.update(entry, place, old).map_err(Error::io("copy", &entry.path))
            };
            files.iter().map(copy).collect()
        };
        let stamps = thread::scope(|scope| {
            let shares = files.chunks(files.len() / cores + 1);
            let workers: Vec<_> = shares.map(|share| scope.spawn(|| copy_all(share))).collect();
            let crashed = |_| Err(Error::unusable("copying crashed"));
            workers
                .into_iter()
                .map(|it| it.join().unwrap_or_else(crashed))
                .collect::<Result<Vec<_>>>()
        })?;
        for live in &self.survey.repositories {
            // A worktree's link to its repository is git's to make.
            if let Some(copy) = self.routes.path(live).filter(|it| !it.join(".git").is_file()) {
                repository::copy(live, &copy)?;
            }
        }
        Ok(stamps.into_iter().flatten().collect())
    }

    fn update(&self, entry: &Entry, place: &Path, old: &Stamps) -> io::Result<u64> {
        let stamp = || place.symlink_metadata().map(|copy| stamp(entry, place, &copy));
        if let Ok(stamp) = stamp()
            && old.contains(&stamp)
        {
            return Ok(stamp);
        }
        scratch::remove(place)?;
        let copied = match entry.target() {
            Some(target) => self.link(entry, &target, place),
            None => self.copy(entry, place),
        };
        match copied {
            // It has just gone, or is not ours to read and so not the tests' either.
            Err(error)
                if fs::is_absent(&error) || error.kind() == io::ErrorKind::PermissionDenied =>
            {
                return Ok(0);
            }
            other => other?,
        }
        // Build tools go by these times. A source that replaces another must look newer than what
        // was built from that, and the rest must keep their order.
        let is_source = matches!(entry.class, Class::Tracked | Class::Untracked);
        if entry.metadata.is_file() {
            let time = if is_source && !old.is_empty() {
                SystemTime::now()
            } else {
                entry.metadata.modified()?
            };
            fs::set_modified(place, time)?;
        }
        stamp()
    }

    fn link(&self, entry: &Entry, target: &Path, place: &Path) -> io::Result<()> {
        let written = disk::read_link(&entry.path)?;
        let inside = self.routes.path(target);
        let still_fits = inside
            .as_ref()
            .is_some_and(|it| *it == fs::tidy(&place.with_file_name("").join(&written)));
        fs::link(
            &if still_fits { written } else { inside.unwrap_or_else(|| target.to_owned()) },
            place,
        )
    }

    fn copy(&self, entry: &Entry, place: &Path) -> io::Result<()> {
        let may_name_paths = match entry.class {
            Class::Package => ecosystem::all().any(|language| language.is_wiring(&entry.path)),
            class => class == Class::Ignored,
        };
        let text = (may_name_paths && entry.metadata.len() <= MOST_REWIRED)
            .then(|| disk::read(&entry.path));
        let text = text.transpose()?.filter(|bytes| !bytes.contains(&0));
        disk::create_dir_all(place.with_file_name(""))?;
        match text.and_then(|text| self.routes.text(&text)) {
            Some(text) => disk::write(place, text)
                .and_then(|()| disk::set_permissions(place, entry.metadata.permissions())),
            // This shares the blocks, on a file system that can.
            None => disk::copy(&entry.path, place).map(drop),
        }
    }
}

/// We must still be able to fill the folder.
fn keep_mode(entry: &Entry, place: &Path) -> io::Result<()> {
    let permissions = entry.metadata.permissions();
    if permissions.readonly() { Ok(()) } else { disk::set_permissions(place, permissions) }
}

fn stamp(entry: &Entry, place: &Path, copy: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&entry.path, entry.metadata.len(), entry.changed_at(), entry.metadata.modified().ok())
        .hash(&mut hasher);
    (place, copy.len(), fs::changed_at(copy)).hash(&mut hasher);
    hasher.finish()
}

/// Removes what `dir` should not hold. What its own builds have made stays, and saves the next.
fn prune(dir: &Path, wanted: &HashMap<PathBuf, &Entry>) -> io::Result<()> {
    for child in disk::read_dir(dir)? {
        let (path, is_dir) = child.and_then(|it| Ok((it.path(), it.file_type()?.is_dir())))?;
        match wanted.get(&path).map(|entry| entry.metadata.is_dir()) {
            Some(true) if is_dir => prune(&path, wanted)?,
            Some(false) if !is_dir => {}
            None if path.ends_with(".git")
                || is_dir && files::filling_of(&path) == Some(Filling::Build) => {}
            _ => scratch::remove(&path)?,
        }
    }
    Ok(())
}
