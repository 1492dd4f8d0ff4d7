//! Finds a project's uncommitted files, and puts the new contents into the store.

use std::{
    collections::BTreeMap,
    fs::Metadata,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::history::{Body, Kept, State, Why};
use crate::{
    base::{
        RelPath, Result,
        blob::{self, BlobId},
        fs,
        git::Git,
        git_status::{Entry, Kind},
        log, odd_names, secret,
    },
    ecosystem::{files, listing},
    snapshot::{blobs::Writer, corner::Corner, tree, version::Form},
    state::config::Checkpoints,
};

const HIDDEN: &str = "hidden.json";

/// What git lists, in submodules and nested checkouts too.
#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub heads: BTreeMap<RelPath, String>,
    pub uncommitted: Vec<RelPath>,
    /// Files and whole folders.
    pub ignored: Vec<RelPath>,
}

/// The last checkpoint, so that a file is read only when it has changed. It can be made again.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Latest {
    /// Of the log that ends in this state.
    pub log_bytes: u64,
    pub state: State,
    /// Of the files that were old enough for any later change to show in their mark.
    pub marks: BTreeMap<RelPath, BlobId>,
}

impl Listing {
    /// Where git is missing or refuses the repository, the folder counts as one without it.
    pub(super) fn of(corner: &Corner) -> Result<Self> {
        let top = corner.top();
        let mut listing = Self::default();
        let is_repository = Git::starts_at(top) && !listing::is_home(top);
        match is_repository.then(|| listing.add(top, &RelPath::default())) {
            Some(Ok(())) => listing.uncommitted.extend(hidden(corner)),
            other => {
                let fault = || other.and_then(Result::err).unwrap_or_else(|| tree::too_large(top));
                let files = listing::few(top).ok_or_else(fault)?;
                listing.uncommitted = files.iter().filter_map(|it| RelPath::new(it)).collect();
            }
        }
        // A plan is work too. What is local to it can be made again.
        listing.uncommitted.retain(|file| {
            !file.contains(".piton/local/") && !file.name().starts_with(fs::STAGED_PREFIX)
        });
        listing.uncommitted.sort();
        listing.uncommitted.dedup();
        Ok(listing)
    }

    fn add(&mut self, top: &Path, dir: &RelPath) -> Result<()> {
        let status = Git { root: dir.under(top) }.status()?;
        self.heads.extend(status.head.map(|head| (dir.clone(), head)));
        for Entry { path, kind, .. } in status.entries {
            let Some(file) = dir.join(&odd_names::tamed(&path)) else { continue };
            if kind == Kind::Ignored {
                // It gets no copy, but its loss is told.
                if secret::classify(&file, || secret::head(&file.under(top))).is_some()
                    && file.under(top).is_file()
                {
                    self.uncommitted.push(file.clone());
                }
                self.ignored.push(file);
            } else if kind != Kind::Untracked || !files::is_filled_by_tools(top, &file) {
                let place = file.under(top);
                if Git::starts_at(&place) && !place.is_symlink() {
                    log::ok("read a repository within", self.add(top, &file));
                } else {
                    self.uncommitted.push(file);
                }
            }
        }
        Ok(())
    }
}

/// The files whose edits git has been told to overlook. They are listed anew when the index changes.
fn hidden(corner: &Corner) -> Vec<RelPath> {
    let git = Git { root: corner.top().to_owned() };
    let Ok(index) = git.own_dir().join("index").metadata().map(|it| tree::mark(&it)) else {
        return Vec::new();
    };
    if let Some((_, files)) = corner.load::<(BlobId, _)>(HIDDEN).filter(|it| it.0 == index) {
        return files;
    }
    let listed = git.paths(&["ls-files", "-z", "-v"]).unwrap_or_default();
    let marked =
        listed.iter().filter_map(|it| RelPath::listed(it.strip_prefix(['h', 's', 'S'])?.get(1..)?));
    // A sparse checkout marks the files that it leaves out.
    let files: Vec<_> = marked.filter(|file| file.under(corner.top()).is_file()).collect();
    log::ok("note the hidden files", corner.save(HIDDEN, &(index, &files)));
    files
}

/// A file that has to be read.
pub(super) struct Due {
    file: RelPath,
    place: PathBuf,
    metadata: Metadata,
}

/// The present as far as `last` tells it, and the files for which it does not, smallest first.
pub(super) fn sort_out(top: &Path, listing: &Listing, last: &Latest) -> (Latest, Vec<Due>) {
    let mut now = Latest { log_bytes: last.log_bytes, ..Latest::default() };
    let mut due = Vec::new();
    now.state.heads.clone_from(&listing.heads);
    for file in &listing.uncommitted {
        let place = file.under(top);
        let Some(metadata) =
            place.symlink_metadata().ok().filter(|it| it.is_file() || it.is_symlink())
        else {
            now.state.files.insert(file.clone(), None);
            continue;
        };
        let mark = tree::mark(&metadata);
        match last.state.get(file) {
            Some(kept) if last.marks.get(file) == Some(&mark) => {
                now.state.files.insert(file.clone(), Some(kept.clone()));
                now.marks.insert(file.clone(), mark);
            }
            _ => due.push(Due { file: file.clone(), place, metadata }),
        }
    }
    due.sort_by_key(|it| it.metadata.len());
    (now, due)
}

impl Due {
    /// What it could add to the store.
    pub(super) fn bytes(&self, limits: &Checkpoints) -> u64 {
        Some(self.metadata.len()).filter(|it| *it <= limits.file_bytes()).unwrap_or(0)
    }

    /// Adds it to `now`, with the author that `last` has for it.
    pub(super) fn keep(
        self,
        store: &mut Writer,
        limits: &Checkpoints,
        last: &State,
        now: &mut Latest,
    ) {
        let is_settled =
            fs::changed_at(&self.metadata).elapsed().is_ok_and(|it| it > fs::SETTLES_IN);
        let body = match self.copy(store, limits) {
            Ok(id) => Body::Copy(id),
            Err(why) => Body::NoCopy { why, bytes: self.metadata.len() },
        };
        if is_settled && !matches!(body, Body::NoCopy { why: Why::Large, .. }) {
            now.marks.insert(self.file.clone(), tree::mark(&self.metadata));
        }
        let form = Form::of(&self.metadata).unwrap_or(Form::Plain);
        let mode = if form == Form::Link { None } else { fs::permission_bits(&self.metadata) };
        let by = last.get(&self.file).and_then(|it| it.by.clone());
        now.state.files.insert(self.file, Some(Kept { body, form, mode, by }));
    }

    fn copy(&self, store: &mut Writer, limits: &Checkpoints) -> std::result::Result<BlobId, Why> {
        if self.metadata.len() > limits.file_bytes() {
            return Err(Why::Large);
        }
        if self.metadata.is_file()
            && secret::may_be(&self.place.to_string_lossy())
            && secret::at(&self.place).is_some()
        {
            return Err(Why::Secret);
        }
        let bytes = blob::content(&self.place).ok_or(Why::Unreadable)?;
        log::ok("keep a file", store.add(&bytes, limits)).flatten().ok_or(Why::NoRoom)
    }
}
