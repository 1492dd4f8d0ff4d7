//! Claude Code's hook format.

use serde_json::{Value, json};

use super::{
    Audience, Decision, Moment, Tool, Verdict, Wire,
    payload::{self, paths, search, text},
};
use crate::base::json::compact;

/// Set for SessionStart hooks. What they append to it runs before every Bash command.
pub const ENV_FILE: &str = "CLAUDE_ENV_FILE";

pub struct Claude;

impl Wire for Claude {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "SessionEnd" => payload::session_end(payload),
            "SubagentStart" => Moment::SubagentStart,
            // The model can schedule a prompt that looks typed, so no phrase counts here.
            "UserPromptSubmit" => Moment::Prompt(text(payload, &["prompt"])),
            "UserPromptExpansion"
                if payload["command_name"] == "piton:approve"
                    && payload["command_source"] == "plugin" =>
            {
                let is_attended =
                    std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "1");
                let audience = if is_attended { Audience::Attended } else { Audience::Unattended };
                Moment::Approval { words: text(payload, &["command_args"]), audience }
            }
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PreCompact" => Moment::BeforeCompaction,
            "Stop" => payload::stop(payload),
            _ => return None,
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let (permission, reason) = match &verdict.decision {
            Decision::Ask(reason) if name == "PreToolUse" => (Some("ask"), Some(reason)),
            Decision::Deny(reason) if name == "PreToolUse" => (Some("deny"), Some(reason)),
            _ => (None, None),
        };
        let specific = compact(json!({
            "hookEventName": name,
            "permissionDecision": permission,
            "permissionDecisionReason": reason,
            "additionalContext": verdict.context(),
        }));
        let block = verdict.denial().filter(|_| permission.is_none());
        compact(json!({
            "decision": block.as_ref().map(|_| "block"),
            "reason": block,
            "systemMessage": verdict.notice(),
            "hookSpecificOutput": (specific.len() > 1).then_some(specific),
        }))
        .into()
    }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "notebook_path"]);
    match payload["tool_name"].as_str() {
        Some("Read") => Tool::Read(files),
        Some("Grep") => search(input, "path", "glob"),
        Some("Write" | "Edit" | "NotebookEdit") => {
            let before = payload["tool_response"]["originalFile"].as_str().map(str::to_owned);
            Tool::Write {
                files,
                text: text(input, &["content", "new_string", "new_source"]),
                removed: Vec::new(),
                before,
            }
        }
        Some("MultiEdit") => payload::write(files, input["edits"].to_string()),
        Some("Bash" | "Monitor") => Tool::Shell(text(input, &["command"])),
        Some("Agent" | "Task") => Tool::Agent(input.clone()),
        _ => Tool::Other,
    }
}
