//! The hooks that Piton gives a session that it starts, and how they share it with the plugin's.

use std::{env, fs as disk, path::Path};

use serde_json::{Value, json};

use super::{Engine, Errand, in_read_only_session, qwen, read_only};
use crate::{
    base::{Digest, fs, log, words::quote},
    host::{ENGINE_MARKER, Host},
};

const START: &str = "SessionStart";
/// A file in the session's folder, there once one of these hooks has run.
const FIRED: &str = "fired";
/// A folder in it, with a file for each of the client's sessions that has these hooks.
const GUARDED: &str = "guarded";
const SECONDS: u32 = 60;

/// Who told the client to run a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Registrar {
    Plugin,
    Runner,
}

impl Engine {
    fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude | Self::Qwen => &[
                START,
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
                "PostToolBatch",
            ],
            Self::Codex => &[START, "UserPromptSubmit", "PreToolUse", "PostToolUse"],
            Self::Gemini => &[START, "BeforeAgent", "BeforeTool", "AfterTool"],
        }
    }

    /// By event, as all four clients list them. They have no matcher, so they see every tool.
    pub(super) fn hooks(self, errand: &Errand) -> Value {
        let piton = errand.piton.to_string_lossy();
        let handler = |event: &str| {
            let line = format!("{} hook {self} {event}", quote(&piton));
            match self {
                Self::Claude => json!({
                    "type": "command",
                    "command": piton,
                    "args": ["hook", "claude", event],
                    "timeout": SECONDS,
                }),
                Self::Codex | Self::Qwen => {
                    json!({ "type": "command", "command": line, "timeout": SECONDS })
                }
                Self::Gemini => {
                    json!({ "type": "command", "command": line, "timeout": SECONDS * 1000 })
                }
            }
        };
        self.events().iter().map(|event| (*event, json!([{ "hooks": [handler(event)] }]))).collect()
    }
}

pub(super) fn have_fired(scratch: &Path) -> bool {
    scratch.join(FIRED).exists()
}

/// Whether this hook is the one to act on the event `name`. An engine that has the plugin too
/// calls Piton twice for some events.
pub fn is_hooks_turn(host: Host, registrar: Registrar, name: &str, payload: &Value) -> bool {
    let Some(scratch) = env::var_os(ENGINE_MARKER) else { return true };
    let (scratch, Some(engine)) = (Path::new(&scratch), Engine::of(host)) else { return true };
    if !scratch.is_absolute() || !is_guarded(scratch, registrar, payload) {
        return true;
    }
    // The guards need a session's start only to set up Claude's shell.
    let needs_start = engine == Engine::Claude && !in_read_only_session();
    let is_runners = engine.events().contains(&name) && (name != START || needs_start);
    match registrar {
        Registrar::Runner => is_runners,
        Registrar::Plugin => !is_runners && !in_read_only_session(),
    }
}

/// Why the tool that the event `name` announces must not run in this engine, whatever it would do.
pub fn engine_objection(host: Host, name: &str, payload: &Value) -> Option<String> {
    if !["PreToolUse", "BeforeTool"].contains(&name) {
        return None;
    }
    match Engine::of(host)? {
        engine if in_read_only_session() => read_only::objection(engine, payload),
        Engine::Qwen => qwen::subagent_objection(payload),
        Engine::Claude | Engine::Codex | Engine::Gemini => None,
    }
}

/// Whether the payload's session has the runner's hooks. The first session to call is the one that
/// Piton started. A client that its agent starts inherits the variables, but not the hooks.
fn is_guarded(scratch: &Path, registrar: Registrar, payload: &Value) -> bool {
    let (all, id) = (scratch.join(GUARDED), Digest::of(payload["session_id"].to_string()));
    let known = fs::names_in(&all).unwrap_or_default();
    let is_guarded =
        registrar == Registrar::Runner || known.is_empty() || known.contains(&id.to_string());
    if !is_guarded {
        return false;
    }
    if registrar == Registrar::Runner {
        log::ok("tell the runner", disk::write(scratch.join(FIRED), ""));
    }
    // It fails if it is there already, or if the session is over. The write tells which.
    let _ = disk::create_dir(&all);
    log::ok("note the session", disk::write(all.join(id.to_string()), "")).is_some()
}
