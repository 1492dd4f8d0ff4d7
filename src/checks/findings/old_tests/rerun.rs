//! Runs the old tests on the new code in a copy, and the present tests beside them to be sure.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use crate::{
    base::{Error, RelPath, Result},
    checks::{
        executor::{self, Job, Place},
        findings::{Inquiry, Tried},
        run::Run,
        suites,
    },
    ecosystem::{
        files, identity,
        outcome::{Failure, Outcome, Reach, Source},
        pick::Pick,
        report::STEP,
        roles::{self, Role},
        steps,
    },
    snapshot::{
        copy::Copy,
        version::{Content, Contents},
    },
    state::approved::Approved,
};

pub(crate) struct Bench<'a> {
    inquiry: &'a Inquiry<'a>,
    copy: Copy<'a>,
}

/// What is to run: the same tests, as the old files and the present ones have them.
#[derive(Clone)]
pub(crate) struct Picks {
    pub old: Vec<Pick>,
    pub now: Vec<Pick>,
}

/// One command's runs in the copy.
pub(crate) struct Rerun<'a> {
    pub tried: &'a Tried,
    /// The part of it that was run with the old files.
    command: Approved,
    pub old: Run,
    /// With the present files. `None` where the old run raised no question, or no test is left.
    pub control: Option<Run>,
    /// What fails with the old files only.
    pub failures: BTreeMap<String, Failure>,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(inquiry: &'a Inquiry<'a>) -> Result<Self> {
        let cannot_copy = |error: Error| {
            Error::refused(format!("the project could not be copied: {}", error.brief()))
        };
        Ok(Self { inquiry, copy: Copy::of(&inquiry.space.root).map_err(cannot_copy)? })
    }

    /// Whether `tried` can be cut down to `picks`.
    pub(crate) fn can_narrow(&self, tried: &Tried, picks: &Picks) -> bool {
        tried.command.narrowed(&tried.suite, &self.copy.dir, &picks.old).is_some()
    }

    /// The programs that `tried` starts with `old` in place, and not now. `None` if it did not exist
    /// then, or started nothing.
    pub(crate) fn dropped_programs(
        &self,
        tried: &Tried,
        old: &Contents,
    ) -> Result<Option<BTreeSet<String>>> {
        let read = || {
            let calls = steps::of(tried.command.line(), &self.copy.dir);
            let first = steps::work(&calls).next();
            let script = first.and_then(steps::script_of).filter(|it| !it.body.trim().is_empty());
            let files = first.iter().flat_map(|call| call.paths(call.words.iter().take(2)));
            let found = usize::from(script.is_some()) + files.filter(|it| it.is_file()).count();
            Ok((
                found,
                steps::leaves(&calls)
                    .iter()
                    .map(|it| it.program().to_owned())
                    .collect::<BTreeSet<_>>(),
            ))
        };
        let (found, programs) = read()?;
        // What a test's source holds has no bearing on that, and there may be thousands.
        let bears = |(file, content): &(&RelPath, &Option<Content>)| {
            let stays = content.is_some() && file.under(&self.copy.dir).is_file();
            !(files::has_grammar(file) && stays && roles::of(file) == Role::Tests)
        };
        let old = old.iter().filter(bears).map(|(file, content)| (file.clone(), content.clone()));
        let (old_found, old_programs) = self.with(&old.collect(), read)?;
        Ok((old_found >= found && !old_programs.is_empty()).then(|| &old_programs - &programs))
    }

    /// Runs `tried` with `old` in place. A part of a suite that does not stand alone gives way to the whole.
    pub(crate) fn rerun(
        &self,
        tried: &'a Tried,
        old: &Contents,
        picks: Option<&Picks>,
    ) -> Result<Rerun<'a>> {
        if let Some(picks) = picks.filter(|it| self.can_narrow(tried, it))
            && let Ok(rerun) = self.compare(tried, old, Some(picks))
        {
            return Ok(rerun);
        }
        self.compare(tried, old, None)
    }

    fn compare(
        &self,
        tried: &'a Tried,
        files: &Contents,
        picks: Option<&Picks>,
    ) -> Result<Rerun<'a>> {
        let part = |picks: &[Pick]| tried.command.narrowed(&tried.suite, &self.copy.dir, picks);
        let (command, old) = self.with(files, || {
            let command =
                picks.and_then(|it| part(&it.old)).unwrap_or_else(|| tried.command.clone());
            self.run(tried, &command).map(|run| (command, run))
        })?;
        let has_result = match old.outcome() {
            Outcome::Green | Outcome::Red | Outcome::WeakRed => true,
            Outcome::NoTests => picks.is_none(),
            Outcome::TimedOut | Outcome::Broken => false,
        };
        if !has_result {
            return Err(Error::refused(format!(
                "with the old files, {}",
                old.summary(command.line())
            )));
        }
        let live = &tried.run.tests;
        let mut failures =
            if old.outcome().is_red() { old.tests.failures.clone() } else { BTreeMap::new() };
        failures.retain(|id, _| !live.failures.contains_key(id));
        let all_run = old
            .tests
            .passed
            .iter()
            .all(|id| live.passed.contains(id) || live.failures.contains_key(id));
        let are_fewer =
            picks.is_none() && old.tests.counts.map(|it| it.all()) > live.counts.map(|it| it.all());
        let present = picks.map_or_else(|| Some(tried.command.clone()), |it| part(&it.now));
        let control = match present {
            Some(present) if !failures.is_empty() || !all_run || are_fewer => {
                Some(self.run(tried, &present)?)
            }
            _ => None,
        };
        if let Some(control) = control.as_ref().filter(|it| !is_like(it, &tried.run)) {
            let doubted = failures.keys().find(|id| control.tests.failures.contains_key(*id));
            if picks.is_some() || doubted.is_some() || !control.outcome().is_red() {
                return Err(Error::refused(
                    "the present tests give another result in a copy of the project",
                ));
            }
        }
        Ok(Rerun { tried, command, old, control, failures })
    }

    /// The same part of the suite once more, with `files` in place.
    pub(crate) fn again(&self, rerun: &Rerun, files: &Contents) -> Result<Run> {
        self.with(files, || self.run(rerun.tried, &rerun.command))
    }

    fn with<T>(&self, files: &Contents, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let present =
            files.keys().map(|file| (file.clone(), Content::read(&file.under(&self.copy.dir))));
        let present: Contents = present.collect();
        self.copy.put(files)?;
        let done = work();
        self.copy.put(&present).and(done)
    }

    fn run(&self, tried: &Tried, command: &Approved) -> Result<Run> {
        let left = self.inquiry.deadline.saturating_duration_since(Instant::now());
        let job = Job {
            command,
            place: Place::Copy(&self.copy),
            timeout: executor::allowance(&self.copy, tried.run.took.unwrap_or_default()).min(left),
            log: None,
            progress: &|took, last| (self.inquiry.progress)("the old tests", took, last),
        };
        Ok(suites::as_meant(&tried.suite, job.run()?))
    }
}

