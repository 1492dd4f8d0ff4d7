//! Runs the suites of what changed within one time budget, and reuses what is already known.

use std::{
    cell::OnceCell,
    time::{Duration, Instant},
};

use super::{
    COPY_FACTOR, Checked, State, Work,
    head_start::{Broken, Pace},
    report::Basis,
};
use crate::{
    base::{RelPath, Result, log, process::End},
    checks::{
        compare::{Age, Comparison, Past},
        executor::{Job, Place},
        findings::Tried,
        results::Results,
        run::Run,
        suites,
    },
    ecosystem::{
        nearest::Nearest,
        outcome::Outcome,
        pick::Pick,
        suites::{Purpose, Suite},
    },
    state::{acts::Effect, approved::Approved},
};

/// For the live runs.
const MOST_SECONDS: u64 = 240;
/// What was too slow is tried again after this: its build may have been cold.
pub(super) const SLOW_FOR: Duration = Duration::from_hours(24);
/// A suite that was never timed is taken for slow if it has more test files than this,
const MANY_FILES: usize = 20;
/// or else once it has run for so long.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Trial<'a> {
    pub work: &'a Work<'a>,
    pub changed: &'a [RelPath],
    pub results: Results,
    pub comparison: Comparison<'a>,
    pub budget: Duration,
    suites: &'a [Suite],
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
        let root = &self.space.root;
        let approved = self.space.approved_commands()?;
        let suites = suites::for_change(self.space, changed, &self.baseline.seen);
        let budget = self.budget();
        let mut trial = Trial {
            work: self,
            changed,
            results: Results::load(root),
            comparison: Comparison::new(root, &self.baseline.start, budget * COPY_FACTOR, deadline),
            budget,
            suites: &suites,
            spent: Duration::ZERO,
            tried: Vec::new(),
        };
        let mut all = Vec::new();
        for suite in &suites {
            let checked = match approved.vouch_for(&suite.line()) {
                Some(command) => trial.of(suite, &command),
                None => trial.of_unapproved(suite),
            };
            let ends_the_trial = checked.purpose == Purpose::Quality
                && matches!(checked.state, State::NotGreen(_, Age::New(_)));
            all.push(checked);
            if ends_the_trial {
                break;
            }
        }
        Ok((all, trial.tried))
    }
}

