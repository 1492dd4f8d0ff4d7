//! The latest run of each command, so that an unchanged tree is not tested twice.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{cache, tree::Tree};
use crate::base::{
    failures,
    language::Language,
    process::Finished,
    redact,
    root::Root,
    test_output::{self, Counts, Outcome},
};

const RUNS: &str = "runs.json";
const STANDING: &str = "standing.json";
const MOST_KEPT: usize = 20;
const TAIL_LINES: usize = 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub failures: BTreeSet<String>,
    pub tail: String,
    pub took: Duration,
    pub at: Timestamp,
}

impl Run {
    /// `dir` is the top of the tree that it ran in.
    pub fn of(finished: &Finished, dir: &Path) -> Self {
        let (outcome, tests) = test_output::judge(finished);
        let failures = if outcome.is_red() {
            failures::named_in(&finished.output, dir)
        } else {
            BTreeSet::new()
        };
        let failures = failures.iter().map(|name| redact::secrets(name)).collect();
        Self {
            outcome,
            tests,
            failures,
            tail: finished.tail_from_failure(TAIL_LINES),
            took: finished.took,
            at: Timestamp::now(),
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Results(BTreeMap<String, (Tree, Run)>);

impl Results {
    pub fn load(root: &Root) -> Self {
        cache::load(root, RUNS).unwrap_or_default()
    }

    pub fn latest(&self, command: &str) -> Option<&Run> {
        self.0.get(command).map(|(_, run)| run)
    }

    /// A run of `command` that came to an end, on the same files as `tree`.
    pub fn on(&self, command: &str, tree: &Tree, root: &Root) -> Option<&Run> {
        let (then, run) = self.0.get(command)?;
        let has_ended = !matches!(run.outcome, Outcome::TimedOut | Outcome::Broken);
        (has_ended && then.differences(tree, root).is_empty()).then_some(run)
    }

    /// Records a run that started on `before`, and returns the tree that it speaks for. Reports and
    /// lock files that the run wrote are part of that tree. Code edited meanwhile is not.
    pub fn record(root: &Root, command: &str, before: Tree, run: &Run) -> Tree {
        let only_leavings = |after: &Tree| {
            before.differences(after, root).iter().all(|it| Language::of(it).is_none())
        };
        let tree = Tree::take(root).filter(only_leavings).unwrap_or(before);
        let mut all = Self::load(root);
        all.0.insert(command.to_owned(), (tree.clone(), run.clone()));
        let mut times: Vec<_> = all.0.values().map(|(_, run)| run.at).collect();
        times.sort();
        let oldest_kept = times[times.len().saturating_sub(MOST_KEPT)];
        all.0.retain(|_, (_, run)| run.at >= oldest_kept);
        cache::save(root, RUNS, &all);
        tree
    }
}

/// What the last check made of the project as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Green,
    Red,
    /// Nothing failed, but tests were weakened, or did not run to their end.
    Unproven,
}

impl Standing {
    /// `doubts` counts what was not run or was run with weaker tests, and the files that lack one.
    pub fn judge(outcomes: &[Outcome], doubts: usize) -> Self {
        if outcomes.iter().any(|outcome| outcome.is_red()) {
            Self::Red
        } else if doubts == 0 && outcomes.iter().all(|outcome| *outcome == Outcome::Green) {
            Self::Green
        } else {
            Self::Unproven
        }
    }

    pub fn save(self, root: &Root, tree: &Tree) {
        cache::save(root, STANDING, &(self, tree));
    }

    /// `None` once the code has changed.
    pub fn of(root: &Root, now: impl FnOnce() -> Option<Tree>) -> Option<Self> {
        let (standing, then): (Self, Tree) = cache::load(root, STANDING)?;
        then.differences(&now()?, root).is_empty().then_some(standing)
    }
}
