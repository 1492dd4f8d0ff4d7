//! A change to a file of which only a part is ours.

use std::path::PathBuf;

use crate::base::{Result, block::Block, fs, text::with_line_ends_of};

pub(crate) struct Edit {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: String,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let before = fs::read_verbatim(&path)?;
        Ok(Self { after: before.clone().unwrap_or_default(), path, before })
    }

    pub(crate) fn set(&mut self, text: &str) {
        self.after = with_line_ends_of(&self.after, text);
    }

    pub(crate) fn put_block(&mut self, id: &str, content: &str) -> Result<()> {
        self.after = Block::named(id).put(&fs::shown(&self.path), &self.after, content)?;
        Ok(())
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.before.as_deref().unwrap_or_default() != self.after
    }

    pub(crate) fn apply(&self) -> Result<()> {
        fs::rewrite(&self.path, self.after.as_bytes())
    }
}
