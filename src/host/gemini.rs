//! Gemini CLI's hook format. It ignores Claude's way to deny.

use serde_json::{Value, json};

use super::{Moment, Tool, Verdict, Wire, event::paths};
use crate::base::json::compact;

pub struct Gemini;

impl Wire for Gemini {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        let files = paths(&payload["tool_input"], &["file_path"]);
        Some(match (name, payload["tool_name"].as_str()) {
            ("SessionStart", _) => Moment::SessionStart,
            ("BeforeTool", Some("read_file")) => Moment::BeforeTool(Tool::Read(files)),
            ("BeforeTool", Some("write_file" | "replace")) => {
                Moment::BeforeTool(Tool::Write(files))
            }
            _ => return None,
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let context = |text| json!({ "hookEventName": name, "additionalContext": text });
        compact(json!({
            "decision": verdict.denial().map(|_| "block"),
            "reason": verdict.denial(),
            "systemMessage": verdict.notice(),
            "hookSpecificOutput": verdict.context().map(context),
        }))
        .into()
    }
}
