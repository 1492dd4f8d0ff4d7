//! What a stop found.

use super::{advice::Survey, witness::OwnRun};
use crate::{
    base::words,
    checks::{compare::Age, findings::Findings, results::Standing, run::Run},
    ecosystem::suites::{Purpose, Suite},
    state::approved::Approved,
};

#[derive(Debug)]
pub(crate) struct Report {
    /// In the order in which they were tried. `None` if the checks are switched off.
    pub(super) suites: Option<Vec<Checked>>,
    pub findings: Findings,
    /// The project's source files, if the change gives cause for advice.
    pub(super) survey: Option<Survey>,
}

#[derive(Debug)]
pub(super) struct Checked {
    /// The suite's, or for one that is too slow, that of its changed tests.
    pub line: String,
    pub purpose: Purpose,
    pub state: State,
    pub basis: Basis,
}

/// The run that a state rests on.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Basis {
    OurRun,
    AgentsRun,
    /// Only this part was run, and it is red.
    Nearest(Approved),
}

#[derive(Debug)]
pub(super) enum State {
    Green(Run),
    NotGreen(Run, Age),
    TooSlow,
    /// Piton could not start it, for this reason.
    NotStarted(String),
    /// With the agent's own last run of it.
    Unapproved(OwnRun),
}

impl Checked {
    pub(super) fn whole(suite: &Suite, state: State) -> Self {
        Self { line: suite.line(), purpose: suite.purpose, state, basis: Basis::OurRun }
    }

    pub(super) fn of(suite: &Suite, command: &Approved, state: State) -> Self {
        Self { line: command.line().to_owned(), ..Self::whole(suite, state) }
    }

    /// `run` is the one in its state.
    pub(super) fn summary(&self, run: &Run) -> String {
        match &self.basis {
            Basis::OurRun => run.summary(&self.line),
            Basis::Nearest(part) => {
                let part = words::clip(part.line(), 300);
                format!("{} in its nearest tests, `{part}`", run.summary(&self.line))
            }
            // Its time may hold a wait for the user.
            Basis::AgentsRun => {
                let untimed = Run { took: None, ..run.clone() };
                format!("{} in the agent's own run", untimed.summary(&self.line))
            }
        }
    }
}

impl Report {
    pub(super) fn checked(&self) -> &[Checked] {
        self.suites.as_deref().unwrap_or_default()
    }

    /// `None` if nothing was run and nothing was found.
    pub(crate) fn standing(&self) -> Option<Standing> {
        let suites = self.checked().iter().map(|checked| match &checked.state {
            State::Green(run) | State::NotGreen(run, _) => Standing::after(run),
            State::Unapproved(OwnRun::Current(run)) => Standing::after(run).max(Standing::Unproven),
            _ => Standing::Unproven,
        });
        let lacks_tests = !self.checked().is_empty() && !self.has_tests();
        let has_doubts = lacks_tests
            || self.findings.open().next().is_some()
            || !self.findings.unchecked.is_empty();
        suites.chain(has_doubts.then_some(Standing::Unproven)).max()
    }

    /// Whether tests were run, or would have been but for a quality script that is red.
    pub(super) fn has_tests(&self) -> bool {
        self.checked().iter().any(|it| {
            it.purpose == Purpose::Tests || matches!(it.state, State::NotGreen(_, Age::New(_)))
        })
    }

    pub(super) fn unapproved(&self) -> Vec<String> {
        let unapproved =
            self.checked().iter().filter(|it| matches!(it.state, State::Unapproved(_)));
        unapproved.map(|it| it.line.clone()).collect()
    }
}
