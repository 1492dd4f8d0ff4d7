//! What has become of each old test in the changed files, as far as the text tells.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{
    demands::{self, Demands},
    shapes::Shapes,
};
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
pub struct Case<'c> {
    pub file: &'c RelPath,
    pub source: &'c Source,
    pub test: &'c Test,
    /// Without its name.
    pub tokens: Vec<Token<'c>>,
}

pub struct Pair<'c> {
    pub old: Case<'c>,
    /// The same test: in its place, moved or renamed.
    pub now: Option<Case<'c>>,
}

pub struct Lineage<'c> {
    pub pairs: Vec<Pair<'c>>,
    /// The tests that continue none of the old ones.
    pub added: Vec<Case<'c>>,
    pub shapes: Shapes<'c>,
    /// What the new and changed tests and tables ask for, each with its helpers.
    fresh: Vec<Demands<'c>>,
    /// What changed files hold that are there for other tests to use.
    shared: Demands<'c>,
}

impl<'c> Case<'c> {
    fn all_in(file: &'c RelPath, source: &'c Source) -> impl Iterator<Item = Self> {
        source.outline.tests.iter().map(move |test| {
            let mut tokens = source.tokens(&test.span);
            tokens.iter().position(|it| it.text == test.name).map(|at| tokens.remove(at));
            Self { file, source, test, tokens }
        })
    }

    pub fn line(&self) -> usize {
        self.source.line_at(self.test.span.start)
    }

    pub fn text(&self) -> &'c str {
        &self.source.text[self.test.span.clone()]
    }

    pub fn demands(&self) -> Demands<'c> {
        Demands::of(&self.tokens).with_helpers(self.source, &self.test.groups)
    }

    fn expected(&self) -> Demands<'c> {
        Demands::expected_in(&Vec::from_iter(
            self.test.assertions.iter().flat_map(|it| self.source.tokens(it)),
        ))
    }

    /// How well a runner's `id` fits this test. `None` if it is another's.
    pub fn fit(&self, id: &str) -> Option<usize> {
        identity::fit(id, self.file, self.test)
    }
}

impl Pair<'_> {
    pub fn is_edited(&self) -> bool {
        self.now.as_ref().is_none_or(|now| {
            now.tokens != self.old.tokens || now.test.is_skipped != self.old.test.is_skipped
        })
    }

    pub fn is_moved(&self) -> bool {
        let place = |it: &Case| (it.file.clone(), it.test.groups.clone(), it.test.name.clone());
        self.now.as_ref().is_some_and(|now| place(now) != place(&self.old))
    }
}

impl<'c> Lineage<'c> {
    pub fn of(change: &'c Change) -> Self {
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
        lineage.pair_by(|it| (it.file, &it.test.groups, &it.test.name, it.tokens.clone()));
        lineage.pair_by(|it| (it.file, &it.test.groups, &it.test.name));
        lineage.pair_by(|it| (&it.test.name, it.tokens.clone()));
        lineage.pair_by(|it| it.tokens.clone());
        lineage.pair_by(|it| (it.file, &it.test.name));
        lineage.pair_by(|it| (&it.test.groups, &it.test.name));
        lineage.pair_by(|it| (it.file, it.source.tokens(&it.test.body)));
        lineage
    }

    /// Reads what it takes to judge the pairs, which a change that only adds tests has no need of.
    pub fn deepen(&mut self, change: &'c Change) {
        self.shapes = Shapes::of(change);
        for Pair { old, now } in &self.pairs {
            now.iter().for_each(|now| self.shapes.learn(&old.tokens, &now.tokens));
        }
        self.read_fresh(change);
    }

