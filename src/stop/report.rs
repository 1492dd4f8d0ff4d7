//! What a stop found.

use super::{advice::Source, witness::OwnRun};
use crate::{
    checks::{compare::Age, findings::Findings, results::Standing, run::Run},
    ecosystem::suites::Purpose,
};

#[derive(Debug)]
pub(crate) struct Report {
    /// In the order in which they were tried. `None` if the checks are switched off.
    pub suites: Option<Vec<Checked>>,
    pub findings: Findings,
    /// The project's source files, if the change gives cause for advice.
    pub(super) sources: Option<Vec<Source>>,
}

#[derive(Debug)]
pub(crate) struct Checked {
    pub line: String,
    pub purpose: Purpose,
    pub state: State,
}

#[derive(Debug)]
pub(crate) enum State {
    Green(Run),
    NotGreen(Run, Age),
    TooSlow,
    /// Piton could not start it, for this reason.
    NotStarted(String),
    /// With the agent's own last run of it.
    Unapproved(OwnRun),
}

impl Report {
    pub(crate) fn checked(&self) -> &[Checked] {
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
