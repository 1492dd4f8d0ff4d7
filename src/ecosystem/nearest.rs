//! The tests of a suite that a change is most likely to break.

use std::{collections::BTreeSet, path::Path};

use super::{
    files, identity, listing,
    pick::{self, Pick},
    relations,
    suites::Suite,
    syntax::{Source, Test},
};
use crate::base::{RelPath, blob};

/// Each changed file costs a search of the project.
const MOST_CHANGED: usize = 12;
const MOST_FAILED: usize = 20;
/// A green run pays for each of these twice.
const MOST_FILES: usize = 12;
/// So many more files are always worth a round, and beyond that a quarter of the suite is.
const FEW_FILES: usize = 3;

pub(crate) struct Nearest<'a> {
    root: &'a Path,
    suite: &'a Suite,
    /// How many of the suite's files may hold tests.
    pub files: usize,
}

impl<'a> Nearest<'a> {
    pub(crate) fn in_suite(root: &'a Path, suite: &'a Suite) -> Self {
        let may_hold_tests = |file: &&RelPath| {
            let language = files::language_of(file).filter(|_| file.is_within(&suite.dir));
            language.is_some_and(|it| it.profile().has_inline_tests || files::is_test(file))
        };
        let files = listing::own(root).unwrap_or_default().iter().filter(may_hold_tests).count();
        Self { root, suite, files }
    }

    /// What to run before the whole suite, in order. First come the files of the `failed` tests, the
    /// changed tests, and those named after a changed file. Then come the others that use one.
    pub(crate) fn rounds(&self, changed: &[RelPath], failed: &BTreeSet<String>) -> Vec<Vec<Pick>> {
        let mut sources = changed.to_vec();
        sources.retain(|file| files::language_of(file).is_some());
        sources.sort_by_key(|file| !file.is_within(&self.suite.dir));
        sources.truncate(MOST_CHANGED);

        let mut first = self.files_of(failed);
        let mut second = Vec::new();
        for test in relations::tests_of(self.root, &sources) {
            let is_about = |file: &RelPath| *file == test || relations::is_named_after(&test, file);
            if !first.contains(&test) {
                if sources.iter().any(is_about) { &mut first } else { &mut second }.push(test);
            }
        }
        for round in [&mut first, &mut second] {
            round.retain(|file| self.suite.holds(self.root, file));
        }
        first.truncate(MOST_FILES);
        let is_small_share = second.len() <= (self.files / 4).clamp(FEW_FILES, MOST_FILES);
        if !is_small_share || first.len() + second.len() >= self.files {
            second.clear();
        }
        let rounds = [first, second].into_iter().filter(|it| (1..self.files).contains(&it.len()));
        rounds.map(|files| files.into_iter().map(|file| self.pick(file)).collect()).collect()
    }

    /// The files that hold the tests with these identities.
    fn files_of(&self, ids: &BTreeSet<String>) -> Vec<RelPath> {
        let names: Vec<_> =
            ids.iter().take(MOST_FAILED).map(|id| identity::own_name(id).to_owned()).collect();
        let named: BTreeSet<_> =
            listing::search(self.root, &names).into_iter().map(|(file, _)| file).collect();
        named.into_iter().filter(|file| holds_one_of(self.root, file, ids)).collect()
    }

    /// Where a runner cannot be handed a file, it is handed the names of the file's tests.
    fn pick(&self, file: RelPath) -> Pick {
        let goes_by_names = files::language_of(&file)
            .is_some_and(|it| it.profile().has_inline_tests || it.tests_by_place(&file, &file));
        let tests = if goes_by_names { tests_in(self.root, &file) } else { Vec::new() };
        let names = tests.into_iter().map(|test| test.name);
        Pick { tests: names.filter(|name| pick::is_identifier(name)).collect(), file }
    }
}

/// Whether `file` has a test that one of `ids` names.
pub(crate) fn holds_one_of(root: &Path, file: &RelPath, ids: &BTreeSet<String>) -> bool {
    let is_named = |test: &Test, id: &str| {
        let is_elsewhere = identity::split_file(id).0.is_some_and(|it| !it.ends_with(file.name()));
        !is_elsewhere && identity::fit(id, file, test).is_some()
    };
    tests_in(root, file).iter().any(|test| ids.iter().any(|id| is_named(test, id)))
}

fn tests_in(root: &Path, file: &RelPath) -> Vec<Test> {
    let source = blob::content(&file.under(root)).and_then(|bytes| Source::parse(file, &bytes));
    source.map(|it| it.outline.tests).unwrap_or_default()
}