    fn pair_by<K: Ord>(&mut self, key: fn(&Case<'c>) -> K) {
        let mut free = BTreeMap::<_, VecDeque<_>>::new();
        for case in self.added.drain(..) {
            free.entry(key(&case)).or_default().push_back(case);
        }
        for pair in self.pairs.iter_mut().filter(|it| it.now.is_none()) {
            pair.now = free.get_mut(&key(&pair.old)).and_then(VecDeque::pop_front);
        }
        self.added = free.into_values().flatten().collect();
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

    /// What `old` itself asks for, under the code's new names.
    fn asked_by(&self, old: &Case<'c>) -> Demands<'c> {
        Demands::of(&Vec::from_iter(old.tokens.iter().map(|it| self.shapes.follow(*it))))
    }

    /// What the new and changed tests of the same subject ask for.
    fn carried_on(&self, asked: &Demands<'c>) -> Demands<'c> {
        let mut all = Demands::default();
        for fresh in &self.fresh {
            let uses_shared = fresh.names.iter().any(|it| self.shared.subjects.contains(it));
            if asked.shares_subject(fresh) || uses_shared && asked.shares_subject(&self.shared) {
                all.add(fresh);
            }
        }
        if !all.names.is_empty() {
            all.add(&self.shared);
        }
        all
    }

    /// Whether it was rewritten, merged or split into other tests, or had a twin that stays.
    pub fn has_successor(&self, old: &Case<'c>) -> bool {
        let asked = self.asked_by(old);
        let mut now = self.pairs.iter().filter_map(|it| it.now.as_ref());
        asked.is_met_by(&self.carried_on(&asked))
            || now.any(|it| it.tokens == old.tokens && !it.test.is_skipped)
    }

    /// Whether `now` is `old` with the code's new names, and the arguments that it takes now.
    pub fn follows(&self, old: &Case<'c>, now: &Case<'c>) -> bool {
        self.tokens_follow(&old.tokens, &now.tokens)
    }

    /// The same for all that stands around the tests in the changed files, their imports aside.
    pub fn frames_follow(&self, change: &'c Change) -> bool {
        change.edits.iter().filter_map(|it| Some((it, it.old()?, it.now()?))).all(
            |(edit, old, now)| {
                let added = items_beyond(edit, Some(now), Some(old));
                let mut lost = items_beyond(edit, Some(old), Some(now))
                    .into_iter()
                    .filter(|it| it.kind != ItemKind::Import);
                lost.all(|item| {
                    added.iter().any(|it| {
                        self.tokens_follow(&old.tokens(&item.span), &now.tokens(&it.span))
                    })
                })
            },
        )
    }

    fn tokens_follow(&self, old: &[Token<'c>], now: &[Token<'c>]) -> bool {
        let followed = Vec::from_iter(old.iter().map(|it| self.shapes.follow(*it)));
        let is_reshaped = |name: &str| self.shapes.takes_other_arguments(name);
        let outside = |tokens| {
            let mut outside = demands::without_arguments(tokens, &is_reshaped);
            outside.retain(|it| !["async", "await"].contains(&it.text));
            outside
        };
        let (old_values, values) = (Demands::of(&followed), Demands::of(now));
        outside(&followed) == outside(now)
            && (old_values.beyond(&values).is_empty() || values.beyond(&old_values).is_empty())
    }

    /// The values that `old` expected or had in its table, and that no test of its subject has now.
    pub fn lost_values(&self, old: &Case<'c>) -> Vec<String> {
        let (own, expected) = (Demands::expected_in(&old.tokens), old.expected());
        let carried = self.carried_on(&self.asked_by(old));
        // A table's head names its columns.
        let is_a_name = |it: &str| it.split(',').all(|name| own.names.contains(name.trim()));
        let counts =
            |it: &&str| (own.values.contains(*it) || expected.values.is_empty()) && !is_a_name(it);
        own.beyond(&carried).into_iter().filter(counts).map(str::to_owned).collect()
    }

    /// Whether every value of its table and helpers is still in a test.
    pub fn keeps_all_values(&self, old: &Case<'c>, now: &Case<'c>) -> bool {
        let mut kept = self.carried_on(&self.asked_by(old));
        kept.add(&now.demands());
        let lost = old.demands();
        !lost.values.is_empty() && lost.beyond(&kept).is_empty()
    }

    /// The expected values that it has dropped, if it has gained nothing for them.
    pub fn dropped_values(&self, old: &Case<'c>, now: &Case<'c>) -> Vec<String> {
        let (asked, own) = (self.asked_by(old), Demands::of(&now.tokens));
        if !own.beyond(&asked).is_empty() || !own.subjects.is_subset(&asked.subjects) {
            return Vec::new();
        }
        let carried = self.carried_on(&asked);
        old.expected().values.difference(&carried.values).cloned().collect()
    }

    /// The pair that a runner's `id` of an old test names.
    pub fn locate(&self, id: &str) -> Option<usize> {
        let fits = self.pairs.iter().enumerate().filter_map(|(at, it)| Some((it.old.fit(id)?, at)));
        fits.max().map(|(_, at)| at)
    }
}

/// What stands around the tests in `source`, and not in `other`. Both are sides of `edit`.
pub fn items_beyond<'c>(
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
        Vec::from_iter(items.map(|it| ((&it.groups, source.tokens(&it.span)), it)))
    };
    let known = BTreeSet::from_iter(other.into_iter().flat_map(items).map(|it| it.0));
    source.into_iter().flat_map(items).filter(|it| !known.contains(&it.0)).map(|it| it.1).collect()
}
