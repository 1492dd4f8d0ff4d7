//! What a session has changed in a project, so that it answers only for that.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use super::{
    author::Turn,
    moves::Moves,
    store::{self, Before},
    tree::{Change, Tree},
    version::Version,
};
use crate::{
    base::{RelPath, Result, git::Git, root::Root},
    ecosystem::files,
    state::session::Session,
};

pub(super) const NAME: &str = "baseline";

/// Where a piece of work started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Start {
    /// Each file that the work has changed, as it was before. `None` for a new one.
    pub originals: BTreeMap<RelPath, Option<Version>>,
    /// Ignored files are not kept, so all that is known of them is whether they changed after this.
    pub time: SystemTime,
    pub ignored: BTreeSet<RelPath>,
    pub head: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub start: Start,
    /// The same as the start's originals, since the session's tests were last seen to run.
    #[serde(default)]
    since_run: BTreeMap<RelPath, Option<Version>>,
    /// The project when the session last looked.
    pub seen: Tree,
    pub seen_at: SystemTime,
    /// How often others' changes have come in, and made what was known of the start out of date.
    pub epoch: u32,
    began: SystemTime,
}

impl Start {
    pub fn files(&self) -> Vec<RelPath> {
        self.originals.keys().cloned().collect()
    }

    pub fn original(&self, root: &Root, file: &RelPath) -> Before {
        self.originals.get(file).map_or(Before::Unknown, |it| store::get(root, file, it.as_ref()))
    }

    /// The same for many of its files at once, in their order.
    pub(crate) fn originals_of<'f>(
        &self,
        root: &Root,
        files: impl Iterator<Item = &'f RelPath>,
    ) -> Vec<Before> {
        let versions: Vec<_> = files.map(|file| (file, self.originals[file].as_ref())).collect();
        store::get_each(root, &versions)
    }
}

impl Baseline {
    /// `tree` was on the disk at `time`.
    pub(crate) fn new(tree: Tree, time: SystemTime) -> Self {
        let ignored = tree.ignored.clone();
        let head = tree.head.clone();
        let start = Start { originals: BTreeMap::new(), time, ignored, head };
        Self { start, since_run: BTreeMap::new(), seen: tree, seen_at: time, epoch: 0, began: time }
    }

    pub(crate) fn recorded(session: &Session, root: &Root) -> Option<Self> {
        session.load_for(root, NAME)
    }

    /// For a session whose start was not seen here, the checked-out commit stands in.
    pub(crate) fn of(session: &Session, root: &Root) -> Self {
        Self::recorded(session, root).unwrap_or_else(|| {
            let head = Git::within(root.dir()).and_then(|git| git.head());
            Self::new(Tree::at(head), session.turn_began().unwrap_or_else(SystemTime::now))
        })
    }

    pub(crate) fn save(&self, session: &Session, root: &Root) -> Result<()> {
        store::keep(root, &self.seen);
        session.save_for(root, NAME, self)
    }

    /// What `file` held before the session touched it.
    pub(crate) fn original(&self, root: &Root, file: &RelPath) -> Before {
        match self.start.originals.get(file) {
            Some(version) => store::get(root, file, version.as_ref()),
            None => self.seen.content(root, file),
        }
    }

    /// The start of the session's work together with all that has changed since the last look.
    pub(crate) fn start_of_all(mut self, root: &Root, now: &Tree) -> Start {
        for (file, change) in self.seen.changes_to(now, root.dir()) {
            self.start.originals.entry(file).or_insert(change.before);
        }
        self.start
    }

    /// Takes in what has changed since the last look, and returns the session's part of it.
    pub(crate) fn advance(&mut self, session: &Session, root: &Root, now: Tree) -> Vec<RelPath> {
        let changes = self.seen.changes_to(&now, root.dir());
        let mut own = Vec::new();
        if self.start.originals.is_empty() {
            self.start.time = session.turn_began().map_or(self.seen_at, |it| it.max(self.seen_at));
            self.start.ignored = self.seen.ignored.clone();
        }
        let moves = Moves::between(root, &self.seen, &now, self.began, self.start.head.as_deref());
        // A rebase can bring back the very file that was last seen, on top of another original.
        for (file, original) in moves.iter().flat_map(|it| &it.originals) {
            if self.start.originals.contains_key(file) || changes.contains_key(file) {
                self.start.originals.insert(file.clone(), original.clone());
                self.since_run.remove(file);
            }
        }
        let turn = (!changes.is_empty()).then(|| Turn::of(session, root));
        for (file, Change { before, after }) in changes {
            let was_brought = moves.as_ref().is_some_and(|it| it.brought.contains(&file));
            let is_its_doing =
                |turn: &Turn| if was_brought { turn.edited(&file) } else { turn.wrote(&file) };
            if turn.as_ref().is_some_and(is_its_doing) {
                for originals in [&mut self.start.originals, &mut self.since_run] {
                    if *originals.entry(file.clone()).or_insert(before.clone()) == after {
                        originals.remove(&file);
                    }
                }
                own.push(file);
            } else {
                self.start.originals.remove(&file);
                self.since_run.remove(&file);
                self.epoch += u32::from(!files::is_inert(&file));
            }
        }
        self.see(now);
        own
    }

    /// Where the work stood when its tests were last seen to run.
    pub(crate) fn witnessed(&self) -> Start {
        Start { originals: self.since_run.clone(), ..self.start.clone() }
    }

    /// Where the work stood at `tree`, in the files that it still has changed. A scratch file that
    /// it has since deleted is not one of those.
    pub(crate) fn since(&self, root: &Root, tree: &Tree) -> Start {
        let mut changes = tree.changes_to(&self.seen, root.dir());
        changes.retain(|file, _| self.start.originals.contains_key(file));
        let originals = changes.into_iter().map(|(file, it)| (file, it.before)).collect();
        Start { originals, ..self.start.clone() }
    }

    pub(crate) fn witness(&mut self) {
        self.since_run.clear();
    }

    /// Takes `now` as seen, with whatever changed as nobody's doing: a formatter's, or a test run's.
    pub(crate) fn see(&mut self, now: Tree) {
        self.seen = now;
        self.seen_at = SystemTime::now();
    }
}
