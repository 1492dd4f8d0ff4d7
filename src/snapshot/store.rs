//! The contents of a tree's files, by their ids. What a commit holds is left to git.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use super::{
    blobs::{self, Writer},
    corner::Corner,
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
        root::Root,
        secret,
    },
    state::{config::Checkpoints, local, settings::Settings},
};

/// For one tree. The smallest files are kept first.
const MOST_BYTES_AT_ONCE: u64 = 64 << 20;
/// Under `.piton/local/`, for a command in a sandbox, which cannot write to the user's folder.
pub(crate) const LOCAL: &str = "blobs";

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
        Self::Known(Content::of_text(text))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Known(content) = self { Some(&content.bytes) } else { None }
    }
}

/// Keeps the uncommitted files of `tree`, which is on the disk now. Secrets are never kept.
pub(crate) fn keep(root: &Root, tree: &Tree) {
    let ids: Vec<_> = tree.uncommitted().map(|(_, version)| &version.id).collect();
    if ids.is_empty() {
        return;
    }
    let mut store = open(root, &ids);
    let mut due = Vec::new();
    for (file, version) in tree.uncommitted() {
        if !store.as_ref().is_ok_and(|it| it.has(&version.id)) {
            let place = file.under(root.dir());
            due.extend(place.symlink_metadata().map(|it| (it.len(), place, version)));
        }
    }
    let limits = LazyCell::new(|| Settings::load(root).config.checkpoints);
    due.retain(|(size, ..)| *size <= limits.file_bytes());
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
            log::ok("keep a file", put_as(root, &mut store, &limits, &version.id, &bytes));
        }
    }
}

pub(crate) fn put(root: &Root, bytes: &[u8]) -> Result<Version> {
    let id = BlobId::of(bytes);
    let limits = Settings::load(root).config.checkpoints;
    put_as(root, &mut open(root, &[&id]), &limits, &id, bytes)?;
    Ok(Version { id, form: Form::Plain })
}

/// The store, once it knows that the project needs `ids`.
fn open(root: &Root, ids: &[&BlobId]) -> Result<Writer> {
    let store = Writer::open()?;
    Corner::of(root).hold(ids).map(|()| store)
}

fn put_as(
    root: &Root,
    store: &mut Result<Writer>,
    limits: &Checkpoints,
    id: &BlobId,
    bytes: &[u8],
) -> Result<()> {
    let shared = store.as_mut().map_err(|cause| cause.clone()).and_then(|store| {
        let exact = store.add(bytes, limits)?;
        store.alias(id, &exact.ok_or_else(|| Error::refused("the store of kept files is full"))?)
    });
    if shared.is_ok() || !root.piton().is_dir() {
        return shared;
    }
    let dir = local::prepare(root, LOCAL)?;
    fs::make_private(&dir).map_err(Error::io("create", &dir))?;
    fs::write(&dir.join(id.as_str()), bytes, Mode::Plain)
}

/// What `file` held in that version, as a checkout would write it.
pub(crate) fn get(root: &Root, file: &RelPath, version: Option<&Version>) -> Before {
    let Some(Version { id, form }) = version else { return Before::Absent };
    let committed = || {
        // The nearest repository, which may be a submodule.
        let place = file.under(root.dir());
        let git = Git::enclosing(place.parent()?)?;
        let path = format!("--path={}", RelPath::between(&git.root, &place)?);
        let how: &[&str] = if *form == Form::Link { &["blob"] } else { &["--filters", &path] };
        git.bytes(&[&["cat-file"], how, &[id.as_str()]].concat()).ok()
    };
    let bytes = is_an_id(id).then(|| kept(root, id).or_else(committed)).flatten();
    bytes.map_or(Before::Unknown, |bytes| Before::Known(Content::new(bytes, *form)))
}

/// The same for many files, in their order. Git starts once for all that the project's own
/// repository has.
pub(crate) fn get_each(root: &Root, versions: &[(&RelPath, Option<&Version>)]) -> Vec<Before> {
    let git = Git::enclosing(root.dir());
    let mut found: Vec<Option<Before>> = Vec::new();
    let mut asked = Vec::new();
    for (at, (file, version)) in versions.iter().enumerate() {
        let Some(Version { id, form }) = version.filter(|it| is_an_id(&it.id)) else {
            found.push(None);
            continue;
        };
        let content = kept(root, id).map(|bytes| Content::new(bytes, *form));
        if content.is_none()
            && *form != Form::Link
            && let Some(line) = git.as_ref().and_then(|git| git.line_for(&file.under(root.dir())))
        {
            asked.push((at, *form, format!("{} {line}", id.as_str())));
        }
        found.push(content.map(Before::Known));
    }
    if let Some(git) = git
        && !asked.is_empty()
    {
        let lines: Vec<_> = asked.iter().map(|(.., line)| line.as_str()).collect();
        let contents = log::ok("read contents from git", git.checked_out(&lines));
        for ((at, form, _), bytes) in asked.iter().zip(contents.unwrap_or_default()) {
            found[*at] = bytes.map(|bytes| Before::Known(Content::new(bytes, *form)));
        }
    }
    let or_alone = |((file, version), found): (&(&RelPath, Option<&Version>), Option<Before>)| {
        found.unwrap_or_else(|| get(root, file, *version))
    };
    versions.iter().zip(found).map(or_alone).collect()
}

/// Those of these contents that are kept or that git has, up to `most_bytes` each. However many
/// they are, it takes two processes at most.
pub(crate) fn get_all(
    root: &Root,
    ids: BTreeSet<&BlobId>,
    most_bytes: usize,
) -> BTreeMap<BlobId, Vec<u8>> {
    let mut found = BTreeMap::new();
    let mut missing = Vec::new();
    for id in ids.into_iter().filter(|id| is_an_id(id)) {
        match kept(root, id) {
            Some(bytes) if bytes.len() > most_bytes => {}
            Some(bytes) if [BlobId::of, BlobId::exact].iter().any(|sum| sum(&bytes) == *id) => {
                found.insert(id.clone(), bytes);
            }
            _ => missing.push(id.as_str()),
        }
    }
    if !missing.is_empty()
        && let Some(git) = Git::within(root.dir())
    {
        let committed = log::ok("read contents from git", git.blobs(&missing, most_bytes));
        found.extend(committed.into_iter().flatten());
    }
    found
}

/// An id can come from a file that a repository brought along.
fn is_an_id(id: &BlobId) -> bool {
    id.as_str().bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn kept(root: &Root, id: &BlobId) -> Option<Vec<u8>> {
    blobs::read(id).or_else(|| fs::read_bounded(&local::path(root, LOCAL).join(id.as_str())).ok())
}
