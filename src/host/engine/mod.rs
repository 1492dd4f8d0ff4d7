//! The clients that Piton can start headless. Each host's module gives one session Piton's hooks
//! and its limits, and leaves the user's settings as they are.

pub(super) mod hooks;
pub(super) mod read_only;
pub(super) mod reply;

use std::{borrow::Cow, fmt, path::Path, process::Command, sync::LazyLock};

use clap::{ValueEnum, builder::PossibleValue};
use serde::{Deserialize, Serialize, de};
use serde_json::Value;

pub(crate) use hooks::{Registrar, engine_objection, is_hooks_turn};
pub(crate) use read_only::in_read_only_session;
pub(crate) use reply::{Reply, Trouble};

use super::{ENGINE_MARKER, Host};
use crate::base::{Error, Result};

/// How a host is started headless, and guarded.
pub(super) struct Headless {
    /// On npm.
    pub package: &'static str,
    /// Whether it reports dollars, and not only tokens.
    pub counts_money: bool,
    pub counts_tokens: bool,
    /// The client reads its prompt from standard input.
    pub command: fn(&Invocation) -> Result<Command>,
    /// Takes in one of the JSON events that it prints.
    pub read: fn(&Value, &mut Reply),
    /// Whether this event comes after the point at which it runs the hooks for a session's start.
    pub has_begun: fn(&Value) -> bool,
    /// The events that `command` gives Piton's hooks. The first is the session's start.
    pub events: &'static [&'static str],
    /// The one of them that announces a tool.
    pub before_tool: &'static str,
    /// Whether the guards act at a session's start. If not, that hook only shows that hooks fire.
    pub needs_start: bool,
    /// All that a read-only session may use, by the names that hooks are told.
    pub reading_tools: &'static [&'static str],
    /// Why the tool that a payload announces must not run, for a reason of this client's own.
    pub objection: fn(&Value) -> Option<String>,
}

/// A host that has a [`Headless`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Engine(pub(super) Host);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    /// It may edit the project's files.
    Edits,
    /// Whatever the user's own settings for that client allow.
    AsConfigured,
}

/// One session that is about to start.
pub struct Invocation<'a> {
    pub program: &'a Path,
    /// The user's own.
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

impl Invocation<'_> {
    /// The user's arguments, and the model as every client takes it.
    pub(super) fn options(&self) -> Vec<String> {
        self.arguments.iter().cloned().chain(self.model.map(|it| format!("--model={it}"))).collect()
    }

    /// The client, as a session of its own that nobody attends.
    pub(super) fn client(&self) -> Command {
        let mut command = Command::new(self.program);
        for profile in Host::ALL.iter().map(|host| host.profile()) {
            for name in profile.agent_variables().chain(profile.hook_markers.iter().copied()) {
                command.env_remove(name);
            }
        }
        command.env_remove(read_only::MARKER);
        if self.access == Access::ReadOnly {
            command.env(read_only::MARKER, "1");
        }
        command.env(ENGINE_MARKER, self.scratch).current_dir(self.dir);
        command
    }
}

impl Engine {
    pub const USUAL: Self = Self(Host::USUAL);

    pub fn of(host: Host) -> Option<Self> {
        host.profile().headless.is_some().then_some(Self(host))
    }

    fn headless(self) -> &'static Headless {
        self.0.profile().headless.expect("an engine's host has one")
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The one whose agent is running this process. Its vendor sees the project already.
    pub fn around() -> Option<Self> {
        Host::around().find_map(Self::of)
    }

    pub fn package(self) -> &'static str {
        self.headless().package
    }

    pub fn counts_money(self) -> bool {
        self.headless().counts_money
    }

    pub fn counts_tokens(self) -> bool {
        self.headless().counts_tokens
    }

    /// It reads its prompt from standard input.
    pub fn command(self, invocation: &Invocation) -> Result<Command> {
        (self.headless().command)(invocation)
    }

    /// Whether the session that has printed `output` so far is under way without Piton's hooks.
    /// A client has more ways to switch hooks off than can be read from its settings.
    pub fn is_unguarded(self, invocation: &Invocation, output: impl FnOnce() -> String) -> bool {
        // A hook may fire while the output is read, so the second look decides.
        !hooks::have_fired(invocation.scratch)
            && self.has_begun(&output())
            && !hooks::have_fired(invocation.scratch)
    }

    pub(super) fn cannot_be_guarded(self, cause: impl fmt::Display) -> Error {
        Error::refused(format!("{self} was not started, as Piton cannot guard it: {cause}"))
            .help(format!("switch hooks on in {self}, or choose another engine with --tool"))
    }
}

impl ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Engine>> =
            LazyLock::new(|| Host::ALL.iter().copied().filter_map(Engine::of).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.name().into())
    }
}

fn names() -> &'static [&'static str] {
    static ALL: LazyLock<Vec<&str>> =
        LazyLock::new(|| Engine::value_variants().iter().map(|it| it.name()).collect());
    &ALL
}

impl Serialize for Engine {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Engine {
    fn deserialize<D: de::Deserializer<'de>>(
        deserializer: D,
    ) -> std::result::Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::from_str(&name, false).map_err(|_| de::Error::unknown_variant(&name, names()))
    }
}

impl schemars::JsonSchema for Engine {
    fn schema_name() -> Cow<'static, str> {
        "Engine".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "enum": names() })
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
