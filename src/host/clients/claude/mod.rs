//! Claude Code, whose hook format several other hosts follow.

pub(super) mod engine;
pub(super) mod settings;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::base::{Result, json::compact};
use crate::host::{
    AcceptedPlan, AgentCall, Audience, Client, Decision, Event, Glance, Heard, Hold, Moment,
    Permissions, Place, Printed, Profile, SessionId, Setup, SetupEdits, Target, Tool, Verdict,
    ability::{Ability, Known},
    capability::{Column, Support},
    path_in,
    payload::{self, paths, search, text},
};

/// Set for SessionStart hooks. What they append to it runs before every Bash command.
const ENV_FILE: &str = "CLAUDE_ENV_FILE";

const PROFILE: Profile = Profile {
    title: "Claude Code",
    bundle: Column {
        target: Target::Claude,
        name: "claude",
        skills: Support::Native,
        hidden_skills: Support::Native,
        commands: Support::Native,
        agents: Support::Native,
        always_rules: Support::ByHook,
        other_rules: Support::AsSkill,
        claude_hooks: Support::Native,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::Native,
    },
    home: ".claude",
    home_variable: Some("CLAUDE_CONFIG_DIR"),
    credentials: &[".credentials.json", "settings.json", ".claude.json"],
    session_variables: &["CLAUDE_CODE_SESSION_ID"],
    agent_markers: &["CLAUDECODE"],
    hook_markers: &["CLAUDE_PROJECT_DIR"],
    approval: "/piton:approve",
    agent_prefix: "piton",
    headless: Some(&engine::HEADLESS),
    abilities: &[(Known::Seen(""), &Ability::ALL)],
    ..Profile::PLAIN
};

pub(super) struct Claude;

