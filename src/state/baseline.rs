//! The project as a session found it, so that the session answers only for its own changes.

use std::{collections::BTreeSet, fs as disk, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    cache,
    session::{KEPT_FOR, Session},
    tree::{MOST_BYTES, Tree},
};
use crate::base::{
    Error, RelPath, Result,
    blob::{self, BlobId},
    fs::{self, Mode},
    git::Git,
    language,
    root::Root,
    scratch::Scratch,
    secret,
};

const NAME: &str = "baseline";
/// Bytes of uncommitted files, at one session's start.
const MOST_COPIED: u64 = 64 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub tree: Tree,
    /// How long the log of HEAD was.
    moves: usize,
}

/// What a file held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Before {
    Absent,
    Bytes(Vec<u8>),
    /// It was too large to keep, or secret.
    Unknown,
}

fn blobs(root: &Root) -> PathBuf {
    cache::user_dir(root).join("blobs")
}

fn head_log(root: &Root) -> Option<PathBuf> {
    Git::enclosing(root.dir()).map(|git| git.own_dir().join("logs/HEAD"))
}

impl Baseline {
    /// Makes `tree`, which is on the disk now, the session's baseline.
    pub fn set(session: &Session, root: &Root, tree: Tree) -> Result<Self> {
        let moves =
            head_log(root).and_then(|log| log.metadata().ok()).map_or(0, |it| it.len() as usize);
        let baseline = Self { tree, moves };
        baseline.store(session, root)?;
        Ok(baseline)
    }

    pub fn at(head: Option<String>) -> Self {
        Self { tree: Tree { head, ..Tree::default() }, moves: 0 }
    }

    pub fn recorded(session: &Session, root: &Root) -> Option<Self> {
        session.load_for(root, NAME)
    }

    /// For a session whose start was not seen here, the checked-out commit stands in.
    pub fn of(session: &Session, root: &Root) -> Result<Self> {
        let Some(mut baseline) = Self::recorded(session, root) else {
            let head = Git::within(root.dir()).and_then(|git| git.head());
            return Self::set(session, root, Self::at(head).tree);
        };
        // What a checkout or a pull brings is other people's work.
        let log = head_log(root).and_then(|log| disk::read(log).ok()).unwrap_or_default();
        for line in String::from_utf8_lossy(log.get(baseline.moves..).unwrap_or_default()).lines() {
            if let [from, to, ..] = line.split(' ').collect::<Vec<_>>()[..]
                && from != to
                && ["\tcheckout:", "\tpull"].iter().any(|action| line.contains(action))
            {
                baseline.tree.head = Some(to.to_owned());
            }
        }
        Ok(baseline)
    }

    /// Takes in `files` as they are in `now`, because someone else changed them.
    pub fn absorb(
        &mut self,
        session: &Session,
        root: &Root,
        now: &Tree,
        files: &[RelPath],
    ) -> Result<()> {
        self.tree.dirty.extend(
            files.iter().filter_map(|file| Some((file.clone(), now.dirty.get(file)?.clone()))),
        );
        self.store(session, root)
    }

    fn store(&self, session: &Session, root: &Root) -> Result<()> {
        let dir = blobs(root);
        let mut unused = BTreeSet::from_iter(fs::names_in(&dir)?);
        let mut files: Vec<_> =
            self.tree.dirty.iter().filter_map(|(file, id)| Some((id.as_ref()?, file))).collect();
        files.retain(|(_, file)| language::bears_on_tests(file));
        let mut room = MOST_COPIED;
        files.sort();
        files.dedup_by_key(|(id, _)| *id);
        for (id, file) in files.into_iter().filter(|(id, _)| !unused.remove(id.as_str())) {
            let place = file.under(root.dir());
            let size = place.metadata().map_or(u64::MAX, |it| it.len());
            let may_keep = size <= MOST_BYTES.min(room) && secret::at(&place).is_none();
            room -= if may_keep { size } else { 0 };
            if let Some(bytes) =
                may_keep.then(|| blob::content(&place)).flatten().filter(|it| BlobId::of(it) == *id)
            {
                fs::make_private(&dir).map_err(Error::io("create", &dir))?;
                fs::write(&dir.join(id.as_str()), &bytes, Mode::Plain)?;
            }
        }
        for file in
            unused.iter().map(|name| dir.join(name)).filter(|file| fs::is_older(file, KEPT_FOR))
        {
            let _ = disk::remove_file(file);
        }
        session.save_for(root, NAME, self)
    }

    pub fn content(&self, root: &Root, file: &RelPath) -> Before {
        match (self.tree.dirty.get(file), &self.tree.head) {
            (Some(Some(id)), _) => {
                disk::read(blobs(root).join(id.as_str())).map_or(Before::Unknown, Before::Bytes)
            }
            (None, Some(head)) => Git::within(root.dir())
                .and_then(|git| git.show(head, file))
                .map_or(Before::Absent, Before::Bytes),
            (Some(None), _) | (None, None) => Before::Absent,
        }
    }

    /// A copy of the project with `changed` put back as they were.
    pub fn restore_copy(&self, root: &Root, changed: &[RelPath]) -> Result<Scratch> {
        let scratch = Scratch::of(root.dir())?;
        for file in changed {
            // A link in the copy may lead back to the live tree.
            let Ok(place) = fs::confine(&scratch.dir, file) else { continue };
            match self.content(root, file) {
                Before::Bytes(bytes) => fs::rewrite(&place, &bytes)?,
                Before::Absent => _ = disk::remove_file(place),
                Before::Unknown => {}
            }
        }
        Ok(scratch)
    }
}

impl Before {
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}
