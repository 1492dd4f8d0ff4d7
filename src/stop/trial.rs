//! Runs the suites of what changed within one time budget, and reuses what is already known.

use std::time::{Duration, Instant};

use super::{COPY_FACTOR, Checked, State, Work};
use crate::{
    base::{RelPath, Result, log},
    checks::{
        compare::{Age, Comparison, Past},
        executor::{Job, Place},
        findings::Tried,
        results::Results,
        run::Run,
        suites,
    },
    ecosystem::{
        outcome::Outcome,
        pick::Pick,
        suites::{Purpose, Suite},
    },
    state::{acts::Effect, approved::Approved},
};

/// For the live runs.
const MOST_SECONDS: u64 = 240;
/// A suite that was too slow is tried whole again after this: its build may have been cold.
const SLOW_FOR: Duration = Duration::from_hours(24);

struct Trial<'a> {
    work: &'a Work<'a>,
    changed: &'a [RelPath],
    results: Results,
    comparison: Comparison<'a>,
    budget: Duration,
    spent: Duration,
    tried: Vec<Tried>,
}

impl Work<'_> {
    pub(super) fn budget(&self) -> Duration {
        Duration::from_secs(self.space.config.stop.seconds.min(MOST_SECONDS))
    }

    /// How each suite stands, and the runs that there were.
    pub(super) fn try_suites(
        &self,
        changed: &[RelPath],
        deadline: Instant,
    ) -> Result<(Vec<Checked>, Vec<Tried>)> {
        let (root, approved, budget) =
            (&self.space.root, self.space.approved_commands()?, self.budget());
        let comparison =
            Comparison::new(root, &self.baseline.start, budget * COPY_FACTOR, deadline);
        let mut trial = Trial {
            work: self,
            changed,
            results: Results::load(root),
            comparison,
            budget,
            spent: Duration::ZERO,
            tried: Vec::new(),
        };
        let mut checked = Vec::new();
        for suite in suites::for_change(self.space, changed, &self.baseline.seen) {
            let (line, purpose) = (suite.line(), suite.purpose);
            let (line, state) = match approved.vouch_for(&line) {
                Some(command) => trial.of(&suite, command),
                // A plan may have just run it, on an approval that is the plan's alone.
                None => match trial.known(&line).filter(|run| run.outcome() == Outcome::Green) {
                    Some(run) => (line, State::Green(run)),
                    None => (line, State::Unapproved(self.own_run_of(&suite))),
                },
            };
            let ends_the_trial =
                purpose == Purpose::Quality && matches!(state, State::NotGreen(_, Age::New(_)));
            checked.push(Checked { line, purpose, state });
            if ends_the_trial {
                break;
            }
        }
        Ok((checked, trial.tried))
    }
}

impl Trial<'_> {
    /// The line that was run, which for a slow suite is only a part of it, and what it showed.
    fn of(&mut self, suite: &Suite, whole: Approved) -> (String, State) {
        let root = &self.work.space.root;
        let mut known = self.known(whole.line());
        let mut command = whole.clone();
        if known.is_none() && self.is_slow(&whole) {
            let picks = Pick::for_change(root.dir(), self.changed);
            let Some(part) = whole.narrowed(suite, root.dir(), &picks) else {
                return (suite.line(), State::TooSlow);
            };
            (known, command) = (self.known(part.line()), part);
        }
        if known.is_none() && (self.is_slow(&command) || self.spent >= self.budget) {
            return (suite.line(), State::TooSlow);
        }
        let start = Instant::now();
        let run =
            known.map_or_else(|| Job::quiet(&command, Place::Live(root), self.budget).run(), Ok);
        self.spent += start.elapsed();
        let state = match run.map(|run| suites::as_meant(suite, run)) {
            Ok(run) if run.outcome() == Outcome::TimedOut => return (suite.line(), State::TooSlow),
            Ok(run) => {
                self.tried.push(Tried {
                    suite: suite.clone(),
                    command: command.clone(),
                    run: run.clone(),
                });
                self.weigh(&command, run)
            }
            Err(error) => State::NotStarted(error.brief()),
        };
        (command.line().to_owned(), state)
    }

    /// An install or a started server changes a result and no file, so a command ends its use.
    fn known(&self, line: &str) -> Option<Run> {
        let turn = self.work.turn;
        let last_command = turn.acts.last_with(Effect::Any);
        let since =
            last_command.max(turn.session.turn_began()).unwrap_or(self.work.baseline.start.time);
        self.results.still_true(&self.work.space.root, line, since, self.changed)
    }

    fn is_slow(&self, command: &Approved) -> bool {
        self.results.latest(command.line()).is_some_and(|run| {
            run.took >= Some(self.budget) && run.ended.elapsed().is_ok_and(|age| age < SLOW_FOR)
        })
    }

    fn weigh(&mut self, command: &Approved, run: Run) -> State {
        let (session, root) = (self.work.turn.session, &self.work.space.root);
        let name = format!("{} before epoch {}", command.line(), self.work.baseline.epoch);
        let mut past: Past = session.load_for(root, &name).unwrap_or_default();
        let age = (run.outcome() != Outcome::Green)
            .then(|| self.comparison.age(command, &run, &mut past));
        past.learn(&run);
        self.comparison.note(command, &run);
        log::ok("save what failed before", session.save_for(root, &name, &past));
        match age {
            Some(age) => State::NotGreen(run, age),
            None => State::Green(run),
        }
    }
}
