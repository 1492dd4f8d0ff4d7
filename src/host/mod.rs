//! The hosts: what each can do, and how its hooks speak. No other layer knows a wire format.

mod antigravity;
pub mod capability;
mod claude;
mod codex;
mod cursor;
mod engine;
mod event;
mod gemini;
mod payload;
mod servers;
mod verdict;

use std::{env, path::PathBuf};

use serde_json::Value;

pub use capability::Target;
pub use engine::{Access, Engine, Reply};
pub use event::{
    AgentCall, Audience, End, Event, Glance, Moment, Printed, SessionId, Start, Stop, Tool,
};
pub use servers::Server;
pub use verdict::{Decision, Verdict};

/// Variables that a host sets in its agent's shell, with the session's id.
pub const SESSION_VARIABLES: [&str; 3] =
    ["CODEX_SESSION_ID", "CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID"];

/// Further variables that mark an agent's shell.
const AGENT_MARKERS: [&str; 6] =
    ["CLAUDECODE", "CODEX_CI", "GEMINI_CLI", "CURSOR_AGENT", "ANTIGRAVITY_AGENT", "QWEN_CODE"];

/// Set for the sessions that Piton itself starts.
const ENGINE_MARKER: &str = "PITON_ENGINE";

/// Whether this runs under such a session. It holds no plan, and autopilot does not drive it.
pub fn in_engine_session() -> bool {
    is_set(ENGINE_MARKER)
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Whether an agent started this process, however indirectly.
pub fn in_agent_shell() -> bool {
    AGENT_MARKERS.into_iter().chain(SESSION_VARIABLES).chain([ENGINE_MARKER]).any(is_set)
}

/// What the person types to give their word on `subject`, on the host that this process runs under.
pub fn how_to_approve(subject: &str) -> String {
    let on_claude =
        (is_set("CLAUDECODE") || is_set("CLAUDE_PROJECT_DIR")) && !is_set("GEMINI_PROJECT_DIR");
    format!("{} {subject}", if on_claude { "/piton:approve" } else { "piton approve" })
        .trim_end()
        .to_owned()
}

/// A client that calls hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Antigravity,
}

/// One host's hook format.
pub trait Wire: Sync {
    /// What the payload of the event `name` tells. `None` for events that Piton has no use for.
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment>;

    /// What the payload after a shell command says of its result.
    fn printed(&self, _payload: &Value) -> Option<Printed> {
        None
    }

    /// The answer to the event `name`.
    fn answer(&self, name: &str, verdict: &Verdict) -> Value;
}

impl Host {
    pub fn wire(self) -> &'static dyn Wire {
        self.parts().0
    }

    pub fn target(self) -> Target {
        self.parts().1
    }

    fn parts(self) -> (&'static dyn Wire, Target) {
        match self {
            Self::Claude => (&claude::Claude, Target::Claude),
            Self::Codex => (&codex::Codex, Target::Codex),
            Self::Cursor => (&cursor::Cursor, Target::Cursor),
            Self::Gemini => (&gemini::Gemini, Target::Gemini),
            Self::Antigravity => (&antigravity::Antigravity, Target::Antigravity),
        }
    }

    /// The host's folder in the person's home.
    pub fn home(self) -> PathBuf {
        let (variable, name) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Gemini | Self::Antigravity => ("", ".gemini"),
            Self::Cursor => ("", ".cursor"),
        };
        let set = env::var_os(variable).filter(|dir| !dir.is_empty());
        set.map_or_else(|| env::home_dir().unwrap_or_default().join(name), Into::into)
    }

    /// Whether context that a hook gives before a tool reaches the model.
    pub fn hears_before_tool(self) -> bool {
        matches!(self, Self::Claude | Self::Codex)
    }

    /// A shell script that the host runs before each of the agent's commands, if it offers one.
    pub fn shell_profile(self) -> Option<PathBuf> {
        let file = env::var_os(claude::ENV_FILE).filter(|file| !file.is_empty());
        file.filter(|_| self == Self::Claude).map(Into::into)
    }
}
