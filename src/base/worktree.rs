//! A project's own files, with git or without.

use std::path::Path;

use super::{RelPath, Result, git::Git, root::PITON};

/// Folders that tools fill, and that projects often forget to ignore.
const CACHES: [&str; 7] =
    [".git", "node_modules", "__pycache__", ".pytest_cache", ".ruff_cache", ".venv", ".DS_Store"];

/// Every file that is not ignored, Piton's own or in a cache, sorted.
pub fn own(root: &Path) -> Result<Vec<RelPath>> {
    Ok(own_files(root, files(root)?))
}

/// Every file that is not ignored.
pub fn files(root: &Path) -> Result<Vec<String>> {
    Git::within(root).map_or_else(|| Ok(walk(root, root)), |git| git.files())
}

/// The files under `dir` that its ignore files let through, named from `root`.
pub fn walk(root: &Path, dir: &Path) -> Vec<String> {
    entries(root, dir).collect()
}

/// The files under `folder`, ignored or not, named from `root`.
pub fn every_file(root: &Path, folder: &str) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(root.join(folder)).standard_filters(false).build();
    let files = walk.flatten().filter(|entry| entry.path().is_file());
    files.filter_map(|entry| Some(RelPath::between(root, entry.path())?.to_string())).collect()
}

/// The files of a folder without git. `None` if it is a home, or too large to be one project.
pub fn few(root: &Path) -> Option<Vec<String>> {
    const MOST: usize = 2000;
    let is_home = std::env::home_dir().is_some_and(|home| home.starts_with(root));
    (!is_home)
        .then(|| entries(root, root).take(MOST + 1).collect::<Vec<_>>())
        .filter(|all| all.len() <= MOST)
}

fn entries<'r>(root: &'r Path, dir: &Path) -> impl Iterator<Item = String> + use<'r> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.hidden(false)
        .require_git(false)
        .filter_entry(|entry| CACHES.iter().all(|name| entry.file_name() != *name));
    let files =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| Some(RelPath::between(root, entry.path())?.to_string()))
}

/// Whether the file is neither Piton's own nor in a cache.
pub fn is_own(root: &Path, path: &RelPath) -> bool {
    let is_build = |folder: &str| {
        folder.ends_with("target") && root.join(folder).join("CACHEDIR.TAG").exists()
    };
    !path.split('/').any(|name| name == PITON || CACHES.contains(&name))
        && !path.folders().any(is_build)
}

/// Those of `paths` that are, sorted.
pub fn own_files(root: &Path, paths: Vec<String>) -> Vec<RelPath> {
    let mut files: Vec<_> = paths
        .iter()
        .filter_map(|path| RelPath::new(path))
        .filter(|path| is_own(root, path))
        .collect();
    files.sort();
    files.dedup();
    files
}
