//! What a hook is told, in terms that are the same on every host.

use std::path::PathBuf;

use serde_json::Value;

use super::Host;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    /// The folder that relative paths start from.
    pub cwd: PathBuf,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    SubagentStart,
    BeforeTool(Tool),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tool {
    Read(Vec<PathBuf>),
    Write(Vec<PathBuf>),
    Other,
}

impl Event {
    /// The event's name, on the hosts that put it in the payload.
    pub fn name_in(payload: &Value) -> Option<&str> {
        payload["hook_event_name"].as_str()
    }

    pub fn decode(host: Host, name: &str, payload: &Value) -> Option<Self> {
        let cwd = ["/cwd", "/workspace_roots/0", "/workspacePaths/0"]
            .iter()
            .find_map(|pointer| payload.pointer(pointer)?.as_str().filter(|dir| !dir.is_empty()));
        Some(Self {
            host,
            cwd: cwd.unwrap_or(".").into(),
            moment: host.wire().moment(name, payload)?,
        })
    }
}

/// The paths that a tool's input holds under any of `keys`.
pub(super) fn paths(input: &Value, keys: &[&str]) -> Vec<PathBuf> {
    keys.iter().filter_map(|key| input[key].as_str()).map(PathBuf::from).collect()
}
