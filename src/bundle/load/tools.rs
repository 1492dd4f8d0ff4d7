//! Claude's tool names, and what a list of them allows.

use crate::base::frontmatter::Document;

#[rustfmt::skip]
pub(crate) const KNOWN: &[&str] = &[
    "Agent", "Artifact", "AskUserQuestion", "Bash", "CronCreate", "CronDelete", "CronList", "Edit",
    "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "Glob", "Grep", "LSP",
    "ListAgents", "ListMcpResourcesTool", "Monitor", "NotebookEdit", "PowerShell",
    "PushNotification", "Read", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings",
    "ScheduleWakeup", "SendMessage", "Skill", "TaskCreate", "TaskGet", "TaskList", "TaskOutput",
    "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WebFetch", "WebSearch", "Workflow", "Write",
];

const EDITING: [&str; 3] = ["Write", "Edit", "NotebookEdit"];

/// One entry of a tool list, such as `Read` or `Bash(git add:*)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Grant(pub String);

impl Grant {
    /// `None` when the field is unset.
    pub(crate) fn list(document: &Document, key: &str) -> Option<Vec<Self>> {
        let entries = document.list(key, |c| c == ',' || c.is_whitespace())?;
        Some(entries.into_iter().map(Self).collect())
    }

    pub(crate) fn tool(&self) -> &str {
        match self.0.split('(').next().unwrap_or_default() {
            "Task" => "Agent",
            name => name,
        }
    }

    /// Whether it allows only some uses of the tool.
    pub(crate) fn is_narrowed(&self) -> bool {
        self.0.contains('(') && !self.0.ends_with("(*)")
    }
}

/// An agent's `tools` and `disallowedTools` together.
#[derive(Debug)]
pub(crate) struct Access {
    /// `None` when the agent inherits every tool.
    pub granted: Option<Vec<Grant>>,
    pub withheld: Vec<Grant>,
}

impl Access {
    pub(crate) fn of(agent: &Document) -> Self {
        // `allowed-tools` does nothing on Claude, but whoever wrote it meant to restrict.
        let granted = Grant::list(agent, "tools").or_else(|| Grant::list(agent, "allowed-tools"));
        Self {
            granted: granted.filter(|grants| grants.iter().all(|grant| grant.0 != "*")),
            withheld: Grant::list(agent, "disallowedTools").unwrap_or_default(),
        }
    }

    pub(crate) fn is_unrestricted(&self) -> bool {
        self.granted.is_none() && self.withheld.is_empty()
    }

    /// Whether every use of `tool` is allowed.
    pub(crate) fn allows(&self, tool: &str) -> bool {
        let whole = |grant: &Grant| grant.tool() == tool && !grant.is_narrowed();
        self.granted.as_ref().is_none_or(|grants| grants.iter().any(whole))
            && self.withheld.iter().all(|grant| grant.tool() != tool)
    }

    pub(crate) fn is_read_only(&self) -> bool {
        // Withholding Write and Edit is how a read-only agent is written; few remember notebooks.
        let editing = if self.granted.is_some() { &EDITING[..] } else { &EDITING[..2] };
        !editing.iter().any(|tool| self.allows(tool))
    }
}
