//! What a headless client prints. Each client's own file reads its events.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Engine;

const SIGNED_OUT: [&str; 10] = [
    "not logged in",
    "/login",
    "api key",
    "api_key",
    "401 unauthorized",
    "auth method",
    "auth type",
    "authentication",
    "sign in",
    "missing environment variable",
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    /// In the client's words, never the model's or a tool's.
    pub error: Option<String>,
    pub trouble: Option<Trouble>,
    pub dollars: Option<f64>,
    pub tokens: Option<u64>,
    /// The client refused the model a tool.
    pub was_denied: bool,
    /// The latest tool that the model called, with what it was called on.
    pub last_call: Option<String>,
}

/// A cause of failure that lies outside the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// A usage or rate limit, or a busy service. With its end, if the client names that.
    Limit(Option<Timestamp>),
    /// A limit that only money lifts.
    Unpaid,
    SignedOut,
    /// The session has spent what it was allowed.
    AllowanceSpent,
}

impl Engine {
    /// All print one JSON event a line, among other things. `output` may be a part.
    pub fn read(self, output: &str) -> Reply {
        let read = self.headless().read;
        let mut reply = Reply::default();
        for event in events(output) {
            read(&event, &mut reply);
        }
        reply
    }

    /// Whether the client is past the point at which it runs the hooks for a session's start.
    pub(super) fn has_begun(self, output: &str) -> bool {
        events(output).any(|event| (self.headless().has_begun)(&event))
    }
}

impl Reply {
    /// For a client that has exited with an error. `output` is all that it printed.
    pub fn note_failure(&mut self, output: &str) {
        let is_plain = |line: &&str| !line.trim().is_empty() && !line.starts_with('{');
        let plain: Vec<_> = output.lines().filter(is_plain).collect();
        // Once a tool has run, the plain lines may be that tool's.
        let is_clients = self.error.is_some() || self.last_call.is_none();
        let error = self.error.get_or_insert_with(|| match plain.len() {
            0 => "it failed without a word".to_owned(),
            lines => plain[lines.saturating_sub(4)..].join("\n"),
        });
        if is_clients && self.trouble.is_none() && has_any(error, &SIGNED_OUT) {
            self.trouble = Some(Trouble::SignedOut);
        }
    }

    pub(in crate::host) fn note_call(&mut self, tool: &Value, input: &Value) {
        let keys = ["command", "file_path", "filePath", "path", "pattern", "query", "description"];
        let subject = keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default();
        self.last_call = Some(format!("{} {subject}", tool.as_str().unwrap_or("a tool")));
    }
}

pub(crate) fn events(output: &str) -> impl Iterator<Item = Value> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok())
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn tokens(usage: &Value) -> Option<u64> {
    Some(usage["input_tokens"].as_u64()?.saturating_add(usage["output_tokens"].as_u64()?))
}

/// `signs` are in lower case.
pub(crate) fn has_any(error: &str, signs: &[&str]) -> bool {
    let error = error.to_lowercase();
    signs.iter().any(|sign| error.contains(sign))
}

/// The moment that `error` names by a delay after one of `leads`, as in "retry in 1m4.5s".
pub(crate) fn after_delay(error: &str, leads: &[&str]) -> Option<Timestamp> {
    let error = error.to_lowercase();
    leads.iter().find_map(|lead| {
        let rest = error.split_once(lead)?.1.trim_start();
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '.').next()?;
        let delay: SignedDuration = word.trim_end_matches('.').parse().ok()?;
        Timestamp::now().checked_add(delay).ok()
    })
}
