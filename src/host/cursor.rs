//! Cursor's hook format, from its documentation.

use serde_json::{Value, json};

use super::{Moment, Tool, Verdict, Wire, event::paths};
use crate::base::json::compact;

pub struct Cursor;

impl Wire for Cursor {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        let files = paths(&payload["tool_input"], &["file_path", "path"]);
        Some(match (name, payload["tool_name"].as_str()) {
            ("sessionStart", _) => Moment::SessionStart,
            ("preToolUse", Some("Read")) => Moment::BeforeTool(Tool::Read(files)),
            ("preToolUse", Some("Write")) => Moment::BeforeTool(Tool::Write(files)),
            _ => return None,
        })
    }

    fn answer(&self, _: &str, verdict: &Verdict) -> Value {
        compact(json!({
            "permission": verdict.denial().map(|_| "deny"),
            "agent_message": verdict.denial(),
            "user_message": verdict.notice().as_deref().or(verdict.denial()),
            "additional_context": verdict.context(),
        }))
        .into()
    }
}
