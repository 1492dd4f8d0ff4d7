//! Cursor's hook format, from its documentation.

use serde_json::{Value, json};

use super::{
    Moment, Printed, Tool, Verdict, Wire,
    payload::{self, paths, search, text},
};
use crate::base::json::compact;

pub struct Cursor;

impl Wire for Cursor {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "sessionStart" => payload::session_start(payload),
            "sessionEnd" => payload::session_end(payload),
            "beforeSubmitPrompt" => payload::prompt_or_approval(payload),
            "preToolUse" => Moment::BeforeTool(tool(payload)),
            "postToolUse" => Moment::AfterTool(tool(payload)),
            "postToolUseFailure" if payload["tool_name"] == "Shell" => {
                Moment::AfterTool(tool(payload))
            }
            "preCompact" => Moment::BeforeCompaction,
            "stop" if payload["status"] != "aborted" => payload::stop(payload),
            _ => return None,
        })
    }

    fn printed(&self, payload: &Value) -> Option<Printed> {
        if let Some(message) = payload["error_message"].as_str() {
            return Some(Printed { output: message.to_owned(), exit: None });
        }
        let result: Value = serde_json::from_str(payload["tool_output"].as_str()?).ok()?;
        let output =
            format!("{}\n{}", text(&result, &["stdout", "output"]), text(&result, &["stderr"]));
        Some(Printed {
            output,
            exit: result["exitCode"].as_i64().and_then(|it| it.try_into().ok()),
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let denial = verdict.denial();
        let for_person = verdict.notice().or_else(|| denial.clone());
        compact(match name {
            "stop" => json!({ "followup_message": denial }),
            "beforeSubmitPrompt" => {
                json!({ "continue": denial.is_none(), "user_message": for_person })
            }
            "preToolUse" => json!({
                "permission": denial.as_ref().map(|_| "deny"),
                "agent_message": denial,
                "user_message": for_person,
            }),
            _ => json!({ "additional_context": verdict.context() }),
        })
        .into()
    }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "path"]);
    match payload["tool_name"].as_str() {
        Some("Read") => Tool::Read(files),
        Some("Grep") => search(input, "path", "glob"),
        Some("Write") => payload::write(files, text(input, &["content", "contents", "new_string"])),
        Some("Shell") => Tool::Shell(text(input, &["command"])),
        name => payload::other(name),
    }
}
