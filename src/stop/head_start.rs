//! Runs the tests that failed last, or that are nearest to the change, before a slow suite.
//!
//! Such a part can only show that the change broke something. Anything else is left to the whole.

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};

use super::trial::{SLOW_FOR, Trial};
use crate::{
    base::{log, process::End},
    checks::{
        executor::{Job, Place},
        run::Run,
    },
    ecosystem::{
        mismatch,
        nearest::{self, Nearest},
        outcome::{Outcome, Source},
        pick::Pick,
        suites::Suite,
    },
    state::approved::Approved,
};

/// Below this, starting a runner twice costs more than an early verdict saves.
const SLOW: Duration = Duration::from_secs(8);

/// How long the whole of a suite takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pace {
    Quick,
    Slow(Duration),
    Unknown,
}

/// A part of a suite, ready to run.
pub(super) struct Part {
    picks: Vec<Pick>,
    command: Approved,
}

/// A part's run, with the failures that the change has brought.
pub(super) struct Broken {
    pub command: Approved,
    pub run: Run,
    pub new: BTreeSet<String>,
}

/// What a session has learnt from the parts of one suite.
#[derive(Default, Serialize, Deserialize)]
struct Learnt {
    /// The tests that were seen to pass in a part, with the change or before it.
    passed: BTreeSet<String>,
    /// The failures that could not be laid to the change.
    excused: BTreeSet<String>,
    /// Those that gave the last early verdict.
    broken: BTreeSet<String>,
}

impl Pace {
    pub(super) fn of(took: Duration) -> Self {
        if took < SLOW { Self::Quick } else { Self::Slow(took) }
    }
}

impl Trial<'_> {
    pub(super) fn pace(&self, suite: &Suite) -> Pace {
        // No run may last long enough to be slow.
        if self.budget < SLOW {
            return Pace::Quick;
        }
        let latest = self.results.latest(&suite.line());
        match latest.map(|run| (run, run.took.unwrap_or_default())) {
            Some((run, took)) if took >= SLOW || run.tests.is_whole() && run.end != End::Killed => {
                Pace::of(took)
            }
            // It was ended to give its nearest tests a head start.
            Some((run, _)) if run.end == End::Killed => Pace::Slow(self.budget),
            _ => self.work.time_of_own_run(suite).map_or(Pace::Unknown, Pace::of),
        }
    }

    fn name_of_learnt(&self, suite: &Suite) -> String {
        format!("parts of {} in epoch {}", suite.line(), self.work.baseline.epoch)
    }

    fn learnt(&self, suite: &Suite) -> Learnt {
        let name = self.name_of_learnt(suite);
        self.work.turn.session.load_for(&self.work.space.root, &name).unwrap_or_default()
    }

    /// In the order in which to run them.
    pub(super) fn parts(&self, nearest: &Nearest, suite: &Suite, whole: &Approved) -> Vec<Part> {
        let learnt = self.learnt(suite);
        // A test may fail only without the others. An agent that finds nothing to mend gets them all.
        if self.work.fresh.is_empty() && !learnt.broken.is_empty() {
            return Vec::new();
        }
        let latest = self.results.latest(whole.line());
        let mut failed = self.work.last_failed();
        failed.extend(latest.iter().flat_map(|run| run.tests.failed_tests()).map(str::to_owned));
        failed.extend(learnt.broken);
        failed.retain(|id| !learnt.excused.contains(id));
        let part = |picks: Vec<Pick>| {
            let command = whole.narrowed(suite, self.work.space.root.dir(), &picks)?;
            Some(Part { picks, command })
        };
        nearest.rounds(self.changed, &failed).into_iter().filter_map(part).collect()
    }

    /// Runs `parts` until one shows that the change broke something.
    pub(super) fn first_broken(
        &mut self,
        suite: &Suite,
        whole: &Approved,
        parts: Vec<Part>,
    ) -> Option<Broken> {
        let mut learnt = self.learnt(suite);
        let pace = self.pace(suite);
        let broken = parts.into_iter().find_map(|part| {
            if self.is_most_of_it(&part, pace) {
                return None;
            }
            let live = Place::Live(&self.work.space.root);
            let job = Job::quiet(&part.command, live, self.budget / 2);
            let run = log::ok("run the nearest tests", job.run())?;
            let new = self.new_failures(suite, whole, &part.picks, &run, &mut learnt);
            learnt.passed.extend(run.tests.passed.iter().cloned());
            (!new.is_empty()).then_some(Broken { command: part.command, run, new })
        });
        learnt.broken = broken.as_ref().map(|it| it.new.clone()).unwrap_or_default();
        let name = self.name_of_learnt(suite);
        let saved = self.work.turn.session.save_for(&self.work.space.root, &name, &learnt);
        log::ok("save what the nearest tests showed", saved);
        broken
    }

    /// Whether it lately passed, and took so long that a green stop would wait twice.
    fn is_most_of_it(&self, part: &Part, pace: Pace) -> bool {
        let (Pace::Slow(whole), Some(run)) = (pace, self.results.latest(part.command.line()))
        else {
            return false;
        };
        let is_recent = run.ended.elapsed().is_ok_and(|age| age < SLOW_FOR);
        is_recent && !run.outcome().is_red() && run.took >= Some(whole / 2)
    }

    /// Those failures of a part's `run` that are shown to be the change's doing.
    fn new_failures(
        &mut self,
        suite: &Suite,
        whole: &Approved,
        picks: &[Pick],
        run: &Run,
        learnt: &mut Learnt,
    ) -> BTreeSet<String> {
        // A part may well miss a threshold of coverage, which is no test's failure.
        let mut failed = run.tests.failures.clone();
        failed.retain(|_, it| it.source != Source::Output || run.outcome() == Outcome::WeakRed);
        let mut ids: BTreeSet<_> = failed.keys().cloned().collect();
        if !run.outcome().is_red() {
            ids.clear();
        }
        let seen_to_pass = &ids & &learnt.passed;
        if !seen_to_pass.is_empty() || ids.is_subset(&learnt.excused) {
            return seen_to_pass;
        }

        let asserted = || {
            let asserted = failed.iter().filter(|(_, it)| mismatch::is_assertion(&it.message));
            asserted.map(|(id, _)| id.clone()).collect()
        };
        let new = match self.old_part(suite, whole, picks, &ids) {
            // The failing tests are new themselves.
            None => asserted(),
            Some(command) => {
                match log::ok("run them on the old code", self.comparison.before(&command, run)) {
                    Some(before) => {
                        learnt.passed.extend(before.tests.passed.iter().cloned());
                        match before.outcome() {
                            Outcome::Green => ids.clone(),
                            Outcome::NoTests => asserted(),
                            _ => &ids & &before.tests.passed,
                        }
                    }
                    None => BTreeSet::new(),
                }
            }
        };
        learnt.excused.extend(&ids - &new);
        new
    }

    /// The command for the files with the `failed` tests, as far as those were there before.
    fn old_part(
        &self,
        suite: &Suite,
        whole: &Approved,
        picks: &[Pick],
        failed: &BTreeSet<String>,
    ) -> Option<Approved> {
        let root = self.work.space.root.dir();
        let mut failing = picks.to_vec();
        failing.retain(|it| nearest::holds_one_of(root, &it.file, failed));
        if failing.is_empty() {
            failing = picks.to_vec();
        }
        let originals = &self.work.baseline.start.originals;
        failing.retain(|it| !originals.get(&it.file).is_some_and(Option::is_none));
        whole.narrowed(suite, root, &failing)
    }
}