impl Client for Claude {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "SessionEnd" => payload::session_end(payload),
            "SubagentStart" => Moment::SubagentStart,
            "SubagentStop" => Moment::SubagentStop,
            // The model can schedule a prompt that looks typed, so no phrase counts here.
            "UserPromptSubmit" => Moment::Prompt(text(payload, &["prompt"])),
            "UserPromptExpansion"
                if payload["command_name"] == "piton:approve"
                    && payload["command_source"] == "plugin" =>
            {
                Moment::Approval { words: text(payload, &["command_args"]), audience: audience() }
            }
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PostToolUseFailure" => payload::failure(tool(payload)),
            "PostToolBatch" => Moment::AfterBatch,
            "PreCompact" => Moment::BeforeCompaction,
            "Stop" => payload::stop(payload),
            _ => return None,
        })
    }

    fn permissions(&self, payload: &Value) -> Permissions {
        match payload["permission_mode"].as_str() {
            _ if payload["tool_input"]["dangerouslyDisableSandbox"] == true => Permissions::NotOurs,
            Some("default" | "acceptEdits" | "auto") => Permissions::Usual,
            Some("plan") => Permissions::Planning,
            _ => Permissions::NotOurs,
        }
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        let response = &payload["tool_response"];
        match (name, payload["tool_name"].as_str()) {
            // It fires for agents in the background too, whose tool result has no report.
            ("SubagentStop", _) => payload::report(payload),
            ("PostToolUse", Some("AskUserQuestion")) => {
                let answers = response["answers"].as_object()?.values().filter_map(Value::as_str);
                Some(Heard::Answer(answers.collect::<Vec<_>>().join("; ")))
            }
            // An agent's plan goes to whoever leads it, and not to the user.
            ("PostToolUse", Some("ExitPlanMode")) if response["isAgent"] == false => {
                Some(Heard::Plan(AcceptedPlan {
                    text: response["plan"].as_str()?.to_owned(),
                    file: response["filePath"].as_str()?.into(),
                    audience: audience(),
                }))
            }
            _ => None,
        }
    }

    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        if let Some(error) = payload["error"].as_str() {
            let (first, output) = error.split_once('\n').unwrap_or((error, ""));
            let exit = first.strip_prefix("Exit code ")?.trim().parse().ok()?;
            return Some(Printed { output: output.into(), exit: Some(exit) });
        }
        let response = &payload["tool_response"];
        let has_ended = response["backgroundTaskId"].is_null()
            && response["interrupted"] != true
            && payload["tool_input"]["run_in_background"] != true;
        let stdout = response["stdout"].as_str()?;
        let output = match response["stderr"].as_str().unwrap_or_default() {
            _ if response["persistedOutputPath"].is_string() => {
                format!("{stdout}\n[truncated]").into()
            }
            "" => stdout.into(),
            stderr => format!("{stdout}\n{stderr}").into(),
        };
        has_ended.then_some(Printed { output, exit: Some(0) })
    }

    fn output(&self, name: &str, payload: &Value) -> Option<Place> {
        match name {
            "PostToolUse" => Place::of(payload, "/tool_response", Hold::Replace),
            "PostToolUseFailure" => Place::of(payload, "/error", Hold::Halt),
            _ => None,
        }
    }

    /// The lines stand in the very script that the shell was started with, which they start anew.
    fn shell_filter(&self, event: &Event, piton: &str) -> Vec<(PathBuf, String)> {
        let lines = format!(
            r#"if [ -n "${{PITON_MASKED-}}" ]; then typeset +x PITON_MASKED
elif [ -n "${{BASH_EXECUTION_STRING-}}${{ZSH_EXECUTION_STRING-}}" ] && [ -x {piton} ]; then
  export PITON_MASKED=1
  exec {piton} mask "${{ZSH_ARGZERO:-$BASH}}" -c "${{ZSH_EXECUTION_STRING:-$BASH_EXECUTION_STRING}}" "$0" "$@"
fi
"#
        );
        match (self.shell_profile(), &event.moment) {
            (Some(file), Moment::SessionStart(_)) => vec![(file, lines)],
            _ => Vec::new(),
        }
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let (permission, reason) = match &verdict.decision {
            Decision::Ask(reason) if name == "PreToolUse" => (Some("ask"), Some(reason)),
            Decision::Deny(reason) if name == "PreToolUse" => (Some("deny"), Some(reason)),
            Decision::Proceed if verdict.spares_prompt => (Some("allow"), None),
            _ => (None, None),
        };
        let mut specific = compact(json!({
            "hookEventName": name,
            "permissionDecision": permission,
            "permissionDecisionReason": reason,
            "updatedInput": verdict.agent.as_ref().map(|(call, model)| with_model(call, model)),
            "additionalContext": verdict.context(),
        }));
        // Not through `json!`, which copies what it is given.
        specific.extend(
            verdict.output.as_ref().map(|it| ("updatedToolOutput".into(), it.value().clone())),
        );
        let block = if permission.is_some() { None } else { verdict.denial() };
        let mut answer = compact(json!({
            "decision": block.is_some().then_some("block"),
            "reason": block,
            "continue": verdict.halt.is_some().then_some(false),
            "stopReason": verdict.halt,
            "systemMessage": verdict.notice(),
        }));
        if specific.len() > 1 {
            answer.insert("hookSpecificOutput".into(), specific.into());
        }
        answer.into()
    }

    fn reaches_model(&self, _moment: &Moment) -> bool {
        true
    }

    fn shell_profile(&self) -> Option<PathBuf> {
        path_in(ENV_FILE)
    }

    fn server_file(&self) -> Option<PathBuf> {
        Some(settings::server_file())
    }

    fn servers(&self, file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
        settings::servers(file, project, cwd)
    }

    fn setup(&self, asked: &Setup) -> Result<SetupEdits> {
        Ok(settings::setup(asked))
    }

    fn installed_version(&self) -> Option<String> {
        settings::installed_version()
    }
}

fn audience() -> Audience {
    let is_attended = std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|it| it == "1");
    if is_attended { Audience::Attended } else { Audience::Unattended }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path", "notebook_path"]);
    match payload["tool_name"].as_str() {
        Some("Read") => Tool::Read(files),
        Some("Grep") => search(input, "path", "glob"),
        Some("Write" | "Edit" | "MultiEdit" | "NotebookEdit") => {
            let mut tool =
                payload::write(files, input, &["content"], &["new_string", "new_source", "edits"]);
            if let Tool::Write { before, .. } = &mut tool {
                *before = payload["tool_response"]["originalFile"].as_str().map(str::to_owned);
            }
            tool
        }
        Some("Bash" | "Monitor") => Tool::Shell(text(input, &["command"])),
        Some("PowerShell") => Tool::PowerShell(text(input, &["command"])),
        Some("Agent" | "Task") => Tool::Agent(AgentCall {
            name: text(input, &["subagent_type"]),
            names_model: input["model"].is_string(),
            input: input.clone(),
        }),
        name => payload::other(name, input),
    }
}

fn with_model(call: &AgentCall, model: &str) -> Value {
    let mut input = call.input.as_object().cloned().unwrap_or_default();
    input.insert("model".into(), model.into());
    input.into()
}

impl Glance {
    /// Only Claude has a status line. A payload that cannot be read tells nothing.
    pub(crate) fn decode(payload: &[u8]) -> Self {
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
