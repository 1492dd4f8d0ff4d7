//! The clients that Piton can start headless. Each has a file that gives one session Piton's hooks
//! and its limits, and leaves the person's settings as they are.

mod claude;
mod codex;
mod gemini;
mod hooks;
mod qwen;
mod read_only;
mod reply;
mod settings;

use std::{fmt, path::Path, process::Command};

use serde::{Deserialize, Serialize};

pub use hooks::{Registrar, engine_objection, is_hooks_turn};
pub use read_only::in_read_only_session;
pub use reply::{Reply, Trouble};

use super::{AGENT_MARKERS, ENGINE_MARKER, Host, SESSION_VARIABLES, is_set};
use crate::base::{Error, Result};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Claude,
    Codex,
    Gemini,
    Qwen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    /// It may edit the project's files.
    Edits,
    /// Whatever the person's own settings for that client allow.
    AsConfigured,
}

/// One session that is about to start.
pub struct Errand<'a> {
    pub program: &'a Path,
    /// The person's own.
    pub arguments: &'a [String],
    /// The project's root, or else a worktree of it.
    pub dir: &'a Path,
    pub project: &'a Path,
    pub access: Access,
    /// In place of the client's usual one.
    pub model: Option<&'a str>,
    /// The dollars that it may spend, for a client that counts them.
    pub allowance: Option<f64>,
    /// A private folder that outlasts the session.
    pub scratch: &'a Path,
    /// The executable that answers its hooks.
    pub piton: &'a Path,
}

impl Errand<'_> {
    /// The person's arguments, and the model as every client takes it.
    fn options(&self) -> Vec<String> {
        self.arguments.iter().cloned().chain(self.model.map(|it| format!("--model={it}"))).collect()
    }

    /// The client, as a session of its own that nobody attends.
    fn client(&self) -> Command {
        let mut command = Command::new(self.program);
        let inherited = ["CLAUDE_PROJECT_DIR", read_only::MARKER];
        for name in AGENT_MARKERS.into_iter().chain(SESSION_VARIABLES).chain(inherited) {
            command.env_remove(name);
        }
        if self.access == Access::ReadOnly {
            command.env(read_only::MARKER, "1");
        }
        command.env(ENGINE_MARKER, self.scratch).current_dir(self.dir);
        command
    }
}

impl Engine {
    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "qwen"][self as usize]
    }

    /// The one whose agent is running this process. Its vendor sees the project already.
    pub fn around() -> Option<Self> {
        let markers = [
            ("QWEN_CODE", Self::Qwen),
            ("GEMINI_CLI", Self::Gemini),
            ("CODEX_SESSION_ID", Self::Codex),
            ("CLAUDECODE", Self::Claude),
        ];
        markers.into_iter().find(|(variable, _)| is_set(variable)).map(|(_, engine)| engine)
    }

    pub fn package(self) -> &'static str {
        ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli", "@qwen-code/qwen-code"]
            [self as usize]
    }

    /// The others report only tokens.
    pub fn counts_money(self) -> bool {
        self == Self::Claude
    }

    /// It reads its prompt from standard input.
    pub fn command(self, errand: &Errand) -> Result<Command> {
        match self {
            Self::Claude => claude::command(errand),
            Self::Codex => codex::command(errand),
            Self::Gemini => gemini::command(errand),
            Self::Qwen => qwen::command(errand),
        }
    }

    /// Whether the session that has printed `output` so far is under way without Piton's hooks.
    /// A client has more ways to switch hooks off than can be read from its settings.
    pub fn is_unguarded(self, errand: &Errand, output: impl FnOnce() -> String) -> bool {
        // A hook may fire while the output is read, so the second look decides.
        !hooks::have_fired(errand.scratch)
            && self.has_begun(&output())
            && !hooks::have_fired(errand.scratch)
    }

    fn cannot_be_guarded(self, cause: impl fmt::Display) -> Error {
        Error::refused(format!("{self} was not started, as Piton cannot guard it: {cause}"))
            .help(format!("switch hooks on in {self}, or choose another engine with --tool"))
    }

    fn of(host: Host) -> Option<Self> {
        match host {
            Host::Claude => Some(Self::Claude),
            Host::Codex => Some(Self::Codex),
            Host::Gemini => Some(Self::Gemini),
            Host::Qwen => Some(Self::Qwen),
            Host::Cursor | Host::Antigravity => None,
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
