//! A project's files at one moment: a commit, and whatever differs from it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs as disk,
};

use serde::{Deserialize, Serialize};

use super::cache;
use crate::base::{
    RelPath,
    blob::{BlobId, Hashes},
    fs,
    git::Git,
    git_status::{Entry, Kind, Status},
    language,
    root::Root,
    worktree,
};

/// Past these limits a file is known by its size and time, and is not read.
pub const MOST_BYTES: u64 = 1 << 20;
const MOST_FILES: usize = 5000;
const KNOWN: &str = "hashes.json";

/// Each file's size and time, with the hash that it had then.
type Known = BTreeMap<String, ((u64, u128), BlobId)>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tree {
    pub head: Option<String>,
    pub dirty: Hashes,
}

impl Tree {
    /// `None` for a large folder without git, which is unlikely to be one project.
    pub fn take(root: &Root) -> Option<Self> {
        Some(Self::of(root, &status(root)?))
    }

    /// Does `work` while it waits for git.
    pub fn take_during<T>(root: &Root, work: impl FnOnce() -> T) -> (T, Option<Self>) {
        std::thread::scope(|scope| {
            let tree = scope.spawn(|| Self::take(root));
            (work(), tree.join().ok().flatten())
        })
    }

    pub fn of(root: &Root, status: &Status) -> Self {
        let old: Known =
            status.entries.first().and_then(|_| cache::load(root, KNOWN)).unwrap_or_default();
        let (mut tree, mut known) =
            (Self { head: status.head.clone(), dirty: Hashes::new() }, Known::new());
        let mut has_learned = false;
        for Entry { path, kind } in &status.entries {
            let Some(file) = RelPath::new(path).filter(|file| worktree::is_own(root.dir(), file))
            else {
                continue;
            };
            let place = file.under(root.dir());
            let id = disk::symlink_metadata(&place).ok().filter(|it| !it.is_dir()).and_then(
                |metadata| {
                    let changed = fs::changed_at(&metadata);
                    let mark = (
                        metadata.len(),
                        changed.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos(),
                    );
                    if mark.0 > MOST_BYTES
                        || status.entries.len() > MOST_FILES
                        || !language::bears_on_tests(path)
                    {
                        return Some(BlobId::of(format!("{mark:?}").as_bytes()));
                    }
                    let remembered = old.get(path).filter(|it| it.0 == mark).map(|it| it.1.clone());
                    let id = remembered.clone().or_else(|| BlobId::of_file(&place))?;
                    if changed.elapsed().is_ok_and(|age| age > fs::SETTLES_IN) {
                        has_learned |= remembered.is_none();
                        known.insert(path.clone(), (mark, id.clone()));
                    }
                    Some(id)
                },
            );
            match (kind, &id) {
                (Kind::Changed(committed), Some(id)) if committed == id.as_str() => {}
                (Kind::Untracked, None) => {}
                _ => _ = tree.dirty.insert(file, id),
            }
        }
        if has_learned {
            cache::save(root, KNOWN, &known);
        }
        tree
    }

    /// The files that bear on tests and are not the same in `later`. A commit alone changes none.
    pub fn differences(&self, later: &Self, root: &Root) -> Vec<RelPath> {
        let committed = self.committed_between(later, root);
        let paths: BTreeSet<_> =
            self.dirty.keys().chain(later.dirty.keys()).chain(committed.keys()).collect();
        let differs = |path: &&RelPath| {
            let [then, now] = [(self, 0), (later, 1)].map(|(tree, side)| {
                let own = tree.dirty.get(*path).map(|id| id.as_ref().map(BlobId::as_str));
                own.or_else(|| committed.get(*path).map(|ids| ids[side].as_deref()))
            });
            then != now
        };
        let matters =
            |path: &&RelPath| language::bears_on_tests(path) && worktree::is_own(root.dir(), path);
        paths.into_iter().filter(differs).filter(matters).cloned().collect()
    }

    /// Each file that the two commits hold differently, with its blob in each.
    fn committed_between(
        &self,
        later: &Self,
        root: &Root,
    ) -> BTreeMap<RelPath, [Option<String>; 2]> {
        let Some(git) = Git::within(root.dir()).filter(|_| self.head != later.head) else {
            return BTreeMap::new();
        };
        let or_empty =
            |head: &Option<String>| head.clone().or_else(|| git.empty_tree()).unwrap_or_default();
        let (from, to) = (or_empty(&self.head), or_empty(&later.head));
        let diff = [
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--relative",
            "--ignore-submodules",
            &from,
            &to,
        ];
        let entry = |[meta, path]: &[String; 2]| {
            let id = |n| {
                meta.split(' ')
                    .nth(n)
                    .filter(|id| !id.trim_matches('0').is_empty())
                    .map(str::to_owned)
            };
            Some((RelPath::new(path)?, [id(2), id(3)]))
        };
        git.paths(&diff).unwrap_or_default().as_chunks().0.iter().filter_map(entry).collect()
    }
}

/// Without git, every file is untracked.
fn status(root: &Root) -> Option<Status> {
    match Git::within(root.dir()) {
        Some(git) => git.status().ok(),
        None => {
            let entries = worktree::few(root.dir())?
                .into_iter()
                .map(|path| Entry { path, kind: Kind::Untracked });
            Some(Status { entries: entries.collect(), ..Status::default() })
        }
    }
}
