//! The clients that Piton can start headless: how each is called, and how its answer is read.

use std::{fmt, path::Path, process::Command};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AGENT_MARKERS, ENGINE_MARKER, SESSION_VARIABLES, is_set};

/// A user's own policy could allow these.
const GEMINI_READ_ONLY: &str = "[[rule]]\ntoolName = [\"write_file\", \"replace\", \
                                \"run_shell_command\", \"save_memory\", \
                                \"enter_plan_mode\"]\ndecision = \"deny\"\npriority = 999\n";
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

    /// It reads its prompt from standard input. `scratch` is a folder that outlasts it.
    pub fn command(
        self,
        program: &Path,
        access: Access,
        scratch: &Path,
    ) -> std::io::Result<Command> {
        let always = match self {
            Self::Claude => "-p --output-format stream-json --verbose",
            Self::Codex => "exec --json --skip-git-repo-check",
            Self::Gemini | Self::Qwen => "--output-format stream-json",
        };
        let limits = match (self, access) {
            (_, Access::AsConfigured) => "",
            (Self::Claude, Access::ReadOnly) => "--tools=Read,Grep,Glob --strict-mcp-config",
            (Self::Claude, Access::Edits) => "--permission-mode acceptEdits",
            (Self::Codex, Access::ReadOnly) => "--sandbox read-only",
            (Self::Codex, Access::Edits) => "--sandbox workspace-write",
            // Not their plan modes, which a model can leave.
            (Self::Gemini, Access::ReadOnly) => {
                "--approval-mode default --allowed-mcp-server-names=none"
            }
            (Self::Gemini, Access::Edits) => "--approval-mode auto_edit",
            (Self::Qwen, Access::ReadOnly) => {
                "--approval-mode default --allowed-mcp-server-names=none \
                 --exclude-tools=write_file,edit,run_shell_command"
            }
            (Self::Qwen, Access::Edits) => "--approval-mode auto-edit",
        };
        let mut command = Command::new(program);
        command.args(always.split(' ').chain(limits.split_whitespace()));
        if (self, access) == (Self::Gemini, Access::ReadOnly) {
            let policy = scratch.join("read-only.toml");
            std::fs::write(&policy, GEMINI_READ_ONLY)?;
            command.arg("--policy").arg(policy);
        }
        // It is a session of its own, and nobody attends it.
        AGENT_MARKERS
            .into_iter()
            .chain(SESSION_VARIABLES)
            .chain(["CLAUDE_PROJECT_DIR"])
            .for_each(|name| _ = command.env_remove(name));
        command.env(ENGINE_MARKER, "1");
        Ok(command)
    }

    /// All four print one JSON event a line, among other things.
    pub fn read(self, output: &str) -> Reply {
        let mut reply = Reply::default();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let sum = |usage: &Value| {
            Some(usage["input_tokens"].as_u64()? + usage["output_tokens"].as_u64()?)
        };
        for event in output.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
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
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
