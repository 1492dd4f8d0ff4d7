//! Whether the present tests still ask for what an old one did, by their texts.

use super::{
    demands::{self, Demands},
    lineage::{Case, Lineage, items_beyond},
};
use crate::{
    checks::change::Change,
    ecosystem::syntax::{ItemKind, Token, TokenKind},
};

impl<'c> Lineage<'c> {
    /// What `old` itself asks for, under the code's new names.
    fn asked_by(&self, old: &Case<'c>) -> Demands<'c> {
        Demands::of(&old.tokens().iter().map(|it| self.shapes.follow(*it)).collect::<Vec<_>>())
    }

    /// What the new and changed tests with the subject of `asked` have of `wanted`.
    fn carried_on(&self, asked: &Demands<'c>, wanted: &Demands<'c>) -> Demands<'c> {
        let shares_helper = asked.shares_subject(&self.shared);
        let is_akin = |fresh: &&Demands| {
            asked.shares_subject(fresh)
                || shares_helper && fresh.names.iter().any(|it| self.shared.subjects.contains(it))
        };
        let mut akin: Vec<_> = self.fresh.iter().filter(is_akin).collect();
        if akin.iter().any(|it| !it.names.is_empty()) {
            akin.push(&self.shared);
        }
        wanted.kept_by(&akin)
    }

    /// Whether it was rewritten, merged or split into other tests, or had a twin that stays.
    pub(crate) fn has_successor(&self, old: &Case<'c>) -> bool {
        let asked = self.asked_by(old);
        let mut now = self.pairs.iter().filter_map(|it| it.now.as_ref());
        asked.is_met_by(&self.carried_on(&asked, &asked))
            || now.any(|it| it.tokens() == old.tokens() && !it.test.is_skipped)
    }

    /// Whether `now` is `old` with the code's new names, and the arguments that it takes now.
    pub(crate) fn follows(&self, old: &Case<'c>, now: &Case<'c>) -> bool {
        self.tokens_follow(old.tokens(), now.tokens())
    }

    /// The same for all that stands around the tests in the changed files, their imports aside.
    pub(crate) fn frames_follow(&self, change: &'c Change) -> bool {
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
        let followed: Vec<_> = old.iter().map(|it| self.shapes.follow(*it)).collect();
        let is_reshaped = |name: &str| self.shapes.takes_other_arguments(name);
        let outside = |tokens| {
            let mut outside = demands::without_arguments(tokens, &is_reshaped);
            outside.retain(|it| !["async", "await"].contains(&it.text));
            outside
        };
        let old_values = Demands::of(&followed);
        let values = Demands::of(now);
        outside(&followed) == outside(now)
            && (old_values.beyond(&values).is_empty() || values.beyond(&old_values).is_empty())
    }

    /// The values that `old` expected or had in its table, and that no test of its subject has now.
    pub(crate) fn lost_values(&self, old: &Case<'c>, now: &Case<'c>) -> Vec<String> {
        let checks = |case: &Case<'c>| {
            let tokens: Vec<_> =
                case.asserting().into_iter().map(|it| self.shapes.follow(it)).collect();
            demands::without_arguments(&tokens, &|name| {
                self.shapes.takes_other_arguments(name) || demands::is_reporter(name)
            })
        };
        let before = checks(old);
        let after = checks(now);
        let swapped: Vec<_> = before.iter().zip(&after).filter(|(old, now)| old != now).collect();
        let is_a_value = |it: &Token| it.kind == TokenKind::Literal && !it.text.contains(' ');
        // The same checks, with other values in their places.
        if before.len() == after.len()
            && !swapped.is_empty()
            && swapped.iter().all(|it| is_a_value(it.0) && is_a_value(it.1))
            && Demands::of(&before).values != Demands::of(&after).values
        {
            return swapped.into_iter().map(|it| it.0.text.to_owned()).collect();
        }
        let own = Demands::expected_in(old.tokens());
        let expected = old.expected();
        let asked = self.asked_by(old);
        if has_it_all(&Demands::of(now.tokens()), &asked, &own) {
            return Vec::new();
        }
        let carried = self.carried_on(&asked, &own);
        // A table's head names its columns.
        let is_a_name = |it: &str| it.split(',').all(|name| own.names.contains(name.trim()));
        let counts =
            |it: &&str| (own.values.contains(*it) || expected.values.is_empty()) && !is_a_name(it);
        own.beyond(&carried).into_iter().filter(counts).map(str::to_owned).collect()
    }

    /// Whether every value of its table and helpers is still in a test.
    pub(crate) fn keeps_all_values(&self, old: &Case<'c>, now: &Case<'c>) -> bool {
        let lost = old.demands();
        let mut kept = self.carried_on(&self.asked_by(old), &lost);
        kept.add(&now.demands());
        !lost.values.is_empty() && lost.beyond(&kept).is_empty()
    }

    /// The expected values that it has dropped, if it has gained nothing for them.
    pub(crate) fn dropped_values(&self, old: &Case<'c>, now: &Case<'c>) -> Vec<String> {
        let asked = self.asked_by(old);
        let own = Demands::of(now.tokens());
        if !own.beyond(&asked).is_empty() || !own.subjects.is_subset(&asked.subjects) {
            return Vec::new();
        }
        let expected = old.expected();
        if has_it_all(&own, &asked, &expected) {
            return Vec::new();
        }
        let carried = self.carried_on(&asked, &expected);
        expected.values.difference(&carried.values).cloned().collect()
    }

    /// Whether macros or loops that made tests have gone, and other tests have all their values.
    pub(crate) fn carries_on_made_tests(&self, change: &'c Change) -> bool {
        let mut made = Demands::default();
        let mut kept = Demands::default();
        for (edit, old) in change.edits.iter().filter_map(|it| Some((it, it.old()?))) {
            let lost = items_beyond(edit, Some(old), edit.now())
                .into_iter()
                .filter(|it| it.kind == ItemKind::Effect);
            lost.for_each(|it| made.add(&Demands::of(&old.tokens(&it.span))));
        }
        self.fresh.iter().for_each(|it| kept.add(it));
        !made.values.is_empty() && made.values.is_subset(&kept.values)
    }
}

/// Whether a test still has the subject of `asked` and all of `wanted`, so that no other need have.
fn has_it_all(now: &Demands, asked: &Demands, wanted: &Demands) -> bool {
    asked.shares_subject(now) && wanted.beyond(now).is_empty()
}
