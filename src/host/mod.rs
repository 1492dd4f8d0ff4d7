//! The hosts: what each can do, and how its hooks speak. No other layer knows a wire format.

mod antigravity;
pub mod capability;
mod claude;
mod codex;
mod cursor;
mod event;
mod gemini;
mod verdict;

use serde_json::Value;

pub use capability::Target;
pub use event::{Event, Moment, Tool};
pub use verdict::{Decision, Verdict};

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

    /// A shell script that the host runs before each of the agent's commands, if it offers one.
    pub fn shell_profile(self) -> Option<std::path::PathBuf> {
        let file = std::env::var_os(claude::ENV_FILE).filter(|file| !file.is_empty());
        file.filter(|_| self == Self::Claude).map(Into::into)
    }
}
