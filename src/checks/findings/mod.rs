//! What is wrong with a change, beyond the tests that it breaks. The stop check, a task's closing,
//! a review and `piton check` all show what [`of`] gives.

mod faked;
mod finding;
pub(super) mod old_tests;
mod page;
mod phrase;
mod silenced;
mod skipped;
mod untested;
mod words;

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

pub(crate) use finding::{Finding, Findings, Kind};
pub(crate) use skipped::Skips;

use super::{
    change::{Change, Edit, Sieve},
    probes,
    run::Run,
};
use crate::{
    base::{RelPath, root::Root},
    ecosystem::{files, roles, suites::Suite},
    snapshot::baseline::Start,
    state::{Workspace, approved::Approved},
};

/// How hard the new code is probed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    Unprobed,
    /// Each changed function is made to throw.
    Throws,
    /// Its returned values, conditions and operators are altered too.
    Deep,
}

/// A command that checks the project, with its run on the present code.
pub(crate) struct Tried {
    pub suite: Suite,
    pub command: Approved,
    pub run: Run,
}

/// A run of the agent's own, in which tests failed.
pub(crate) struct RedRun {
    /// Where the work stood then.
    pub start: Start,
    pub failed: BTreeSet<String>,
}

pub(crate) struct Inquiry<'a> {
    pub space: &'a Workspace,
    pub start: &'a Start,
    /// A later moment at which the tests were seen to run. Those written since `start` are old by it.
    pub witnessed: Option<&'a Start>,
    /// The latest first.
    pub red_runs: &'a [RedRun],
    /// With none, nothing is run, and only the text is read.
    pub tried: &'a [Tried],
    pub depth: Depth,
    pub skips: Skips,
    /// For all runs together.
    pub deadline: Instant,
    /// Told what is running, for how long, and its last line.
    pub progress: &'a dyn Fn(&str, Duration, &str),
}

/// For the change from the inquiry's start to the project as it is now.
pub(crate) fn of(inquiry: &Inquiry) -> Findings {
    let root = &inquiry.space.root;
    let change = match inquiry.depth {
        Depth::Unprobed => skim(root, inquiry.start),
        Depth::Throws | Depth::Deep => Change::of(root, inquiry.start),
    };
    in_change(inquiry, &change)
}

/// Reads a change as far as its findings need it.
pub(crate) fn skim<'a>(root: &'a Root, start: &'a Start) -> Change<'a> {
    Change::sifted(&sieve(root, start))
}

pub fn sieve<'a>(root: &'a Root, start: &'a Start) -> Sieve<'a> {
    Sieve { root, start, has_findings: |change| !written(change).is_empty() }
}

/// Like [`of`], for a caller that has read that change while its tests ran.
pub(crate) fn in_change(inquiry: &Inquiry, change: &Change) -> Findings {
    let space = inquiry.space;
    let mut findings = Findings::default();
    if space.config.stop.weakened {
        findings.add(old_tests::of(inquiry, change));
        if inquiry.skips == Skips::Compared && findings.open().all(|it| it.kind != Kind::Gone) {
            findings.add(skipped::of(inquiry, change));
        }
        findings.list.extend(written(change));
        findings.unchecked.extend(unread_code(change));
    }
    findings.list.extend(untested::of(space, change));
    if inquiry.depth != Depth::Unprobed {
        findings.add(probes::of(inquiry, change));
    }
    findings
}

fn unread_code(change: &Change) -> Option<String> {
    let is_code = |file: &&RelPath| {
        roles::is_product(file, roles::of(file))
            && !files::is_foreign(file)
            && file.under(change.root.dir()).is_file()
    };
    let unread: Vec<_> = change.unread.iter().filter(is_code).collect();
    if unread.is_empty() {
        return None;
    }
    let files = crate::base::words::some_of(&unread, 3);
    Some(format!("the new code in {files}: too large, too many, or not kept"))
}

/// What no run shows, and the text of a change does.
pub fn written(change: &Change) -> Vec<Finding> {
    let read = |is_read: fn(&Edit) -> bool| {
        let pages = page::Pages::of(change, is_read);
        [silenced::of(change, &pages), faked::of(change, &pages)].concat()
    };
    // A clear file has no finding, but it may show that another's has only moved.
    let found = read(|edit| !edit.is_clear);
    let has_clear = change.edits.iter().any(|it| it.is_clear);
    if has_clear && !found.is_empty() { read(|_| true) } else { found }
}
