//! The hooks that Piton gives a session that it starts, and how they share it with the plugin's.

use std::{env, fs as disk, path::Path};

use serde_json::{Value, json};

use super::{Engine, Invocation, in_read_only_session, read_only};
use crate::{
    base::{Digest, fs, log, words::quote},
    host::{ENGINE_MARKER, Host},
};

/// A file in the session's folder, there once one of these hooks has run.
const FIRED: &str = "fired";
/// A folder in it, with a file for each of the client's sessions that has these hooks.
const GUARDED: &str = "guarded";
pub(crate) const SECONDS: u32 = 60;

/// Who told the client to run a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Registrar {
    Plugin,
    Runner,
}

impl Engine {
    /// By event, as Claude lists them. They have no matcher, so they see every tool.
    pub(in crate::host) fn hooks(self, handler: impl Fn(&str) -> Value) -> Value {
        let events = self.headless().events.iter();
        events.map(|event| (*event, json!([{ "hooks": [handler(event)] }]))).collect()
    }

    /// With a command line as each handler. `timeout` is in the client's own unit.
    pub(in crate::host) fn shell_hooks(self, invocation: &Invocation, timeout: u32) -> Value {
        let piton = quote(&invocation.piton.to_string_lossy());
        self.hooks_running(&piton, timeout)
    }

    /// The same, where `piton` is what starts the executable in the client's shell.
    pub(in crate::host) fn hooks_running(self, piton: &str, timeout: u32) -> Value {
        self.hooks(|event| {
            let line = format!("{piton} hook {self} {event}");
            json!({ "type": "command", "command": line, "timeout": timeout })
        })
    }
}

pub(super) fn have_fired(scratch: &Path) -> bool {
    scratch.join(FIRED).exists()
}

/// Whether this hook is the one to act on the event `name`. An engine that has the plugin too
/// calls Piton twice for some events.
pub(crate) fn is_hooks_turn(host: Host, registrar: Registrar, name: &str, payload: &Value) -> bool {
    let Some(scratch) = env::var_os(ENGINE_MARKER) else { return true };
    let Some(engine) = Engine::of(host) else { return true };
    let scratch = Path::new(&scratch);
    if !scratch.is_absolute() || !is_guarded(scratch, registrar, host.client().session(payload)) {
        return true;
    }
    let headless = engine.headless();
    let needs_start = headless.needs_start && !in_read_only_session();
    let is_runners = headless.events.contains(&name) && (name != headless.events[0] || needs_start);
    match registrar {
        Registrar::Runner => is_runners,
        Registrar::Plugin => !is_runners && !in_read_only_session(),
    }
}

/// Why the tool that the event `name` announces must not run in this engine, whatever it would do.
pub(crate) fn engine_objection(host: Host, name: &str, payload: &Value) -> Option<String> {
    let headless = Engine::of(host)?.headless();
    if name != headless.before_tool {
        return None;
    }
    read_only::objection(headless, payload).or_else(|| (headless.objection)(payload))
}

/// Whether `session` has the runner's hooks. The first session to call is the one that
/// Piton started. A client that its agent starts inherits the variables, but not the hooks.
fn is_guarded(scratch: &Path, registrar: Registrar, session: Option<&str>) -> bool {
    let all = scratch.join(GUARDED);
    let id = Digest::of(session.unwrap_or_default());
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
