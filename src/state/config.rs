//! Every setting. The doc comments become the schema and the reference in the docs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `off` lifts approvals and trust, for unattended use and CI.
    pub approvals: Approvals,
    pub plans: Plans,
}

/// The settings that keep the user safe, each with its safe value. A project may set only that.
pub const SAFETY: &[(&str, &str)] = &[("approvals", "\"on\"")];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Approvals {
    #[default]
    On,
    Off,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plans {
    /// Seconds that a gate or context step may take, unless the gate sets its own `timeout`.
    pub gate_timeout: u64,
    /// Minutes of silence after which a session's claim on a plan lapses.
    pub claim_minutes: u64,
    /// The most characters of context that `task start` prints.
    pub context_characters: usize,
    /// Remind the agent once, at stop, when it edited files and logged nothing.
    pub remind_to_log: bool,
}

impl Default for Plans {
    fn default() -> Self {
        Self {
            gate_timeout: 600,
            claim_minutes: 60,
            context_characters: 12_000,
            remind_to_log: true,
        }
    }
}
