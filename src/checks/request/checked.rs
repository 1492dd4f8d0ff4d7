//! What a check came to.

use serde::Serialize;

use super::{Branch, NewTest};
use crate::{
    checks::{
        findings::{Finding, Findings, Kind, Tried},
        results::Standing,
    },
    ecosystem::outcome::{Counts, Outcome},
};

#[derive(Debug, Default)]
pub(crate) struct Checked {
    pub base: Option<Branch>,
    pub suites: Vec<Line>,
    pub findings: Findings,
    pub new_tests: Vec<NewTest>,
    /// The change needs a run, and no command was found.
    pub lacks_command: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Line {
    pub command: String,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub summary: String,
    pub tail: String,
    /// Only against a base, for a run that is not green.
    pub cause: Option<Cause>,
    #[serde(skip)]
    standing: Standing,
}

/// Why a run is not green.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The branch broke it.
    New,
    /// It fails in the same way on the base.
    Old,
    /// The branch took the command away, and a finding says so.
    Gone,
    Unknown,
}

impl Line {
    pub(super) fn of(Tried { command, run, .. }: &Tried) -> Self {
        Self {
            command: command.line().to_owned(),
            outcome: run.outcome(),
            tests: run.tests.counts,
            summary: run.summary(command.line()),
            tail: run.account(|_| true),
            cause: None,
            standing: Standing::after(run),
        }
    }

    pub(crate) fn passes(&self) -> bool {
        self.outcome == Outcome::Green || matches!(self.cause, Some(Cause::Old | Cause::Gone))
    }
}

impl Checked {
    /// The findings that fail the check.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.findings.open().filter(|it| it.kind != Kind::NotHeld)
    }

    pub(crate) fn passes(&self) -> bool {
        !self.lacks_command
            && self.suites.iter().all(Line::passes)
            && self.faults().next().is_none()
    }

    pub(crate) fn standing(&self) -> Standing {
        let is_sure = self.passes() && self.findings.unchecked.is_empty();
        let least = if is_sure { Standing::Green } else { Standing::Unproven };
        self.suites.iter().map(|it| it.standing).fold(least, Standing::max)
    }
}
