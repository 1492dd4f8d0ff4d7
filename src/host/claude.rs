//! Claude Code's hook format.

use serde_json::{Value, json};

use super::{Moment, Tool, Verdict, Wire, event::paths};
use crate::base::json::compact;

/// Set for SessionStart hooks. What they append to it runs before every Bash command.
pub const ENV_FILE: &str = "CLAUDE_ENV_FILE";

pub struct Claude;

impl Wire for Claude {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => Moment::SessionStart,
            "SubagentStart" => Moment::SubagentStart,
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            _ => return None,
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let specific = compact(json!({
            "hookEventName": name,
            "permissionDecision": verdict.denial().map(|_| "deny"),
            "permissionDecisionReason": verdict.denial(),
            "additionalContext": verdict.context(),
        }));
        compact(json!({
            "systemMessage": verdict.notice(),
            "hookSpecificOutput": (specific.len() > 1).then_some(specific),
        }))
        .into()
    }
}

fn tool(payload: &Value) -> Tool {
    let files = paths(&payload["tool_input"], &["file_path", "notebook_path"]);
    match payload["tool_name"].as_str() {
        Some("Read") => Tool::Read(files),
        Some("Write" | "Edit" | "MultiEdit" | "NotebookEdit") => Tool::Write(files),
        _ => Tool::Other,
    }
}
