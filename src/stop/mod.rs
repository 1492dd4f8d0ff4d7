//! The stop check: what must hold before a session that changed code may stop.
//!
//! [`look`] finds what the turn has to answer for, [`Work::check`] gives a [`Report`], and
//! [`Work::reply`] sends the agent back or tells the user.

pub(crate) mod advice;
mod head_start;
mod reds;
mod reply;
mod report;
mod reuse;
mod trial;
mod turn;
pub(crate) mod witness;

use std::{
    collections::BTreeSet,
    time::{Duration, Instant, SystemTime},
};

use report::{Basis, Checked, Report, State};
use serde::{Deserialize, Serialize};
pub(crate) use turn::Turn;

use crate::{
    base::{Error, RelPath, Result, log},
    checks::{
        findings::{self, Depth, Inquiry, Skips},
        suites,
    },
    ecosystem::files,
    host::Verdict,
    snapshot::{baseline::Baseline, disk, tree::Tree},
    state::{Workspace, acts::Effect},
};

const DEBT: &str = "stop";
/// For all runs together. Hosts give the hook 600 s.
const MOST_TIME: Duration = Duration::from_mins(9);
/// A run in a copy may take so many times the live runs' budget, since its first build is cold.
const COPY_FACTOR: u32 = 4;

/// What the last stop left open in a project.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Debt {
    sent_back: bool,
    /// The commands that it would have run, with the user's approval.
    unapproved: Vec<String>,
    /// The ignored files and folders that the session changed, and that tests may depend on.
    ignored: BTreeSet<RelPath>,
    /// A verdict has rested on a run of the agent's, of which the project's results know nothing.
    #[serde(default)]
    took_agents_run: bool,
}

/// What a stop has to look at in one project.
pub(crate) struct Work<'a> {
    pub space: &'a Workspace,
    pub baseline: Baseline,
    /// What the session has changed since the last stop.
    pub fresh: Vec<RelPath>,
    turn: &'a Turn<'a>,
    debt: Debt,
    /// A check is due even if nothing is fresh.
    is_owed: bool,
    /// Of all that the session has changed, what tests may depend on.
    bearing: Vec<RelPath>,
    /// When the session last changed one of those files itself, before any formatter did.
    changed_at: Option<SystemTime>,
}

/// `None` if the turn has nothing to answer for.
pub(crate) fn look<'a>(
    turn: &'a Turn,
    space: &'a Workspace,
    now: Result<Tree>,
    verdict: &mut Verdict,
) -> Option<Work<'a>> {
    let session = turn.session;
    let root = &space.root;
    let now = match now {
        Ok(now) => now,
        Err(error) => {
            if space.config.stop.check
                && turn.may_have(Effect::Files)
                && turn.is_first(root, "blind")
            {
                verdict.tell_user(format!(
                    "Piton cannot see what changed, so nothing was checked: {}",
                    error.brief()
                ));
            }
            return None;
        }
    };
    let mut baseline = Baseline::of(session, root);
    let mut debt = session.load_for::<Debt>(root, DEBT).unwrap_or_default();
    let seen_at = baseline.seen_at;
    let is_as_seen = baseline.seen == now;
    let fresh = baseline.advance(session, root, now);
    let is_now_approved =
        |line: &String| space.approved_commands().is_ok_and(|approved| approved.allows(line));
    let mut is_owed =
        turn.is_retry && debt.sent_back || debt.unapproved.iter().any(is_now_approved);
    if fresh.iter().all(|file| files::is_inert(file)) {
        let changed = turn.ignored_changes(root, &baseline.seen, seen_at, &debt);
        is_owed |= !changed.is_empty();
        debt.ignored.extend(changed);
    }
    log::debug(|| {
        format!(
            "in {} the turn changed {fresh:?}; a check is owed: {is_owed}",
            root.dir().display()
        )
    });
    if fresh.is_empty() && !is_owed {
        if !is_as_seen {
            log::ok("save the baseline", baseline.save(session, root));
        }
        return None;
    }
    let bearing = suites::bearing_on_tests(space, &baseline.start.files());
    let changed_at = bearing.iter().map(|it| disk::time_of(&it.under(root.dir()))).max();
    Some(Work { space, baseline, fresh, turn, debt, is_owed, bearing, changed_at })
}

impl Work<'_> {
    /// The fresh files that may be formatted. Doing that to a committed one would leave the tree
    /// dirty behind the agent's back.
    pub(crate) fn uncommitted(&self) -> impl Iterator<Item = &RelPath> {
        let Baseline { seen, start, .. } = &self.baseline;
        self.fresh
            .iter()
            .filter(|file| seen.dirty.contains_key(*file) && start.originals.contains_key(*file))
    }

    /// For after a formatter has rewritten files.
    pub(crate) fn look_again(&mut self) {
        if let Some(now) = log::ok("read the project", Tree::take(&self.space.root)) {
            self.baseline.see(now);
        }
        self.bearing = suites::bearing_on_tests(self.space, &self.baseline.start.files());
    }

    /// `None` if all that the session has changed is prose.
    pub(crate) fn check(&self) -> Result<Option<Report>> {
        let mut changed = self.bearing.clone();
        changed.extend(self.debt.ignored.iter().cloned());
        if changed.is_empty()
            || !self.is_owed && suites::bearing_on_tests(self.space, &self.fresh).is_empty()
        {
            return Ok(None);
        }
        std::thread::scope(|scope| {
            let survey = scope.spawn(|| self.survey_for_advice());
            let root = &self.space.root;
            let start = &self.baseline.start;
            let change = scope.spawn(|| findings::skim(root, start));
            let deadline = Instant::now() + MOST_TIME;
            let (suites, tried) = if self.space.config.stop.check {
                let (suites, tried) = self.try_suites(&changed, deadline)?;
                (Some(suites), tried)
            } else {
                (None, Vec::new())
            };
            let inquiry = Inquiry {
                space: self.space,
                start,
                witnessed: Some(&self.baseline.witnessed()),
                red_runs: &self.red_runs(),
                tried: &tried,
                depth: Depth::Unprobed,
                skips: Skips::Unasked,
                deadline: deadline.min(Instant::now() + self.budget() * COPY_FACTOR),
                progress: &|_, _, _| {},
            };
            let change =
                change.join().map_err(|_| Error::unusable("reading the change crashed"))?;
            let findings = findings::in_change(&inquiry, &change);
            Ok(Some(Report { suites, findings, survey: survey.join().unwrap_or_default() }))
        })
    }

    /// Notes where this stop has left the project.
    pub(crate) fn close(mut self, report: Option<&Report>, sent_back: bool) {
        let session = self.turn.session;
        let root = &self.space.root;
        if let Some(report) = report {
            self.baseline.see(self.baseline.seen.with_leavings(root));
            if let Some(standing) = report.standing() {
                standing.save(root, &self.baseline.seen);
            }
            self.debt.unapproved = report.unapproved();
            self.debt.took_agents_run |=
                report.checked().iter().any(|it| it.basis == Basis::AgentsRun);
            if !sent_back || report.findings.open().next().is_none() {
                self.baseline.witness();
                self.forget_red_runs();
            }
        }
        self.debt.sent_back = sent_back;
        log::ok("save the baseline", self.baseline.save(session, root));
        log::ok("save what is owed", session.save_for(root, DEBT, &self.debt));
    }
}
