//! A plugin's rules as a project holds them, for hosts that do not have the plugin.

use std::path::{Path, PathBuf};

use super::{
    context_file::{self, Shelf},
    rules::Rule,
};
use crate::{
    base::{RelPath, Result, block::Block, fs},
    host::Target,
};

/// Cursor loads these itself, and the two context files point into it.
pub const FOLDER: &str = ".cursor/rules";

/// What one plugin exports. `id` names its block, and starts the names of its files.
pub struct Export<'a> {
    pub id: &'a str,
}

/// A project's AGENTS.md or GEMINI.md.
pub struct ContextFile {
    pub path: PathBuf,
    /// Its reader. AGENTS.md's if the two are one file.
    pub target: Target,
    is_read_by_gemini: bool,
}

/// `project` is free of links.
pub fn context_files(project: &Path) -> Result<Vec<ContextFile>> {
    let gemini = fs::confine(project, &RelPath::known("GEMINI.md"))?;
    let agents = fs::confine(project, &RelPath::known("AGENTS.md"))?;
    let file = |target, path| ContextFile { target, is_read_by_gemini: path == gemini, path };
    let mut files = vec![file(Target::AgentsMd, agents), file(Target::Gemini, gemini.clone())];
    // One is often a link to the other.
    files.dedup_by(|a, b| a.path == b.path);
    Ok(files)
}

impl Export<'_> {
    fn file_name(&self, rule: &Rule) -> String {
        format!("{}-{}.mdc", self.id, rule.name)
    }

    /// A rule's path in the project, and its text.
    pub fn rule_file(&self, rule: &Rule) -> (RelPath, String) {
        let path = RelPath::known(&format!("{FOLDER}/{}", self.file_name(rule)));
        (path, context_file::cursor_rule(rule))
    }

    /// The text for the block in `file`, whose host reads at most `limit` bytes of it.
    pub fn block(
        &self,
        rules: &[&Rule],
        file: &ContextFile,
        limit: Option<usize>,
    ) -> Result<String> {
        let (name, saved) = (fs::shown(&file.path), fs::read_verbatim(&file.path)?);
        let theirs = Block::named(self.id).put(&name, &saved.unwrap_or_default(), "")?;
        // Measured with LF, so that a CRLF checkout gets the same text.
        let room = limit.map(|limit| limit.saturating_sub(theirs.replace("\r\n", "\n").len()));
        let shelf = Shelf { folder: FOLDER, file_name: &|rule| self.file_name(rule) };
        let (text, _) = context_file::text(rules, &shelf, &name, room)?;
        Ok(if file.is_read_by_gemini { context_file::without_imports(&text) } else { text })
    }
}
