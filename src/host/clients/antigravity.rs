//! Antigravity, from its documentation. Its payloads do not name their event.

use serde_json::{Value, json};

use crate::base::json::compact;
use crate::host::{
    Client, Decision, Moment, Profile, Target, Tool, Verdict,
    ability::{
        Ability::{Agents, Approval, Asking, Brief, Checkpoints, Edits, Guards, Skills, StopCheck},
        Known,
    },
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
    abilities: &[
        (Known::Read(""), &[Brief, Guards, Checkpoints, Asking, Edits, StopCheck, Skills, Agents]),
        (Known::Absent("at your terminal only"), &[Approval]),
    ],
    ..Profile::PLAIN
};

pub(super) struct Antigravity;

impl Client for Antigravity {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        let has_failed = payload::first(payload, &["/error"]).is_some();
        Some(match name {
            "SessionStart" => payload::session_start(payload),
            "PreToolUse" => Moment::BeforeTool(tool(&payload["toolCall"])),
            "PostToolUse" if has_failed => payload::failure(tool(&payload["toolCall"])),
            "PostToolUse" => Moment::AfterTool(tool(&payload["toolCall"])),
            // It does not carry the prompt.
            "PreInvocation" => Moment::BeforeModel,
            "Stop" if !has_failed && !is_cut_short(payload) => payload::stop(payload),
            _ => return None,
        })
    }

    /// It rejects a key that the event does not take.
    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        match (name, &verdict.decision) {
            // Even `{}` denies.
            ("PreToolUse", Decision::Proceed) => Value::Null,
            // Its plain `ask` is skipped for a command that was once allowed for good.
            ("PreToolUse", Decision::Ask(why)) => json!({ "decision": "force_ask", "reason": why }),
            ("PreToolUse", Decision::Deny(why)) => json!({ "decision": "deny", "reason": why }),
            ("Stop", Decision::Deny(why)) => json!({ "decision": "continue", "reason": why }),
            ("SessionStart" | "PreInvocation", _) => {
                let steps = verdict.relayed().map(|text| json!([{ "ephemeralMessage": text }]));
                compact(json!({ "injectSteps": steps })).into()
            }
            _ => json!({}),
        }
    }

    fn reaches_model(&self, moment: &Moment) -> bool {
        self.reaches_user(moment) || matches!(moment, Moment::Stop(_))
    }

    fn reaches_user(&self, moment: &Moment) -> bool {
        matches!(moment, Moment::SessionStart(_) | Moment::BeforeModel)
    }

    fn cwd<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload::first(payload, &["/cwd", "/workspacePaths/0"])
    }

    fn session<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        payload::first(payload, &["/session_id", "/conversationId"])
    }
}

/// By something other than the model's own wish to stop.
fn is_cut_short(payload: &Value) -> bool {
    let reason = text(payload, &["terminationReason"]).to_lowercase();
    ["error", "cancel", "max_"].iter().any(|sign| reason.contains(sign))
}

fn tool(call: &Value) -> Tool {
    let input = &call["args"];
    let files = paths(input, &["AbsolutePath", "TargetFile"]);
    match call["name"].as_str() {
        Some("view_file") => Tool::Read(files),
        Some("grep_search") => {
            let mut tool = search(input, "SearchPath", "Includes");
            if let (Tool::Search { glob, .. }, Some(all)) =
                (&mut tool, input["Includes"].as_array())
            {
                let wanted = all.iter().filter_map(Value::as_str).filter(|it| !it.starts_with('!'));
                *glob = wanted.map(str::to_owned).reduce(|all, it| all + "," + &it);
            }
            tool
        }
        Some("write_to_file" | "replace_file_content") => {
            payload::write(files, input, &["CodeContent"], &["ReplacementContent"])
        }
        Some("multi_replace_file_content") => {
            let chunks = input["ReplacementChunks"].as_array().into_iter().flatten();
            let parts: Vec<_> = chunks.map(|chunk| text(chunk, &["ReplacementContent"])).collect();
            payload::write(files, &json!({ "parts": parts.join("\n") }), &[], &["parts"])
        }
        Some("run_command") => Tool::Shell(payload::script(input, "Cwd", "CommandLine")),
        Some("call_mcp_tool") => payload::other(
            Some(&format!("mcp_{}", text(input, &["ToolName"]))),
            &input["Arguments"],
        ),
        _ => Tool::Other,
    }
}
