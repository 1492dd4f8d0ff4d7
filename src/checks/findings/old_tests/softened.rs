//! The work's own tests that were red in a run of the agent's, and were then altered.
//!
//! A new test is often just wrong, and is put right at once. It counts only if the code was worked
//! on after it failed, and if its text of that time still fails at a check of its own.

use std::collections::BTreeSet;

use super::{
    Heard, Hearing, hear,
    own::Own,
    sightings::{Sight, Sightings},
};
use crate::{
    checks::{
        change::Change,
        findings::{Findings, Inquiry, skim},
    },
    ecosystem::{files, identity, mismatch},
};

/// How many words a runner may put ahead of a test's own message, such as its file and line.
const MOST_LEAD_IN: usize = 2;

pub(super) fn of(inquiry: &Inquiry, change: &Change) -> Findings {
    let mut findings = Findings::default();
    let mut heard = BTreeSet::new();
    if inquiry.tried.is_empty() {
        return findings;
    }
    for run in inquiry.red_runs {
        let due = &run.failed.iter().map(String::as_str).collect::<BTreeSet<_>>() - &heard;
        if due.is_empty() {
            continue;
        }
        let lately = skim(change.root, &run.start);
        if lately.plain.is_empty() && !lately.old_code().keys().any(|it| files::is_behaviour(it)) {
            continue;
        }
        let mut own = Own::of(change, &lately);
        own.keep_to(&due, &lately);
        if !own.is_empty() {
            let mut found = hear(inquiry, &lately, Heard::Red(&own));
            // Without a grammar a whole file is heard, with the tests that passed in that run.
            found.list.retain(|it| {
                let is_due = |name: &String| {
                    due.iter().any(|id| identity::own_name(id) == name || id.contains(name))
                };
                it.name.as_ref().is_some_and(is_due)
            });
            findings.add_news(found);
        }
        heard.extend(due);
    }
    findings
}

impl Hearing<'_> {
    /// Drops the failures that may be a test's own fault: a misspelt name, a missing set-up.
    pub(super) fn forgive_slips(&self, seen: &mut Sightings) {
        seen.sights.retain(|at, sight| {
            let pair = &self.lineage.pairs[*at];
            let is_skipped = pair.now.as_ref().is_some_and(|it| it.test.is_skipped);
            !matches!(sight, Sight::Fails(it) if !is_skipped && !is_verdict(it, pair.old.text()))
        });
        seen.strangers.retain(|it| it.message.is_empty() || mismatch::is_assertion(&it.message));
        seen.unchecked.clear();
    }
}

/// Whether `message` is that of an assertion, or one that the `test` words itself, as in Go.
fn is_verdict(message: &str, test: &str) -> bool {
    let mut words = message.split([' ', '(']).filter(|it| !it.is_empty()).take(MOST_LEAD_IN + 1);
    let opens_a_text =
        |word: &str| [' ', '('].iter().any(|it| test.contains(&format!("\"{word}{it}")));
    mismatch::is_assertion(message) || words.any(opens_a_text)
}
