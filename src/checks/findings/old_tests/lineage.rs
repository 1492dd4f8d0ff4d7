//! What has become of each old test in the changed files, as far as the text tells.

use std::{cell::OnceCell, collections::BTreeSet};

use super::{demands::Demands, shapes::Shapes};
use crate::{
    base::RelPath,
    checks::change::{Change, Edit},
    ecosystem::{
        identity,
        roles::Role,
        syntax::{Item, ItemKind, Source, Test, Token},
    },
};

/// One version of one test.
pub(crate) struct Case<'c> {
    pub file: &'c RelPath,
    pub source: &'c Source,
    pub test: &'c Test,
    tokens: OnceCell<Box<[Token<'c>]>>,
}

pub(crate) struct Pair<'c> {
    pub old: Case<'c>,
    /// The same test: in its place, moved or renamed.
    pub now: Option<Case<'c>>,
}

pub(crate) struct Lineage<'c> {
    pub pairs: Vec<Pair<'c>>,
    /// The tests that continue none of the old ones.
    pub added: Vec<Case<'c>>,
    pub shapes: Shapes<'c>,
    /// What the new and changed tests and tables ask for, each with its helpers.
    pub(super) fresh: Vec<Demands<'c>>,
    /// What changed files hold that are there for other tests to use.
    pub(super) shared: Demands<'c>,
}

impl<'c> Case<'c> {
    fn all_in(file: &'c RelPath, source: &'c Source) -> impl Iterator<Item = Self> {
        let tests = source.outline.tests.iter();
        tests.map(move |test| Self { file, source, test, tokens: OnceCell::new() })
    }

    /// Without its name.
    pub(crate) fn tokens(&self) -> &[Token<'c>] {
        self.tokens.get_or_init(|| {
            let mut tokens = self.source.tokens(&self.test.span);
            if let Some(at) = tokens.iter().position(|it| it.text == self.test.name) {
                tokens.remove(at);
            }
            tokens.into()
        })
    }

    /// Whether it is `other` but for its name, its comments and its layout.
    pub(crate) fn reads_as(&self, other: &Self) -> bool {
        self.text() == other.text() || self.tokens() == other.tokens()
    }

    pub(crate) fn line(&self) -> usize {
        self.source.line_at(self.test.span.start)
    }

    pub(crate) fn text(&self) -> &'c str {
        &self.source.text[self.test.span.clone()]
    }

    pub(crate) fn demands(&self) -> Demands<'c> {
        Demands::of(self.tokens()).with_helpers(self.source, &self.test.groups)
    }

    pub(super) fn asserting(&self) -> Vec<Token<'c>> {
        self.test.assertions.iter().flat_map(|it| self.source.tokens(it)).collect()
    }

    pub(super) fn expected(&self) -> Demands<'c> {
        Demands::expected_in(&self.asserting())
    }

    /// How well a runner's `id` fits this test. `None` if it is another's.
    pub(crate) fn fit(&self, id: &str) -> Option<usize> {
        identity::fit(id, self.file, self.test)
    }
}

impl Pair<'_> {
    pub(crate) fn is_edited(&self) -> bool {
        self.now.as_ref().is_none_or(|now| {
            !now.reads_as(&self.old) || now.test.is_skipped != self.old.test.is_skipped
        })
    }

    pub(crate) fn is_moved(&self) -> bool {
        let place = |it: &Case| (it.file.clone(), it.test.groups.clone(), it.test.name.clone());
        self.now.as_ref().is_some_and(|now| place(now) != place(&self.old))
    }
}

