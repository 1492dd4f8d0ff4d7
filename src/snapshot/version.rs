//! One file at one moment: how it is known, what it holds, and putting that in place.

use std::{collections::BTreeMap, fs as disk, path::Path};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::base::{
    Error, RelPath, Result,
    blob::{self, BlobId},
    fs::{self, Mode},
    git_status::Object,
    odd_names,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Plain,
    Executable,
    Link,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub id: BlobId,
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Content {
    /// Shared among its clones.
    pub bytes: Bytes,
    pub form: Form,
}

/// For each file, what it holds. `None` is no file.
pub(crate) type Contents = BTreeMap<RelPath, Option<Content>>;

impl Form {
    /// `None` for a file on a system that keeps no executable bit.
    pub fn of(metadata: &disk::Metadata) -> Option<Self> {
        if metadata.is_symlink() {
            return Some(Self::Link);
        }
        Mode::of(metadata)
            .map(|mode| if mode == Mode::Plain { Self::Plain } else { Self::Executable })
    }
}

impl Version {
    /// `None` for a submodule.
    pub fn committed(object: &Object) -> Option<Self> {
        let form = match object.mode {
            _ if object.is_submodule() => return None,
            0o120_000 => Form::Link,
            0o100_755 => Form::Executable,
            _ => Form::Plain,
        };
        Some(Self { id: BlobId::from_git(&object.id), form })
    }
}

impl Content {
    pub fn new(bytes: Vec<u8>, form: Form) -> Self {
        Self { bytes: bytes.into(), form }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self::new(text.into(), Form::Plain)
    }

    pub fn read(path: &Path) -> Option<Self> {
        let form = Form::of(&path.symlink_metadata().ok()?).unwrap_or(Form::Plain);
        Some(Self::new(blob::content(path)?, form))
    }
}

/// Nothing is written through a link that leads out of `root`.
pub(crate) fn put(root: &Path, files: &Contents) -> Result<()> {
    let (removed, written): (Vec<_>, Vec<_>) =
        files.iter().partition(|(_, content)| content.is_none());
    // Removals first: a file may take the place of their folder.
    for (file, content) in removed.into_iter().chain(written) {
        let path = fs::confine(root, &file.parent())?.join(odd_names::path(file.name()));
        let present = path.symlink_metadata().ok();
        match content {
            None if present.as_ref().is_some_and(|it| !it.is_dir()) => {
                fs::remove(&path)?;
                let folders = path.ancestors().skip(1).take_while(|dir| *dir != root);
                folders.take_while(|dir| disk::remove_dir(dir).is_ok()).for_each(drop);
            }
            None => {}
            Some(Content { bytes, form: Form::Link }) => {
                fs::remove(&path)?;
                fs::link(&odd_names::path(&odd_names::text(bytes)), &path)
                    .map_err(Error::io("link", &path))?;
            }
            Some(Content { bytes, form }) if present.as_ref().and_then(Form::of) == Some(*form) => {
                fs::rewrite(&path, bytes)?;
            }
            Some(Content { bytes, form: Form::Plain }) => fs::write(&path, bytes, Mode::Plain)?,
            Some(Content { bytes, .. }) => fs::write(&path, bytes, Mode::Executable)?,
        }
    }
    Ok(())
}
