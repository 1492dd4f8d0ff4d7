//! Codex's hook format: Claude's, except that edits arrive as one patch over many files.

use std::path::PathBuf;

use serde_json::Value;

use super::{Moment, Tool, Verdict, Wire, claude::Claude};

pub struct Codex;

impl Wire for Codex {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        if name == "PreToolUse" && payload["tool_name"] == "apply_patch" {
            let patch = payload["tool_input"]["command"].as_str()?;
            return Some(Moment::BeforeTool(Tool::Write(patched_files(patch))));
        }
        Claude.moment(name, payload)
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        Claude.answer(name, verdict)
    }
}

fn patched_files(patch: &str) -> Vec<PathBuf> {
    const HEADERS: [&str; 4] =
        ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    patch
        .lines()
        .filter_map(|line| HEADERS.iter().find_map(|header| line.trim_start().strip_prefix(header)))
        .map(|path| path.trim().into())
        .collect()
}
