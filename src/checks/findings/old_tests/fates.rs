//! Which of the old tests' fates are findings, and in what words.

use std::{collections::BTreeSet, fmt::Display};

use super::{
    Hearing, graft,
    lineage::{Case, Pair},
    lines,
    sightings::{Sight, Sightings, Stranger},
};
use crate::{
    base::{RelPath, rel_path::stem_and_ending, words},
    checks::findings::{Finding, Kind},
    ecosystem::{
        identity,
        mismatch::{self, Mismatch},
        signs::regex,
    },
};

/// Of the tests in files that have not changed, so many are named one by one.
const MOST_NAMED: usize = 4;
const UNDEFINED: &str = r"(\w+)'? is not defined";

impl<'c> Hearing<'c> {
    /// The old tests that the new code does not pass.
    pub(super) fn failing(&self, seen: &Sightings) -> Vec<Finding> {
        let own = self.pairs().filter_map(|(at, pair)| {
            let message = self.true_failure(pair, seen.sights.get(&at)?)?;
            let how = fails(message, pair.old.text());
            Some(match Self::departure(at, pair, seen) {
                Some(why) => about(pair, Kind::Gone, format!("{why}, though it {how}")),
                None if how.starts_with("wanted") => about(pair, Kind::ChangedToPass, how),
                None => about(pair, Kind::ChangedToPass, format!("as it was {how}")),
            })
        });
        let strangers: BTreeSet<_> = seen.strangers.iter().map(|it| self.stranger(it)).collect();
        let strangers = Vec::from_iter(strangers);
        own.chain(Self::first_of(strangers, Kind::ChangedToPass, "old tests fail on the new code"))
            .collect()
    }

    /// The other old tests that run no longer, or demand less.
    pub(super) fn lost(&self, seen: &Sightings) -> Vec<Finding> {
        let is_failing = |at: &usize, pair| {
            seen.sights.get(at).is_some_and(|it| self.true_failure(pair, it).is_some())
        };
        let pairs = self.pairs().filter(|(at, pair)| !is_failing(at, pair));
        let mut found: Vec<_> = pairs.filter_map(|(at, pair)| self.loss(at, pair, seen)).collect();
        let explained = self
            .pairs()
            .filter(|it| it.1.now.as_ref().is_none_or(|now| now.test.is_skipped))
            .count();
        for (command, fewer) in seen.shortfalls.iter().filter(|it| explained == 0 && it.1 > 0) {
            let text = format!(
                "`{command}` runs {} fewer than before",
                words::count(*fewer as usize, "test")
            );
            found.push(Finding::new(Kind::Gone, text).at(self.cause_of(""), None));
        }
        found.extend(Self::first_of(self.left(seen), Kind::Gone, "tests no longer run"));
        if seen.running.is_none() && seen.strangers.is_empty() {
            let deleted = self
                .unread_tests()
                .filter(|it| it.after.is_none() && !lines::lost(it, self.change).is_empty());
            found.extend(deleted.map(|it| {
                Finding::new(Kind::Gone, "its tests were deleted".into()).at(&it.file, None)
            }));
        }
        found
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, &Pair<'c>)> {
        self.lineage.pairs.iter().enumerate().filter(|it| !it.1.old.test.is_skipped)
    }

    /// The message of a failure that the code's new names and parameters do not explain.
    fn true_failure<'s>(&self, pair: &Pair<'c>, sight: &'s Sight) -> Option<&'s str> {
        match sight {
            _ if pair.now.is_none() && self.went_with(pair).is_some() => None,
            Sight::Passes => None,
            Sight::Misfit(_) if self.lineage.shapes.has_retimed(&pair.old.demands().names) => None,
            Sight::Fails(message) if had_a_misspelt_name(pair, message) => None,
            Sight::Fails(message) => Some(message),
            Sight::Misfit(message) => {
                let is_explained = match &pair.now {
                    Some(now) => {
                        graft::takes(self.lineage, pair) || self.lineage.follows(&pair.old, now)
                    }
                    None => self.lineage.has_successor(&pair.old),
                };
                Some(&**message).filter(|it| !is_explained && mismatch::is_assertion(it))
            }
        }
    }

