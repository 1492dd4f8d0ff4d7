//! Where a project's secret files are. Only their paths are noted, so that no hook has to search.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fs as disk,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{checkpoint::Listing, corner::Corner};
use crate::{
    base::{RelPath, git::Git, log, root, secret},
    ecosystem::files,
};

const NOTED: &str = "secret-files.json";
const MOST_ENTRIES: usize = 100_000;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
struct Noted {
    heads: BTreeMap<RelPath, String>,
    /// The ignored folders that have been searched.
    searched: BTreeSet<RelPath>,
    files: BTreeSet<RelPath>,
    /// Committed for tests as they are, so what they hold is no secret.
    fixtures: BTreeSet<RelPath>,
}

/// How much may have changed where git does not look.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Since {
    /// The user has had a turn.
    Prompt,
    Call,
}

/// The project's files that may hold secrets: those that are noted, those that have since appeared
/// in its top folder or in `cwd`, and those among `named`.
pub(crate) fn of(corner: &Corner, cwd: &Path, named: &[PathBuf]) -> BTreeSet<PathBuf> {
    let top = corner.top();
    let noted = corner.load(NOTED).unwrap_or_else(|| save(corner, search(top)));
    let mut files: BTreeSet<_> = noted.files.iter().map(|file| file.under(top)).collect();
    for dir in BTreeSet::from([top, cwd]) {
        files.extend(children(dir).filter(|it| is_named_so(&it.0)).map(|it| it.0));
    }
    files.extend(named.iter().filter(|it| is_named_so(it)).cloned());
    for file in &noted.fixtures {
        files.remove(&file.under(top));
    }
    files
}

/// `listing` is what a checkpoint has just seen, if one could be taken.
pub(crate) fn refresh(corner: &Corner, listing: Option<&Listing>, since: Since) {
    let top = corner.top();
    let old = corner.load::<Noted>(NOTED);
    let Some(listing) = listing.filter(|it| !it.heads.is_empty()) else {
        if old.is_none() || listing.is_some() || since == Since::Prompt {
            save(corner, search(top));
        }
        return;
    };
    let mut noted =
        old.clone().filter(|it| it.heads == listing.heads).unwrap_or_else(|| search(top));
    noted.heads.clone_from(&listing.heads);
    noted.fixtures.retain(|file| !listing.uncommitted.contains(file));
    let listed = listing.uncommitted.iter().chain(&listing.ignored);
    noted.files.extend(listed.filter(|file| secret::may_be(file)).cloned());
    for dir in &listing.ignored {
        let place = dir.under(top);
        let is_due =
            place.is_dir() && (noted.searched.insert(dir.clone()) || since == Since::Prompt);
        if is_due && is_searched(&place) && files::filling_inside(&place).is_none() {
            let found = under(&place, MOST_ENTRIES / 10);
            noted.files.extend(found.iter().filter_map(|it| RelPath::between(top, it)));
        }
    }
    if old.as_ref() != Some(&noted) {
        save(corner, noted);
    }
}

fn save(corner: &Corner, noted: Noted) -> Noted {
    log::ok("note where the secret files are", corner.save(NOTED, &noted));
    noted
}

fn search(top: &Path) -> Noted {
    let files: BTreeSet<_> =
        under(top, MOST_ENTRIES).iter().filter_map(|it| RelPath::between(top, it)).collect();
    let for_tests: Vec<_> = files.iter().map(|it| &**it).filter(|it| is_fixture(it)).collect();
    let fixtures = match Git::within(top) {
        Some(git) if !for_tests.is_empty() => as_committed(&git, &for_tests),
        _ => BTreeSet::new(),
    };
    Noted { files, fixtures, ..Noted::default() }
}

/// Those of `files` that are committed, and unchanged since.
fn as_committed(git: &Git, files: &[&str]) -> BTreeSet<RelPath> {
    let list = |verb: &[&str]| -> BTreeSet<_> {
        let listed = git.paths(&[verb, &["-z", "--name-only", "HEAD", "--"], files].concat());
        listed.unwrap_or_default().iter().filter_map(|it| RelPath::new(it)).collect()
    };
    &list(&["ls-tree"]) - &list(&["diff", "--relative"])
}

/// Whether a committed file at `path` would be there for tests.
pub(crate) fn is_fixture(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    files::is_test(path)
        || path.to_ascii_lowercase().contains("fixture")
        || [".env.test", ".env.testing", ".env.ci"].contains(&name)
}

/// The files under `dir` whose names are those of secret ones, among the `most` nearest entries.
pub(crate) fn under(dir: &Path, most: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut seen = 0;
    let mut folders = VecDeque::from([dir.to_owned()]);
    while seen < most
        && let Some(folder) = folders.pop_front()
    {
        for (path, kind) in children(&folder) {
            seen += 1;
            if !kind.is_dir() {
                found.extend(is_named_so(&path).then_some(path));
            } else if is_searched(&path) {
                folders.push_back(path);
            }
        }
    }
    found
}

fn children(dir: &Path) -> impl Iterator<Item = (PathBuf, disk::FileType)> {
    let entries = disk::read_dir(dir).into_iter().flatten().flatten().take(MOST_ENTRIES / 10);
    entries.filter_map(|entry| Some((entry.path(), entry.file_type().ok()?)))
}

fn is_named_so(path: &Path) -> bool {
    secret::may_be(&path.to_string_lossy())
}

fn is_searched(dir: &Path) -> bool {
    !dir.ends_with(".git") && !dir.ends_with(root::PITON) && files::filling_of(dir).is_none()
}
