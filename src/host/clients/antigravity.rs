//! Antigravity, from its users' reports. Its payloads do not name their event.

use serde_json::{Value, json};

use crate::base::json::compact;
use crate::host::{
    Client, Moment, Profile, Target, Tool, Verdict,
    capability::{Column, Support},
    payload::{self, paths, search, text},
};

const PROFILE: Profile = Profile {
    title: "Antigravity",
    bundle: Column {
        target: Target::Antigravity,
        name: "antigravity",
        skills: Support::Native,
        hidden_skills: Support::No,
        commands: Support::AsSkill,
        agents: Support::Native,
        always_rules: Support::Native,
        other_rules: Support::Native,
        claude_hooks: Support::Adapted,
        executable_hooks: Support::Native,
        mcp: Support::Native,
        icon: Support::No,
    },
    home: ".gemini",
    agent_markers: &["ANTIGRAVITY_AGENT"],
    ..Profile::PLAIN
};

pub struct Antigravity;

impl Client for Antigravity {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "PreToolUse" => Moment::BeforeTool(tool(&payload["toolCall"])),
            "PostToolUse" => Moment::AfterTool(tool(&payload["toolCall"])),
            "Stop" => payload::stop(payload),
            // Not PreInvocation, which does not carry the prompt.
            _ => return None,
        })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        compact(json!({
            "decision": verdict.denial().map(|_| if name == "Stop" { "continue" } else { "deny" }),
            "reason": verdict.denial(),
            "injectSteps": verdict.context().map(|text| json!([{ "ephemeralMessage": text }])),
        }))
        .into()
    }

    fn cwd<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload::first(payload, &["/cwd", "/workspacePaths/0"])
    }

    fn session<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload::first(payload, &["/session_id", "/conversationId"])
    }
}

fn tool(call: &Value) -> Tool {
    let input = &call["args"];
    let files = paths(input, &["AbsolutePath", "TargetFile"]);
    match call["name"].as_str() {
        Some("view_file") => Tool::Read(files),
        Some("grep_search") => search(input, "SearchPath", "Includes"),
        Some("write_to_file" | "replace_file_content") => {
            payload::write(files, input, &["CodeContent"], &["ReplacementContent"])
        }
        Some("run_command") => Tool::Shell(text(input, &["CommandLine"])),
        _ => Tool::Other,
    }
}