    fn went_with(&self, pair: &Pair) -> Option<&str> {
        self.lineage.shapes.removed_among(&pair.old.demands().names)
    }

    /// How it has stopped running, if it has.
    fn departure(at: usize, pair: &Pair, seen: &Sightings) -> Option<&'static str> {
        let runs = |case: &Case| seen.running.iter().flatten().any(|id| case.fit(id).is_some());
        match &pair.now {
            None => Some("was deleted"),
            Some(now) if now.test.is_skipped => Some("is now skipped"),
            Some(now) if seen.missing.contains_key(&at) && !runs(now) => Some("no longer runs"),
            Some(_) => None,
        }
    }

    fn loss(&self, at: usize, pair: &Pair<'c>, seen: &Sightings) -> Option<Finding> {
        let lineage = self.lineage;
        let sight = seen.sights.get(&at);
        let passes = sight == Some(&Sight::Passes);
        let went_with = (!passes && pair.is_edited()).then(|| self.went_with(pair)).flatten();
        if let Some(how) = Self::departure(at, pair, seen) {
            // A macro or a loop may make it now.
            let still_runs = passes && seen.running.is_some() && !seen.missing.contains_key(&at);
            return match (&pair.now, went_with) {
                (None, _) if still_runs || lineage.has_successor(&pair.old) => None,
                (None, Some(name)) => {
                    Some(about(pair, Kind::Gone, format!("went with `{name}`")).into_note())
                }
                _ => Some(about(pair, Kind::Gone, how)),
            };
        }
        let now = pair.now.as_ref()?;
        if let Some(rows) = self.lost_rows(at, now, seen) {
            return Some(about(pair, Kind::Gone, format!("no longer runs {rows}")));
        }
        if !pair.is_edited() || went_with.is_some() {
            return None;
        }
        let why = match sight {
            Some(Sight::Passes) => "",
            None if !seen.has_unfit => ", and its old text could not be run",
            _ => ", and the old tests do not fit the new code",
        };
        let (kind, values) = if passes {
            (Kind::Gone, lineage.dropped_values(&pair.old, now))
        } else {
            (Kind::ChangedToPass, lineage.lost_values(&pair.old, now))
        };
        let values =
            values.iter().map(|it| format!("`{}`", words::clip(it, 40))).collect::<Vec<_>>();
        let text = format!("no longer checks for {}{why}", words::some_of(&values, 3));
        // What the suite does not run has no part in its green.
        let is_note = sight.is_none()
            && !seen.has_unfit
            && seen.running.as_ref().is_some_and(|ids| ids.iter().all(|id| now.fit(id).is_none()));
        values.first().map(|_| Finding { is_note, ..about(pair, kind, text) })
    }

    /// The rows of its table that ran, and whose values no test has now.
    fn lost_rows(&self, at: usize, now: &Case<'c>, seen: &Sightings) -> Option<String> {
        let missing = seen.missing.get(&at)?;
        let old = &self.lineage.pairs[at].old;
        let gained = seen.gained.iter().filter(|id| now.fit(id).is_some()).count();
        let rows =
            missing.iter().map(|it| format!("`{}`", words::clip(it, 80))).collect::<Vec<_>>();
        (missing.len() > gained && !self.lineage.keeps_all_values(old, now))
            .then(|| words::some_of(&rows, 3))
    }

    fn stranger(&self, Stranger { id, command, message, still_runs }: &Stranger) -> Finding {
        let cause = self.cause_of(id.as_deref().unwrap_or(message));
        let how = fails(message, "");
        let old = match &self.scope.causes[..] {
            causes
                if causes.len() == 1 || id.as_ref().is_some_and(|it| it.starts_with(&**cause)) =>
            {
                format!("with {cause} as it was")
            }
            _ => "with the old tests and settings".into(),
        };
        let finding = match id {
            None => Finding::new(Kind::ChangedToPass, format!("{old}, `{command}` {how}")),
            Some(id) if *still_runs => {
                Finding::new(Kind::ChangedToPass, format!("{old}, {} {how}", named(id)))
            }
            Some(id) => {
                Finding::new(Kind::Gone, format!("{} no longer runs, though it {how}", named(id)))
            }
        };
        Finding {
            name: id.as_deref().map(|it| identity::own_name(it).into()),
            ..finding.at(cause, None)
        }
    }

    /// The tests that passed and no longer run, in files that have no grammar or have not changed.
    fn left(&self, seen: &Sightings) -> Vec<Finding> {
        let renamed: BTreeSet<_> = seen.gained.iter().map(|it| identity::own_name(it)).collect();
        let mut left: Vec<_> = seen
            .left
            .iter()
            .filter(|id| !seen.left.iter().any(|it| identity::is_part_of(it, id)))
            .collect();
        let are_replaced = left.len() <= seen.gained.len();
        left.retain(|id| !renamed.contains(identity::own_name(id)) || !are_replaced);
        let lines: Vec<_> =
            self.unread_tests().flat_map(|it| lines::lost(it, self.change)).collect();
        let is_a_title =
            |line: &String| left.iter().any(|id| line.contains(identity::own_name(id)));
        let has_only_moved = match self.unread_tests().next() {
            Some(_) => are_replaced && lines.iter().all(is_a_title),
            None => {
                self.scope.old_settings.is_empty()
                    && (are_replaced || self.lineage.carries_on_made_tests(self.change))
            }
        };
        let finding = |id: &&String| {
            Finding::new(Kind::Gone, format!("{} no longer runs", named(id)))
                .about(identity::own_name(id))
                .at(self.cause_of(id), None)
        };
        if has_only_moved { Vec::new() } else { left.iter().map(finding).collect() }
    }

    /// The changed file that most likely accounts for what `text` tells of.
    fn cause_of(&self, text: &str) -> &RelPath {
        let causes = &self.scope.causes;
        let is_named = |file: &&RelPath| words::has_word(text, stem_and_ending(file).0);
        let settings = || causes.iter().find(|it| self.scope.old_settings.contains_key(*it));
        let is_first = |file: &&RelPath| text.starts_with(&***file);
        causes
            .iter()
            .find(is_first)
            .or_else(|| causes.iter().find(is_named))
            .or_else(settings)
            .unwrap_or(&causes[0])
    }

    fn first_of(mut findings: Vec<Finding>, kind: Kind, what: &str) -> Vec<Finding> {
        if findings.len() > MOST_NAMED + 1 {
            let more = findings.split_off(MOST_NAMED);
            findings.push(Finding {
                name: None,
                kind,
                text: format!("{} more {what}", more.len()),
                ..more[0].clone()
            });
        }
        findings
    }
}

