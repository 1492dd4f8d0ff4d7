//! Gemini CLI. It ignores Claude's way to deny.

mod engine;
mod settings;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::base::{Result, json::compact};
use crate::host::{
    Client, Compaction, Heard, Hold, Moment, Place, Printed, Profile, Setup, SetupEdits, Target,
    Tool, Verdict,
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
    title: "Gemini CLI",
    bundle: Column {
        target: Target::Gemini,
        name: "gemini",
        skills: Support::Native,
        hidden_skills: Support::No,
        commands: Support::Native,
        agents: Support::Native,
        always_rules: Support::InContextFile,
        other_rules: Support::AsSkill,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::No,
    },
    home: ".gemini",
    credentials: &["oauth_creds.json", "settings.json", ".env"],
    agent_markers: &["GEMINI_CLI"],
    hook_markers: &["GEMINI_PROJECT_DIR"],
    headless: Some(&engine::HEADLESS),
    // It makes up this answer to the summary. Within a tool's output the quotes would be escaped.
    compaction: Compaction::Recorded(r#""text":"Got it. Thanks for the additional context!""#),
    abilities: &[(
        Known::Seen(""),
        &[Brief, Guards, Checkpoints, Masking, Edits, StopCheck, OwnRuns, Approval, Skills, Agents],
    )],
    ..Profile::PLAIN
};

pub(super) struct Gemini;

impl Client for Gemini {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "SessionEnd" => payload::session_end(payload),
            // A headless run puts what the session's start was told in front of the prompt.
            "BeforeAgent" => {
                let prompt = text(payload, &["prompt"]);
                let typed = prompt
                    .strip_prefix("<hook_context>")
                    .and_then(|it| it.split_once("</hook_context>"));
                payload::prompt_or_approval(&json!({ "prompt": typed.map_or(&*prompt, |it| it.1) }))
            }
            "BeforeTool" => Moment::BeforeTool(tool(payload)),
            "AfterTool" if payload["tool_response"]["error"].is_null() => {
                Moment::AfterTool(tool(payload))
            }
            "AfterTool" => payload::failure(tool(payload)),
            "AfterAgent" => payload::stop(payload),
            // As "auto" it fires before nearly every request, with nothing to compress.
            "PreCompress" if payload["trigger"] == "manual" => Moment::BeforeCompaction,
            _ => return None,
        })
    }

    /// An agent that ran out of turns or time has given no report.
    fn heard(&self, name: &str, payload: &Value) -> Option<Heard> {
        let run = &payload["tool_response"]["returnDisplay"];
        if name != "AfterTool"
            || payload["tool_name"] != "invoke_agent"
            || run["terminateReason"] != "GOAL"
        {
            return None;
        }
        let agent = text(&payload["tool_input"], &["agent_name"]);
        Some(Heard::Report { agent, message: run["result"].as_str()?.to_owned() })
    }

    /// A line for the exit status is there only if it is not 0.
    fn printed<'p>(&self, payload: &'p Value) -> Option<Printed<'p>> {
        if !payload["tool_response"]["error"].is_null() {
            return None;
        }
        let (_, told) = payload["tool_response"]["llmContent"].as_str()?.split_once("Output: ")?;
        let (output, exit) = match told.rsplit_once("\nExit Code: ") {
            Some((output, rest)) => (output, rest.lines().next()?.trim().parse().ok()?),
            None => (told, 0),
        };
        let has_ended =
            payload["tool_input"]["is_background"] != true && !told.contains("\nSignal: ");
        has_ended.then(|| Printed { output: output.into(), exit: Some(exit) })
    }

    /// Of a failed tool, the model gets the error.
    fn output(&self, _name: &str, payload: &Value) -> Option<Place> {
        let [error, content] = ["/tool_response/error/message", "/tool_response/llmContent"];
        Place::of(payload, error, Hold::Replace)
            .or_else(|| Place::of(payload, content, Hold::Replace))
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        // It calls a replaced output blocked, and drops the context that goes with it.
        let replaced = verdict.output.as_ref().map(|output| {
            let notes = verdict.context().map(|it| format!("\n\n{it}")).unwrap_or_default();
            format!("only its secrets; the tool ran, and gave this.\n{}{notes}", output.flat())
        });
        let reason = replaced.or_else(|| verdict.denial());
        let context = |text| json!({ "hookEventName": name, "additionalContext": text });
        compact(json!({
            "decision": reason.is_some().then_some("block"),
            "reason": reason,
            "systemMessage": verdict.notice(),
            "hookSpecificOutput": verdict.context().map(context),
        }))
        .into()
    }

    fn server_file(&self) -> Option<PathBuf> {
        Some(settings::file())
    }

    fn servers(&self, file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
        settings::servers(file, project, cwd)
    }

    fn setup(&self, asked: &Setup) -> Result<SetupEdits> {
        settings::setup(asked)
    }
}

fn tool(payload: &Value) -> Tool {
    let input = &payload["tool_input"];
    let files = paths(input, &["file_path"]);
    match payload["tool_name"].as_str() {
        Some("read_file") => Tool::Read(files),
        Some("grep_search") => {
            let mut tool = search(input, "dir_path", "include_pattern");
            if let (Tool::Search { glob, .. }, Some(true)) =
                (&mut tool, input["no_ignore"].as_bool())
            {
                glob.get_or_insert_with(|| "*".into());
            }
            tool
        }
        Some("write_file" | "replace") => {
            payload::write(files, input, &["content"], &["new_string"])
        }
        Some("run_shell_command") => {
            let script = payload::script(input, "dir_path", "command");
            if cfg!(windows) { Tool::PowerShell(script) } else { Tool::Shell(script) }
        }
        name => payload::other(name, input),
    }
}
