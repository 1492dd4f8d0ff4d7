//! The edits that parsing has shown to be only of layout. After a formatter has run over the whole
//! project, each later stop of the session meets them again.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use crate::{
    base::{Digest, RelPath, root::Root},
    state::{cache, local},
};

const FILE: &str = "restyled.json";
/// By then, most are of sessions that are over.
const MOST_KEPT: usize = 10_000;

pub(super) struct Restyled {
    /// No other release, and no file that came with a clone, can speak for an edit.
    salt: String,
    known: BTreeSet<String>,
    learned: Mutex<Vec<String>>,
}

impl Restyled {
    pub(super) fn load(root: &Root) -> Self {
        Self {
            salt: format!("{} {}", env!("CARGO_PKG_VERSION"), local::birthplace(root)),
            known: cache::load(root, FILE).unwrap_or_default(),
            learned: Mutex::default(),
        }
    }

    pub(super) fn key(&self, file: &RelPath, old: &[u8], now: &[u8]) -> String {
        let (old, now) = (Digest::of(old), Digest::of(now));
        Digest::of(format!("{} {file} {old} {now}", self.salt)).to_string()
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.known.contains(key)
    }

    pub(super) fn learn(&self, key: String) {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner).push(key);
    }

    pub(super) fn save(self, root: &Root) {
        let mut keys = self.learned.into_inner().unwrap_or_else(PoisonError::into_inner);
        if keys.is_empty() {
            return;
        }
        if self.known.len() < MOST_KEPT {
            keys.extend(self.known);
        }
        cache::save(root, FILE, &keys);
    }
}