impl<'c> Lineage<'c> {
    pub(crate) fn of(change: &'c Change) -> Self {
        let cases = |side: fn(&'c Edit) -> Option<&'c Source>| {
            change
                .edits
                .iter()
                .filter_map(move |it| Some(Case::all_in(&it.file, side(it)?)))
                .flatten()
        };
        let mut lineage = Self {
            pairs: cases(Edit::old).map(|old| Pair { old, now: None }).collect(),
            added: cases(Edit::now).collect(),
            shapes: Shapes::default(),
            fresh: Vec::new(),
            shared: Demands::default(),
        };
        lineage.pair_by(|it| (it.file, &it.test.groups, &it.test.name, it.text()));
        lineage.pair_by(|it| (it.file, &it.test.groups, &it.test.name, it.tokens().to_vec()));
        lineage.pair_by(|it| (it.file, &it.test.groups, &it.test.name));
        lineage.pair_by(|it| (&it.test.name, it.tokens().to_vec()));
        lineage.pair_by(|it| it.tokens().to_vec());
        lineage.pair_by(|it| (it.file, &it.test.name));
        lineage.pair_by(|it| (&it.test.groups, &it.test.name));
        lineage.pair_by(|it| (it.file, it.source.tokens(&it.test.body)));
        lineage
    }

    /// Reads what it takes to judge the pairs, which a change that only adds tests has no need of.
    pub(crate) fn deepen(&mut self, change: &'c Change) {
        self.shapes = Shapes::of(change);
        for Pair { old, now } in &self.pairs {
            if let Some(now) = now.as_ref().filter(|it| !it.reads_as(old)) {
                self.shapes.learn(old.tokens(), now.tokens());
            }
        }
        self.read_fresh(change);
    }

    fn pair_by<K: Ord>(&mut self, key: fn(&Case<'c>) -> K) {
        let mut free: Vec<_> = self.added.drain(..).map(|it| (key(&it), Some(it))).collect();
        free.sort_by(|a, b| a.0.cmp(&b.0));
        for pair in self.pairs.iter_mut().filter(|it| it.now.is_none()) {
            let wanted = key(&pair.old);
            // Among equal keys, those that are taken come first.
            let at = free.partition_point(|(key, case)| (key, case.is_some()) < (&wanted, true));
            pair.now = free.get_mut(at).filter(|it| it.0 == wanted).and_then(|it| it.1.take());
        }
        self.added = free.into_iter().filter_map(|it| it.1).collect();
    }

    fn read_fresh(&mut self, change: &'c Change) {
        let edited = self.pairs.iter().filter(|it| it.is_edited()).filter_map(|it| it.now.as_ref());
        let running = edited.chain(&self.added).filter(|it| !it.test.is_skipped);
        self.fresh = running.map(Case::demands).collect();
        let data = change
            .edits
            .iter()
            .filter(|it| it.role == Role::Tests && it.before.is_none() && it.now().is_none());
        for side in data.filter_map(|it| it.after.as_ref()) {
            self.shared.add(&Demands::in_data(&String::from_utf8_lossy(&side.content.bytes)));
        }
        for (edit, now) in change.edits.iter().filter_map(|it| Some((it, it.now()?))) {
            if edit.role == Role::Tests && now.outline.tests.is_empty() {
                self.shared.add(&Demands::of(&now.tokens(&now.whole())));
            }
            // A loop or a macro makes tests of a table.
            let made = items_beyond(edit, Some(now), edit.old())
                .into_iter()
                .filter(|it| it.kind == ItemKind::Effect);
            self.fresh.extend(
                made.map(|it| Demands::of(&now.tokens(&it.span)).with_helpers(now, &it.groups)),
            );
        }
    }

    /// The pair that a runner's `id` of an old test names.
    pub(crate) fn locate(&self, id: &str) -> Option<usize> {
        let fits = self.pairs.iter().enumerate().filter_map(|(at, it)| Some((it.old.fit(id)?, at)));
        fits.max().map(|(_, at)| at)
    }
}

/// What stands around the tests in `source`, and not in `other`. Both are sides of `edit`.
pub(super) fn items_beyond<'c>(
    edit: &Edit,
    source: Option<&'c Source>,
    other: Option<&'c Source>,
) -> Vec<&'c Item> {
    let items = |source: &'c Source| {
        let is_of_tests = |item: &&Item| {
            edit.role == Role::Tests
                || source.outline.inline_tests.iter().any(|it| it.contains(&item.span.start))
        };
        let items = source.outline.items.iter().filter(is_of_tests);
        items.map(|it| ((&it.groups, source.tokens(&it.span)), it)).collect::<Vec<_>>()
    };
    let known: BTreeSet<_> = other.into_iter().flat_map(items).map(|it| it.0).collect();
    source.into_iter().flat_map(items).filter(|it| !known.contains(&it.0)).map(|it| it.1).collect()
}
