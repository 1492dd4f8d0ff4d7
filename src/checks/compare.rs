//! Tells old failures from new. A failure is old only if that same test was seen to fail before
//! the change: live, or in a copy that is known to be sound.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    executor::{Job, Place},
    run::Run,
};
use crate::{
    base::{Error, RelPath, Result, root::Root, words},
    ecosystem::{
        Folder, files, listing,
        outcome::{Outcome, Reach},
    },
    snapshot::{
        baseline::Start,
        copy::Copy,
        disk,
        store::Before,
        version::{Content, Contents, Form},
    },
    state::trust::Trusted,
};

/// No language takes this for code.
const RUBBISH: &[u8] = b") Piton broke this file in a copy, to see whether the tests notice. (\n";

/// What a run that is not green says of the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Age {
    /// With the failures that were not there before. None, if it is void as a whole.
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
pub struct Past {
    before: Option<Run>,
    /// Those of its failures that are known to be old.
    proven: BTreeSet<String>,
    /// The failures that the copy could not vouch for, and why.
    doubt: Option<(BTreeSet<String>, String)>,
}

pub struct Comparison<'a> {
    root: &'a Root,
    start: &'a Start,
    /// For one run, and for all of them.
    timeout: Duration,
    deadline: Instant,
    copy: Option<Copy<'a>>,
}

