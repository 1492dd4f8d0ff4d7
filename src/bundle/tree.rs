//! Files in memory. Every mode computes one of these, then writes it or compares it.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;

use crate::base::{RelPath, fs, fs::Mode, json};

pub type Tree = BTreeMap<RelPath, File>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// Shared, because most files go to every target.
    pub bytes: Arc<Vec<u8>>,
    pub mode: Mode,
}

impl File {
    pub fn new(bytes: impl Into<Vec<u8>>, mode: Mode) -> Self {
        Self { bytes: Arc::new(bytes.into()), mode }
    }

    pub fn text(text: String) -> Self {
        Self::new(text, Mode::Plain)
    }

    pub fn json(value: impl Into<Value>) -> Self {
        Self::text(json::pretty(&value.into()))
    }
}

/// Left behind by editors, package managers and operating systems. Never part of a plugin.
pub fn is_litter(name: &str) -> bool {
    const NAMES: [&str; 8] =
        [".git", ".hg", ".jj", ".DS_Store", "Thumbs.db", "node_modules", "__pycache__", ".venv"];
    NAMES.contains(&name)
        || name.ends_with(".swp")
        || ["._", ".#", fs::STAGED_PREFIX].iter().any(|start| name.starts_with(start))
}
