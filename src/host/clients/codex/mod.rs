//! Codex. Its hook format is Claude's, except that edits arrive as one patch over many files, and
//! that an "ask" would let the tool run.

mod engine;
mod settings;

use std::{
    fs::File,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde_json::{Map, Value};

use crate::base::{Result, fs, process, shell, words::quote};
use crate::host::{
    Client, Decision, Event, Heard, Hold, Moment, Place, Printed, Profile, Setup, SetupEdits,
    Target, Tool, Verdict,
    ability::{
        Ability::{
            Agents, Approval, Brief, Checkpoints, Edits, Guards, Masking, OwnRuns, Skills,
            StopCheck,
        },
        Known,
    },
    capability::{Column, Support},
    clients::claude::Claude,
    payload,
};

/// How much of the end of a transcript is searched for a run.
const TRANSCRIPT_BYTES: u64 = 4 << 20;

const PROFILE: Profile = Profile {
    title: "Codex",
    bundle: Column {
        target: Target::Codex,
        name: "codex",
        skills: Support::Native,
        hidden_skills: Support::Native,
        commands: Support::AsSkill,
        agents: Support::ByHand,
        always_rules: Support::ByHook,
        other_rules: Support::AsSkill,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::Native,
    },
    home: ".codex",
    home_variable: Some("CODEX_HOME"),
    credentials: &["auth.json", "config.toml"],
    session_variables: &["CODEX_SESSION_ID", "CODEX_THREAD_ID"],
    agent_markers: &["CODEX_CI"],
    remedy: "Codex skips a plugin's hooks once its files change: start `codex`, and trust them again",
    headless: Some(&engine::HEADLESS),
    abilities: &[
        (
            Known::Seen(""),
            &[Brief, Guards, Checkpoints, Masking, Edits, StopCheck, OwnRuns, Approval, Skills],
        ),
        (Known::Seen("with `piton setup`"), &[Agents]),
    ],
    ..Profile::PLAIN
};

pub(super) struct Codex;

impl Client for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        match (name, patch_in(payload)) {
            ("PreToolUse", Some(patch)) => Some(Moment::BeforeTool(patch)),
            ("PostToolUse", Some(patch)) => Some(Moment::AfterTool(patch)),
            ("UserPromptSubmit", _) => Some(payload::prompt_or_approval(payload)),
            _ => Claude.moment(name, payload),
        }
    }

    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        if name == "SubagentStop" { payload::report(payload) } else { None }
    }

    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        Some(Printed { output: payload["tool_response"].as_str()?.into(), exit: None })
    }

    /// Its hooks are told no exit status.
    fn recorded_run(
        &self,
        transcript: &Path,
        script: &str,
        since: SystemTime,
    ) -> Option<Printed<'static>> {
        let end = process::tail_of(&File::open(transcript).ok()?, TRANSCRIPT_BYTES).ok()?;
        let lines = end.lines().rev().filter(|line| line.contains(r#""CommandExecution""#));
        let mut events = lines.filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let is_it = |event: &Value| {
            let words = event["payload"]["item"]["command"].as_array();
            words.and_then(|it| it.last()).is_some_and(|it| it == script)
        };
        let event = &events.find(is_it)?["payload"];
        let ended = UNIX_EPOCH + Duration::from_millis(event["completed_at_ms"].as_u64()?);
        let exit = event["item"]["exit_code"].as_i64()?.try_into().ok()?;
        let output = event["item"]["aggregated_output"].as_str()?.to_owned();
        (ended > since).then(|| Printed { output: output.into(), exit: Some(exit) })
    }

    fn output(&self, _name: &str, payload: &Value) -> Option<Place> {
        Place::of(payload, "/tool_response", Hold::Replace)
    }

    /// No hook sees what a command prints before it has ended. Codex reads the session's snapshot of
    /// the shell, and then starts the command with `exec`.
    fn shell_filter(&self, event: &Event, piton: &str) -> Vec<(PathBuf, String)> {
        if !matches!(event.moment, Moment::BeforeTool(Tool::Shell(_))) {
            return Vec::new();
        }
        let function = format!(
            r#"exec() {{ if [ "${{2-}}" = -c ] && [ -x {piton} ]; then builtin exec {piton} mask "$@"; else builtin exec "$@"; fi; }}"#
        );
        let lines = format!(
            "case ${{BASH_VERSION+b}}${{ZSH_VERSION+z}}:${{SHELLOPTS-}} in :* | *posix*) ;; *) eval {} ;; esac\n",
            quote(&function)
        );
        let dir = self.home().join("shell_snapshots");
        let thread = event.subagent.clone();
        let start = thread.unwrap_or_else(|| event.session.to_string()) + ".";
        let names = fs::names_in(&dir).unwrap_or_default().into_iter();
        let own = names.filter(|name| name.starts_with(&start)).map(|name| dir.join(name));
        let scripts = own.filter(|file| file.extension().is_some_and(|it| it == "sh"));
        scripts.map(|file| (file, lines.clone())).collect()
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let mut verdict = verdict.clone();
        let reason = verdict.output.take().map(|it| it.flat()).or_else(|| verdict.denial());
        verdict.decision = reason.map_or(Decision::Proceed, Decision::Deny);
        Claude.answer(name, &verdict)
    }

    fn reaches_model(&self, _moment: &Moment) -> bool {
        true
    }

    fn server_file(&self) -> Option<PathBuf> {
        Some(settings::file())
    }

    fn servers(&self, file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
        settings::servers(file, project, cwd)
    }

    fn setup(&self, _asked: &Setup) -> Result<SetupEdits> {
        settings::setup()
    }

    fn last_session(&self) -> Option<SystemTime> {
        settings::last_session()
    }
}

/// The edit that a payload stands for. Codex also takes a shell command for one, if it only gives
/// `apply_patch` a patch, perhaps after a `cd`.
fn patch_in(payload: &Value) -> Option<Tool> {
    let command = payload["tool_input"]["command"].as_str()?;
    if payload["tool_name"] == "apply_patch" {
        return Some(payload::patch(command));
    }
    if payload["tool_name"] != "Bash" || !command.contains("*** Begin Patch") {
        return None;
    }
    let calls = shell::read(command, Path::new(payload["cwd"].as_str()?)).ok()?;
    let (call, earlier) = calls.split_last()?;
    let is_plain = calls.iter().all(|it| it.outputs.is_empty() && it.appends.is_empty());
    if !is_plain || !earlier.iter().all(|it| it.program() == "cd") {
        return None;
    }
    let mut tool = payload::patch(call.patch()?);
    if let Tool::Write { files, removed, .. } = &mut tool {
        for file in files.iter_mut().chain(removed) {
            *file = call.cwd.join(&*file);
        }
    }
    Some(tool)
}
