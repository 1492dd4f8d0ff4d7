//! What a headless client prints.

use serde::Serialize;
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

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Reply {
    pub text: String,
    pub error: Option<String>,
    pub dollars: Option<f64>,
    pub tokens: Option<u64>,
    /// The client refused the model a tool.
    pub was_denied: bool,
}

impl Engine {
    /// All four print one JSON event a line, among other things.
    pub fn read(self, output: &str) -> Reply {
        let mut reply = Reply::default();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let sum = |usage: &Value| {
            Some(usage["input_tokens"].as_u64()? + usage["output_tokens"].as_u64()?)
        };
        for event in events(output) {
            match (self, event["type"].as_str().unwrap_or_default()) {
                (Self::Claude | Self::Qwen, "result") => {
                    reply.text = text(&event["result"]).unwrap_or_default();
                    reply.error = (event["is_error"] == true).then(|| {
                        text(&event["error"]["message"]).unwrap_or_else(|| reply.text.clone())
                    });
                    (reply.dollars, reply.tokens) =
                        (event["total_cost_usd"].as_f64(), sum(&event["usage"]));
                    reply.was_denied =
                        event["permission_denials"].as_array().is_some_and(|it| !it.is_empty());
                }
                (Self::Codex, "item.completed") if event["item"]["type"] == "agent_message" => {
                    reply.text = text(&event["item"]["text"]).unwrap_or_default();
                }
                (Self::Codex, "turn.completed") => reply.tokens = sum(&event["usage"]),
                (Self::Gemini, "message") if event["role"] == "assistant" => {
                    reply.text += event["content"].as_str().unwrap_or_default()
                }
                (Self::Gemini, "tool_use") => reply.text.clear(),
                (Self::Codex, "turn.failed") | (Self::Gemini, "result") => {
                    (reply.error, reply.tokens) =
                        (text(&event["error"]["message"]), sum(&event["stats"]));
                }
                _ => {}
            }
        }
        reply
    }

    pub fn sounds_signed_out(failure: &str) -> bool {
        let failure = failure.to_lowercase();
        SIGNED_OUT.iter().any(|sign| failure.contains(sign))
    }

    /// Whether the client is past the point at which it runs the hooks for a session's start.
    pub(super) fn has_begun(self, output: &str) -> bool {
        events(output).any(|event| match self {
            Self::Claude | Self::Qwen => event["type"] == "system" && event["subtype"] == "init",
            Self::Gemini => event["type"] == "init",
            // It announces the turn before it runs them, and its warnings are items too.
            Self::Codex => event["item"]["type"].as_str().is_some_and(|kind| kind != "error"),
        })
    }
}

pub fn events(output: &str) -> impl Iterator<Item = Value> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok())
}
