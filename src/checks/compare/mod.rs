//! Tells old failures from new. A failure is old only if that same test was seen to fail before
//! the change: live, or in a copy that is known to be sound.

pub(super) mod soundness;

use std::{
    collections::BTreeSet,
    ops::Range,
    time::{Duration, Instant, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{
    executor::{self, Job, Place},
    run::Run,
};
use crate::{
    base::{Error, Result, fs, log, root::Root},
    ecosystem::{
        files,
        outcome::{Outcome, Reach},
    },
    snapshot::{baseline::Start, copy::Copy, store::Before, version::Contents},
    state::approved::Approved,
};

/// What a run that is not green says of the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Age {
    /// With the failures that were not there before. None, if no single one can be named.
    New(BTreeSet<String>),
    /// It failed or was void in just this way before.
    Old,
    /// The same tests failed before, and that proves too little, for this reason.
    Doubtful(String),
    /// There is no run from before, for this reason.
    Unknown(String),
}

/// What is known of one command before the change. It is worth keeping between stops.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Past {
    before: Option<Run>,
    /// Those of its failures that are known to be old.
    proven: BTreeSet<String>,
    /// The failures that the copy could not vouch for, and why.
    doubt: Option<(BTreeSet<String>, String)>,
}

pub(crate) struct Comparison<'a> {
    root: &'a Root,
    start: &'a Start,
    /// For one run, and for all of them.
    timeout: Duration,
    deadline: Instant,
    copy: Option<Copy<'a>>,
    /// The commands that have run live, and when.
    earlier: Vec<(Approved, Range<SystemTime>)>,
}

impl Past {
    pub(crate) fn is_unknown(&self) -> bool {
        self.before.is_none()
    }

    /// A test that has passed since cannot fail as an old failure.
    pub(crate) fn learn(&mut self, now: &Run) {
        if now.outcome() == Outcome::Green {
            *self = Self { before: Some(now.clone()), ..Self::default() };
        } else if let Some(before) = &mut self.before {
            before.tests.failures.retain(|id, _| !now.tests.passed.contains(id));
            if now.outcome() == Outcome::Red && now.tests.reach == Reach::Whole {
                before.tests.failures.retain(|id, _| now.tests.failures.contains_key(id));
            }
        }
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        root: &'a Root,
        start: &'a Start,
        timeout: Duration,
        deadline: Instant,
    ) -> Self {
        Self { root, start, timeout, deadline, copy: None, earlier: Vec::new() }
    }

    /// For each live run, in order, since a later command may use what an earlier one built.
    pub(crate) fn note(&mut self, command: &Approved, run: &Run) {
        self.earlier.push((command.clone(), run.began()..run.ended));
    }

    /// `now` is a live run of `command` that is not green.
    pub(crate) fn age(&mut self, command: &Approved, now: &Run, past: &mut Past) -> Age {
        if now.outcome() == Outcome::NoTests {
            return Age::Unknown("it ran no tests".into());
        }
        if past.is_unknown() {
            match self.run_before(command, now, past) {
                Ok(before) => past.before = Some(before),
                Err(error) => return Age::Unknown(error.brief()),
            }
        }
        let failed: BTreeSet<_> = now.tests.failures.keys().cloned().collect();
        if let Some(age) = past.before.as_ref().and_then(|before| self.unlike(before, now)) {
            return age;
        }
        if now.tests.reach == Reach::CutShort {
            return Age::Doubtful(
                "the run stopped early, so the tests after that are not checked".into(),
            );
        }
        if let Some((doubted, why)) = &past.doubt
            && failed.is_subset(doubted)
        {
            return Age::Doubtful(why.clone());
        }
        if !failed.is_subset(&past.proven) {
            if let Some(why) =
                self.unsoundness(command, now).unwrap_or_else(|error| Some(error.brief()))
            {
                past.doubt = Some((failed, why.clone()));
                return Age::Doubtful(why);
            }
            past.proven.extend(failed);
        }
        Age::Old
    }

    /// Whether [`Self::age`] can be asked of `now`, which was read from its output alone. That may name
    /// tests otherwise than a report does, so either none failed before, or all are known by name.
    pub(crate) fn is_clear_without_report(
        &mut self,
        command: &Approved,
        now: &Run,
        past: &mut Past,
    ) -> bool {
        if past.is_unknown() {
            past.before = log::ok("run the old code", self.run_before(command, now, past));
        }
        past.before.as_ref().is_some_and(|before| {
            let is_old = |id| past.proven.contains(id) && before.tests.failures.contains_key(id);
            before.outcome() == Outcome::Green || now.tests.failures.keys().all(is_old)
        })
    }

    /// A run of `command` on the code as it was. `now` is a live run of at least as much.
    pub(crate) fn before(&mut self, command: &Approved, now: &Run) -> Result<Run> {
        self.run_before(command, now, &mut Past::default())
    }

