//! What each host's module provides.

use std::path::PathBuf;

use serde_json::Value;

use super::{Event, Heard, Moment, Permissions, Place, Printed, Verdict};

/// One host's hook format.
pub trait Wire: Sync {
    /// What the payload of the event `name` tells. `None` for events that Piton has no use for.
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment>;

    fn permissions(&self, _payload: &Value) -> Permissions {
        Permissions::NotOurs
    }

    fn heard(&self, _name: &str, _payload: &Value) -> Option<Heard> {
        None
    }

    /// What the payload after a shell command says of its result.
    fn printed<'p>(&self, _payload: &'p Value) -> Option<Printed<'p>> {
        None
    }

    /// Where the payload of the event `name` has what a tool gave back.
    fn output(&self, _name: &str, _payload: &Value) -> Option<Place> {
        None
    }

    /// Scripts that the host's shell reads before a command, each with the lines that would make it
    /// run that command under `piton mask`. `piton` is quoted. Only for an event at which to add them.
    fn shell_filter(&self, _event: &Event, _piton: &str) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// The answer to the event `name`.
    fn answer(&self, name: &str, verdict: &Verdict) -> Value;
}
