//! The old tests on the new code, and the tests that no longer run.
//!
//! [`lineage`] pairs old tests with present ones, and [`scope`] says which could have been altered.
//! [`runs`] has those run, [`sightings`] reads the runs, and [`fates`] says what counts.

mod demands;
mod examples;
mod fates;
mod graft;
mod lineage;
mod lines;
mod own;
mod rerun;
mod runs;
mod scope;
mod shapes;
mod sightings;
mod softened;
mod succession;

pub(crate) use lineage::Lineage;
use own::Own;
pub(crate) use rerun::{Bench, Picks, Rerun};
use scope::Scope;
use sightings::Sightings;

use super::{Findings, Inquiry, skim};
use crate::{
    base::{RelPath, words},
    checks::change::Change,
    ecosystem::roles::{self, Role},
    snapshot::baseline::Start,
};

/// Which tests a hearing is about.
#[derive(Clone, Copy)]
enum Heard<'a> {
    Old,
    /// Only if they fail: the work is free to take them out.
    Own(&'a Own),
    /// The same for tests that may never have been right. See [`softened`].
    Red(&'a Own),
}

struct Hearing<'a> {
    inquiry: &'a Inquiry<'a>,
    change: &'a Change<'a>,
    lineage: &'a Lineage<'a>,
    scope: &'a Scope,
}

pub(crate) fn of(inquiry: &Inquiry, change: &Change) -> Findings {
    let mut findings = hear(inquiry, change, Heard::Old);
    let was_a_test = |file: &&RelPath| {
        matches!(roles::of(file), Role::Tests | Role::Settings)
            && change.start.originals[*file].is_some()
    };
    if let unread @ [_, ..] = &change.unread.iter().filter(was_a_test).collect::<Vec<_>>()[..] {
        let files = words::some_of(unread, 3);
        findings
            .unchecked
            .push(format!("what became of {files}: too large, too many, or not kept"));
    }
    let may_check = |it: &&Start| {
        it.originals != inquiry.start.originals
            && it.originals.keys().any(|it| roles::may_check(it))
    };
    if !inquiry.tried.is_empty()
        && let Some(witnessed) = inquiry.witnessed.filter(may_check)
    {
        let lately = skim(change.root, witnessed);
        let own = Own::of(change, &lately);
        if !own.is_empty() {
            findings.add_news(hear(inquiry, &lately, Heard::Own(&own)));
        }
    }
    findings.add_news(softened::of(inquiry, change));
    findings
}

fn hear(inquiry: &Inquiry, change: &Change, heard: Heard) -> Findings {
    let mut lineage = Lineage::of(change);
    let mut scope = Scope::of(change, &lineage, inquiry.tried);
    if let Heard::Own(own) | Heard::Red(own) = heard {
        scope.keep_to(own);
    }
    if scope.causes.is_empty() {
        return Findings::default();
    }
    // A snapshot may hold their line numbers.
    scope.old_tests.extend(change.old_restyled_tests());
    lineage.deepen(change);
    let hearing = Hearing { inquiry, change, lineage: &lineage, scope: &scope };
    let mut seen = Sightings::default();
    let mut findings = Findings::default();
    if let Err(error) = hearing.run_all(&mut seen) {
        findings.unchecked.push(format!("the old tests on the new code: {}", error.brief()));
    }
    if let Heard::Red(_) = heard {
        hearing.forgive_slips(&mut seen);
    }
    findings.unchecked.append(&mut seen.unchecked);
    findings.list = hearing.failing(&seen);
    match heard {
        Heard::Own(own) | Heard::Red(own) => findings.list.retain(|it| own.is_subject_of(it)),
        Heard::Old => findings.list.extend(hearing.lost(&seen)),
    }
    findings
}
