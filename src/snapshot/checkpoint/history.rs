//! A project's checkpoints. Each is one line of a log, and says what differs from the one before.

use std::{collections::BTreeMap, fs as disk, io::Write, time::SystemTime};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Error, RelPath, Result,
        blob::BlobId,
        fs::{self, Mode},
    },
    host::SessionId,
    snapshot::{
        blobs::{self, Need},
        corner::{Corner, PRESENT},
        version::Form,
    },
};

pub(super) const LOG: &str = "log.jsonl";
/// Its time is when the last checkpoint began.
pub(super) const LOOKED: &str = "looked";

/// One version of an uncommitted file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub body: Body,
    pub form: Form,
    /// The permission bits, on a system that has them.
    pub mode: Option<u32>,
    /// The session that wrote all that is uncommitted in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<SessionId>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Body {
    Copy(BlobId),
    NoCopy { why: Why, bytes: u64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Why {
    Large,
    Secret,
    Unreadable,
    NoRoom,
}

/// For each file, its version. `None` is a committed file that is deleted.
pub(crate) type Files = BTreeMap<RelPath, Option<Kept>>;

/// The project at one checkpoint: commits, and what differs from them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct State {
    /// By the repository's folder.
    pub heads: BTreeMap<RelPath, String>,
    pub files: Files,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: u64,
    pub at: SystemTime,
    /// What had just happened.
    pub after: String,
    /// Its files are those that changed.
    pub changed: State,
    /// Files that are no longer uncommitted.
    pub gone: Vec<RelPath>,
    /// Those of both kinds whose uncommitted work the checkpoint before was the last to have.
    pub lost: BTreeMap<RelPath, Loss>,
    /// The session whose call lost them.
    pub session: Option<SessionId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Loss {
    Deleted,
    Overwritten,
}

impl Why {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Large => "it is too large",
            Self::Secret => "it is secret",
            Self::Unreadable => "it could not be read",
            Self::NoRoom => "there was no room",
        }
    }
}

impl Kept {
    pub(super) fn has_copy(&self) -> bool {
        matches!(self.body, Body::Copy(_))
    }

    pub(super) fn content(&self) -> Option<Vec<u8>> {
        match &self.body {
            Body::Copy(id) => blobs::exact(id),
            Body::NoCopy { .. } => None,
        }
    }
}

impl State {
    pub(crate) fn kept(&self) -> impl Iterator<Item = (&RelPath, &Kept)> {
        self.files.iter().filter_map(|(file, kept)| Some((file, kept.as_ref()?)))
    }

    pub(crate) fn get(&self, file: &RelPath) -> Option<&Kept> {
        self.files.get(file)?.as_ref()
    }

    pub(super) fn apply(&mut self, entry: &Entry) {
        self.heads.clone_from(&entry.changed.heads);
        self.files.extend(entry.changed.files.clone());
        for file in &entry.gone {
            self.files.remove(file);
        }
    }
}

pub(crate) struct History<'c> {
    corner: &'c Corner,
    entries: Vec<Entry>,
}

impl<'c> History<'c> {
    /// A line that a killed writer left unfinished counts for nothing.
    pub(crate) fn load(corner: &'c Corner) -> Self {
        let log = disk::read(corner.path(LOG)).unwrap_or_default();
        let lines = log.split(|byte| *byte == b'\n');
        Self { corner, entries: lines.filter_map(|it| serde_json::from_slice(it).ok()).collect() }
    }

    /// Oldest first.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn latest(&self) -> State {
        fold(&self.entries)
    }

    pub(crate) fn lost_after(&self, id: u64) -> Result<Vec<RelPath>> {
        let next = self.entries.iter().find(|it| it.id == id + 1).filter(|it| !it.lost.is_empty());
        next.map(|it| it.lost.keys().cloned().collect()).ok_or_else(|| {
            Error::refused(format!("nothing was lost just after checkpoint {id}"))
                .help("name the files to restore")
        })
    }

    /// The state at the checkpoint `id`.
    pub(crate) fn at(&self, id: u64) -> State {
        fold(&self.entries[..self.entries.partition_point(|it| it.id <= id)])
    }

    pub(crate) fn ends_in_a_loss(&self) -> bool {
        self.entries.last().is_some_and(|it| it.session.is_some() && !it.lost.is_empty())
    }

    pub(super) fn append(&self, entry: &Entry) -> Result<()> {
        let written = self.corner.open(LOG)?.write_all(&line(entry));
        written.map_err(Error::io("write", &self.corner.path(LOG)))
    }

    fn last_look(&self) -> SystemTime {
        last_look(self.corner).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    /// Drops the versions that were replaced or last seen before `time`. No checkpoint may be under
    /// way.
    pub(in crate::snapshot) fn forget_before(&mut self, time: SystemTime) -> Result<()> {
        let old = self.entries.iter().take_while(|entry| entry.at < time).count();
        if old == self.entries.len() && self.last_look() < time {
            self.entries.clear();
            return [PRESENT, LOG, LOOKED]
                .iter()
                .try_for_each(|it| fs::remove(&self.corner.path(it)));
        }
        if old < 2 {
            return Ok(());
        }
        let whole = fold(&self.entries[..old]);
        self.entries.drain(..old - 1);
        let first = &mut self.entries[0];
        first.changed = whole;
        first.gone.clear();
        first.lost.clear();
        let log: Vec<_> = self.entries.iter().flat_map(line).collect();
        fs::write(&self.corner.path(LOG), &log, Mode::Plain)
    }

    pub(in crate::snapshot) fn needs(&self) -> Vec<(String, Need)> {
        let id = |kept: &Kept| match &kept.body {
            Body::Copy(id) => Some(id.as_str().to_owned()),
            Body::NoCopy { .. } => None,
        };
        let mut state = State::default();
        let mut needs = Vec::new();
        for entry in &self.entries {
            let replaced = entry.changed.files.keys().chain(&entry.gone);
            needs.extend(
                replaced.filter_map(|file| Some((id(state.get(file)?)?, Need::Until(entry.at)))),
            );
            state.apply(entry);
        }
        let looked = self.last_look();
        needs.extend(state.kept().filter_map(|(_, kept)| Some((id(kept)?, Need::Present(looked)))));
        needs
    }
}

pub(super) fn last_look(corner: &Corner) -> Option<SystemTime> {
    corner.path(LOOKED).metadata().and_then(|it| it.modified()).ok()
}

fn fold(entries: &[Entry]) -> State {
    let mut state = State::default();
    for entry in entries {
        state.apply(entry);
    }
    state
}

/// It starts with the line break, which ends whatever was left unfinished.
fn line(entry: &Entry) -> Vec<u8> {
    [&b"\n"[..], &serde_json::to_vec(entry).expect("keys are text")].concat()
}
