//! `plan.toml`: what is meant to happen. The doc comments here become its schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::id::{GateId, TaskId};
use crate::{base::RelPath, snapshot::present};

/// Names, each with a question that must be answered in words before a task closes.
pub(crate) type Conditions = BTreeMap<String, String>;

/// A Piton plan.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Intent {
    pub title: String,
    #[serde(default)]
    pub track: Track,
    /// The approval also covers closing the plan, once every task is done and every gate is green.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closes_itself: bool,
    /// Further questions for every task, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub conditions: Conditions,
    #[serde(default)]
    pub gates: BTreeMap<GateId, Gate>,
    #[serde(default)]
    pub tasks: Vec<Task>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Track {
    /// Asks only what you saw in review of a large change.
    #[default]
    Quick,
    /// The user confirms requirement, approach and expected results before the proposal.
    Full,
    /// Each task goes red, green, refactor.
    Tdd,
}

/// A command whose exit status judges a task.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// Runs in `sh`, from the project's root.
    pub run: String,
    /// The question that a green run answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asks: Option<String>,
    /// What it cannot see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blind: Option<String>,
    /// A command whose change must turn this gate red. It only ever runs in a scratch copy.
    #[serde(rename = "break", skip_serializing_if = "Option::is_none")]
    pub breaker: Option<String>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    /// What to do and how, for whoever does the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Files, folders or globs that the task will change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<RelPath>,
    /// Needed unless `proof` is `owner`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<GateId>,
    /// Tasks that must be closed before this one starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<TaskId>,
    #[serde(default)]
    pub proof: Proof,
    /// An estimate in any words, such as "small" or "2h".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
    /// What must be true when it is done.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub acceptance: Vec<String>,
    /// Further questions for this task, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub conditions: Conditions,
    /// What `task start` reads, runs and prints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<Step>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Proof {
    /// The gate is green now, and was seen red with the same tests.
    #[default]
    Red,
    /// The gate is green now. For refactors and docs.
    Green,
    /// No gate can judge it, so the user does.
    #[serde(rename = "owner")]
    #[value(name = "owner")]
    User,
}

/// Either `read` or `run`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(default)]
    pub on_error: OnError,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OnError {
    /// The task does not start.
    #[default]
    Fail,
    Skip,
}

/// Text that the agent is shown once per context, when it meets one of the triggers.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Globs of files that are read or changed.
    #[serde(default)]
    pub paths: Vec<String>,
    /// Shell commands: a program and some of its arguments, such as `git push`.
    #[serde(default)]
    pub commands: Vec<String>,
    /// Words in the user's prompt, in any letter case.
    #[serde(default)]
    pub prompts: Vec<String>,
    #[schemars(length(max = 1200))]
    pub text: String,
}

impl Intent {
    /// The plan's own questions for `task`, by name.
    pub fn conditions_of<'a>(&'a self, task: &'a Task) -> Vec<(&'a str, &'a str)> {
        let mut all: Vec<(&str, &str)> = Vec::new();
        for (name, question) in self.conditions.iter().chain(&task.conditions) {
            all.retain(|(other, _)| other != name);
            all.push((name, question));
        }
        all
    }

    pub fn gate_of(&self, task: &Task) -> Option<(&GateId, &Gate)> {
        self.gates.get_key_value(task.gate.as_ref()?)
    }
}

impl Gate {
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        [&self.run].into_iter().chain(&self.breaker).map(String::as_str)
    }
}

impl Task {
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.context.iter().filter_map(|step| step.run.as_deref())
    }

    pub fn covers(&self, path: &str) -> bool {
        present::covers(&self.files, path)
    }
}
