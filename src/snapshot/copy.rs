//! A private copy of a project, to break without harm. Each project keeps one, so that the next
//! use copies and builds only what has changed.

use std::{
    env,
    fs::{self as disk, File},
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{
    disk::{Class, Entry},
    mirror::{MOST_BYTES, Mirror, Stamps},
    routes::Routes,
    secret_files, seed,
    version::{self, Contents},
};
use crate::{
    base::{
        Digest, Error, RelPath, Result,
        fs::{self, Mode},
        log,
        root::{self, Root},
        scratch::{self, Scratch},
        secret,
    },
    state::cache,
};

const KEPT_FOR: Duration = Duration::from_hours(168);
const STAMPS: &str = "stamps.json";
const LABEL: &str = "label.json";

pub(crate) struct Copy<'r> {
    /// The project's root in the copy.
    pub dir: PathBuf,
    pub routes: Routes,
    /// The project has a build folder, and the copy had none of its own when it was made.
    pub is_cold: bool,
    /// The live files that were left out for their time, with that time.
    pub withheld: Vec<(PathBuf, SystemTime)>,
    pub root: &'r Root,
    stamps: Stamps,
    secrets: Vec<PathBuf>,
    home: Scratch,
    /// Held on the kept copy. Without it, this is a copy for one use.
    lock: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Label {
    project: PathBuf,
    bytes: u64,
}

pub(super) fn shelf() -> PathBuf {
    root::state_dir().join("copies")
}

fn lock(home: &Path) -> Option<File> {
    fs::make_private(&shelf()).ok()?;
    File::create(home.with_extension("lock")).ok().filter(|file| file.try_lock().is_ok())
}

/// Much code treats a path with a hidden folder in it differently, and the shelf is in one. So a copy
/// is used elsewhere on the same file system, at the same place each time.
fn take_out(kept: &Path) -> Result<Scratch> {
    fs::make_private(kept).map_err(Error::io("create", kept))?;
    let name = format!(
        "piton-copy-{}",
        &Digest::of(kept.as_os_str().as_encoded_bytes()).to_string()[..12]
    );
    let mut places =
        [Some(env::temp_dir()), env::home_dir()].into_iter().flatten().map(|dir| dir.join(&name));
    let moved = places
        .find(|place| scratch::remove(place).and_then(|()| disk::rename(kept, place)).is_ok());
    Scratch::at(moved.as_deref().unwrap_or(kept))
}

impl<'r> Copy<'r> {
    pub(crate) fn of(root: &'r Root) -> Result<Self> {
        Self::without(root, &(SystemTime::UNIX_EPOCH..SystemTime::UNIX_EPOCH))
    }

    /// Without the ignored files that changed within `withheld`. Installed packages are all there.
    pub(crate) fn without(root: &'r Root, withheld: &Range<SystemTime>) -> Result<Self> {
        let kept = shelf().join(cache::id_of(root.dir()));
        // Another process may be using it, and a sandbox keeps us from it.
        let lock = lock(&kept);
        let home = if lock.is_some() { take_out(&kept)? } else { Scratch::new("piton-copy-")? };
        let stamps = disk::read(home.dir().join(STAMPS))
            .ok()
            .and_then(|it| serde_json::from_slice(&it).ok());
        if stamps.is_none() {
            scratch::remove(&home.dir().join("tree")).map_err(Error::io("clear", home.dir()))?;
        }
        let mut copy = Self {
            dir: PathBuf::new(),
            routes: Routes::default(),
            is_cold: false,
            root,
            withheld: Vec::new(),
            stamps: stamps.unwrap_or_default(),
            secrets: Vec::default(),
            home,
            lock,
        };
        copy.refresh(withheld).map(|()| copy)
    }

    /// Makes it the same as the live project again.
    pub(crate) fn refresh(&mut self, withheld: &Range<SystemTime>) -> Result<()> {
        let mut mirror = Mirror::plan(self.root, self.home.dir())?;
        let is_withheld = |it: &mut Entry| {
            it.class == Class::Ignored
                && !it.metadata.is_dir()
                && withheld.contains(&it.changed_at())
        };
        self.withheld = mirror
            .survey
            .entries
            .extract_if(.., is_withheld)
            .map(|it| (it.path.clone(), it.changed_at()))
            .collect();
        let uncommitted = mirror
            .survey
            .entries
            .iter()
            .filter(|it| matches!(it.class, Class::Untracked | Class::Ignored));
        let secrets = uncommitted.filter(|it| secret::at(&it.path).is_some());
        self.secrets = secrets.filter_map(|it| mirror.routes.path(&it.path)).collect();
        self.stamps = mirror.fill(&std::mem::take(&mut self.stamps))?;
        let is_missing = |live: &&PathBuf| mirror.routes.path(live).is_some_and(|it| !it.exists());
        for live in mirror.survey.builds.iter().filter(is_missing) {
            self.is_cold = true;
            seed::build_folder(live, &mirror.routes);
        }
        self.dir = mirror.routes.path(self.root.dir()).unwrap_or_default();
        self.routes = mirror.routes;
        log::debug(|| {
            format!("a copy of {} files is in {}", self.stamps.len(), self.dir.display())
        });
        Ok(())
    }

    pub(crate) fn put(&self, files: &Contents) -> Result<()> {
        version::put(&self.dir, files)
    }

    /// The committed ones too, unless they are there for tests. A refresh brings them back.
    pub(crate) fn remove_secrets(&self) -> Result<()> {
        let top = self.routes.top();
        let is_secret = |file: &PathBuf| {
            let is_fixture =
                RelPath::between(top, file).is_some_and(|it| secret_files::is_fixture(&it));
            !is_fixture && secret::at(file).is_some()
        };
        let others = secret_files::under(top, usize::MAX).into_iter().filter(is_secret);
        self.secrets.iter().cloned().chain(others).try_for_each(|file| fs::remove(&file))
    }

    fn shelve(&self) -> Result<()> {
        self.secrets.iter().try_for_each(|file| fs::remove(file))?;
        let all = ignore::WalkBuilder::new(self.home.dir()).standard_filters(false).build();
        let bytes = all.flatten().filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum();
        let label = serde_json::json!(Label { project: self.root.dir().to_owned(), bytes });
        fs::write(
            &self.home.dir().join(STAMPS),
            serde_json::json!(self.stamps).to_string().as_bytes(),
            Mode::Plain,
        )?;
        fs::write(&self.home.dir().join(LABEL), label.to_string().as_bytes(), Mode::Plain)?;
        if bytes > MOST_BYTES {
            return Err(Error::refused("it has grown past 5 GB"));
        }
        let kept = shelf().join(cache::id_of(self.root.dir()));
        disk::rename(self.home.dir(), &kept).map_err(Error::io("move the copy to", &kept))
    }
}

impl Drop for Copy<'_> {
    fn drop(&mut self) {
        // No stamps are left after a refresh that failed.
        if self.lock.is_some()
            && !self.stamps.is_empty()
            && log::ok("keep the copy", self.shelve()).is_some()
        {
            self.home.keep();
            sweep();
        }
    }
}

/// Removes the copies that are old, whose project is gone, or that the others leave no room for.
pub(super) fn sweep() {
    let homes =
        fs::names_in(&shelf()).unwrap_or_default().into_iter().map(|name| shelf().join(name));
    let mut homes: Vec<_> = homes.filter(|home| home.is_dir()).collect();
    homes.sort_by_cached_key(|home| {
        std::cmp::Reverse(home.join(LABEL).metadata().and_then(|it| it.modified()).ok())
    });
    let mut room = MOST_BYTES;
    for home in homes {
        let label = disk::read(home.join(LABEL))
            .ok()
            .and_then(|it| serde_json::from_slice::<Label>(&it).ok());
        let in_use =
            label.filter(|it| it.project.exists() && !fs::is_older(&home.join(LABEL), KEPT_FOR));
        if let Some(left) = in_use.and_then(|it| room.checked_sub(it.bytes)) {
            room = left;
        } else if let Some(_lock) = lock(&home) {
            log::ok("remove a kept copy", scratch::remove(&home));
        }
    }
}
