//! What a hook is told, in terms that are the same on every host.

use std::{borrow::Cow, fmt, path::PathBuf, time::SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Host;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    /// The folder that relative paths start from.
    pub cwd: PathBuf,
    pub session: SessionId,
    /// Set when a subagent, and not the session itself, is acting.
    pub subagent: Option<String>,
    pub moment: Moment,
    pub permissions: Permissions,
    pub heard: Option<Heard>,
    pub transcript: Option<PathBuf>,
}

/// How the host treats what the agent does now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permissions {
    /// It asks where it has to, and a hook can spare the user that.
    Usual,
    /// The same, and the agent is to change nothing.
    Planning,
    /// It asks nobody, or what it asks is not for a hook to answer.
    NotOurs,
}

/// What the user or an agent said, other than in a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Heard {
    Plan(AcceptedPlan),
    /// The user's, in a dialog.
    Answer(String),
    /// An agent's last message.
    Report {
        agent: String,
        message: String,
    },
}

/// A plan as it read when the host's dialog closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AcceptedPlan {
    pub text: String,
    pub file: PathBuf,
    pub audience: Audience,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Printed<'p> {
    pub output: Cow<'p, str>,
    /// `None` on a host that leaves it out.
    pub exit: Option<i32>,
}

impl Printed<'_> {
    /// Whether the host says that it has left out a part of the output.
    pub(crate) fn is_cut(&self) -> bool {
        const MARKS: [&str; 8] = [
            "truncated]",
            "truncated…",
            "truncated...",
            "truncated output",
            "[truncated",
            "bytes omitted",
            "output too large",
            "output was too large",
        ];
        let output = self.output.to_lowercase();
        MARKS.iter().any(|mark| output.contains(mark))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Moment {
    SessionStart(Start),
    SessionEnd(End),
    SubagentStart,
    SubagentStop,
    Prompt(String),
    /// Someone typed the approval, with these words after it.
    Approval {
        words: String,
        audience: Audience,
    },
    BeforeTool(Tool),
    AfterTool(Tool),
    /// Every tool of one step has run.
    AfterBatch,
    /// The model is about to be asked, on a host where that is the only time to tell it anything.
    BeforeModel,
    BeforeCompaction,
    Stop(Stop),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Fresh,
    Resumed,
    Cleared,
    Compacted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The same user goes on at once, under a new session id.
    Cleared,
    ForGood,
}

/// Whether a user is at the keyboard. A headless run can be started by another agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Attended,
    Unattended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    First,
    /// After a hook has sent the model back.
    Again,
    /// Background agents are still at work.
    Waiting,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tool {
    Read(Vec<PathBuf>),
    /// Searches file contents under `paths`, in the files that `glob` names.
    Search {
        paths: Vec<PathBuf>,
        glob: Option<String>,
        /// `None` when the search prints no lines, only names or counts.
        pattern: Option<String>,
    },
    /// `text` is what goes into the files.
    Write {
        files: Vec<PathBuf>,
        text: String,
        /// Those of `files` that go away.
        removed: Vec<PathBuf>,
        /// What the one file held before, on a host that tells.
        before: Option<String>,
        reach: Reach,
    },
    Shell(String),
    PowerShell(String),
    Agent(AgentCall),
    /// It may write, and Piton cannot tell what.
    Opaque {
        name: String,
        input: String,
    },
    Other,
}

/// How much of a file a tool writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Part,
    Whole,
}

impl Tool {
    /// The command, in whichever shell.
    pub fn script(&self) -> Option<&str> {
        match self {
            Self::Shell(script) | Self::PowerShell(script) => Some(script),
            _ => None,
        }
    }
}

/// Starts a subagent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AgentCall {
    pub name: String,
    pub names_model: bool,
    pub(super) input: Value,
}

impl AgentCall {
    pub fn prompt(&self) -> &str {
        self.input["prompt"].as_str().unwrap_or_default()
    }
}

/// What a host tells its status line.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Glance {
    pub cwd: Option<PathBuf>,
    pub session: Option<SessionId>,
    /// The model has been asked something, so hooks must have run.
    pub has_begun: bool,
    pub model: Option<String>,
    pub context_percent: Option<f64>,
    pub dollars: Option<f64>,
}

/// Safe as a file name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionId(String);

impl SessionId {
    pub fn new(id: &str) -> Option<Self> {
        let safe = id
            .chars()
            .take(80)
            .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' });
        (!id.is_empty()).then(|| Self(safe.collect()))
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl Event {
    /// The event's name, on the hosts that put it in the payload.
    pub fn name_in(payload: &Value) -> Option<&str> {
        payload["hook_event_name"].as_str()
    }

    /// The result of the last run of `script` to end after `since`, as the host's transcript has it.
    pub(crate) fn recorded_run(&self, script: &str, since: SystemTime) -> Option<Printed<'static>> {
        self.host.client().recorded_run(self.transcript.as_ref()?, script, since)
    }

    pub fn decode(host: Host, name: &str, payload: &Value) -> Option<Self> {
        let client = host.client();
        Some(Self {
            host,
            moment: client.moment(name, payload)?,
            cwd: std::path::absolute(client.cwd(payload).unwrap_or(".")).ok()?,
            session: SessionId::new(client.session(payload).unwrap_or("unnamed"))?,
            subagent: client.subagent(payload).map(str::to_owned),
            permissions: client.permissions(payload),
            heard: client.heard(name, payload),
            transcript: payload["transcript_path"].as_str().map(PathBuf::from),
        })
    }
}
