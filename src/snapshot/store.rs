//! The one store of file contents, by their ids. What a commit holds is left to git.

use std::{
    fs::{self as disk, File},
    path::PathBuf,
    time::SystemTime,
};

use super::{
    tree::{self, Tree},
    version::{Content, Form, Version},
};
use crate::{
    base::{
        Error, RelPath, Result,
        blob::{self, BlobId},
        fs::{self, Mode},
        git::Git,
        log,
        root::{self, Root},
        secret,
    },
    state::{local, session::KEPT_FOR},
};

const MOST_BYTES_EACH: u64 = 20 << 20;
/// For one tree. The smallest files are kept first.
const MOST_BYTES_AT_ONCE: u64 = 64 << 20;
/// Under `.piton/local/`, for a command in a sandbox, which cannot write to the user's folder.
pub const LOCAL: &str = "blobs";

/// What a file held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Before {
    Absent,
    Known(Content),
    /// It was too large to keep, or secret.
    Unknown,
}

impl Before {
    pub fn of_text(text: &str) -> Self {
        Self::Known(Content { bytes: text.into(), form: Form::Plain })
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Known(content) = self { Some(&content.bytes) } else { None }
    }
}

fn shared() -> PathBuf {
    root::state_dir().join("blobs")
}

/// Keeps the uncommitted files of `tree`, which is on the disk now. Secrets are never kept.
pub fn keep(root: &Root, tree: &Tree) {
    let mut due = Vec::new();
    for (file, version) in tree.uncommitted() {
        let place = file.under(root.dir());
        match File::open(shared().join(version.id.as_str())) {
            Ok(kept) => _ = kept.set_modified(SystemTime::now()),
            Err(_) => due.extend(place.symlink_metadata().map(|it| (it.len(), place, version))),
        }
    }
    due.retain(|(size, ..)| *size <= MOST_BYTES_EACH);
    due.sort_by_key(|(size, ..)| *size);
    let mut room = MOST_BYTES_AT_ONCE;
    for (size, place, version) in due {
        let Some(left) = room.checked_sub(size) else { break };
        room = left;
        let Some(bytes) = secret::at(&place).is_none().then(|| blob::content(&place)).flatten()
        else {
            continue;
        };
        // It may have changed since the tree was taken.
        let mark = || place.symlink_metadata().ok().map(|it| tree::mark(&it));
        if mark().as_ref() == Some(&version.id) || BlobId::of(&bytes) == version.id {
            log::ok("keep a file", put_as(root, &version.id, &bytes));
        }
    }
}

pub fn put(root: &Root, bytes: &[u8]) -> Result<Version> {
    let id = BlobId::of(bytes);
    put_as(root, &id, bytes).map(|()| Version { id, form: Form::Plain })
}

fn put_as(root: &Root, id: &BlobId, bytes: &[u8]) -> Result<()> {
    let write = |dir: PathBuf| {
        fs::make_private(&dir).map_err(Error::io("create", &dir))?;
        fs::write(&dir.join(id.as_str()), bytes, Mode::Plain)
    };
    write(shared()).or_else(|cause| {
        if root.piton().is_dir() { write(local::prepare(root, LOCAL)?) } else { Err(cause) }
    })
}

/// What `file` held in that version, as a checkout would write it.
pub fn get(root: &Root, file: &RelPath, version: Option<&Version>) -> Before {
    let Some(Version { id, form }) = version else { return Before::Absent };
    let id = id.as_str();
    let kept = || {
        [shared(), local::path(root, LOCAL)]
            .iter()
            .find_map(|dir| fs::read_bounded(&dir.join(id)).ok())
    };
    let committed = || {
        // The nearest repository, which may be a submodule.
        let place = file.under(root.dir());
        let git = Git::enclosing(place.parent()?)?;
        let path = format!("--path={}", RelPath::between(&git.root, &place)?);
        let how: &[&str] = if *form == Form::Link { &["blob"] } else { &["--filters", &path] };
        git.bytes(&[&["cat-file"], how, &[id]].concat()).ok()
    };
    // An id can come from a file that a repository brought along.
    let is_an_id = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    let bytes = is_an_id.then(|| kept().or_else(committed)).flatten();
    bytes.map_or(Before::Unknown, |bytes| Before::Known(Content { bytes, form: *form }))
}

pub(super) fn sweep() {
    let files =
        fs::names_in(&shared()).unwrap_or_default().into_iter().map(|name| shared().join(name));
    for file in files.filter(|file| fs::is_older(file, KEPT_FOR)) {
        log::ok("remove an old file", disk::remove_file(file));
    }
}
