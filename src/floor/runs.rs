//! Runs suites within one time budget, and reuses what is already known.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};

use super::discover::{Runner, Suite};
use crate::{
    base::{
        Error, RelPath, Result,
        process::{self, Progress},
        test_output::{self, Outcome},
        words,
    },
    state::{
        Workspace,
        results::{Results, Run},
        tree::Tree,
    },
};

/// A suite that was too slow is tried whole again after this: its build may have been cold.
const SLOW_FOR: SignedDuration = SignedDuration::from_hours(24);

pub struct Runs<'a> {
    space: &'a Workspace,
    /// What the results speak for.
    pub tree: Tree,
    results: Results,
    budget: Duration,
    spent: Duration,
    /// An install or a started server can mend a failure and change no file, so an earlier red is
    /// run again.
    reds_since: Timestamp,
}

impl<'a> Runs<'a> {
    pub fn new(space: &'a Workspace, tree: Tree, budget: Duration, reds_since: Timestamp) -> Self {
        Self {
            space,
            tree,
            results: Results::load(&space.root),
            budget,
            spent: Duration::ZERO,
            reds_since,
        }
    }

    pub fn known(&self, line: &str, tree: &Tree) -> Option<Run> {
        self.results.on(line, tree, &self.space.root).cloned()
    }

    /// The whole suite if it fits the budget, else its tests for `changed`, if they do.
    pub fn line_for(&self, suite: &Suite, changed: &[RelPath]) -> Option<String> {
        let fits = |line: &String| {
            let is_slow = |run: &Run| {
                run.took >= self.budget && Timestamp::now().duration_since(run.at) < SLOW_FOR
            };
            !self.results.latest(line).is_some_and(is_slow)
                || self.known(line, &self.tree).is_some()
        };
        Some(suite.line())
            .filter(fits)
            .or_else(|| suite.narrowed(self.space.root.dir(), changed).filter(fits))
    }

    /// The caller has checked that `suite` is trusted. `None` when the budget is used up.
    pub fn live(&mut self, suite: &Suite, line: &str, progress: Progress) -> Result<Option<Run>> {
        if let Some(run) = self
            .known(line, &self.tree)
            .filter(|run| run.outcome == Outcome::Green || run.at > self.reds_since)
        {
            return Ok(Some(run));
        }
        if self.spent >= self.budget {
            return Ok(None);
        }
        let (root, start) = (&self.space.root, Instant::now());
        let run = self.execute(suite, line, root.dir(), progress)?;
        self.spent += start.elapsed();
        self.tree = Results::record(root, line, self.tree.clone(), &run);
        Ok(Some(run))
    }

    /// Runs in `dir`, which is the project or a copy of it, and records nothing.
    pub fn execute(
        &self,
        suite: &Suite,
        line: &str,
        dir: &Path,
        progress: Progress,
    ) -> Result<Run> {
        // Cargo stops at the first red target, and an old failure would hide a new one.
        let keep_going = if suite.runner == Runner::Cargo { " --no-fail-fast" } else { "" };
        let mut command = process::shell(&format!("{line}{keep_going}"));
        // `CI` keeps test runners out of their watch modes.
        command.current_dir(dir).envs(process::NO_INSTALLS).env("CI", "1");
        let is_copy = dir != self.space.root.dir();
        if suite.runner == Runner::Pytest {
            // In a copy, the copy's code must outrank an editable install of the live one.
            let own = [suite.dir.under(dir)]
                .into_iter()
                .chain(is_copy.then(|| suite.dir.under(dir).join("src")));
            let inherited = std::env::var_os("PYTHONPATH")
                .map(|it| std::env::split_paths(&it).collect::<Vec<_>>());
            command.env(
                "PYTHONPATH",
                std::env::join_paths(own.chain(inherited.unwrap_or_default())).unwrap_or_default(),
            );
        }
        if is_copy {
            command.env("CARGO_TARGET_DIR", dir.join("target"));
        }
        let finished = process::scratch_log()
            .and_then(|log| process::run(command, &log, self.budget, progress));
        let mut run = Run::of(&finished.map_err(Error::io("run sh in", dir))?, dir);
        if suite.runner == Runner::Quality && run.outcome == Outcome::NoTests {
            run.outcome = Outcome::Green;
        }
        Ok(run)
    }
}

/// Whether `now` has a failure that `then`, a run of the same command, did not.
pub fn has_new_failure(now: &Run, then: &Run) -> bool {
    let failed = |run: &Run| run.tests.map_or(0, |tests| tests.failed);
    !then.outcome.is_red() || !now.failures.is_subset(&then.failures) || failed(now) > failed(then)
}

/// The outcome with its figures.
pub fn summary(line: &str, run: &Run) -> String {
    let outcome = test_output::describe(run.outcome, run.tests, run.took);
    format!("`{}` is {outcome}", words::clip(line, 160))
}
