//! Old tests that skip themselves on the new code, as when the module that they ask for is gone.

use std::time::Duration;

use super::{Finding, Findings, Inquiry, Kind, Tried};
use crate::{
    base::words,
    checks::{change::Change, compare::Comparison},
    ecosystem::{identity, roles::Role, suites::Purpose},
};

/// What to make of the tests that a run skipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skips {
    /// They count only where tests or settings changed.
    Unasked,
    /// The suite runs on the old code too, to see whether it skipped them.
    Compared,
}

pub(super) fn of(inquiry: &Inquiry, change: &Change) -> Findings {
    let mut findings = Findings::default();
    if change.plain.is_empty() && change.edits.iter().all(|it| it.role != Role::Code) {
        return findings;
    }
    let has_skips =
        |it: &&Tried| it.suite.purpose == Purpose::Tests && !it.run.tests.skipped.is_empty();
    for Tried { command, run, .. } in inquiry.tried.iter().filter(has_skips) {
        let mut comparison =
            Comparison::new(change.root, inquiry.start, Duration::MAX, inquiry.deadline);
        match comparison.newly_skipped(command, run).map(Vec::from_iter).as_deref() {
            Ok([]) => {}
            Ok(tests @ [first, ..]) => {
                let text = format!(
                    "the new code makes `{}` skip {} that passed: {}",
                    command.line(),
                    words::count(tests.len(), "test"),
                    words::some_of(tests, 3)
                );
                findings.list.push(Finding::new(Kind::Gone, text).about(identity::own_name(first)));
            }
            Err(error) => findings
                .unchecked
                .push(format!("whether the skipped tests ran before: {}", error.brief())),
        }
    }
    findings
}
