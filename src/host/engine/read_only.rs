//! The before-tool hook's part in a read-only session: what the client's own limits miss ends here.

use serde_json::Value;

use super::{Engine, codex};
use crate::host::is_set;

pub(super) const MARKER: &str = "PITON_READ_ONLY";

/// Whether this runs under a session that may write nothing into the project.
pub fn in_read_only_session() -> bool {
    is_set(MARKER)
}

impl Engine {
    /// All that a read-only session may use, by the names that hooks are told.
    pub(super) fn reading_tools(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["Read", "Grep", "Glob"],
            // It reads through its shell, which is sandboxed.
            Self::Codex => &["Bash", "view_image", "update_plan"],
            Self::Gemini => &[
                "read_file",
                "grep_search",
                "glob",
                "list_directory",
                "google_web_search",
                "update_topic",
                "write_todos",
            ],
            Self::Qwen => &["read_file", "grep_search", "glob", "list_directory"],
        }
    }
}

/// Why the tool that `payload` announces must not run in a read-only session.
pub fn objection(engine: Engine, payload: &Value) -> Option<String> {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    if !engine.reading_tools().contains(&tool) {
        return Some(format!(
            "Piton: this session is read-only, so it cannot use {tool}. Answer from what you can \
             read."
        ));
    }
    match (engine, tool) {
        (Engine::Codex, "Bash") => codex::rule_objection(payload),
        _ => None,
    }
}
