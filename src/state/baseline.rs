//! The project as a session found it, so that the session answers only for its own changes.

use std::{collections::BTreeSet, fs as disk, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    cache,
    copies::{Before, Copies},
    session::{KEPT_FOR, Session},
    tree::{MOST_BYTES, Tree},
};
use crate::base::{RelPath, Result, fs, git::Git, language, root::Root, scratch::Scratch};

const NAME: &str = "baseline";
/// Bytes of uncommitted files, at one session's start.
const MOST_COPIED: u64 = 64 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub tree: Tree,
    /// How long the log of HEAD was.
    moves: usize,
}

fn copies(root: &Root) -> Copies {
    Copies { dir: cache::user_dir(root).join("blobs") }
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
        let copies = copies(root);
        let mut unused = BTreeSet::from_iter(fs::names_in(&copies.dir)?);
        let mut files: Vec<_> =
            self.tree.dirty.iter().filter_map(|(file, id)| Some((id.as_ref()?, file))).collect();
        files.retain(|(_, file)| language::bears_on_tests(file));
        let mut room = MOST_COPIED;
        files.sort();
        files.dedup_by_key(|(id, _)| *id);
        for (id, file) in files.into_iter().filter(|(id, _)| !unused.remove(id.as_str())) {
            room -= copies.keep(&file.under(root.dir()), id, MOST_BYTES.min(room))?;
        }
        for file in unused
            .iter()
            .map(|name| copies.dir.join(name))
            .filter(|file| fs::is_older(file, KEPT_FOR))
        {
            let _ = disk::remove_file(file);
        }
        session.save_for(root, NAME, self)
    }

    pub fn content(&self, root: &Root, file: &RelPath) -> Before {
        if let Some(noted) = self.tree.dirty.get(file) {
            return copies(root).get(noted.as_ref());
        }
        let committed = Git::within(root.dir()).zip(self.tree.head.as_ref());
        committed.map_or(Before::Absent, |(git, head)| Before::at_commit(&git, head, file))
    }

    /// A copy of the project with `changed` put back as they were.
    pub fn restore_copy(&self, root: &Root, changed: &[RelPath]) -> Result<Scratch> {
        let scratch = Scratch::of(root.dir())?;
        for file in changed {
            match self.content(root, file) {
                Before::Bytes(bytes) => scratch.put(file, Some(&bytes))?,
                Before::Absent => scratch.put(file, None)?,
                Before::Unknown => {}
            }
        }
        Ok(scratch)
    }
}
