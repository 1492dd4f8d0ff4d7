//! The hosts: what each can do, and how its hooks speak. No other layer knows a wire format.

pub(crate) mod ability;
pub(crate) mod capability;
mod client;
mod clients;
mod engine;
mod event;
pub(crate) mod intake;
mod output;
mod payload;
mod servers;
mod settings;
mod verdict;

use std::{env, path::PathBuf};

pub(crate) use capability::Target;
pub(crate) use client::{Client, Compaction, Profile, Setup, SetupEdit, SetupEdits, StatusLine};
pub use clients::Host;
#[cfg(feature = "generator")]
pub(crate) use clients::OPENCODE_HANDLERS;
pub(crate) use clients::{marketplace_source, team_offer};
pub(crate) use engine::{
    Access, Engine, Invocation, Registrar, Reply, Trouble, engine_objection, in_read_only_session,
    is_hooks_turn,
};
pub(crate) use event::{
    AcceptedPlan, AgentCall, Audience, End, Glance, Heard, Permissions, Printed, Reach, SessionId,
    Start, Stop,
};
pub use event::{Event, Moment, Tool};
use output::Place;
pub(crate) use output::{Hold, Output};
pub(crate) use servers::Server;
pub(crate) use verdict::{Decision, Verdict};

/// Runs hooks on a host that does not speak as Claude, or that starts none itself.
pub(crate) const ADAPTER: &str = include_str!("../../packaging/adapter.cjs");

/// Set for the sessions that Piton itself starts, to the folder that each one has.
const ENGINE_MARKER: &str = "PITON_ENGINE";

/// Whether this runs under such a session. It holds no plan, and autopilot does not drive it.
pub(crate) fn in_engine_session() -> bool {
    is_set(ENGINE_MARKER)
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// A variable that names a file or a folder.
fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(Into::into)
}

/// Whether an agent started this process, however indirectly.
pub(crate) fn in_agent_shell() -> bool {
    in_engine_session() || Host::around().next().is_some()
}

/// The session of the agent that started this process, on a host that tells.
pub(crate) fn session_around() -> Option<(Host, SessionId)> {
    Host::around().find_map(|host| {
        let mut variables = host.profile().session_variables.iter();
        Some((host, variables.find_map(|name| SessionId::new(&env::var(name).ok()?))?))
    })
}

/// What the user types to approve `subject`, on the host that this process runs under.
pub(crate) fn how_to_approve(subject: &str) -> String {
    let of_hook =
        Host::ALL.iter().rev().find(|it| it.profile().hook_markers.iter().any(|it| is_set(it)));
    let host = of_hook.copied().or_else(|| Host::around().next());
    let words = host.map_or(Profile::PLAIN.approval, |host| host.profile().approval);
    format!("{words} {subject}").trim_end().to_owned()
}

impl Host {
    pub fn profile(self) -> &'static Profile {
        self.client().profile()
    }

    pub fn target(self) -> Target {
        self.profile().bundle.target
    }

    /// Whether a hook has to give it the always-on rules.
    pub fn gets_rules_by_hook(self) -> bool {
        self.profile().bundle.always_rules == capability::Support::ByHook
    }

    /// Each one whose agent's shell this process runs in. Claude comes after the hosts that copy
    /// its variables.
    fn around() -> impl Iterator<Item = Self> {
        Self::ALL.iter().rev().copied().filter(|host| host.profile().agent_variables().any(is_set))
    }

    /// The host's folder in the user's home.
    pub fn home(self) -> PathBuf {
        self.client().home()
    }

    /// Whether context that a hook gives before a tool reaches the model.
    pub fn hears_before_tool(self) -> bool {
        self.reaches_model(&Moment::BeforeTool(Tool::Other))
    }

    pub fn reaches_model(self, moment: &Moment) -> bool {
        self.client().reaches_model(moment)
    }

    pub fn reaches_user(self, moment: &Moment) -> bool {
        self.client().reaches_user(moment)
    }
}