impl Past {
    /// A test that has passed since cannot fail as an old failure.
    pub fn learn(&mut self, now: &Run) {
        if now.outcome() == Outcome::Green {
            *self = Self { before: Some(now.clone()), ..Self::default() };
        } else if let Some(before) = &mut self.before {
            before.tests.failures.retain(|id, _| !now.tests.passed.contains(id));
            let is_whole = now.outcome() == Outcome::Red && now.tests.reach == Reach::Whole;
            before.tests.failures.retain(|id, _| !is_whole || now.tests.failures.contains_key(id));
        }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(root: &'a Root, start: &'a Start, timeout: Duration, deadline: Instant) -> Self {
        Self { root, start, timeout, deadline, copy: None }
    }

    /// `now` is a live run of `command` that is not green.
    pub fn age(&mut self, command: &Trusted, now: &Run, past: &mut Past) -> Age {
        if now.outcome() == Outcome::NoTests {
            return Age::Unknown("it ran no tests".into());
        }
        let before = match past.before.take().map_or_else(|| self.run_before(command, now), Ok) {
            Ok(before) => past.before.insert(before),
            Err(error) => return Age::Unknown(error.brief()),
        };
        let is_void = |run: &Run| !run.outcome().is_red() && run.outcome() != Outcome::Green;
        let failed: BTreeSet<_> = now.tests.failures.keys().cloned().collect();
        let new: BTreeSet<_> =
            failed.iter().filter(|id| !before.tests.failures.contains_key(*id)).cloned().collect();
        match (is_void(before), is_void(now)) {
            (true, true) if before.is_flood() == now.is_flood() => {
                return self.ignored_changes(now).map_or(Age::Old, Age::Doubtful);
            }
            (true, false) => {
                return Age::Unknown(format!("without the change it is {}", before.describe()));
            }
            (_, true) => return Age::New(BTreeSet::new()),
            _ if !new.is_empty() => return Age::New(new),
            _ => {}
        }
        if let Some((_, why)) = past.doubt.as_ref().filter(|(ids, _)| *ids == failed) {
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
        match now.tests.reach {
            Reach::CutShort => Age::Doubtful(
                "the run stopped early, so the tests after that are not checked".into(),
            ),
            _ => Age::Old,
        }
    }

    fn run_before(&mut self, command: &Trusted, now: &Run) -> Result<Run> {
        let mut originals = Contents::new();
        for file in self.start.originals.keys() {
            match self.start.original(self.root, file) {
                Before::Known(content) => _ = originals.insert(file.clone(), Some(content)),
                Before::Absent => _ = originals.insert(file.clone(), None),
                Before::Unknown if files::is_inert(file) => {}
                Before::Unknown => {
                    return Err(Error::refused(format!(
                        "{file} was a secret or too large, so its old content was not kept"
                    )));
                }
            }
        }
        self.run_with(&originals, command, now)
    }

    /// Runs in a copy of the project as it is now, but for `files`.
    fn run_with(&mut self, files: &Contents, command: &Trusted, now: &Run) -> Result<Run> {
        let cannot_copy = |error: Error| {
            Error::refused(format!("the project could not be copied: {}", error.brief()))
        };
        let copy = match self.copy.take() {
            Some(mut copy) => copy.refresh().map(|()| copy),
            // What the change's own builds left behind would make the old code look like the new.
            None => Copy::without(self.root, self.start.time..now.began()),
        };
        let copy = self.copy.insert(copy.map_err(cannot_copy)?);
        copy.put(files).map_err(cannot_copy)?;
        let timeout = self.timeout.min(self.deadline.saturating_duration_since(Instant::now()));
        Job::quiet(command, Place::Copy(copy), timeout).run()
    }

    /// What the copy cannot take back, since ignored files are not kept.
    fn ignored_changes(&self, now: &Run) -> Option<String> {
        let there = |file: &&RelPath| file.under(self.root.dir()).symlink_metadata().is_ok();
        if let Some(gone) = self.start.ignored.iter().find(|it| !there(it) && !files::is_inert(it))
        {
            return Some(format!("{gone} is ignored by git, and has gone since the change began"));
        }
        let changed = disk::changed_packages(
            self.root,
            self.start.ignored.iter(),
            self.start.time..now.began(),
        );
        changed.first().map(|folder| format!("the packages in {folder} have changed too"))
    }

    /// `None` if the copy gives the live result for the present code, and runs its own code.
    fn unsoundness(&mut self, command: &Trusted, now: &Run) -> Result<Option<String>> {
        if let Some(why) = self.ignored_changes(now) {
            return Ok(Some(why));
        }
        let present = self.run_with(&Contents::new(), command, now)?;
        let (live, copied) = (gist(now), gist(&present));
        if let Some((id, _)) = live.iter().find(|(id, message)| copied.get(*id) != Some(message)) {
            return Ok(Some(format!(
                "in a copy of the project, `{}` does not fail as it does here",
                words::clip(id, 100)
            )));
        }
        for files in self.probes() {
            let rubbish = |file: &RelPath| {
                (file.clone(), Some(Content { bytes: RUBBISH.into(), form: Form::Executable }))
            };
            let broken = self.run_with(&files.iter().map(rubbish).collect(), command, now)?;
            // Tests that fail anyway show it only by what they print.
            let mentions = |run: &Run| {
                run.tail
                    .lines()
                    .filter(|line| files.iter().any(|it| line.contains(it.name())))
                    .count()
            };
            if broken.outcome() != Outcome::TimedOut
                && (gist(&broken) != copied
                    || broken.tests.counts != present.tests.counts
                    || mentions(&broken) > mentions(&present))
            {
                return Ok(None);
            }
        }
        Ok(Some("in a copy of the project, breaking the changed files does not show".into()))
    }

    /// The changed files and, in case no test loads those, the rest of their packages.
    fn probes(&self) -> impl Iterator<Item = Vec<RelPath>> + use<> {
        let root = self.root.dir();
        let changed: Vec<_> =
            self.start.files().into_iter().filter(|it| it.under(root).is_file()).collect();
        let sources: Vec<_> =
            changed.iter().filter(|it| files::is_behaviour(it)).cloned().collect();
        let package = |file: &RelPath| {
            Folder::new(root, &file.parent()).package().map(|it| it.dir).unwrap_or_default()
        };
        let first = if sources.is_empty() { changed } else { sources };
        let mut packages: BTreeSet<_> = first.iter().map(package).collect();
        packages.extend(first.is_empty().then(RelPath::default));
        let mut rest = listing::own(root).unwrap_or_default();
        rest.retain(|file| {
            files::is_behaviour(file) && packages.iter().any(|dir| file.is_within(dir))
        });
        rest.retain(|file| !first.contains(file) && files::manifest_of(file).is_none());
        [first, rest].into_iter().filter(|files| !files.is_empty())
    }
}

/// Each failure, with the words of its message that are the same from run to run.
fn gist(run: &Run) -> BTreeMap<&str, BTreeSet<&str>> {
    run.tests.failures.iter().map(|(id, failure)| (&**id, plain_words(&failure.message))).collect()
}

/// Without paths, numbers, addresses, and words that were cut off.
fn plain_words(text: &str) -> BTreeSet<&str> {
    let is_steady = |token: &&str| !token.contains(['/', '\\', '…']) && !token.contains("...");
    let words = text
        .split_whitespace()
        .filter(is_steady)
        .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic)).collect()
}
