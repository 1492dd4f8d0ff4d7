//! Git's content hashes, computed without git and alike under any line ends.

use std::{collections::BTreeMap, fs, path::Path};

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::RelPath;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlobId(String);

/// Files and their content. `None` stands for a file that does not exist.
pub(crate) type Hashes = BTreeMap<RelPath, Option<BlobId>>;

impl BlobId {
    pub fn of(bytes: &[u8]) -> Self {
        let is_text = !bytes[..bytes.len().min(8000)].contains(&0);
        let with_lf: Vec<u8>;
        let bytes = if is_text && bytes.contains(&b'\r') {
            let kept =
                |(at, byte): (usize, &u8)| (!bytes[at..].starts_with(b"\r\n")).then_some(*byte);
            with_lf = bytes.iter().enumerate().filter_map(kept).collect();
            &with_lf
        } else {
            bytes
        };
        Self::exact(bytes)
    }

    /// Of these very bytes, line ends and all.
    pub fn exact(bytes: &[u8]) -> Self {
        let sum = Sha1::new()
            .chain_update(format!("blob {}\0", bytes.len()))
            .chain_update(bytes)
            .finalize();
        let digits = sum.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Self(digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect())
    }

    pub fn from_git(id: &str) -> Self {
        Self(id.to_owned())
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        content(path).map(|bytes| Self::of(&bytes))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// What git would store for `path`: a file's bytes, or a link's target.
pub(crate) fn content(path: &Path) -> Option<Vec<u8>> {
    let kind = fs::symlink_metadata(path).ok()?.file_type();
    if kind.is_symlink() {
        let target = fs::read_link(path).ok()?;
        let target = if cfg!(windows) { super::fs::slashed(&target).into() } else { target };
        return Some(target.into_os_string().into_encoded_bytes());
    }
    if kind.is_file() { fs::read(path).ok() } else { None }
}

pub(crate) fn hash_all<'a>(root: &Path, files: impl IntoIterator<Item = &'a RelPath>) -> Hashes {
    files.into_iter().map(|file| (file.clone(), BlobId::of_file(&file.under(root)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_gits_hash_under_either_line_end() {
        for text in ["hello\n", "hello\r\n"] {
            assert_eq!(
                BlobId::of(text.as_bytes()).as_str(),
                "ce013625030ba8dba906f756967f9e9ca394464a"
            );
        }
    }
}
