//! A project's own files, with git or without.

use std::path::Path;

use super::{files, sources::Sources};
use crate::base::{RelPath, Result, git::Git, root::PITON};

/// A folder without git that has more is unlikely to be one project.
pub(crate) const MOST_WITHOUT_GIT: usize = 2000;

/// Every file that is not ignored, Piton's own or a tool's, sorted.
pub(crate) fn own(root: &Path) -> Result<Vec<RelPath>> {
    Ok(own_files(root, files(root)?))
}

/// Every file that is not ignored.
pub(crate) fn files(root: &Path) -> Result<Vec<String>> {
    Git::within(root).map_or_else(|| Ok(walk(root).collect()), |git| git.files())
}

/// The files of a folder without git. `None` if it is a home, or too large to be one project.
pub(crate) fn few(root: &Path) -> Option<Vec<String>> {
    if is_home(root) {
        return None;
    }
    let all: Vec<_> = walk(root).take(MOST_WITHOUT_GIT + 1).collect();
    (all.len() <= MOST_WITHOUT_GIT).then_some(all)
}

/// Whether the folder is the user's home, or holds it.
pub(crate) fn is_home(dir: &Path) -> bool {
    std::env::home_dir().is_some_and(|home| home.starts_with(dir))
}

fn walk(root: &Path) -> impl Iterator<Item = String> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).require_git(false).filter_entry(|entry| {
        entry.file_name() != ".git" && files::filling_of(entry.path()).is_none()
    });
    let files =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| Some(RelPath::between(root, entry.path())?.to_string()))
}

/// Whether the file is neither Piton's own nor a tool's. Projects often forget to ignore those.
pub(crate) fn is_own(root: &Path, path: &str) -> bool {
    !path.split('/').any(|name| [PITON, ".git", ".DS_Store"].contains(&name))
        && !files::is_filled_by_tools(root, path)
}

/// Those of `paths` that are, sorted.
pub(crate) fn own_files(root: &Path, paths: impl IntoIterator<Item = String>) -> Vec<RelPath> {
    let mut files: Vec<_> = paths
        .into_iter()
        .filter_map(|path| RelPath::new(&path))
        .filter(|path| is_own(root, path))
        .collect();
    files.sort();
    files.dedup();
    files
}

/// Each line of the source files and manifests that holds one of `texts`, with its file.
pub(crate) fn search(root: &Path, texts: &[String]) -> Vec<(RelPath, String)> {
    if texts.is_empty() {
        return Vec::new();
    }
    Sources::of(root).lines_with(texts)
}
