//! GitHub Copilot CLI. Its hooks get Claude's envelope and tool names with arguments of its own, and
//! it reads an answer's members only at the top level.

mod engine;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::base::json::compact;
use crate::host::{
    AgentCall, Client, Compaction, Decision, Heard, Hold, Moment, Place, Printed, Profile, Target,
    Tool, Verdict,
    ability::{
        Ability::{
            Agents, Approval, Asking, Brief, Checkpoints, Edits, Guards, Masking, OwnRuns, Skills,
            StopCheck,
        },
        Known,
    },
    capability::{Column, Support},
    payload::{self, first, paths, search, text},
    settings,
};

const PROFILE: Profile = Profile {
    title: "Copilot CLI",
    bundle: Column {
        target: Target::Copilot,
        name: "copilot",
        skills: Support::Native,
        hidden_skills: Support::Native,
        commands: Support::Native,
        agents: Support::Native,
        always_rules: Support::ByHook,
        other_rules: Support::AsSkill,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::No,
    },
    home: ".copilot",
    home_variable: Some("COPILOT_HOME"),
    credentials: &["config.json", "mcp-config.json"],
    // Not `COPILOT_CLI`, which its hooks have too.
    session_variables: &["COPILOT_AGENT_SESSION_ID"],
    hook_markers: &["COPILOT_PROJECT_DIR"],
    agent_prefix: "piton",
    guards_paths: true,
    headless: Some(&engine::HEADLESS),
    compaction: Compaction::Announced,
    abilities: &[
        (
            Known::Seen(""),
            &[Brief, Guards, Checkpoints, Masking, Edits, StopCheck, Approval, Skills, Agents],
        ),
        (Known::Read(""), &[Asking, OwnRuns]),
    ],
    ..Profile::PLAIN
};

pub(super) struct Copilot;

impl Client for Copilot {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        // A subagent has a prompt and a stop too.
        let is_session = payload["agent_id"].is_null();
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "SessionEnd" => payload::session_end(payload),
            // The one payload that does not name its event.
            "SubagentStart" | "" if payload["agentName"].is_string() => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "UserPromptSubmit" if is_session && !payload::is_sent_back(payload) => {
                payload::prompt_or_approval(payload)
            }
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PostToolUseFailure" => payload::failure(tool(payload)),
            "PreCompact" => Moment::BeforeCompaction,
            "Stop" if is_session => payload::stop(payload),
            _ => return None,
        })
    }

    /// A subagent's `session_id` is its own id.
    fn session<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        first(payload, &["/parent_agent_id", "/session_id", "/sessionId"])
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        if name == "SubagentStop" { payload::report(payload) } else { None }
    }

    /// A command that fails is a tool that succeeded. One that still runs has no such last line.
    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        let (output, end) = payload.pointer(RESULT)?.as_str()?.rsplit_once('<')?;
        let exit = end.strip_suffix('>')?.split_once(" with exit code ")?.1.parse().ok()?;
        Some(Printed { output: output.into(), exit: Some(exit) })
    }

    fn output(&self, _name: &str, payload: &Value) -> Option<Place> {
        Place::of(payload, RESULT, Hold::Replace)
            .or_else(|| Place::of(payload, "/error", Hold::None))
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let (permission, reason) = match &verdict.decision {
            Decision::Ask(reason) if name == "PreToolUse" => (Some("ask"), Some(reason)),
            Decision::Deny(reason) if name == "PreToolUse" => (Some("deny"), Some(reason)),
            _ => (None, None),
        };
        let block = match verdict.denial() {
            _ if permission.is_some() => None,
            Some(reason) if name == "Stop" => Some(payload::sent_back(&reason)),
            denial => denial,
        };
        let result = |text| json!({ "resultType": "success", "textResultForLlm": text });
        compact(json!({
            "permissionDecision": permission,
            "permissionDecisionReason": reason,
            "decision": block.is_some().then_some("block"),
            "reason": block,
            "modifiedResult": verdict.output.as_ref().map(|output| result(output.flat())),
            "additionalContext": verdict.context(),
        }))
        .into()
    }

    /// It shows no `systemMessage`.
    fn aside(&self, verdict: &Verdict) -> Option<Value> {
        Some(json!({ "type": "progress", "message": verdict.notice()? }))
    }

    fn reaches_model(&self, _moment: &Moment) -> bool {
        true
    }

    fn server_file(&self) -> Option<PathBuf> {
        Some(self.home().join("mcp-config.json"))
    }

    /// The user's own, less those that they have switched off.
    fn servers(&self, file: &Path, _project: &Path, _cwd: &Path) -> Map<String, Value> {
        let off = &settings::json(&self.home().join("settings.json"))["disabledMcpServers"];
        let mut all = settings::entries(&settings::json(file)["mcpServers"]);
        all.retain(|name, _| !settings::lists(off, name));
        all
    }
}

const RESULT: &str = "/tool_result/text_result_for_llm";

fn tool(payload: &Value) -> Tool {
    let name = payload["tool_name"].as_str().unwrap_or_default();
    let input = &payload["tool_input"];
    let files = paths(input, &["path"]);
    match name {
        // `bash` and `powershell` have the one name.
        "Bash" if cfg!(windows) => Tool::PowerShell(text(input, &["command"])),
        "Bash" => Tool::Shell(text(input, &["command"])),
        "Read" => Tool::Read(files),
        // Some models have one tool, `str_replace_editor`, to read and to write.
        "Edit" if input["command"] == "view" => Tool::Read(files),
        "Write" | "Edit" => match first(input, &["", "/input"]) {
            Some(patch) => payload::patch(patch),
            None => payload::write(files, input, &["file_text"], &["new_str"]),
        },
        "Grep" => search(input, "paths", "glob"),
        "Agent" => Tool::Agent(AgentCall {
            name: text(input, &["agent_type"]),
            // Piton's settings name Claude's tiers, which it would send on as they stand.
            names_model: true,
            input: input.clone(),
        }),
        // A scheduled prompt would arrive as if typed, so the approval is judged as the command.
        "manage_schedule"
            if matches!(payload::prompt_or_approval(input), Moment::Approval { .. }) =>
        {
            Tool::Shell(text(input, &["prompt"]))
        }
        // An MCP server's tool is `server-tool`.
        _ if name.contains('-') => Tool::Opaque { name: name.to_owned(), input: input.to_string() },
        _ => Tool::Other,
    }
}
