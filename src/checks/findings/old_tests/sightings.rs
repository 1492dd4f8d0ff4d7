//! What the runs in the copy showed of each old test.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Hearing, graft,
    lineage::Pair,
    rerun::{self, Rerun},
};
use crate::{
    base::{
        rel_path::stem_and_ending,
        words::{has_word, one_line},
    },
    checks::change::Edit,
    ecosystem::{
        files, identity, mismatch,
        outcome::{Failure, Outcome, Reach, Source},
        roles::Role,
    },
};

/// What a run had in place of the present tests.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Files {
    Old,
    /// See [`super::graft`].
    Grafted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Sight {
    Passes,
    Fails(String),
    /// It fails with this, and uses something that the code has renamed, moved or reshaped.
    Misfit(String),
}

/// A failure with the old files, that no test of a changed file accounts for.
pub(super) struct Stranger {
    /// `None` where the command names no test.
    pub id: Option<String>,
    pub command: String,
    pub message: String,
    pub still_runs: bool,
}

#[derive(Default)]
pub(super) struct Sightings {
    /// Some of the old files did not build or load.
    pub has_unfit: bool,
    /// By the pair's place in the lineage.
    pub sights: BTreeMap<usize, Sight>,
    /// For each pair, its identities that ran and no longer do.
    pub missing: BTreeMap<usize, Vec<String>>,
    pub strangers: Vec<Stranger>,
    /// The other identities that passed and no longer run, and those that run in their stead.
    pub left: Vec<String>,
    pub gained: Vec<String>,
    /// The identities that run now. `None` if no runner names them.
    pub running: Option<BTreeSet<String>>,
    /// Each command that names no tests and runs fewer, with how many.
    pub shortfalls: Vec<(String, u32)>,
    pub unchecked: Vec<String>,
}

