//! What a plan's journal can hold. This is a stored format: see `docs/format.md`.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{
    id::{GateId, TaskId},
    prose::Section,
    spent::Spent,
    verdict::Judgment,
};
use crate::{
    base::{RelPath, blob::Hashes},
    ecosystem::outcome::{Counts, Outcome},
    state::event::Stamp,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Fact {
    Created,
    /// `said` is what the user typed. It is empty if Piton did not see that.
    Confirmed {
        section: Section,
        text: Stamp,
        said: String,
    },
    /// Something was put before the user. It replaces whatever was before them.
    Requested {
        request: Request,
    },
    Approved {
        terms: Terms,
        by: ApprovedBy,
    },
    Paused {
        why: Option<String>,
    },
    Resumed,
    Reopened {
        phase: Phase,
        tasks: Vec<TaskId>,
        why: Option<String>,
    },
    Closed {
        by: ApprovedBy,
    },
    Abandoned {
        why: String,
        by: ApprovedBy,
    },
    /// `base` is the commit that was checked out.
    Started {
        task: TaskId,
        base: Option<String>,
    },
    Blocked {
        task: TaskId,
        needs: Needs,
        why: String,
    },
    Unblocked {
        task: TaskId,
    },
    Dropped {
        task: TaskId,
        why: String,
    },
    /// A session of `piton run` has ended.
    Worked {
        task: TaskId,
        engine: String,
        spent: Spent,
    },
    Ran(Run),
    Judged(Judgment),
    Examined(Examination),
    /// `by` is set when the user's approval closed it.
    Done {
        closing: Closing,
        by: Option<ApprovedBy>,
    },
    Logged {
        task: Option<TaskId>,
        what: String,
        next: Option<String>,
    },
    Learned {
        what: String,
    },
    Decided {
        what: String,
        why: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "kebab-case")]
#[expect(clippy::large_enum_variant, reason = "a plan has one at a time")]
pub enum Request {
    Approval {
        terms: Terms,
    },
    Task {
        closing: Closing,
    },
    /// `work` stamps the plan and its files as the gates saw them.
    Close {
        work: Stamp,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        looked: Vec<Looked>,
    },
    Abandon {
        why: String,
    },
}

/// How the user's approval was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ApprovedBy {
    Typed,
    Terminal,
    /// In the host's own dialog, for the text that was then imported.
    PlanMode,
    /// With the approval of a plan that closes itself.
    InAdvance,
    /// Nobody was asked, because the user's config has `approvals = "off"`.
    Waived,
}

/// The parts of a plan that can be approved one by one, each by its stamp.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// The three sections, the track and the plan's conditions.
    pub aim: Option<Stamp>,
    pub tasks: BTreeMap<TaskId, TaskTerms>,
    pub gates: BTreeMap<GateId, Stamp>,
    /// Approved tasks that are no longer in the plan.
    pub removed: Vec<TaskId>,
    /// The project's own test commands, which closing the plan runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suites: Vec<String>,
}

/// Files stand apart from the stamp, because a longer list voids nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskTerms(pub Stamp, pub Vec<RelPath>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub gate: GateId,
    pub command: Stamp,
    pub place: Place,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub milliseconds: u64,
    /// For a red run: the first of the tests that failed, by identity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    /// For a red run: the first failure's message, as one masked line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// For a red run: the tests and scripts that it ran with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub probe: Hashes,
    /// For each task in progress: a stamp of its code.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub code: BTreeMap<TaskId, Stamp>,
    /// For a green run: the changed files of stale tasks, which it now vouches for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refreshed: BTreeMap<TaskId, Hashes>,
    /// The same for the rest of their files.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rests: BTreeMap<TaskId, Rest>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    Live,
    /// A copy in which the work was undone or broken.
    Scratch,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub task: TaskId,
    /// The task as it read.
    pub terms: Stamp,
    /// Whether approvals were off.
    pub waived: bool,
    pub basis: Basis,
    pub what: Option<String>,
    pub answers: BTreeMap<String, String>,
    #[serde(flatten)]
    pub vouched: Vouched,
    /// Those of its files that the task changed, as they were at its start. `None` if that is not
    /// known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Hashes>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub looked: Vec<Looked>,
    /// What the probes came to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
}

/// A task's files, as they were when it closed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Vouched {
    pub files: Hashes,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Rest>,
}

/// Files that are too many to name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rest {
    /// Folders and globs.
    pub paths: Vec<RelPath>,
    pub sum: Stamp,
}

/// What an attempt to close the plan saw, once its gates were green.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Examination {
    pub code: Stamp,
    pub suites: Vec<SuiteRun>,
    pub looked: Vec<Looked>,
    pub unplanned: Vec<RelPath>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SuiteRun {
    pub command: String,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
}

/// A finding as it stood. One that is neither open nor answered was only a note.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Looked {
    pub text: String,
    pub place: Option<String>,
    pub answer: Option<String>,
    #[serde(default, rename = "open", skip_serializing_if = "std::ops::Not::not")]
    pub is_open: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "on", rename_all = "kebab-case")]
pub enum Basis {
    /// `green` and `red` are the ids of the runs.
    Gate {
        command: Stamp,
        green: Stamp,
        red: Option<Stamp>,
    },
    #[serde(rename = "owner")]
    User,
    Override {
        why: String,
    },
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    Discuss,
    Research,
    Plan,
    Execute,
    Verify,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    #[serde(rename = "owner")]
    #[value(name = "owner")]
    User,
    External,
    /// The agent itself has something else to do first.
    #[serde(rename = "self")]
    #[value(name = "self")]
    Itself,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["discuss", "research", "plan", "execute", "verify"][*self as usize])
    }
}

impl fmt::Display for Needs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["owner", "external", "self"][*self as usize])
    }
}
