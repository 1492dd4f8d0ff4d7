//! Cursor, from its documentation.

use serde_json::{Value, json};

use crate::base::json::compact;
use crate::host::{
    Client, Compaction, Heard, Hold, Moment, Place, Printed, Profile, Reach, Target, Tool, Verdict,
    ability::{
        Ability::{
            Agents, Approval, Brief, Checkpoints, Edits, Guards, Masking, OwnRuns, Skills,
            StopCheck,
        },
        Known,
    },
    capability::{Column, Support},
    payload::{self, paths, search, text},
};

const PROFILE: Profile = Profile {
    title: "Cursor",
    bundle: Column {
        target: Target::Cursor,
        name: "cursor",
        skills: Support::Native,
        hidden_skills: Support::Native,
        commands: Support::Native,
        agents: Support::Native,
        always_rules: Support::Native,
        other_rules: Support::Native,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::Native,
    },
    home: ".cursor",
    credentials: &["mcp.json"],
    agent_markers: &["CURSOR_AGENT"],
    compaction: Compaction::Announced,
    abilities: &[
        (
            Known::Read(""),
            &[Brief, Guards, Checkpoints, Edits, StopCheck, OwnRuns, Approval, Skills, Agents],
        ),
        (Known::Read("MCP tools only"), &[Masking]),
    ],
    ..Profile::PLAIN
};

pub(super) struct Cursor;

impl Client for Cursor {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "sessionStart" => payload::session_start(payload),
            "sessionEnd" => payload::session_end(payload),
            "beforeSubmitPrompt" => payload::prompt_or_approval(payload),
            "preToolUse" => Moment::BeforeTool(tool(payload)),
            "postToolUse" => Moment::AfterTool(tool(payload)),
            "postToolUseFailure" => payload::failure(tool(payload)),
            "subagentStop" => Moment::SubagentStop,
            "preCompact" => Moment::BeforeCompaction,
            "stop" if payload["status"] != "aborted" && payload["status"] != "error" => {
                payload::stop(payload)
            }
            _ => return None,
        })
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        (name == "subagentStop" && payload["status"] == "completed").then(|| Heard::Report {
            agent: text(payload, &["subagent_type"]),
            message: text(payload, &["summary"]),
        })
    }

    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        if let Some(message) = payload["error_message"].as_str() {
            return Some(Printed { output: message.into(), exit: None });
        }
        let result: Value = serde_json::from_str(payload["tool_output"].as_str()?).ok()?;
        let output =
            format!("{}\n{}", text(&result, &["stdout", "output"]), text(&result, &["stderr"]));
        Some(Printed {
            output: output.into(),
            exit: result["exitCode"].as_i64().and_then(|it| it.try_into().ok()),
        })
    }

    /// Only an MCP tool's result can be replaced. It comes as JSON in a text.
    fn output(&self, _name: &str, payload: &Value) -> Option<Place> {
        let is_mcp = text(payload, &["tool_name"]).starts_with("MCP:");
        Place::of(payload, "/tool_output", if is_mcp { Hold::Replace } else { Hold::None })
            .or_else(|| Place::of(payload, "/error_message", Hold::None))
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let denial = verdict.denial();
        // Before a tool it shows a message only with a denial, and wants a `permission`.
        if name == "preToolUse" && denial.is_none() {
            return Value::Null;
        }
        let for_user = verdict.notice().or_else(|| denial.clone());
        let replaced = verdict.output.as_ref().map(|output| {
            serde_json::from_str(&output.flat()).unwrap_or_else(|_| output.value().clone())
        });
        compact(match name {
            "stop" => json!({ "followup_message": denial }),
            "beforeSubmitPrompt" => {
                json!({ "continue": denial.is_none(), "user_message": for_user })
            }
            "preToolUse" => json!({
                "permission": "deny",
                "agent_message": denial,
                "user_message": for_user,
            }),
            _ => json!({
                "additional_context": verdict.relayed(),
                "updated_mcp_tool_output": replaced,
            }),
        })
        .into()
    }

    fn cwd<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        let folder = payload::first(payload, &["/cwd", "/workspace_roots/0"])?;
        // On Windows a root comes as in a URL: `/C:/x`.
        let has_drive =
            matches!(folder.as_bytes(), [b'/', _, b':'] | [b'/', _, b':', b'/' | b'\\', ..]);
        Some(if has_drive { &folder[1..] } else { folder })
    }

    fn session<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload::first(payload, &["/session_id", "/conversation_id"])
    }

    fn reaches_model(&self, moment: &Moment) -> bool {
        !matches!(moment, Moment::BeforeTool(_) | Moment::Prompt(_))
    }

    fn reaches_user(&self, moment: &Moment) -> bool {
        matches!(moment, Moment::SessionStart(_) | Moment::AfterTool(_))
    }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "path"]);
    match payload["tool_name"].as_str() {
        Some("Read") => Tool::Read(files),
        Some("Grep") if input["file_path"].is_string() => search(input, "file_path", "glob"),
        Some("Grep") => search(input, "path", "glob"),
        Some("Write") => payload::write(files, input, &["content", "contents"], &["new_string"]),
        Some("Delete") => Tool::Write {
            removed: files.clone(),
            files,
            text: String::new(),
            before: None,
            reach: Reach::Whole,
        },
        Some("Shell") => {
            let folder = if input["cwd"].is_string() { "cwd" } else { "working_directory" };
            Tool::Shell(payload::script(input, folder, "command"))
        }
        name => payload::other(name, input),
    }
}
