//! Qwen Code. Its hook format is Claude's, with other names for the tools.

mod engine;

use std::{
    env,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::base::words::quote;
use crate::host::{
    Client, ENGINE_MARKER, Event, Hold, Moment, Place, Profile, Tool, Verdict,
    clients::codex::Codex,
    payload::{self, paths, search, text},
};

/// In the folder of a session that Piton started. Each of Qwen's shells reads it first.
const SHELL_PROFILE: &str = "profile.sh";

const PROFILE: Profile = Profile {
    title: "Qwen Code",
    home: ".qwen",
    home_variable: Some("QWEN_HOME"),
    credentials: &["settings.json", "oauth_creds.json"],
    agent_markers: &["QWEN_CODE"],
    headless: Some(&engine::HEADLESS),
    ..Profile::PLAIN
};

pub struct Qwen;

impl Client for Qwen {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            // It fires again after each tool, with no prompt.
            "UserPromptSubmit" if payload["prompt"] != "" => {
                Moment::Prompt(text(payload, &["prompt"]))
            }
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PostToolUseFailure" => payload::failure(tool(payload)),
            "PostToolBatch" => last_error(payload).map(|_| Moment::AfterTool(Tool::Other))?,
            _ => return None,
        })
    }

    /// The hook for a failure can change nothing, but the one for its batch can.
    fn output(&self, name: &str, payload: &Value) -> Option<Place> {
        match name {
            "PostToolUse" => Place::of(payload, "/tool_response/llmContent", Hold::Replace),
            "PostToolBatch" => Place::of(payload, &last_error(payload)?, Hold::Replace),
            _ => None,
        }
    }

    /// A subagent's batch has several calls, and only the last one can be replaced. Of the shells
    /// that read the profile, only the agent's has `QWEN_CODE`.
    fn shell_filter(&self, event: &Event, piton: &str) -> Vec<(PathBuf, String)> {
        let (Moment::BeforeTool(Tool::Shell(_)), Some(scratch)) =
            (&event.moment, env::var_os(ENGINE_MARKER))
        else {
            return Vec::new();
        };
        let lines = format!(
            r#"if [ -n "${{QWEN_CODE-}}" ] && [ -n "${{BASH_EXECUTION_STRING-}}" ]; then
  exec {piton} mask "$BASH" -c "$BASH_EXECUTION_STRING" "$0" "$@"
fi
"#
        );
        vec![(Path::new(&scratch).join(SHELL_PROFILE), lines)]
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        // Headless, it has nobody to ask either.
        let Some(output) = &verdict.output else { return Codex.answer(name, verdict) };
        // The reason becomes the tool's error, the turn goes on, and any context is dropped.
        let notes = verdict.context().map(|it| format!("\n\n{it}")).unwrap_or_default();
        let reason = format!("The tool ran, and gave this.\n{}{notes}", output.flat());
        json!({ "continue": false, "stopReason": reason })
    }
}

/// A pointer to what the model is told of a batch's last call, if that call failed.
fn last_error(payload: &Value) -> Option<String> {
    let last = payload["tool_calls"].as_array()?.len().checked_sub(1)?;
    let pointer = format!(
        "/tool_calls/{last}/tool_response/response_parts/0/functionResponse/response/error"
    );
    payload.pointer(&pointer).map(|_| pointer)
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "notebook_path"]);
    match payload["tool_name"].as_str() {
        Some("read_file") => Tool::Read(files),
        Some("grep_search") => search(input, "path", "glob"),
        Some("write_file" | "edit" | "notebook_edit") => {
            payload::write(files, input, &["content"], &["new_string", "new_source"])
        }
        Some("run_shell_command" | "monitor") => {
            let folder = input["directory"].as_str().filter(|dir| !dir.is_empty());
            let folder = folder.map(|dir| format!("cd {}\n", quote(dir)));
            Tool::Shell(folder.unwrap_or_default() + &text(input, &["command"]))
        }
        name => payload::other(name, input),
    }
}
