//! Copies of uncommitted files, named by their content, to tell later what a file held.

use std::{
    fs as disk,
    path::{Path, PathBuf},
};

use crate::base::{
    Error, Result,
    blob::{self, BlobId},
    fs::{self, Mode},
    git::Git,
    secret,
};

/// What a file held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Before {
    Absent,
    Bytes(Vec<u8>),
    /// It was too large to keep, or secret.
    Unknown,
}

impl Before {
    pub fn at_commit(git: &Git, commit: &str, file: &str) -> Self {
        git.show(commit, file).map_or(Self::Absent, Self::Bytes)
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

pub struct Copies {
    pub dir: PathBuf,
}

impl Copies {
    /// Copies the file at `place` if it still has the content `id`, is no secret, and has at most
    /// `most` bytes. Returns how many it copied.
    pub fn keep(&self, place: &Path, id: &BlobId, most: u64) -> Result<u64> {
        let fits = place.symlink_metadata().is_ok_and(|it| it.len() <= most);
        let content = (fits && secret::at(place).is_none()).then(|| blob::content(place)).flatten();
        let Some(bytes) = content.filter(|bytes| BlobId::of(bytes) == *id) else { return Ok(0) };
        fs::make_private(&self.dir).map_err(Error::io("create", &self.dir))?;
        fs::write(&self.dir.join(id.as_str()), &bytes, Mode::Plain)?;
        Ok(bytes.len() as u64)
    }

    /// `noted` is `None` for a file that did not exist.
    pub fn get(&self, noted: Option<&BlobId>) -> Before {
        let read = |id: &BlobId| disk::read(self.dir.join(id.as_str()));
        noted.map_or(Before::Absent, |id| read(id).map_or(Before::Unknown, Before::Bytes))
    }
}
