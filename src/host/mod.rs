//! The hosts: what each can do, and how its hooks speak. No other layer knows a wire format.

mod antigravity;
pub mod capability;
mod claude;
mod codex;
mod cursor;
mod engine;
mod event;
mod gemini;
mod output;
mod payload;
mod qwen;
mod servers;
mod verdict;
mod wire;

use std::{env, path::PathBuf};

pub use capability::Target;
pub use engine::{
    Access, Engine, Errand, Registrar, Reply, Trouble, engine_objection, in_read_only_session,
    is_hooks_turn,
};
pub use event::{
    AcceptedPlan, AgentCall, Audience, End, Event, Glance, Heard, Moment, Permissions, Printed,
    Reach, SessionId, Start, Stop, Tool,
};
use output::Place;
pub use output::{Hold, Output};
pub use servers::Server;
pub use verdict::{Decision, Verdict};
pub use wire::Wire;

/// Variables that a host sets in its agent's shell, with the session's id.
pub const SESSION_VARIABLES: [&str; 3] =
    ["CODEX_SESSION_ID", "CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID"];

/// Further variables that mark an agent's shell.
const AGENT_MARKERS: [&str; 6] =
    ["CLAUDECODE", "CODEX_CI", "GEMINI_CLI", "CURSOR_AGENT", "ANTIGRAVITY_AGENT", "QWEN_CODE"];

/// Set for the sessions that Piton itself starts, to the folder that each one has.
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
    // Only as an engine, so it has no bundle.
    #[value(hide = true)]
    Qwen,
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
            Self::Qwen => (&qwen::Qwen, Target::AgentsMd),
        }
    }

    /// The host's folder in the person's home.
    pub fn home(self) -> PathBuf {
        let (variable, name) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Gemini | Self::Antigravity => ("", ".gemini"),
            Self::Cursor => ("", ".cursor"),
            Self::Qwen => ("QWEN_HOME", ".qwen"),
        };
        let set = env::var_os(variable).filter(|dir| !dir.is_empty());
        set.map_or_else(|| env::home_dir().unwrap_or_default().join(name), Into::into)
    }

    /// Whether context that a hook gives before a tool reaches the model.
    pub fn hears_before_tool(self) -> bool {
        matches!(self, Self::Claude | Self::Codex)
    }

    /// Whether the model gets what a hook says at this moment.
    pub fn reaches_model(self, moment: &Moment) -> bool {
        match moment {
            Moment::BeforeTool(_) => self.hears_before_tool(),
            Moment::Prompt(_) => self != Self::Cursor,
            _ => true,
        }
    }

    pub fn reaches_person(self, moment: &Moment) -> bool {
        self != Self::Cursor || matches!(moment, Moment::BeforeTool(_) | Moment::Prompt(_))
    }

    /// A shell script that the host runs before each of the agent's commands, if it offers one.
    pub fn shell_profile(self) -> Option<PathBuf> {
        let file = env::var_os(claude::ENV_FILE).filter(|file| !file.is_empty());
        file.filter(|_| self == Self::Claude).map(Into::into)
    }
}
