//! Antigravity's hook format, from its users' reports. Its payloads do not name their event.

use serde_json::{Value, json};

use super::{
    Moment, Tool, Verdict, Wire,
    payload::{self, paths, search, text},
};
use crate::base::json::compact;

pub struct Antigravity;

impl Wire for Antigravity {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "PreToolUse" => Moment::BeforeTool(tool(&payload["toolCall"])),
            "PostToolUse" => Moment::AfterTool(tool(&payload["toolCall"])),
            "Stop" => payload::stop(payload),
            // Not PreInvocation, which does not carry the prompt.
            _ => return None,
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        compact(json!({
            "decision": verdict.denial().map(|_| if name == "Stop" { "continue" } else { "deny" }),
            "reason": verdict.denial(),
            "injectSteps": verdict.context().map(|text| json!([{ "ephemeralMessage": text }])),
        }))
        .into()
    }
}

fn tool(call: &Value) -> Tool {
    let input = &call["args"];
    let files = paths(input, &["AbsolutePath", "TargetFile"]);
    match call["name"].as_str() {
        Some("view_file") => Tool::Read(files),
        Some("grep_search") => search(input, "SearchPath", "Includes"),
        Some("write_to_file" | "replace_file_content") => {
            payload::write(files, input, &["CodeContent"], &["ReplacementContent"])
        }
        Some("run_command") => Tool::Shell(text(input, &["CommandLine"])),
        _ => Tool::Other,
    }
}
