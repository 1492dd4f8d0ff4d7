//! A project's files at one moment: a commit, and whatever differs from it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::Metadata,
    path::Path,
};

use serde::{Deserialize, Serialize};

use super::{
    store::{self, Before},
    version::{Form, Version},
};
use crate::{
    base::{
        Error, RelPath, Result,
        blob::BlobId,
        fs,
        git::Git,
        git_status::{Entry, Kind, Object, Status},
        log,
        root::Root,
    },
    ecosystem::{files, listing},
    state::cache,
};

/// Past these limits a file is known by its size and time, and is not read.
pub(crate) const MOST_BYTES: u64 = 1 << 20;
const MOST_FILES: usize = 5000;
const MOST_BYTES_IN_ALL: u64 = 256 << 20;
const KNOWN: &str = "hashes.json";

/// `None` stands for no file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub before: Option<Version>,
    pub after: Option<Version>,
}

pub(crate) type Changes = BTreeMap<RelPath, Change>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tree {
    pub head: Option<String>,
    /// From the commit to the disk, in submodules too.
    pub dirty: Changes,
    /// The files and whole folders that git ignores, caches aside.
    pub ignored: BTreeSet<RelPath>,
}

impl Tree {
    pub(crate) fn at(head: Option<String>) -> Self {
        Self { head, ..Self::default() }
    }

    /// Refuses a home or a large folder without git, which is unlikely to be one project.
    pub(crate) fn take(root: &Root) -> Result<Self> {
        let dir = root.dir();
        let status = match Git::within(dir) {
            Some(git) => git.status()?,
            None => all_untracked(listing::few(dir).ok_or_else(|| too_large(dir))?),
        };
        Ok(Self::of(root, &status))
    }

    /// The same, of any size, for a folder that is known to be a project.
    pub(crate) fn take_whole(root: &Root) -> Result<Self> {
        match Git::within(root.dir()) {
            Some(_) => Self::take(root),
            None => Ok(Self::of(root, &all_untracked(listing::files(root.dir())?))),
        }
    }

    pub(crate) fn of(root: &Root, status: &Status) -> Self {
        let has_files = status.entries.iter().any(|it| it.kind != Kind::Ignored);
        let old = has_files.then(|| cache::load(root, KNOWN)).flatten().unwrap_or_default();
        let mut hasher = Hasher { old, ..Hasher::default() };
        let tree = hasher.tree(root.dir(), status);
        if hasher.has_learned {
            cache::save(root, KNOWN, &hasher.known);
        }
        tree
    }

