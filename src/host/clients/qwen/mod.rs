//! Qwen Code. Its hook format is Claude's, with other names for the tools. It installs
//! Claude's bundle, whose launcher tells the two apart.

mod engine;
mod settings;

use std::{
    env,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::base::{Result, json::compact};
use crate::host::{
    Audience, Client, Decision, ENGINE_MARKER, Event, Heard, Hold, Host, Moment, Place, Printed,
    Profile, Setup, SetupEdits, Tool, Verdict,
    ability::{
        Ability::{
            Agents, Approval, Brief, Checkpoints, Edits, Guards, Masking, OwnRuns, Skills,
            StopCheck,
        },
        Known,
    },
    capability::{AGENTS_MD, Column, Support},
    clients::claude::Claude,
    in_engine_session, is_set,
    payload::{self, first, paths, search, text},
};

/// In the folder of a session that Piton started. Each of Qwen's shells reads it first.
const SHELL_PROFILE: &str = "profile.sh";

const PROFILE: Profile = Profile {
    title: "Qwen Code",
    // It reads AGENTS.md, and none of what only Claude reads.
    bundle: Column { always_rules: Support::ByHook, ..AGENTS_MD },
    home: ".qwen",
    home_variable: Some("QWEN_HOME"),
    credentials: &["settings.json", "oauth_creds.json"],
    session_variables: &["QWEN_CODE_SESSION_ID"],
    agent_markers: &["QWEN_CODE"],
    hook_markers: &["QWEN_PROJECT_DIR"],
    headless: Some(&engine::HEADLESS),
    abilities: &[
        (
            Known::Seen(""),
            &[Brief, Guards, Checkpoints, Masking, Edits, StopCheck, Approval, Skills],
        ),
        (Known::Seen("with `piton setup`"), &[Agents]),
        (Known::Read(""), &[OwnRuns]),
    ],
    ..Profile::PLAIN
};

pub(super) struct Qwen;

impl Client for Qwen {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "SessionEnd" => payload::session_end(payload),
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            "UserPromptSubmit" if !payload::is_sent_back(payload) => prompt(payload),
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PostToolUseFailure" => payload::failure(tool(payload)),
            "PostToolBatch" if errors(payload).is_some() => Moment::AfterTool(Tool::Other),
            "PreCompact" => Moment::BeforeCompaction,
            "Stop" => payload::stop(payload),
            _ => return None,
        })
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        if name == "SubagentStop" { payload::report(payload) } else { None }
    }

    /// A command in the background, or one that a signal ended, has no number there.
    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        let told = first(payload, &["/error", "/tool_response/llmContent"])?;
        let (head, end) = told.rsplit_once("\nExit Code: ")?;
        let output = head.split_once("\nOutput: ")?.1.rsplit_once("\nError: ")?.0;
        Some(Printed { output: output.into(), exit: Some(end.lines().next()?.parse().ok()?) })
    }

    /// The hook for a failure can change nothing, but the one for its batch can.
    fn output(&self, name: &str, payload: &Value) -> Option<Place> {
        match name {
            "PostToolUse" => Place::of(payload, "/tool_response/llmContent", Hold::Replace),
            "PostToolUseFailure" => Place::of(payload, "/error", Hold::Later),
            "PostToolBatch" => errors(payload),
            _ => None,
        }
    }

    /// A subagent's batch has several calls, and only the last one can be replaced. Of the shells
    /// that read the profile, only the agent's has `QWEN_CODE`.
    fn shell_filter(&self, event: &Event, piton: &str) -> Vec<(PathBuf, String)> {
        if !matches!(event.moment, Moment::BeforeTool(Tool::Shell(_))) {
            return Vec::new();
        }
        let Some(scratch) = env::var_os(ENGINE_MARKER) else { return Vec::new() };
        let lines = format!(
            r#"if [ -n "${{QWEN_CODE-}}" ] && [ -n "${{BASH_EXECUTION_STRING-}}" ]; then
  exec {piton} mask "$BASH" -c "$BASH_EXECUTION_STRING" "$0" "$@"
fi
"#
        );
        vec![(Path::new(&scratch).join(SHELL_PROFILE), lines)]
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        if let Some(output) = &verdict.output {
            // The reason becomes the tool's error, the turn goes on, and any context is dropped.
            let notes = verdict.context().map(|it| format!("\n\n{it}")).unwrap_or_default();
            let reason = format!("The tool ran, and gave this.\n{}{notes}", output.flat());
            let answer = json!({ "continue": false, "stopReason": reason, "systemMessage": verdict.notice() });
            return compact(answer).into();
        }
        let mut verdict = verdict.clone();
        match verdict.denial() {
            Some(reason) if name == "Stop" => {
                verdict.decision = Decision::Deny(payload::sent_back(&reason));
            }
            Some(reason) if in_engine_session() => verdict.decision = Decision::Deny(reason),
            _ => {}
        }
        Claude.answer(name, &verdict)
    }

    fn setup(&self, _asked: &Setup) -> Result<SetupEdits> {
        settings::setup()
    }

    fn installed_version(&self) -> Option<String> {
        settings::installed_version()
    }

    fn faults(&self) -> Vec<String> {
        settings::faults()
    }
}

/// The hook fires before each request. Only what came from the input box is `submitted_prompt`.
fn prompt(payload: &Value) -> Moment {
    let typed = payload["submitted_prompt"].as_str();
    let sent = text(payload, &["prompt"]);
    if typed.is_none() && (sent.is_empty() || sent.starts_with("<system-reminder>")) {
        return Moment::AfterBatch;
    }
    let said = typed.unwrap_or(&sent);
    let phrase = said.strip_prefix("/piton:").map(|rest| format!("piton {rest}"));
    match payload::prompt_or_approval(&json!({ "prompt": phrase.as_deref().unwrap_or(said) })) {
        Moment::Approval { words, .. } => {
            // Its hooks have the session's variable too, so that one shows no agent.
            let is_agents = in_engine_session()
                || is_set("QWEN_CODE")
                || Host::around().any(|host| host != Host::Qwen);
            let is_attended = typed.is_some() && !is_agents;
            let audience = if is_attended { Audience::Attended } else { Audience::Unattended };
            Moment::Approval { words, audience }
        }
        _ => Moment::Prompt(said.to_owned()),
    }
}

/// What the model is told of a batch's failed calls. Only the last call's result can be replaced.
/// For an earlier one the prompt's hook can end the turn, but a subagent has none.
fn errors(payload: &Value) -> Option<Place> {
    let last = payload["tool_calls"].as_array()?.len().checked_sub(1)?;
    let error = |call| {
        format!("/tool_calls/{call}/tool_response/response_parts/0/functionResponse/response/error")
    };
    let has_earlier = (0..last).any(|call| payload.pointer(&error(call)).is_some());
    if has_earlier && payload["agent_id"].is_null() {
        return Some(Place::of(payload, "/tool_calls", Hold::Halt)?.only("error"));
    }
    Place::of(payload, &error(last), Hold::Replace)
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "notebook_path"]);
    match payload["tool_name"].as_str() {
        Some("read_file" | "zoom_image") => Tool::Read(files),
        Some("grep_search") => search(input, "path", "glob"),
        Some("write_file" | "edit" | "notebook_edit") => {
            payload::write(files, input, &["content"], &["new_string", "new_source"])
        }
        Some("run_shell_command" | "monitor") => {
            Tool::Shell(payload::script(input, "directory", "command"))
        }
        name => payload::other(name, input),
    }
}
