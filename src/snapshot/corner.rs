//! One project's corner of the user's folder: its checkpoints, and which contents it still needs.

use std::{
    collections::BTreeSet,
    fs::{self as disk, File},
    io::Write,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Serialize, de::DeserializeOwned};

use super::disk::top_of;
use crate::{
    base::{
        Error, Result,
        blob::BlobId,
        fs::{self, Mode},
        git::Git,
        log,
        root::{self, Root},
    },
    state::{cache, session::KEPT_FOR},
};

const LABEL: &str = "project";
/// A file for each day, with the ids that sessions and tasks started from.
const HELD: &str = "held";
/// The last checkpoint, as a cache.
pub(super) const PRESENT: &str = "present.json";
/// There while the checkpoints of a project without git work.
pub(super) const WORKING: &str = "working";

#[derive(Debug, Clone)]
pub struct Corner {
    top: PathBuf,
    dir: PathBuf,
}

pub(super) fn shelf() -> PathBuf {
    root::state_dir().join("checkpoints")
}

impl Corner {
    /// Without git nothing marks a project's top, so a folder above that has checkpoints is it.
    pub fn of(root: &Root) -> Self {
        let top = top_of(root);
        if Git::starts_at(&top) {
            return Self::at(&top);
        }
        let known = top.ancestors().map(Self::at).find(|it| it.path(WORKING).exists());
        known.unwrap_or_else(|| Self::at(&top))
    }

    pub fn at(top: &Path) -> Self {
        Self { top: top.to_owned(), dir: shelf().join(cache::id_of(top)) }
    }

    pub(super) fn all() -> Vec<Self> {
        let at = |name: String| {
            let dir = shelf().join(name);
            Some(Self { top: disk::read_to_string(dir.join(LABEL)).ok()?.into(), dir })
        };
        fs::names_in(&shelf()).unwrap_or_default().into_iter().filter_map(at).collect()
    }

    /// The project's top folder.
    pub fn top(&self) -> &Path {
        &self.top
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// The path of `name` for writing.
    fn prepare(&self, name: &str) -> Result<PathBuf> {
        if !self.path(LABEL).exists() {
            fs::make_private(&self.path(HELD)).map_err(Error::io("create", &self.dir))?;
            fs::write(&self.path(LABEL), self.top.to_string_lossy().as_bytes(), Mode::Plain)?;
        }
        Ok(self.path(name))
    }

    /// `None` also when it is damaged: all that is saved this way can be made again.
    pub(super) fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&disk::read(self.path(name)).ok()?).ok()
    }

    pub(super) fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let bytes = serde_json::to_vec(value).expect("keys are text");
        fs::write(&self.prepare(name)?, &bytes, Mode::Plain)
    }

    /// Opens `name` for appending, or for its lock.
    pub(super) fn open(&self, name: &str) -> Result<File> {
        let file = self.prepare(name)?;
        // Windows locks no file that is open only for appending.
        File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&file)
            .map_err(Error::io("write", &file))
    }

    /// Keeps these contents in the store for as long as sessions are remembered.
    pub(super) fn hold(&self, ids: &[&BlobId]) -> Result<()> {
        let day = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / (24 * 3600);
        let name = format!("{HELD}/{day}");
        let listed = disk::read_to_string(self.path(&name)).unwrap_or_default();
        let listed: BTreeSet<_> = listed.lines().collect();
        let new = ids.iter().map(|it| it.as_str()).filter(|it| !listed.contains(it));
        let lines: String = new.flat_map(|id| [id, "\n"]).collect();
        if lines.is_empty() {
            return Ok(());
        }
        self.open(&name)?.write_all(lines.as_bytes()).map_err(Error::io("write", &self.dir))
    }

    /// What is still held, each with the time of its last use. Older lists go.
    pub(super) fn held(&self) -> Vec<(String, SystemTime)> {
        let mut held = Vec::new();
        for day in fs::names_in(&self.path(HELD)).unwrap_or_default() {
            let list = self.path(HELD).join(day);
            if fs::is_older(&list, KEPT_FOR) {
                log::ok("remove an old list", fs::remove(&list));
            } else if let Ok(time) = list.metadata().and_then(|it| it.modified()) {
                let ids = disk::read_to_string(list).unwrap_or_default();
                held.extend(ids.lines().map(|id| (id.to_owned(), time)));
            }
        }
        held
    }

    pub(super) fn remove(&self) {
        log::ok("remove a project's checkpoints", disk::remove_dir_all(&self.dir));
    }
}