/// Whether nothing fails in `copied` that does not fail `live`.
fn is_like(copied: &Run, live: &Run) -> bool {
    match copied.outcome() {
        Outcome::Green | Outcome::NoTests => true,
        Outcome::TimedOut | Outcome::Broken => false,
        Outcome::Red | Outcome::WeakRed => {
            copied.tests.failures.keys().all(|id| live.tests.failures.contains_key(id))
        }
    }
}

impl Rerun<'_> {
    /// The identities of the tests that run now. `None` if the runner does not name those that pass.
    pub(crate) fn running(&self) -> Option<BTreeSet<&str>> {
        let names_all =
            |run: &&Run| !run.tests.passed.is_empty() || run.outcome() == Outcome::NoTests;
        // A part may hold tests that the whole suite passes over.
        let is_part = self.command != self.tried.command;
        let runs =
            [&self.tried.run].into_iter().chain(&self.control).filter(names_all).map(identities);
        runs.reduce(|live, copied| if is_part { &live | &copied } else { live })
    }

    /// Whether the command, as it was, never came to the runner that it starts now.
    pub(crate) fn ran_no_runner(&self) -> bool {
        self.old.tests.reach == Reach::Unknown && self.tried.run.tests.reach != Reach::Unknown
    }

    /// Whether something fails with the old files that is no test.
    pub(crate) fn has_complaint(&self) -> bool {
        self.failures.values().any(|it| it.source == Source::Output)
    }

    /// Those that ran with the old files, and do not now.
    pub(crate) fn missing(&self) -> Vec<&str> {
        match self.running() {
            Some(running) if self.tried.run.tests.is_whole() => {
                identities(&self.old).difference(&running).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Those that run in the same part of the suite now, and did not with the old files.
    pub(crate) fn gained(&self) -> Vec<&str> {
        let now = self.control.as_ref().map(identities).unwrap_or_default();
        now.difference(&identities(&self.old)).copied().collect()
    }

    /// Whether a new test stands in its group, as when a row's title holds its values.
    pub(crate) fn has_other_title(&self, id: &str) -> bool {
        let group = id.rsplit_once(STEP).map(|it| it.0).filter(|it| it.contains(STEP));
        group.is_some_and(|group| self.gained().iter().any(|it| identity::is_part_of(it, group)))
    }

    /// How many tests fewer the whole command runs now.
    pub(crate) fn shortfall(&self) -> u32 {
        match (self.old.tests.counts, self.control.as_ref().and_then(|it| it.tests.counts)) {
            (Some(old), Some(now)) if self.command == self.tried.command => {
                old.all().saturating_sub(now.all())
            }
            _ => 0,
        }
    }
}

pub(super) fn identities(run: &Run) -> BTreeSet<&str> {
    run.tests.passed.iter().map(String::as_str).chain(run.tests.failed_tests()).collect()
}
