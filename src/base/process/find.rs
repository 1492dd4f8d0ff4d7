//! Finding installed programs.

use std::{
    env,
    path::{Path, PathBuf},
};

pub fn in_folder(dir: &Path, program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    endings.iter().map(|ending| dir.join(format!("{program}{ending}"))).find(|file| file.is_file())
}

/// Whether any way of starting `program` from `dir` would find a file. A doubt counts as yes.
pub(crate) fn could_start(dir: &Path, program: &str) -> bool {
    let endings = env::var("PATHEXT").unwrap_or_default();
    let is_there = |ending| dir.join(format!("{program}{ending}")).try_exists().unwrap_or(true);
    endings.split(';').chain([""]).any(is_there) || in_folder(dir, program).is_some()
}

/// The first program of this name in a folder that PATH names in full.
pub(crate) fn which(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).filter(|dir| dir.is_absolute()).find_map(|dir| in_folder(&dir, name))
}
