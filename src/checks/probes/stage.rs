//! The commands that probes are tried with, and what a run of one says of a probe.

use std::{collections::BTreeSet, path::Path};

use super::{Catch, cell::Trial, places::Place};
use crate::{
    base::{process::End, words},
    checks::{executor::Manner, findings::Tried, run::Run},
    ecosystem::{
        outcome::{Outcome, Reach, Source},
        pick::Pick,
        probing::THROWN,
    },
    state::trust::Trusted,
};

pub struct Stage<'a> {
    pub command: Trusted,
    /// Of the whole command.
    live: &'a Run,
    /// The places whose own tests it is cut down to. `None` if it is whole.
    only: Option<BTreeSet<usize>>,
}

/// The narrow ones, and then the whole ones.
pub fn all<'a>(tried: &[&'a Tried], places: &[Place], project: &Path) -> Vec<Stage<'a>> {
    let mut stages = Vec::<Stage>::new();
    for file in BTreeSet::from_iter(places.iter().map(|it| it.file)) {
        let picks = Pick::for_change(project, std::slice::from_ref(file));
        let own = || (0..places.len()).filter(|at| places[*at].file == file);
        for Tried { suite, command: whole, run } in tried {
            let Some(command) = whole.narrowed(suite, project, &picks).filter(|it| it != whole)
            else {
                continue;
            };
            match stages.iter_mut().find(|it| it.command == command) {
                Some(known) => known.only.get_or_insert_default().extend(own()),
                None => stages.push(Stage { command, live: run, only: Some(own().collect()) }),
            }
        }
    }
    let whole =
        tried.iter().map(|it| Stage { command: it.command.clone(), live: &it.run, only: None });
    stages.into_iter().chain(whole).collect()
}

impl Stage<'_> {
    pub fn is_whole(&self) -> bool {
        self.only.is_none()
    }

    pub fn is_for(&self, place: usize) -> bool {
        self.only.as_ref().is_none_or(|it| it.contains(&place))
    }

    /// Whether a run of the unaltered code is one to compare with: tests pass in it, and none fails
    /// that passes in the project.
    pub fn is_sound(&self, run: &Run) -> bool {
        let is_old = |id| self.live.tests.failures.contains_key(id);
        run.outcome() == Outcome::Green
            || run.outcome().is_red() && passed(run) > 0 && named(run).all(is_old)
    }

    /// Why a probe that survives beside `unaltered` might yet be caught in the project.
    pub fn gap(&self, unaltered: &Run) -> Option<String> {
        let line = words::clip(self.command.line(), 80);
        let is_whole = unaltered.outcome() == Outcome::Green
            || unaltered.tests.reach != Reach::CutShort
                && unaltered.tests.reach == self.live.tests.reach;
        if !self.is_sound(unaltered) {
            Some(format!(
                "in a copy with no secrets and a scratch home, {}",
                unaltered.summary(self.command.line())
            ))
        } else if passed(unaltered) < passed(self.live) {
            Some(format!("in a copy with no secrets and a scratch home, `{line}` runs fewer tests"))
        } else {
            (!is_whole).then(|| format!("`{line}` stops before its end"))
        }
    }
}

/// What fails anyway has to be told from what a probe breaks.
pub fn manner(unaltered: &Run) -> Manner {
    if unaltered.outcome() == Outcome::Green { Manner::Hasty } else { Manner::Thorough }
}

/// For code that is known to build. `None` if the run went as the `unaltered` one did.
pub fn catch(run: &Run, unaltered: &Run) -> Option<Catch> {
    let is_alike = match unaltered.outcome() {
        Outcome::Green => run.outcome() == Outcome::Green,
        _ => {
            matches!(run.end, End::Exited(_))
                && new_failures(run, unaltered).next().is_none()
                && passed(run) >= passed(unaltered)
        }
    };
    let sources = Vec::from_iter(new_failures(run, unaltered));
    let only_loads = !sources.is_empty() && sources.iter().all(|it| *it == Source::Unloaded);
    (!is_alike).then_some(if only_loads { Catch::Loading } else { Catch::Test })
}

/// Whether it shows that the altered code was built, and ran.
pub fn has_run(trial: &Trial, unaltered: &Run) -> bool {
    let run = &trial.run;
    let is_heard = unaltered.tests.reach == Reach::Unknown
        && run.outcome() == Outcome::Red
        && trial.output.contains(THROWN);
    run.end == End::Killed
        || is_heard
        || new_failures(run, unaltered).any(|it| it != Source::Unloaded)
}

fn passed(run: &Run) -> u32 {
    run.tests.counts.map_or(0, |it| it.passed)
}

fn named(run: &Run) -> impl Iterator<Item = &String> {
    run.tests.failures.iter().filter(|it| it.1.source != Source::Output).map(|it| it.0)
}

fn new_failures(run: &Run, unaltered: &Run) -> impl Iterator<Item = Source> {
    let new = named(run).filter(|id| !unaltered.tests.failures.contains_key(*id));
    new.map(|id| run.tests.failures[id].source)
}
