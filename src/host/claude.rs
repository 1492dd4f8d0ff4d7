//! Claude Code's hook format.

use serde_json::{Value, json};

use super::{
    AgentCall, Audience, Decision, Glance, Moment, Printed, SessionId, Tool, Verdict, Wire,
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
            "PostToolUseFailure" if payload["tool_name"] == "Bash" => {
                Moment::AfterTool(tool(payload))
            }
            "PreCompact" => Moment::BeforeCompaction,
            "Stop" => payload::stop(payload),
            _ => return None,
        })
    }

    fn printed(&self, payload: &Value) -> Option<Printed> {
        if let Some(error) = payload["error"].as_str() {
            let (first, output) = error.split_once('\n').unwrap_or((error, ""));
            let exit = first.strip_prefix("Exit code ")?.trim().parse().ok()?;
            return Some(Printed { output: output.to_owned(), exit: Some(exit) });
        }
        let response = &payload["tool_response"];
        let has_ended = response["backgroundTaskId"].is_null()
            && response["interrupted"] != true
            && payload["tool_input"]["run_in_background"] != true;
        let output = format!("{}\n{}", response["stdout"].as_str()?, text(response, &["stderr"]));
        has_ended.then_some(Printed { output, exit: Some(0) })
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
            "updatedInput": verdict.agent.as_ref().map(|(call, model)| with_model(call, model)),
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
        Some("Agent" | "Task") => Tool::Agent(AgentCall {
            name: text(input, &["subagent_type"]),
            names_model: input["model"].is_string(),
            input: input.clone(),
        }),
        name => payload::other(name),
    }
}

fn with_model(call: &AgentCall, model: &str) -> Value {
    let mut input = call.input.as_object().cloned().unwrap_or_default();
    input.insert("model".into(), model.into());
    input.into()
}

impl Glance {
    /// Only Claude has a status line. A payload that cannot be read tells nothing.
    pub fn decode(payload: &[u8]) -> Self {
        let payload: Value = serde_json::from_slice(payload).unwrap_or_default();
        Self {
            cwd: payload["workspace"]["current_dir"]
                .as_str()
                .or(payload["cwd"].as_str())
                .map(Into::into),
            session: payload["session_id"].as_str().and_then(SessionId::new),
            has_begun: payload["prompt_id"].is_string(),
            model: payload["model"]["display_name"].as_str().map(str::to_owned),
            context_percent: payload["context_window"]["used_percentage"].as_f64(),
            dollars: payload["cost"]["total_cost_usd"].as_f64(),
        }
    }
}
