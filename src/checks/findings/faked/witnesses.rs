//! The tests that reach a function, and the values that are written in them.

use std::fs;

use crate::{
    base::{RelPath, words::has_word},
    checks::{change::Change, findings::phrase},
    ecosystem::{
        files, listing,
        syntax::{Source, Test},
    },
};

/// How many test files are read for one suspicion.
const MOST_FILES: usize = 40;
/// How many other values may stand between a test's input and what it expects.
const MOST_BETWEEN: usize = 4;

pub(super) struct Witness {
    pub name: String,
    /// Whether it was there before the change, as it is now.
    pub is_old: bool,
    /// In order, and then those of the tables that it names.
    pub values: Vec<String>,
}

impl Witness {
    /// Whether it has all of `wanted`, close together.
    pub(super) fn has(&self, wanted: &[&String]) -> bool {
        let width = self.values.len().min(2 * wanted.len() + MOST_BETWEEN).max(1);
        self.values.windows(width).any(|near| wanted.iter().all(|it| near.contains(it)))
    }
}

/// The tests that hold one of `names`.
pub(super) fn of(change: &Change, names: &[String]) -> Vec<Witness> {
    let mut witnesses = Vec::new();
    for (file, source) in files_with(change, names) {
        let had = change.had(&file);
        let text = |test: &Test| &source.text[test.span.clone()];
        let holds = |test: &Test, names: &[String]| names.iter().any(|it| has_word(text(test), it));
        for test in source.outline.tests.iter().filter(|it| holds(it, names)) {
            let tables = source.outline.items.iter().filter(|it| holds(test, &it.names));
            let spans = [&test.span].into_iter().chain(tables.map(|it| &it.span));
            witnesses.push(Witness {
                name: test.name.clone(),
                is_old: had(text(test)),
                values: spans.flat_map(|it| phrase::values(&source.flat(it))).collect(),
            });
        }
    }
    witnesses
}

/// The files with tests that hold one of `texts`.
pub(super) fn files_with(change: &Change, texts: &[String]) -> Vec<(RelPath, Source)> {
    let root = change.root.dir();
    let mut found: Vec<_> = listing::search(root, texts).into_iter().map(|it| it.0).collect();
    found.dedup();
    let is_inline =
        |file: &str| files::language_of(file).is_some_and(|it| it.profile().has_inline_tests);
    found.retain(|file| files::is_test(file) || is_inline(file));
    let read = |file: RelPath| {
        let source = Source::parse(&file, &fs::read(file.under(root)).ok()?)?;
        (!source.outline.tests.is_empty()).then_some((file, source))
    };
    found.into_iter().take(MOST_FILES).filter_map(read).collect()
}
