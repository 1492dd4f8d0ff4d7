//! Tests by their place in a file, and the identities that runners give them.

use std::{collections::BTreeSet, path::Path};

use crate::{
    base::{RelPath, words::has_word},
    checks::{
        change::{Change, Side},
        findings::{Tried, old_tests::Lineage},
    },
    ecosystem::{
        files, identity, listing,
        roles::Role,
        syntax::{Source, Test, Token},
    },
    snapshot::version::Content,
};

/// A name that is in more files is too common to search by.
const MOST_READ: usize = 50;

pub(super) struct Known {
    pub name: String,
    pub file: RelPath,
    pub line: usize,
    /// `None` in a language without a grammar.
    syntax: Option<Test>,
}

impl Known {
    fn of(file: &RelPath, source: &Source, test: &Test) -> Self {
        let line = source.line_at(test.span.start);
        Self { name: test.name.clone(), file: file.clone(), line, syntax: Some(test.clone()) }
    }

    /// The tests that continue none from before, and those that have only gained, as by a row.
    pub(super) fn added(change: &Change, tried: &[Tried]) -> Vec<Self> {
        let lineage = Lineage::of(change);
        let grown = lineage.pairs.iter().filter_map(|pair| {
            pair.now.as_ref().filter(|now| has_grown(pair.old.tokens(), now.tokens()))
        });
        let running = lineage.added.iter().chain(grown).filter(|it| !it.test.is_skipped);
        let parsed = running.map(|it| Self::of(it.file, it.source, it.test));
        parsed.chain(Self::newly_named(change, tried)).collect()
    }

    /// Without a grammar: the tests that pass, and whose names are new to the changed test files.
    fn newly_named(change: &Change, tried: &[Tried]) -> Vec<Self> {
        let text = |side: &Side| String::from_utf8_lossy(&side.content.bytes).into_owned();
        let edits = change.edits.iter().filter(|it| it.role == Role::Tests);
        let old: Vec<_> = edits.clone().filter_map(|it| it.before.as_ref().map(text)).collect();
        let ids = tried.iter().flat_map(|it| &it.run.tests.passed);
        let mut names: BTreeSet<_> = ids.map(|id| identity::own_name(id)).collect();
        let mut found = Vec::new();
        for edit in edits.filter(|it| it.now().is_none() && files::is_named_for_tests(&it.file)) {
            let now = edit.after.as_ref().map(text).unwrap_or_default();
            let is_new =
                |name: &&str| has_word(&now, name) && !old.iter().any(|it| has_word(it, name));
            for name in names.extract_if(.., is_new) {
                let line = now.lines().position(|it| has_word(it, name)).unwrap_or(0) + 1;
                found.push(Self { name: name.into(), file: edit.file.clone(), line, syntax: None });
            }
        }
        found
    }

    /// The test of the project that a runner's `id` names, if no other fits as well.
    pub(super) fn find(project: &Path, id: &str) -> Option<Self> {
        let named = listing::search(project, &[identity::own_name(id).to_owned()]);
        let mut fitting = Vec::new();
        let files: BTreeSet<_> = named.into_iter().map(|(file, _)| file).collect();
        for file in files.iter().take(MOST_READ) {
            let content = Content::read(&file.under(project));
            let Some(source) = content.and_then(|it| Source::parse(file, &it.bytes)) else {
                continue;
            };
            let tests = source.outline.tests.iter().map(|it| Self::of(file, &source, it));
            fitting.extend(tests.filter_map(|it| Some((it.fit(id)?, it))));
        }
        let [only] = best(fitting).try_into().ok()?;
        Some(only)
    }

    fn fit(&self, id: &str) -> Option<usize> {
        match &self.syntax {
            Some(test) => identity::fit(id, &self.file, test),
            None => (identity::own_name(id) == self.name).then_some(0),
        }
    }

    /// Those of `ids` that name this test or its rows, and no namesake elsewhere.
    pub(super) fn among<'a>(&self, ids: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
        best(ids.filter_map(|id| Some((self.fit(id)?, id))).collect())
    }

    pub(super) fn passes_in(&self, Tried { suite, run, .. }: &Tried) -> bool {
        let ids = self.among(run.tests.passed.iter().chain(run.tests.failures.keys()));
        let names_only_failures = run.tests.passed.is_empty()
            && run.tests.is_whole()
            && run.tests.counts.is_none_or(|it| it.passed > 0);
        let has_run = !ids.is_empty() || names_only_failures && self.file.is_within(&suite.dir);
        has_run && ids.iter().all(|id| run.tests.passed.contains(*id))
    }
}

fn has_grown(old: &[Token], now: &[Token]) -> bool {
    let mut rest = now.iter();
    now.len() > old.len() && old.iter().all(|token| rest.any(|it| it == token))
}

fn best<T>(scored: Vec<(usize, T)>) -> Vec<T> {
    let most = scored.iter().map(|it| it.0).max();
    scored.into_iter().filter(|it| Some(it.0) == most).map(|it| it.1).collect()
}