    /// Those of the tests that the live run `now` skipped which passed before the change.
    pub(crate) fn newly_skipped(
        &mut self,
        command: &Approved,
        now: &Run,
    ) -> Result<BTreeSet<String>> {
        let before = self.before(command, now)?;
        let suspects = &before.tests.passed & &now.tests.skipped;
        if suspects.is_empty() {
            return Ok(suspects);
        }
        // A test may also skip itself for something that only the live project has.
        let control = self.run_with(&Contents::new(), now.began()..now.began(), command, now)?;
        Ok(&(&suspects & &control.tests.skipped) - &control.tests.passed)
    }

    /// `None` if both are red, and each failure of `now` is one of `before`.
    fn unlike(&self, before: &Run, now: &Run) -> Option<Age> {
        let is_void = |run: &Run| !run.outcome().is_red() && run.outcome() != Outcome::Green;
        match (is_void(before), is_void(now)) {
            (true, true) if before.is_flood() == now.is_flood() => {
                Some(self.ignored_changes(now).map_or(Age::Old, Age::Doubtful))
            }
            (true, false) => {
                Some(Age::Unknown(format!("without the change it is {}", before.describe())))
            }
            (_, true) => Some(Age::New(BTreeSet::new())),
            // Something that no test accounts for has gone wrong too.
            _ if before.end != now.end
                && before.tests.failures.keys().eq(now.tests.failures.keys()) =>
            {
                Some(Age::New(BTreeSet::new()))
            }
            _ => {
                let new = failures_beyond(now, before);
                if new.is_empty() { None } else { Some(Age::New(new)) }
            }
        }
    }

    fn run_before(&mut self, command: &Approved, now: &Run, past: &mut Past) -> Result<Run> {
        let mut originals = Contents::new();
        let changed = self.start.originals.keys();
        for (file, before) in changed.clone().zip(self.start.originals_of(self.root, changed)) {
            let content = match before {
                Before::Known(content) => Some(content),
                Before::Absent => None,
                Before::Unknown if files::is_inert(file) => continue,
                Before::Unknown => {
                    return Err(Error::refused(format!(
                        "{file} was a secret or too large, so its old content was not kept"
                    )));
                }
            };
            originals.insert(file.clone(), content);
        }
        let before = self.run_with(&originals, self.rebuilt_since_start(now), command, now)?;
        let withheld =
            self.copy.as_ref().and_then(|copy| copy.withheld.first().map(|it| it.0.clone()));
        let missed_it =
            before.outcome() == Outcome::Broken || !failures_beyond(&before, now).is_empty();
        let Some(file) = withheld else { return Ok(before) };
        if !missed_it || self.unlike(&before, now).is_none() {
            return Ok(before);
        }
        // It does not run without those files. With them, it can still show what is new.
        let before = self.run_with(&originals, now.began()..now.began(), command, now)?;
        let why = format!("{} is ignored by git, and has changed too", fs::shown(&file));
        past.doubt = Some((before.tests.failures.keys().cloned().collect(), why));
        Ok(before)
    }

    /// What the change's own builds left behind would make the old code look like the new.
    fn rebuilt_since_start(&self, now: &Run) -> Range<SystemTime> {
        self.start.time..now.began()
    }

    /// Runs in a copy of the project as it is now, but for `files`, and for the ignored files that
    /// changed within `withheld`.
    fn run_with(
        &mut self,
        files: &Contents,
        withheld: Range<SystemTime>,
        command: &Approved,
        now: &Run,
    ) -> Result<Run> {
        let cannot_copy = |error: Error| {
            Error::refused(format!("the project could not be copied: {}", error.brief()))
        };
        let copy = match self.copy.take() {
            Some(mut copy) => copy.refresh(&withheld).map(|()| copy),
            None => Copy::without(self.root, &withheld),
        };
        let copy = &*self.copy.insert(copy.map_err(cannot_copy)?);
        copy.put(files).map_err(cannot_copy)?;
        let run = |command: &Approved, took: Duration| {
            let fair = executor::allowance(copy, took);
            let timeout =
                fair.min(self.timeout).min(self.deadline.saturating_duration_since(Instant::now()));
            Job::quiet(command, Place::Copy(copy), timeout).run()
        };
        for (builder, time) in &self.earlier {
            if copy.withheld.iter().any(|(_, changed)| time.contains(changed)) {
                run(builder, time.end.duration_since(time.start).unwrap_or_default())?;
            }
        }
        run(command, now.took.unwrap_or_default())
    }
}

fn failures_beyond(run: &Run, other: &Run) -> BTreeSet<String> {
    run.tests
        .failures
        .keys()
        .filter(|id| !other.tests.failures.contains_key(*id))
        .cloned()
        .collect()
}