    /// Takes in those of `files` that git ignores.
    pub(crate) fn include<'f>(&mut self, root: &Root, files: impl Iterator<Item = &'f RelPath>) {
        let mut hasher = Hasher::default();
        let is_ignored =
            |file: &&RelPath| file.folders().chain([&***file]).any(|it| self.ignored.contains(it));
        for file in files.filter(is_ignored) {
            let after = hasher.version(&file.under(root.dir()), None);
            self.dirty.entry(file.clone()).or_insert(Change { before: None, after });
        }
    }

    pub(crate) fn uncommitted(&self) -> impl Iterator<Item = (&RelPath, &Version)> {
        self.dirty.iter().filter_map(|(file, change)| Some((file, change.after.as_ref()?)))
    }

    /// What `file` held, as far as the store or the commit has it.
    pub(crate) fn content(&self, root: &Root, file: &RelPath) -> Before {
        let version = match self.dirty.get(file) {
            Some(change) => change.after.clone(),
            None => self.head.as_deref().and_then(|head| committed(root.dir(), head, file)),
        };
        store::get(root, file, version.as_ref())
    }

    /// The files that are not the same in `later`. A commit alone changes none.
    pub(crate) fn changes_to(&self, later: &Self, root: &Path) -> Changes {
        let committed = between(root, self.head.as_deref(), later.head.as_deref());
        let paths: BTreeSet<_> =
            self.dirty.keys().chain(later.dirty.keys()).chain(committed.keys()).collect();
        let change = |path: &RelPath| {
            let [early, commits, late] =
                [&self.dirty, &committed, &later.dirty].map(|it| it.get(path));
            let before = early.map(|it| &it.after).or(commits.or(late).map(|it| &it.before))?;
            let after = late.or(commits).map(|it| &it.after).or(early.map(|it| &it.before))?;
            (before != after && listing::is_own(root, path))
                .then(|| (path.clone(), Change { before: before.clone(), after: after.clone() }))
        };
        paths.into_iter().filter_map(change).collect()
    }

    /// The tree with the reports and lock files that a test run has since left behind. Code that
    /// was edited meanwhile stays as it was here, and so is still a change to be seen.
    pub(crate) fn with_leavings(&self, root: &Root) -> Self {
        let Some(mut after) =
            log::ok("read the project", Self::take(root)).filter(|it| it.head == self.head)
        else {
            return self.clone();
        };
        for file in self
            .changes_to(&after, root.dir())
            .into_keys()
            .filter(|it| files::language_of(it).is_some())
        {
            match self.dirty.get(&file) {
                Some(change) => after.dirty.insert(file, change.clone()),
                None => after.dirty.remove(&file),
            };
        }
        after
    }

    /// Whether `later` differs in more than prose.
    pub(crate) fn has_other_code(&self, later: &Self, root: &Path) -> bool {
        self.changes_to(later, root).keys().any(|file| !files::is_inert(file))
    }
}

fn all_untracked(paths: Vec<String>) -> Status {
    let entries =
        paths.into_iter().map(|path| Entry { path, kind: Kind::Untracked, committed: None });
    Status { entries: entries.collect(), ..Status::default() }
}

pub(super) fn too_large(dir: &Path) -> Error {
    let most = listing::MOST_WITHOUT_GIT;
    Error::unusable(format!("{} has no git, and is a home or has over {most} files", dir.display()))
        .help("run this in a project, after `git init`")
}

fn committed(root: &Path, commit: &str, file: &RelPath) -> Option<Version> {
    let found = committed_under(&Git::within(root)?, commit, file).into_iter();
    found.filter(|(path, _)| path == file).map(|(_, version)| version).next()
}

/// The files that `commit` has at or under `path`.
pub(super) fn committed_under(git: &Git, commit: &str, path: &RelPath) -> Vec<(RelPath, Version)> {
    let path = if path.is_empty() { "." } else { path };
    let listed = git.paths(&["ls-tree", "-r", "-z", "--end-of-options", commit, path]);
    let entry = |line: &String| {
        let (object, path) = line.split_once('\t')?;
        let [mode, "blob", id] = object.split(' ').collect::<Vec<_>>()[..] else { return None };
        Some((RelPath::listed(path)?, Version::committed(&Object::parse(mode, id)?)?))
    };
    log::ok("list a commit", listed).unwrap_or_default().iter().filter_map(entry).collect()
}

/// Each file that two commits hold differently. `None` is the commit before the first.
pub(super) fn between(dir: &Path, from: Option<&str>, to: Option<&str>) -> Changes {
    let mut changes = Changes::new();
    if from == to {
        return changes;
    }
    let Some(git) = Git::within(dir) else { return changes };
    let [from, to] =
        [from, to].map(|it| it.map(str::to_owned).or_else(|| git.empty_tree()).unwrap_or_default());
    let diff = ["diff-tree", "-r", "-z", "--no-renames", "--relative", "--ignore-submodules=none"];
    let listed = git.paths(&[&diff[..], &["--end-of-options", &from, &to]].concat());
    for [meta, path] in log::ok("compare two commits", listed).unwrap_or_default().as_chunks().0 {
        let fields: Vec<_> = meta.trim_start_matches(':').split(' ').collect();
        let (Some(path), [old_mode, new_mode, old, new, _]) = (RelPath::new(path), &fields[..])
        else {
            continue;
        };
        let sides = [Object::parse(old_mode, old), Object::parse(new_mode, new)];
        let [from, to] =
            sides.each_ref().map(|it| it.as_ref().filter(|it| it.is_submodule()).map(|it| &*it.id));
        if Git::starts_at(&path.under(dir)) {
            changes.extend(inside(&path, between(&path.under(dir), from, to)));
        }
        let [before, after] = sides.map(|it| Version::committed(&it?));
        if before != after {
            changes.insert(path, Change { before, after });
        }
    }
    changes
}

