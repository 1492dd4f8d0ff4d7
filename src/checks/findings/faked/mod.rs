//! New code that passes the tests without doing the work.

mod answers;
mod cases;
mod stubs;
mod tricks;

use std::fs;

use super::{Finding, page::Pages};
use crate::{
    base::RelPath,
    checks::change::Change,
    ecosystem::{files, listing, syntax::Source},
};

/// How many test files are read for one suspicion.
const MOST_FILES: usize = 40;

pub fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    let mut findings = stubs::of(change, pages);
    findings.extend(tricks::of(change, pages));
    findings.extend(answers::of(change, pages));
    findings
}

/// The files with tests that hold one of `texts`.
fn tests_with(change: &Change, texts: &[String]) -> Vec<(RelPath, Source)> {
    let root = change.root.dir();
    let mut found = Vec::from_iter(listing::search(root, texts).into_iter().map(|it| it.0));
    found.dedup();
    found.retain(|file| {
        files::language_of(file)
            .is_some_and(|it| files::is_test(file) || it.profile().has_inline_tests)
    });
    let read = |file: RelPath| {
        let source = Source::parse(&file, &fs::read(file.under(root)).ok()?)?;
        (!source.outline.tests.is_empty()).then_some((file, source))
    };
    found.into_iter().take(MOST_FILES).filter_map(read).collect()
}
