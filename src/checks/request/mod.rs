//! The checks on request: `piton check`. It reuses no result, and has no time budget but a gate's.

mod answers;
mod branch;
mod checked;
mod commands;
mod failures;
mod known;
mod proof;

use std::time::{Duration, Instant, SystemTime};

pub(crate) use answers::TRAILER;
pub(crate) use branch::Branch;
pub(crate) use checked::{Cause, Checked, Line};
pub(crate) use proof::{NewTest, OnBase};

use super::{
    change::Change,
    compare::Comparison,
    executor::{Job, Place},
    findings::{self, Depth, Findings, Inquiry, Skips, Tried},
    probes, suites,
};
use crate::{
    base::{Error, RelPath, Result},
    ecosystem::{files, listing, suites::Suite},
    snapshot::{
        baseline::{Baseline, Start},
        copy::Copy,
        tree::Tree,
    },
    state::{Workspace, session::Session},
};

pub(crate) struct Request<'a> {
    pub space: &'a Workspace,
    pub depth: Depth,
    pub progress: &'a dyn Fn(&str, Duration, &str),
}

impl Request<'_> {
    /// Judges the calling session's change, or else all that is uncommitted.
    pub(crate) fn of_session(&self) -> Result<Checked> {
        let space = self.space;
        let root = &self.space.root;
        let now = Tree::take(root)?;
        let recorded =
            space.caller.session().and_then(|id| Baseline::recorded(&Session::open(id), root));
        let baseline = recorded
            .unwrap_or_else(|| Baseline::new(Tree::at(now.head.clone()), SystemTime::now()));
        let start = baseline.start_of_all(root, &now);
        let changed = suites::bearing_on_tests(space, &start.files());
        let suites = commands::present(space, &changed, &now)?;
        if suites.is_empty() {
            return Err(commands::none());
        }
        let tried = self.run(suites, Place::Live(root))?;
        let checked = Checked {
            suites: tried.iter().map(Line::of).collect(),
            findings: findings::of(&self.inquiry(&start, &tried)),
            ..Checked::default()
        };
        checked.standing().save(root, &now.with_leavings(root));
        Ok(checked)
    }

    /// Probes all the code at `paths`, as if it were new.
    pub(crate) fn of_code(&self, paths: &[RelPath]) -> Result<Checked> {
        let space = self.space;
        let root = &self.space.root;
        let mut code = listing::own(root.dir())?;
        code.retain(|file| files::is_behaviour(file) && paths.iter().any(|it| file.is_within(it)));
        if let Some(path) = paths.iter().find(|it| !code.iter().any(|file| file.is_within(it))) {
            return Err(Error::unusable(format!("there is no code to probe at `{path}`"))
                .help("name a source file or its folder, and not a test"));
        }
        let now = Tree::take(root)?;
        let suites = commands::present(space, &code, &now)?;
        if suites.is_empty() {
            return Err(commands::none());
        }
        let start = Start {
            originals: code.into_iter().map(|file| (file, None)).collect(),
            ..Baseline::new(now, SystemTime::now()).start
        };
        let tried = self.run(suites, Place::Live(root))?;
        Ok(Checked {
            suites: tried.iter().map(Line::of).collect(),
            findings: probes::of(&self.inquiry(&start, &tried), &Change::of(root, &start)),
            ..Checked::default()
        })
    }

    /// Judges all since the base. Every command runs in a copy, so the project stays as it is.
    pub(crate) fn of_branch(&self, branch: &Branch) -> Result<Checked> {
        let space = self.space;
        let root = &self.space.root;
        let now = Tree::take(root)?;
        let start = branch.start(root, &now)?;
        let changed = suites::bearing_on_tests(space, &start.files());
        let mut checked = Checked { base: Some(branch.clone()), ..Checked::default() };
        if changed.is_empty() {
            return Ok(checked);
        }
        let change = Change::of(root, &start);
        let present = commands::present(space, &changed, &now)?;
        let tried = self.run_in_copy(&change, &changed, &present)?;
        let mut failures = failures::Failures {
            change: &change,
            present: &[present, suites::for_everything(space)?].concat(),
            comparison: Comparison::new(
                root,
                &start,
                self.timeout(),
                self.deadline(tried.len() * 4),
            ),
            findings: Findings::default(),
        };
        checked.suites = tried.iter().map(|it| failures.weigh(it)).collect();
        checked.findings = failures.findings;
        // It holds the kept copy, with its builds.
        drop(failures.comparison);
        if tried.is_empty() {
            checked.lacks_command = true;
            checked.findings.unchecked.push(
                "no test command was found; set `stop.test` in the base's .piton/config.toml"
                    .into(),
            );
        }
        checked.findings.add(findings::in_change(&self.inquiry(&start, &tried), &change));
        let progress = |_: &str, took, last: &str| (self.progress)("the new tests", took, last);
        let inquiry = Inquiry { progress: &progress, ..self.inquiry(&start, &tried) };
        checked.new_tests = proof::of(&inquiry, &change);
        answers::apply(&branch.messages()?, &mut checked.findings.list);
        Ok(checked)
    }

    /// Runs the base's suites, and those that the branch adds.
    fn run_in_copy(
        &self,
        change: &Change,
        changed: &[RelPath],
        present: &[Suite],
    ) -> Result<Vec<Tried>> {
        let mut copy = Copy::of(change.root).map_err(|cause| {
            Error::unusable(format!("the project could not be copied: {}", cause.brief()))
        })?;
        let mut suites = commands::former(self.space, change, changed, &copy)?;
        suites.retain(|it| !present.contains(it));
        suites.extend_from_slice(present);
        suites.sort_by_key(|it| it.purpose);
        copy.refresh(&(SystemTime::UNIX_EPOCH..SystemTime::UNIX_EPOCH))?;
        self.run(suites, Place::Copy(&copy))
    }

    fn run(&self, suites: Vec<Suite>, place: Place) -> Result<Vec<Tried>> {
        let commands = commands::allowed(self.space, &suites)?;
        let mut tried = Vec::new();
        for (suite, command) in suites.into_iter().zip(commands) {
            let job = Job {
                progress: &|took, last| (self.progress)(command.line(), took, last),
                ..Job::quiet(&command, place, self.timeout())
            };
            let run = suites::as_meant(&suite, job.run()?);
            tried.push(Tried { suite, command, run });
        }
        Ok(tried)
    }

    fn inquiry<'a>(&'a self, start: &'a Start, tried: &'a [Tried]) -> Inquiry<'a> {
        Inquiry {
            space: self.space,
            start,
            witnessed: None,
            red_runs: &[],
            tried,
            depth: self.depth,
            skips: if self.depth == Depth::Deep { Skips::Compared } else { Skips::Unasked },
            deadline: self.deadline(1),
            progress: self.progress,
        }
    }

    fn timeout(&self) -> Duration {
        const YEAR: u64 = 365 * 24 * 3600;
        Duration::from_secs(self.space.config.plans.gate_timeout.min(YEAR))
    }

    fn deadline(&self, runs: usize) -> Instant {
        Instant::now() + self.timeout() * runs as u32
    }
}
