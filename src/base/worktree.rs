//! A project's own files, with git or without.

use std::path::Path;

use super::{RelPath, Result, git::Git, root::PITON};

/// Folders that tools fill, and that projects often forget to ignore.
const CACHES: [&str; 7] =
    [".git", "node_modules", "__pycache__", ".pytest_cache", ".ruff_cache", ".venv", ".DS_Store"];

/// Every file that is not ignored.
pub fn files(root: &Path) -> Result<Vec<String>> {
    Git::within(root).map_or_else(|| Ok(walk(root, root)), |git| git.files())
}

/// The files under `dir` that its ignore files let through, named from `root`.
pub fn walk(root: &Path, dir: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.hidden(false)
        .require_git(false)
        .filter_entry(|entry| CACHES.iter().all(|name| entry.file_name() != *name));
    let files =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.filter_map(|entry| Some(RelPath::between(root, entry.path())?.to_string())).collect()
}

/// `paths` without Piton's own files and without caches.
pub fn own_files(root: &Path, paths: Vec<String>) -> Vec<RelPath> {
    let is_cache = |path: &RelPath| {
        path.split('/').any(|name| name == PITON || CACHES.contains(&name))
            || path.folders().any(|folder| {
                folder.ends_with("target") && root.join(folder).join("CACHEDIR.TAG").exists()
            })
    };
    let mut files: Vec<_> =
        paths.iter().filter_map(|path| RelPath::new(path)).filter(|path| !is_cache(path)).collect();
    files.sort();
    files.dedup();
    files
}
