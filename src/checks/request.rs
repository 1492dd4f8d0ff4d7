//! The checks on request: `piton check`.

use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;

use super::{
    executor::{Job, Place},
    findings::{self, Depth, Inquiry, Kind},
    results::Standing,
    suites,
};
use crate::{
    base::{Error, Result},
    ecosystem::{
        outcome::{Counts, Outcome},
        suites::{Purpose, Suite},
    },
    snapshot::{baseline::Baseline, tree::Tree},
    state::{Workspace, session::Session, trust::Trusted},
};

#[derive(Debug, Serialize)]
pub struct Checked {
    pub standing: Standing,
    pub suites: Vec<Line>,
    /// Tests that were deleted, skipped or weakened.
    pub weakened: Vec<String>,
    /// Changed files that need a test.
    pub untested: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub command: String,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub summary: String,
    pub tail: String,
}

/// Runs the suites of what has changed, or all of them if nothing has. It reuses no result, and has
/// no time budget but a gate's.
pub fn run(space: &Workspace, progress: &dyn Fn(&str, Duration, &str)) -> Result<Checked> {
    let (root, now) = (&space.root, Tree::take(&space.root)?);
    let recorded =
        space.caller.session().and_then(|id| Baseline::recorded(&Session::open(id), root));
    let baseline =
        recorded.unwrap_or_else(|| Baseline::new(Tree::at(now.head.clone()), SystemTime::now()));
    let start = baseline.start_of_all(root, &now);
    let own = suites::for_change(space, &suites::bearing_on_tests(space, &start.files()), &now);
    let has_tests = own.iter().any(|it| it.purpose == Purpose::Tests);
    let suites = if has_tests { own } else { suites::for_everything(space)? };
    if suites.is_empty() {
        return Err(
            Error::refused("found no test command").help("piton config stop.test \"<command>\"")
        );
    }
    let mut checked = Checked {
        standing: Standing::Green,
        suites: Vec::new(),
        weakened: Vec::new(),
        untested: Vec::new(),
    };
    for (suite, command) in suites.iter().zip(trusted(space, &suites)?) {
        let job = Job {
            command: &command,
            place: Place::Live(root),
            timeout: Duration::from_secs(space.config.plans.gate_timeout),
            log: None,
            progress: &|took, last| progress(command.line(), took, last),
        };
        let run = suites::as_meant(suite, job.run()?);
        checked.standing = checked.standing.max(Standing::after(&run));
        checked.suites.push(Line {
            command: command.line().to_owned(),
            outcome: run.outcome(),
            tests: run.tests.counts,
            summary: run.summary(command.line()),
            tail: run.account(|_| true),
        });
    }
    let inquiry = Inquiry {
        space,
        start: &start,
        witnessed: None,
        tried: &[],
        depth: Depth::Unprobed,
        deadline: Instant::now() + Duration::from_secs(space.config.plans.gate_timeout),
        progress,
    };
    for finding in findings::of(&inquiry).list {
        checked.standing = checked.standing.max(Standing::Unproven);
        match finding.kind {
            Kind::Untested => checked.untested.push(finding.text),
            _ => checked.weakened.push(finding.text),
        }
    }
    checked.standing.save(root, &now.with_leavings(root));
    Ok(checked)
}

fn trusted(space: &Workspace, suites: &[Suite]) -> Result<Vec<Trusted>> {
    let (trust, mut trusted, mut untrusted) = (space.trust()?, Vec::new(), Vec::new());
    for line in suites.iter().map(Suite::line) {
        match Trusted::asked_for_by(&space.caller, &line).or_else(|| trust.vouch_for(&line)) {
            Some(command) => trusted.push(command),
            None => untrusted.push(line),
        }
    }
    if untrusted.is_empty() {
        return Ok(trusted);
    }
    Err(Error::refused("the person has not trusted this project's checks")
        .help(format!("run them in your own shell, or tell the person: {}", trust.ask(&untrusted))))
}
