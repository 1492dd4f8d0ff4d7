//! OpenCode. It starts no hook itself: `hooks.mjs` runs inside it, and calls the executable with
//! Claude's events and OpenCode's own tools.

mod engine;
mod read_only;
mod settings;

use std::{
    env,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value};

use crate::base::Result;
use crate::host::{
    AgentCall, Audience, Client, Decision, Heard, Hold, Host, Moment, Place, Printed, Profile,
    Setup, SetupEdits, Target, Tool, Verdict,
    ability::{
        Ability::{
            Agents, Approval, Brief, Checkpoints, Edits, Guards, Masking, OwnRuns, Skills,
            StopCheck,
        },
        Known,
    },
    capability::{Column, Support},
    clients::claude::Claude,
    in_engine_session, is_set, path_in,
    payload::{self, paths, search, text},
};

/// The plugin's side of these hooks, for a bundle and for an engine.
pub(crate) const HANDLERS: &str = include_str!("hooks.mjs");

/// OpenCode sets it in its own process, so its hooks have it too.
const MARKER: &str = "OPENCODE";

const PROFILE: Profile = Profile {
    title: "OpenCode",
    bundle: Column {
        target: Target::Opencode,
        name: "opencode",
        skills: Support::Native,
        hidden_skills: Support::AsCommand,
        commands: Support::Native,
        agents: Support::Native,
        always_rules: Support::InContextFile,
        other_rules: Support::AsSkill,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::No,
    },
    home: ".config/opencode",
    credentials: &["opencode.json", "opencode.jsonc", "../../.local/share/opencode/auth.json"],
    // From `hooks.mjs`.
    session_variables: &["OPENCODE_SESSION_ID"],
    agent_markers: &[MARKER],
    approval: "/piton:approve",
    agent_prefix: "piton:",
    remedy: "install the plugin with `opencode plugin --global`, and start `opencode` without --pure",
    abilities: &[(
        Known::Seen(""),
        &[Brief, Guards, Checkpoints, Masking, Edits, StopCheck, OwnRuns, Approval, Skills, Agents],
    )],
    has_piton_on_path: true,
    headless: Some(&engine::HEADLESS),
    ..Profile::PLAIN
};

pub(super) struct Opencode;

impl Client for Opencode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "UserPromptSubmit" => prompt_or_approval(text(payload, &["prompt"])),
            "PreToolUse" => Moment::BeforeTool(tool(payload)),
            "PostToolUse" => Moment::AfterTool(tool(payload)),
            "PostToolUseFailure" => payload::failure(tool(payload)),
            _ => Claude.moment(name, payload)?,
        })
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        match name {
            "SubagentStop" => payload::report(payload),
            "PostToolUse" if payload["tool_name"] == "question" => {
                let chosen = payload["answers"].as_array()?.iter().filter_map(Value::as_array);
                let labels: Vec<_> = chosen.flatten().filter_map(Value::as_str).collect();
                Some(Heard::Answer(labels.join("; ")))
            }
            _ => None,
        }
    }

    /// A command that timed out or was interrupted has no exit code.
    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        let exit = payload["exit_code"].as_i64()?.try_into().ok()?;
        Some(Printed { output: payload["tool_response"].as_str()?.into(), exit: Some(exit) })
    }

    fn output(&self, _name: &str, payload: &Value) -> Option<Place> {
        Place::of(payload, "/tool_response", Hold::Replace)
    }

    /// A plugin cannot ask, and `task` takes no model.
    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let mut verdict = verdict.clone();
        verdict.decision = verdict.denial().map_or(Decision::Proceed, Decision::Deny);
        verdict.agent = None;
        Claude.answer(name, &verdict)
    }

    fn reaches_model(&self, _moment: &Moment) -> bool {
        true
    }

    fn home(&self) -> PathBuf {
        xdg("XDG_CONFIG_HOME", ".config")
    }

    fn server_file(&self) -> Option<PathBuf> {
        Some(settings::file())
    }

    fn servers(&self, file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
        settings::servers(file, project, cwd)
    }

    fn setup(&self, _asked: &Setup) -> Result<SetupEdits> {
        Ok(settings::setup())
    }

    fn installed_version(&self) -> Option<String> {
        settings::installed_version()
    }
}

/// OpenCode's folder in one of the XDG folders, which it uses on every system.
fn xdg(variable: &str, usual: &str) -> PathBuf {
    let base = path_in(variable).unwrap_or_else(|| env::home_dir().unwrap_or_default().join(usual));
    base.join("opencode")
}

/// `hooks.mjs` passes on no prompt that the model or a hook made.
fn prompt_or_approval(prompt: String) -> Moment {
    // `opencode run` puts quotes around an argument that has a space.
    let typed = prompt.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(&prompt);
    match typed.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["piton", "approve", ref words @ ..] | ["/piton:approve", ref words @ ..]
            if words.len() <= 1 =>
        {
            Moment::Approval { words: words.concat(), audience: audience() }
        }
        _ => Moment::Prompt(prompt),
    }
}

/// Whether an agent started this OpenCode.
fn audience() -> Audience {
    let mut variables = Host::ALL.iter().flat_map(|host| host.profile().agent_variables());
    if in_engine_session() || variables.any(|name| name != MARKER && is_set(name)) {
        Audience::Unattended
    } else {
        Audience::Attended
    }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["filePath"]);
    match payload["tool_name"].as_str().unwrap_or_default() {
        "read" | "lsp" => Tool::Read(files),
        "grep" => search(input, "path", "include"),
        "write" => payload::write(files, input, &["content"], &[]),
        "edit" if input["oldString"] == "" => payload::write(files, input, &["newString"], &[]),
        "edit" => payload::write(files, input, &[], &["newString"]),
        "apply_patch" => payload::patch(&text(input, &["patchText"])),
        "bash" => {
            let script = payload::script(input, "workdir", "command");
            if is_powershell(payload) { Tool::PowerShell(script) } else { Tool::Shell(script) }
        }
        "task" => Tool::Agent(AgentCall {
            name: text(input, &["subagent_type"]),
            names_model: false,
            input: input.clone(),
        }),
        "glob" | "webfetch" | "websearch" | "skill" | "todowrite" | "question" | "plan_exit"
        | "invalid" | "attachment" => Tool::Other,
        // A server's tool has no prefix to tell it from another plugin's.
        name => Tool::Opaque { name: name.to_owned(), input: input.to_string() },
    }
}

/// The tool is called `bash` whichever shell it starts.
fn is_powershell(payload: &Value) -> bool {
    payload["shell"].as_str().map_or(cfg!(windows), |shell| {
        let name = shell.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        name.starts_with("pwsh") || name.starts_with("powershell")
    })
}