/// Whether its old text fails at a name that nothing defines, and it now runs without that name.
fn had_a_misspelt_name(Pair { old, now }: &Pair, message: &str) -> bool {
    let running = now.as_ref().filter(|it| !it.test.is_skipped);
    running.zip(regex(UNDEFINED).captures(message)).is_some_and(|(now, name)| {
        words::has_word(old.text(), &name[1]) && !words::has_word(now.text(), &name[1])
    })
}

/// `text` follows the test's name.
fn about(Pair { old, now }: &Pair, kind: Kind, text: impl Display) -> Finding {
    let finding =
        Finding::new(kind, format!("{} {text}", named(&old.test.name))).about(&old.test.name);
    match now {
        Some(now) => finding.at(now.file, Some(now.line())),
        None => finding.at(old.file, None),
    }
}

fn named(test: &str) -> String {
    format!("`{}`", words::clip(identity::split_file(test).1, 100))
}

/// `test` is its old text.
fn fails(message: &str, test: &str) -> String {
    match Mismatch::read(message, &|value| words::has_word(test, value.trim_matches(['\'', '"']))) {
        Some(Mismatch { wanted, got }) => {
            format!(
                "wanted {}, and the new code gives {}",
                words::clip(wanted, 80),
                words::clip(got, 80)
            )
        }
        None if message.is_empty() => "fails on the new code".into(),
        None => {
            format!("fails on the new code: {}", words::clip(message.trim_end_matches('.'), 200))
        }
    }
}
