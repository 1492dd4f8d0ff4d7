//! Finding installed programs.

use std::{
    env,
    path::{Path, PathBuf},
};

pub fn in_folder(dir: &Path, program: &str) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    endings.iter().map(|ending| dir.join(format!("{program}{ending}"))).find(|file| file.is_file())
}

/// The first program of this name in a folder that PATH names in full.
pub fn which(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).filter(|dir| dir.is_absolute()).find_map(|dir| in_folder(&dir, name))
}