fn inside(dir: &RelPath, changes: Changes) -> impl Iterator<Item = (RelPath, Change)> {
    changes.into_iter().filter_map(|(file, change)| Some((dir.join(&file)?, change)))
}

/// The id of a file that is not read.
pub(super) fn mark(metadata: &Metadata) -> BlobId {
    // Files that were copied together can have the same size and time.
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = metadata.created().ok();
    BlobId::exact(format!("{inode:?} {} {:?}", metadata.len(), fs::changed_at(metadata)).as_bytes())
}

/// Reads each file once for as long as its mark stays the same.
#[derive(Default)]
struct Hasher {
    /// By path: the mark, and the id that the file had with it.
    old: BTreeMap<String, (BlobId, BlobId)>,
    known: BTreeMap<String, (BlobId, BlobId)>,
    has_learned: bool,
    files: usize,
    bytes: u64,
}

impl Hasher {
    fn tree(&mut self, dir: &Path, status: &Status) -> Tree {
        let mut tree = Tree::at(status.head.clone());
        for Entry { path, kind, committed } in &status.entries {
            let Some(file) = RelPath::new(path) else { continue };
            let place = file.under(dir);
            if *kind == Kind::Ignored || !listing::is_own(dir, &file) {
                let is_kept = listing::is_own(dir, &file)
                    || files::filling_of(&place) == Some(files::Filling::Packages);
                tree.ignored.extend(is_kept.then_some(file));
            } else if *kind == Kind::Changed && Git::starts_at(&place) {
                let Some(status) =
                    log::ok("read a submodule", Git { root: place.clone() }.status())
                else {
                    continue;
                };
                let recorded = Tree::at(committed.as_ref().map(|it| it.id.clone()));
                tree.dirty.extend(inside(
                    &file,
                    recorded.changes_to(&self.tree(&place, &status), &place),
                ));
            } else {
                // A file that has left the index is listed twice.
                let listed = tree.dirty.remove(&file).and_then(|it| it.before);
                let before = committed.as_ref().and_then(Version::committed).or(listed);
                let after = self.version(&place, before.as_ref());
                if before != after || *kind == Kind::Deleted {
                    tree.dirty.insert(file, Change { before, after });
                }
            }
        }
        tree
    }

    fn version(&mut self, place: &Path, committed: Option<&Version>) -> Option<Version> {
        let metadata =
            place.symlink_metadata().ok().filter(|it| it.is_file() || it.is_symlink())?;
        let form = Form::of(&metadata).or(committed.map(|it| it.form)).unwrap_or(Form::Plain);
        let mark = mark(&metadata);
        if metadata.len() > MOST_BYTES || self.files >= MOST_FILES || self.bytes > MOST_BYTES_IN_ALL
        {
            return Some(Version { id: mark, form });
        }
        self.files += 1;
        self.bytes += metadata.len();
        let key = place.to_string_lossy();
        let remembered = self.old.remove(&*key).filter(|it| it.0 == mark).map(|it| it.1);
        let id =
            remembered.clone().or_else(|| BlobId::of_file(place)).unwrap_or_else(|| mark.clone());
        if fs::changed_at(&metadata).elapsed().is_ok_and(|age| age > fs::SETTLES_IN) {
            self.has_learned |= remembered.is_none();
            self.known.insert(key.into_owned(), (mark, id.clone()));
        }
        Some(Version { id, form })
    }
}
