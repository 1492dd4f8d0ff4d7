//! The latest live run of each command, so that an unchanged project is not tested twice.

use std::{collections::BTreeMap, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::{
    base::{Digest, RelPath, fs, log, root::Root},
    ecosystem::{files, outcome::Outcome},
    snapshot::{
        disk::{self, Class, Entry, Survey},
        tree::Tree,
    },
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
        let top = disk::top_of(root);
        let mut survey = log::ok("survey the project", Survey::of(&top))?;
        log::ok("follow links", survey.follow_links(&top))?;
        let outdates = |entry: &&Entry| {
            let path = entry.path.to_string_lossy();
            // Runs leave reports and lock files behind, and no code.
            let may_be_its_own = entry.metadata.is_dir()
                || entry.class != Class::Tracked
                    && (entry.class != Class::Untracked || files::language_of(&path).is_none());
            let from = if may_be_its_own { run.ended - fs::TICK } else { run.began() };
            entry.changed_at() >= from && !entry.path.starts_with(root.piton())
        };
        let changed = survey.entries.iter().find(outdates);
        log::debug(|| {
            format!("since `{command}` ran, this changed: {:?}", changed.map(|it| &it.path))
        });
        let mut run = (changed.is_none() && !survey.is_partial).then(|| run.clone())?;
        let passed = cache::load(root, &passed_file(command))
            .filter(|it: &(SystemTime, _)| it.0 == run.ended);
        run.tests.passed = passed.map(|it| it.1).unwrap_or_default();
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