impl Trial<'_> {
    fn of_unapproved(&self, suite: &Suite) -> Checked {
        // A plan may have just run it, on an approval that is the plan's alone.
        let state = match self.known(&suite.line()) {
            Some(run) if run.outcome() == Outcome::Green => State::Green(run),
            _ => State::Unapproved(self.work.own_run_of(suite)),
        };
        Checked::whole(suite, state)
    }

    fn of(&mut self, suite: &Suite, whole: &Approved) -> Checked {
        if let Some(run) = self.known(whole.line()) {
            return self.weigh(suite, whole, Ok(run));
        }
        if let Some(checked) = self.by_agents_run(suite, whole) {
            return checked;
        }
        if self.is_too_slow(whole) {
            return self.by_changed_tests(suite, whole);
        }
        if self.spent >= self.budget {
            return Checked::whole(suite, State::TooSlow);
        }
        match suite.purpose {
            Purpose::Tests => self.with_head_start(suite, whole),
            Purpose::Quality => self.by_running(suite, whole),
        }
    }

    fn by_agents_run(&mut self, suite: &Suite, whole: &Approved) -> Option<Checked> {
        let run = self.work.agents_run(suite, self.suites)?;
        if run.outcome() != Outcome::Green {
            // It may be red only in the agent's sandbox, so it sends the agent back just once.
            if self.work.turn.is_retry {
                return None;
            }
            let mut past = self.past(whole);
            // The failed tests alone are quicker to try on the old code.
            if past.is_unknown() && run.took.map(Pace::of) != Some(Pace::Quick) {
                return None;
            }
            let is_clear = self.comparison.is_clear_without_report(whole, &run, &mut past);
            self.keep(whole, &past);
            if !is_clear {
                return None;
            }
        }
        Some(Checked { basis: Basis::AgentsRun, ..self.weigh(suite, whole, Ok(run)) })
    }

    /// For a suite that does not fit into the budget.
    fn by_changed_tests(&mut self, suite: &Suite, whole: &Approved) -> Checked {
        let root = self.work.space.root.dir();
        let Some(part) = whole.narrowed(suite, root, &Pick::for_change(root, self.changed)) else {
            return Checked::whole(suite, State::TooSlow);
        };
        match self.known(part.line()) {
            Some(run) => self.weigh(suite, &part, Ok(run)),
            None if self.is_too_slow(&part) || self.spent >= self.budget => {
                Checked::whole(suite, State::TooSlow)
            }
            None => self.by_running(suite, &part),
        }
    }

    fn with_head_start(&mut self, suite: &Suite, whole: &Approved) -> Checked {
        let pace = self.pace(suite);
        if pace == Pace::Quick {
            return self.by_running(suite, whole);
        }
        let nearest = Nearest::in_suite(self.work.space.root.dir(), suite);
        let parts = OnceCell::new();
        let find_parts = || self.parts(&nearest, suite, whole);
        let start = Instant::now();
        if pace == Pace::Unknown && nearest.files <= MANY_FILES {
            let gives_way =
                || start.elapsed() > PATIENCE && !parts.get_or_init(find_parts).is_empty();
            let run = self.job(whole).run_unless(&gives_way);
            let has_given_way = parts.get().is_some_and(|it| !it.is_empty())
                && run.as_ref().is_ok_and(|it| it.end == End::Killed);
            if !has_given_way {
                self.spent += start.elapsed();
                return self.weigh(suite, whole, run);
            }
        }
        let parts = parts.into_inner().unwrap_or_else(find_parts);
        let Some(Broken { command, run, new }) = self.first_broken(suite, whole, parts) else {
            return self.by_running(suite, whole);
        };
        self.spent += start.elapsed();
        self.note(suite, &command, &run);
        let state = State::NotGreen(run, Age::New(new));
        Checked { basis: Basis::Nearest(command), ..Checked::whole(suite, state) }
    }

    fn job<'c>(&'c self, command: &'c Approved) -> Job<'c> {
        Job::quiet(command, Place::Live(&self.work.space.root), self.budget)
    }

    fn by_running(&mut self, suite: &Suite, command: &Approved) -> Checked {
        let start = Instant::now();
        let run = self.job(command).run();
        self.spent += start.elapsed();
        self.weigh(suite, command, run)
    }

    /// An install or a started server changes a result and no file, so a command ends its use.
    fn known(&self, line: &str) -> Option<Run> {
        let turn = self.work.turn;
        let last_command = turn.acts.last_with(Effect::Any);
        let since =
            last_command.max(turn.session.turn_began()).unwrap_or(self.work.baseline.start.time);
        self.results.still_true(&self.work.space.root, line, since, self.changed)
    }

    fn is_too_slow(&self, command: &Approved) -> bool {
        self.results.latest(command.line()).is_some_and(|run| {
            run.took >= Some(self.budget) && run.ended.elapsed().is_ok_and(|age| age < SLOW_FOR)
        })
    }

    fn weigh(&mut self, suite: &Suite, command: &Approved, run: Result<Run>) -> Checked {
        let run = match run {
            Ok(run) => suites::as_meant(suite, run),
            Err(error) => return Checked::of(suite, command, State::NotStarted(error.brief())),
        };
        if run.outcome() == Outcome::TimedOut {
            return Checked::whole(suite, State::TooSlow);
        }
        let mut past = self.past(command);
        let state = match run.outcome() {
            Outcome::Green => State::Green(run.clone()),
            _ => State::NotGreen(run.clone(), self.comparison.age(command, &run, &mut past)),
        };
        past.learn(&run);
        self.keep(command, &past);
        self.note(suite, command, &run);
        Checked::of(suite, command, state)
    }

    fn note(&mut self, suite: &Suite, command: &Approved, run: &Run) {
        self.comparison.note(command, run);
        self.tried.push(Tried { suite: suite.clone(), command: command.clone(), run: run.clone() });
    }

    fn name_of_past(&self, command: &Approved) -> String {
        format!("{} before epoch {}", command.line(), self.work.baseline.epoch)
    }

    fn past(&self, command: &Approved) -> Past {
        let name = self.name_of_past(command);
        self.work.turn.session.load_for(&self.work.space.root, &name).unwrap_or_default()
    }

    fn keep(&self, command: &Approved, past: &Past) {
        let name = self.name_of_past(command);
        let saved = self.work.turn.session.save_for(&self.work.space.root, &name, past);
        log::ok("save what failed before", saved);
    }
}
