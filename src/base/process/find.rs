//! Finding installed programs.

use std::{
    env,
    path::{Path, PathBuf},
};

/// A program that the project has installed for itself, in a folder above `file`.
pub fn in_project(root: &Path, file: &Path, name: &str) -> Option<PathBuf> {
    let folders = file.ancestors().take_while(|dir| dir.starts_with(root));
    let bins = folders.flat_map(|dir| {
        ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts"].map(|bin| dir.join(bin))
    });
    bins.flat_map(|bin| file_names(name).map(move |name| bin.join(name)))
        .find(|program| program.is_file())
}

fn file_names(program: &str) -> impl Iterator<Item = String> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    endings.iter().map(move |ending| format!("{program}{ending}"))
}

/// The first program of this name in a folder that PATH names in full.
pub fn which(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let mut files = env::split_paths(&path)
        .filter(|dir| dir.is_absolute())
        .flat_map(|dir| file_names(name).map(move |name| dir.join(name)));
    files.find(|file| file.is_file())
}
