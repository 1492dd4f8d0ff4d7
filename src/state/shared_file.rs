//! The files that both people and Piton edit: settings, memory and the map.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use super::local;
use crate::base::{
    Error, Result, fs,
    root::{self, Root},
    swap::{self, Swap},
};

const LOCK: &str = "edit.lock";
const MOST_TRIES: usize = 50;

pub(crate) struct SharedFile<'a> {
    pub path: PathBuf,
    /// `None` for a file of the user's.
    project: Option<&'a Root>,
}

impl<'a> SharedFile<'a> {
    /// A link in a repository must not lead to a file outside `.piton/`.
    pub(crate) fn of_project(root: &'a Root, name: &str) -> Result<Self> {
        Ok(Self { path: root.writable(name)?, project: Some(root) })
    }

    pub(crate) fn of_user(name: &str) -> Result<Self> {
        Ok(Self { path: fs::resolve(&root::config_dir()?.join(name))?, project: None })
    }

    /// `change` gets the text as it was saved, or else `blank`. It is called again if
    /// somebody else writes in between.
    pub(crate) fn edit<T>(
        &self,
        blank: &str,
        mut change: impl FnMut(&mut String) -> Result<T>,
    ) -> Result<T> {
        let mut lock = None;
        for _ in 0..MOST_TRIES {
            let saved = fs::read_verbatim(&self.path)?;
            let mut text = saved.as_deref().unwrap_or(blank).to_owned();
            let outcome = change(&mut text)?;
            if saved.as_ref() == Some(&text) {
                return Ok(outcome);
            }
            // Not sooner, or a refused change would make a `.piton/`.
            if lock.is_none() {
                lock = Some(self.project.map_or_else(lock_users, lock_projects)?);
            }
            let swap = match saved.as_deref() {
                Some(old) if text.starts_with(old) => {
                    swap::append(&self.path, old, &text[old.len()..])?
                }
                old => swap::text(&self.path, old, &text)?,
            };
            if swap == Swap::Done {
                return Ok(outcome);
            }
        }
        let file = fs::shown(&self.path);
        Err(Error::refused(format!(
            "another program keeps writing to {file}, so it was left alone"
        ))
        .help("try again when that has ended"))
    }
}

/// Piton edits none of the project's shared files until this is dropped.
pub(crate) fn lock_projects(root: &Root) -> Result<File> {
    hold(local::open(root, LOCK)?, &root.piton())
}

fn lock_users() -> Result<File> {
    let dir = root::state_dir();
    let lock = fs::make_private(&dir).and_then(|()| File::create(dir.join(LOCK)));
    hold(lock.map_err(Error::io("write", &dir))?, &dir)
}

fn hold(lock: File, dir: &Path) -> Result<File> {
    lock.lock().map_err(Error::io("lock", dir)).map(|()| lock)
}
