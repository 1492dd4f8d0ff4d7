//! Antigravity's hook format, from its users' reports. Its payloads do not name their event.

use serde_json::{Value, json};

use super::{Moment, Tool, Verdict, Wire, event::paths};
use crate::base::json::compact;

pub struct Antigravity;

impl Wire for Antigravity {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        let call = &payload["toolCall"];
        let files = paths(&call["args"], &["AbsolutePath", "TargetFile"]);
        Some(match (name, call["name"].as_str()) {
            ("SessionStart", _) => Moment::SessionStart,
            ("PreToolUse", Some("view_file")) => Moment::BeforeTool(Tool::Read(files)),
            ("PreToolUse", Some("write_to_file" | "replace_file_content")) => {
                Moment::BeforeTool(Tool::Write(files))
            }
            _ => return None,
        })
    }

    fn answer(&self, _: &str, verdict: &Verdict) -> Value {
        compact(json!({
            "decision": verdict.denial().map(|_| "deny"),
            "reason": verdict.denial(),
            "injectSteps": verdict.context().map(|text| json!([{ "ephemeralMessage": text }])),
        }))
        .into()
    }
}
