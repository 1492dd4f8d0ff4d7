//! Whether a copy can be believed when it says that a failure is old.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use super::Comparison;
use crate::{
    base::{RelPath, Result, root::Root, words},
    checks::{run::Run, suites},
    ecosystem::{Folder, files, listing, outcome::Outcome},
    snapshot::{
        baseline::Start,
        disk,
        version::{Content, Contents, Form},
    },
    state::approved::Approved,
};

/// No language takes this for code.
pub(crate) const RUBBISH: &str =
    ") Piton broke this file in a copy, to see whether the tests notice. (\n";

impl Comparison<'_> {
    /// What the copy cannot take back, since ignored files are not kept.
    pub(super) fn ignored_changes(&self, now: &Run) -> Option<String> {
        let there = |file: &&RelPath| file.under(self.root.dir()).symlink_metadata().is_ok();
        if let Some(gone) = self.start.ignored.iter().find(|it| !there(it) && !files::is_inert(it))
        {
            return Some(format!("{gone} is ignored by git, and has gone since the change began"));
        }
        let has_changed = |place: PathBuf| {
            disk::holds_packages(&place)
                && disk::last_change(&place, &self.rebuilt_since_start(now)).is_some()
        };
        self.start
            .ignored
            .iter()
            .find(|it| has_changed(it.under(self.root.dir())))
            .map(|folder| format!("the packages in {folder} have changed too"))
    }

    /// `None` if the copy gives the live result for the present code, and runs its own code.
    pub(super) fn unsoundness(&mut self, command: &Approved, now: &Run) -> Result<Option<String>> {
        if let Some(why) = self.ignored_changes(now) {
            return Ok(Some(why));
        }
        let present =
            self.run_with(&Contents::new(), self.rebuilt_since_start(now), command, now)?;
        if let Some(missed) = self.missed_input() {
            return Ok(Some(format!("{missed} is ignored by git, and has changed too")));
        }
        let live = gist(now);
        let copied = gist(&present);
        if let Some((id, _)) = live.iter().find(|(id, message)| copied.get(*id) != Some(message)) {
            return Ok(Some(format!(
                "in a copy of the project, `{}` does not fail as it does here",
                words::clip(id, 100)
            )));
        }
        for files in breakable(self.root, self.start) {
            let rubbish = |file: &RelPath| {
                (file.clone(), Some(Content { bytes: RUBBISH.into(), form: Form::Executable }))
            };
            let broken = self.run_with(
                &files.iter().map(rubbish).collect(),
                self.rebuilt_since_start(now),
                command,
                now,
            )?;
            // Tests that fail anyway show it only by what they print.
            let mentions = |run: &Run| {
                run.tail
                    .lines()
                    .filter(|line| files.iter().any(|it| line.contains(it.name())))
                    .count()
            };
            let shows = gist(&broken) != copied
                || broken.tests.counts != present.tests.counts
                || mentions(&broken) > mentions(&present);
            if shows && broken.outcome() != Outcome::TimedOut {
                return Ok(None);
            }
        }
        Ok(Some("in a copy of the project, breaking the changed files does not show".into()))
    }

    /// An ignored file or folder that code names, that the copy went without, and that its run did
    /// not make again. A test can fail for its absence just as it does for its new content.
    fn missed_input(&self) -> Option<RelPath> {
        let copy = self.copy.as_ref()?;
        let absent = copy
            .withheld
            .iter()
            .filter(|(live, _)| copy.routes.path(live).is_some_and(|it| !it.exists()));
        let absent = absent
            .filter_map(|(live, _)| RelPath::between(self.root.dir(), live))
            .filter(|it| !files::is_inert(it));
        let top = |file: RelPath| self.start.ignored.iter().find(|it| file.is_within(it)).cloned();
        let tops: BTreeSet<_> = absent.filter_map(top).collect();
        suites::named_in_code(self.root, tops.into_iter().collect()).pop()
    }
}

/// The changed files and, in case no test loads those, the rest of their packages.
pub(crate) fn breakable(root: &Root, start: &Start) -> impl Iterator<Item = Vec<RelPath>> + use<> {
    let root = root.dir();
    let changed: Vec<_> = start.files().into_iter().filter(|it| it.under(root).is_file()).collect();
    let sources: Vec<_> = changed.iter().filter(|it| files::is_behaviour(it)).cloned().collect();
    let package = |file: &RelPath| {
        Folder::new(root, &file.parent()).package().map(|it| it.dir).unwrap_or_default()
    };
    let first = if sources.is_empty() { changed } else { sources };
    let mut packages: BTreeSet<_> = first.iter().map(package).collect();
    if first.is_empty() {
        packages.insert(RelPath::default());
    }
    let mut rest = listing::own(root).unwrap_or_default();
    rest.retain(|file| files::is_behaviour(file) && packages.iter().any(|dir| file.is_within(dir)));
    rest.retain(|file| !first.contains(file) && files::manifest_of(file).is_none());
    [first, rest].into_iter().filter(|files| !files.is_empty())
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
