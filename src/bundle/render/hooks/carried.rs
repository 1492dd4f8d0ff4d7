//! A hook in a host's terms, and what all ways of carrying one share.

use serde_json::json;

use crate::{
    base::json::{self, Object},
    bundle::config::{HostPolicy, TimeUnit},
};

/// Why a hook cannot be carried.
pub(super) type Why = &'static str;

pub(super) const NO_EVENT: Why = "the host has no such event";
pub(super) const NO_TOOL: Why = "the host has none of their tools";

pub(crate) struct Carried {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Object,
}

pub(super) fn any_of(tools: &[&str]) -> String {
    format!("^({})$", tools.join("|"))
}

pub(super) fn handler(policy: &HostPolicy, command: &str, seconds: Option<f64>) -> Object {
    let timeout = seconds.map(|seconds| match policy.timeout_unit {
        TimeUnit::Seconds => seconds.ceil() as u64,
        TimeUnit::Milliseconds => (seconds * 1000.0).ceil() as u64,
    });
    json::compact(json!({ "type": "command", "command": command, "timeout": timeout }))
}