impl Hearing<'_> {
    /// Whether a test fails whose own text is as it was. Such a one may fail now and then anyway.
    pub(super) fn may_be_chance(&self, rerun: &Rerun) -> bool {
        let is_edited =
            |id: &str| self.lineage.locate(id).is_some_and(|at| self.lineage.pairs[at].is_edited());
        rerun.failures.iter().any(|(id, it)| it.source == Source::Test && !is_edited(id))
    }

    /// False if some old tests did not fit the code, and so showed nothing.
    pub(super) fn note(&self, rerun: &Rerun, files: Files, seen: &mut Sightings) -> bool {
        let command = rerun.tried.command.line();
        let running = rerun.running();
        let names_tests = rerun.failures.values().any(|it| it.source == Source::Test);
        let is_unbuilt = !rerun.failures.is_empty()
            && !names_tests
            && (rerun.old.outcome() == Outcome::WeakRed || rerun.ran_no_runner());
        let is_unfit = is_unbuilt || rerun.failures.iter().any(|(id, it)| is_unloaded(id, it));
        let mut fits = !is_unfit;
        self.note_passes(rerun, is_unfit, seen);
        for (id, failure) in &rerun.failures {
            let is_only_a_sum = rerun.failures.keys().any(|other| identity::is_part_of(other, id));
            if is_unloaded(id, failure) {
                self.note_unloaded(id, rerun, seen);
            } else if failure.source != Source::Output && !is_only_a_sum {
                fits &= self.note_failure(id, &failure.message, rerun, files, seen);
            }
        }
        let is_all_it_says = !is_unfit
            && (rerun.old.tests.reach == Reach::Unknown
                || rerun.old.tests.counts.is_some_and(|it| it.failed > 0))
            && !names_tests;
        if is_all_it_says && let Some(message) = complaint(rerun) {
            let is_misfit = files == Files::Old && self.lineage.shapes.is_named_in(&rerun.old.tail);
            let stranger =
                Stranger { id: None, command: command.into(), message, still_runs: true };
            seen.strangers.extend((!is_misfit).then_some(stranger));
            fits &= !is_misfit;
        }
        for id in rerun.missing() {
            match self.lineage.locate(id) {
                Some(at) => seen.missing.entry(at).or_default().push(id.into()),
                None => seen.left.extend(rerun.old.tests.passed.get(id).cloned()),
            }
        }
        seen.gained.extend(rerun.gained().into_iter().map(str::to_owned));
        match running {
            Some(ids) => {
                seen.running.get_or_insert_default().extend(ids.into_iter().map(str::to_owned));
            }
            None => seen.shortfalls.push((command.into(), rerun.shortfall())),
        }
        if is_unfit && files == Files::Old && self.unread_tests().any(|it| it.after.is_some()) {
            seen.unchecked.push(format!(
                "the old tests on the new code: with them, `{command}` does not build"
            ));
        }
        seen.has_unfit |= is_unfit;
        fits
    }

    /// For the present tests under the old settings.
    pub(super) fn note_settings(&self, rerun: &Rerun, is_in_doubt: bool, seen: &mut Sightings) {
        let command = rerun.tried.command.line();
        let running = rerun.running();
        let stranger =
            |id, message, still_runs| Stranger { id, command: command.into(), message, still_runs };
        if is_in_doubt && let Some(message) = complaint(rerun) {
            seen.strangers.push(stranger(None, message, true));
        }
        for (id, failure) in rerun.failures.iter().filter(|it| it.1.source == Source::Test) {
            let is_new = self.lineage.added.iter().any(|it| it.fit(id).is_some());
            if is_new && running.as_ref().is_some_and(|it| !it.contains(&**id)) {
                seen.strangers.push(stranger(Some(id.clone()), failure.message.clone(), false));
            }
        }
    }

    fn note_passes(&self, rerun: &Rerun, is_unfit: bool, seen: &mut Sightings) {
        let passed = &rerun.old.tests.passed;
        let ran = rerun::identities(&rerun.old);
        for (at, pair) in self.lineage.pairs.iter().enumerate().filter(|it| it.1.is_edited()) {
            let is_named = || ran.iter().any(|id| pair.old.fit(id).is_some());
            let is_open = !matches!(seen.sights.get(&at), Some(Sight::Fails(_)));
            let was_tried = !seen.sights.contains_key(&at) || graft::takes(self.lineage, pair);
            if is_open && was_tried && (passed.is_empty() && !is_unfit || is_named()) {
                seen.sights.insert(at, Sight::Passes);
            }
        }
    }

    /// False for a misfit.
    fn note_failure(
        &self,
        id: &str,
        message: &str,
        rerun: &Rerun,
        files: Files,
        seen: &mut Sightings,
    ) -> bool {
        let shapes = &self.lineage.shapes;
        let is_assertion = mismatch::is_assertion(message);
        let at = self.lineage.locate(id);
        // A wrong value comes of a new shape only where arguments have changed places.
        let explains = |name: &&str| {
            if is_assertion { shapes.is_rearranged(name) } else { shapes.is_altered(name) }
        };
        let uses_altered = |pair: &Pair| {
            pair.old.demands().names.iter().any(explains)
                && (!is_assertion || pair.is_edited() || self.lineage.frames_follow(self.change))
        };
        let helpers =
            || self.change.edits.iter().filter(|it| it.role == Role::Tests).filter_map(Edit::old);
        let is_misfit = match (files, at) {
            (Files::Grafted, _) => !is_assertion,
            (Files::Old, Some(at)) if uses_altered(&self.lineage.pairs[at]) => true,
            (Files::Old, _) => {
                !is_assertion
                    && (shapes.is_named_in(message)
                        || helpers()
                            .any(|it| it.outline.tests.is_empty() && shapes.is_named_in(&it.text)))
            }
        };
        match at {
            Some(at) if !matches!(seen.sights.get(&at), Some(Sight::Fails(_))) => {
                let sight = if is_misfit { Sight::Misfit } else { Sight::Fails };
                seen.sights.insert(at, sight(message.to_owned()));
            }
            None if !is_misfit && !self.lineage.added.iter().any(|it| it.fit(id).is_some()) => {
                seen.strangers.push(Stranger {
                    id: Some(id.into()),
                    command: rerun.tried.command.line().into(),
                    message: message.into(),
                    still_runs: rerun.running().is_none_or(|it| it.contains(id))
                        || rerun.has_other_title(id),
                });
            }
            _ => {}
        }
        !is_misfit
    }

    /// A file that the change has not touched, that the new code breaks, and that is left out now.
    fn note_unloaded(&self, id: &str, rerun: &Rerun, seen: &mut Sightings) {
        let is_changed = self.scope.old_tests.keys().any(|file| {
            has_word(id, stem_and_ending(file).0)
                || id.ends_with(file.parent().name()) && files::language_of(file).is_some()
        });
        let is_left_out =
            rerun.running().is_some_and(|ids| !ids.iter().any(|it| identity::is_part_of(it, id)));
        if !is_changed && is_left_out && rerun.failures[id].source == Source::Unloaded {
            let command = rerun.tried.command.line().into();
            let message = "it does not load".into();
            seen.strangers.push(Stranger {
                id: Some(id.into()),
                command,
                message,
                still_runs: false,
            });
        }
    }

    /// The changed test files in a language that has no grammar here.
    pub(super) fn unread_tests(&self) -> impl Iterator<Item = &Edit> {
        let is_unread = |it: &&Edit| {
            it.before.is_some() && it.old().is_none() && files::is_named_for_tests(&it.file)
        };
        self.change.edits.iter().filter(is_unread)
    }
}

/// Node names a file that does not load, and says no more.
fn is_unloaded(id: &str, failure: &Failure) -> bool {
    failure.source == Source::Unloaded
        || failure.source == Source::Stray && files::language_of(id).is_some()
}

/// The first line in which a command that names no tests says what fails with the old files.
fn complaint(rerun: &Rerun) -> Option<String> {
    let ids: Vec<_> =
        rerun.failures.iter().filter(|it| it.1.source == Source::Output).map(|it| it.0).collect();
    let bare = |line: &str| one_line(&line.replace(|c: char| c.is_ascii_digit(), ""));
    let line = rerun
        .old
        .tail
        .lines()
        .find(|line| ids.contains(&&bare(line)) || line.contains("threshold"));
    let last = rerun.old.tail.lines().next_back().unwrap_or_default();
    ids.first().map(|_| line.unwrap_or(last).trim().to_owned())
}
