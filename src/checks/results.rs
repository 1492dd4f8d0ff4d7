//! The latest live run of each command, so that an unchanged project is not tested twice.

use std::{collections::BTreeMap, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::{run::Run, stillness};
use crate::{
    base::{Digest, RelPath, fs, root::Root},
    ecosystem::outcome::Outcome,
    snapshot::tree::Tree,
    state::cache,
};

const RUNS: &str = "runs.json";
const STANDING: &str = "standing.json";
const MOST_KEPT: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Results(BTreeMap<String, Run>);

impl Results {
    pub(crate) fn load(root: &Root) -> Self {
        cache::load(root, RUNS).unwrap_or_default()
    }

    pub(crate) fn latest(&self, command: &str) -> Option<&Run> {
        self.0.get(command)
    }

    pub(crate) fn last_end(&self) -> Option<SystemTime> {
        self.0.values().map(|run| run.ended).max()
    }

    /// The run of `command`, if it gave a verdict, began after `since`, and nothing on the disk has
    /// changed since but by its own doing. `suspects` are looked at first, to spare a survey.
    pub(crate) fn still_true(
        &self,
        root: &Root,
        command: &str,
        since: SystemTime,
        suspects: &[RelPath],
    ) -> Option<Run> {
        let run =
            self.latest(command).filter(|run| (since..SystemTime::now()).contains(&run.began()))?;
        let is_newer = |file: &RelPath| {
            file.under(root.dir())
                .symlink_metadata()
                .is_ok_and(|it| fs::changed_at(&it) > run.ended)
        };
        if matches!(run.outcome(), Outcome::TimedOut | Outcome::Broken)
            || suspects.iter().any(is_newer)
        {
            return None;
        }
        if !stillness::since_our_run(root, &(run.began()..run.ended)) {
            return None;
        }
        let mut run = run.clone();
        if let Some((ended, passed)) = cache::load::<(SystemTime, _)>(root, &passed_file(command))
            && ended == run.ended
        {
            run.tests.passed = passed;
        }
        Some(run)
    }

    pub(super) fn record(root: &Root, command: &str, run: &Run) {
        let mut all = Self::load(root);
        all.0.insert(command.to_owned(), run.clone());
        let mut times: Vec<_> = all.0.values().map(|run| run.ended).collect();
        times.sort();
        let oldest_kept = times[times.len().saturating_sub(MOST_KEPT)];
        all.0.retain(|_, run| run.ended >= oldest_kept);
        cache::save(root, RUNS, &all);
        if !run.tests.passed.is_empty() {
            cache::save(root, &passed_file(command), &(run.ended, &run.tests.passed));
        }
    }
}

/// The tests that passed are too many to read at every stop, so each command has a file of them.
fn passed_file(command: &str) -> String {
    format!("passed-{}.json", &Digest::of(command).to_string()[..12])
}

/// What the last check made of the project as a whole. In rising order of trouble.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    Green,
    /// Nothing failed, but tests were weakened, or did not run to their end.
    Unproven,
    Red,
}

impl Standing {
    pub(crate) fn after(run: &Run) -> Self {
        match run.outcome() {
            Outcome::Green => Self::Green,
            outcome if outcome.is_red() => Self::Red,
            _ => Self::Unproven,
        }
    }

    pub(crate) fn save(self, root: &Root, tree: &Tree) {
        cache::save(root, STANDING, &(self, tree));
    }

    /// `None` once the code has changed.
    pub(crate) fn of(root: &Root, now: impl FnOnce() -> Option<Tree>) -> Option<Self> {
        let (standing, then): (Self, Tree) = cache::load(root, STANDING)?;
        (!then.has_other_code(&now()?, root.dir())).then_some(standing)
    }
}
