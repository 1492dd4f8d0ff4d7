//! The commands that probes are tried with, and what a run of one says of a probe.

use std::{collections::BTreeSet, path::Path, time::Duration};

use super::{Catch, cell::Trial, places::Place};
use crate::{
    base::{process::End, words},
    checks::{executor::Manner, findings::Tried, run::Run},
    ecosystem::{
        outcome::{self, Outcome, Reach},
        pick::Pick,
        probing::THROWN,
        syntax::Source,
    },
    snapshot::version::Content,
    state::approved::Approved,
};

/// A run that takes no longer is mostly the start of its runner.
const BRIEF: Duration = Duration::from_millis(400);

pub(super) struct Stage<'a> {
    pub command: Approved,
    /// The whole command.
    tried: &'a Tried,
    picks: Vec<Pick>,
    /// The places whose own tests it is cut down to. `None` if it is whole.
    only: Option<BTreeSet<usize>>,
}

/// The narrow ones, and then the whole ones.
pub(super) fn all<'a>(tried: &[&'a Tried], places: &[Place], project: &Path) -> Vec<Stage<'a>> {
    let mut stages = Vec::<Stage>::new();
    let files: BTreeSet<_> = places.iter().map(|it| it.file).collect();
    for file in files {
        let picks = Pick::for_change(project, std::slice::from_ref(file));
        let own = || (0..places.len()).filter(|at| places[*at].file == file);
        for tried @ Tried { suite, command: whole, .. } in tried.iter().copied() {
            let Some(command) = whole.narrowed(suite, project, &picks).filter(|it| it != whole)
            else {
                continue;
            };
            match stages.iter_mut().find(|it| it.command == command) {
                Some(known) => known.only.get_or_insert_default().extend(own()),
                None => stages.push(Stage {
                    command,
                    tried,
                    picks: picks.clone(),
                    only: Some(own().collect()),
                }),
            }
        }
    }
    let whole = tried.iter().map(|it| Stage {
        command: it.command.clone(),
        tried: it,
        picks: Vec::new(),
        only: None,
    });
    stages.into_iter().chain(whole).collect()
}

impl Stage<'_> {
    /// Cut down further, to those of its tests that failed in `run`. `None` if that has no point.
    pub(super) fn of_failures(&self, place: usize, run: &Run, project: &Path) -> Option<Self> {
        if run.took? <= BRIEF {
            return None;
        }
        let failed_in = |Pick { file, .. }: &Pick| {
            let source = Source::parse(file, &Content::read(&file.under(project))?.bytes)?;
            let names = source.outline.tests.into_iter().map(|it| it.name);
            let tests: BTreeSet<_> =
                names.filter(|it| named(run).any(|id| words::has_word(id, it))).collect();
            (!tests.is_empty()).then(|| Pick { file: file.clone(), tests })
        };
        let picks: Vec<_> = self.picks.iter().filter_map(failed_in).collect();
        let command = self.tried.command.narrowed(&self.tried.suite, project, &picks)?;
        let only = Some(BTreeSet::from([place]));
        (command != self.command).then_some(Self { command, tried: self.tried, picks, only })
    }

    pub(super) fn is_whole(&self) -> bool {
        self.only.is_none()
    }

    pub(super) fn is_for(&self, place: usize) -> bool {
        self.only.as_ref().is_none_or(|it| it.contains(&place))
    }

    /// Whether a run of the unaltered code is one to compare with: tests pass in it, and none fails
    /// that passes in the project.
    pub(super) fn is_sound(&self, run: &Run) -> bool {
        let is_old = |id| self.tried.run.tests.failures.contains_key(id);
        run.outcome() == Outcome::Green
            || run.outcome().is_red() && passed(run) > 0 && named(run).all(is_old)
    }

    /// Why a probe that survives beside `unaltered` might yet be caught in the project.
    pub(super) fn gap(&self, unaltered: &Run) -> Option<String> {
        let line = words::clip(self.command.line(), 80);
        let is_whole = unaltered.outcome() == Outcome::Green
            || unaltered.tests.reach != Reach::CutShort
                && unaltered.tests.reach == self.tried.run.tests.reach;
        if !self.is_sound(unaltered) {
            Some(format!(
                "in a copy with no secrets and a scratch home, {}",
                unaltered.summary(self.command.line())
            ))
        } else if passed(unaltered) < passed(&self.tried.run) {
            Some(format!("in a copy with no secrets and a scratch home, `{line}` runs fewer tests"))
        } else {
            (!is_whole).then(|| format!("`{line}` stops before its end"))
        }
    }
}

/// What fails anyway has to be told from what a probe breaks.
pub(super) fn manner(unaltered: &Run) -> Manner {
    if unaltered.outcome() == Outcome::Green { Manner::Hasty } else { Manner::Thorough }
}

/// For code that is known to build. `None` if the run went as the `unaltered` one did.
pub(super) fn catch(run: &Run, unaltered: &Run) -> Option<Catch> {
    let is_alike = match unaltered.outcome() {
        Outcome::Green => run.outcome() == Outcome::Green,
        _ => {
            matches!(run.end, End::Exited(_))
                && new_failures(run, unaltered).next().is_none()
                && passed(run) >= passed(unaltered)
        }
    };
    let sources: Vec<_> = new_failures(run, unaltered).collect();
    let only_loads =
        !sources.is_empty() && sources.iter().all(|it| *it == outcome::Source::Unloaded);
    (!is_alike).then_some(if only_loads { Catch::Loading } else { Catch::Test })
}

/// Whether it shows that the altered code was built, and ran.
pub(super) fn has_run(trial: &Trial, unaltered: &Run) -> bool {
    let run = &trial.run;
    let is_heard = unaltered.tests.reach == Reach::Unknown
        && run.outcome() == Outcome::Red
        && trial.output.contains(THROWN);
    run.end == End::Killed
        || is_heard
        || new_failures(run, unaltered).any(|it| it != outcome::Source::Unloaded)
}

fn passed(run: &Run) -> u32 {
    run.tests.counts.map_or(0, |it| it.passed)
}

fn named(run: &Run) -> impl Iterator<Item = &String> {
    run.tests.failures.iter().filter(|it| it.1.source != outcome::Source::Output).map(|it| it.0)
}

fn new_failures(run: &Run, unaltered: &Run) -> impl Iterator<Item = outcome::Source> {
    let new = named(run).filter(|id| !unaltered.tests.failures.contains_key(*id));
    new.map(|id| run.tests.failures[id].source)
}
