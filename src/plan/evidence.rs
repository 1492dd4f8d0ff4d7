//! What the journal holds for each task.

use std::collections::{BTreeMap, HashMap};

use super::{
    Plan,
    fact::{Basis, Closing, Fact, Place, Run},
    fold::Progress,
    id::TaskId,
    intent::Task,
};
use crate::{ecosystem::outcome::Outcome, state::event::Event};

pub(crate) struct Evidence<'e> {
    pub task: &'e Task,
    /// `None` unless it is done.
    pub closing: Option<&'e Closing>,
    /// The two runs that its closing rests on. For an open task, its latest red.
    pub red: Option<&'e Run>,
    pub green: Option<&'e Run>,
    /// Those made while it was in progress or to recheck it, oldest first.
    pub runs: Vec<&'e Run>,
    /// What was said at each closing. A task that was reopened has several.
    pub told: Vec<&'e str>,
}

/// In the plan's order. `events` are its history.
pub(crate) fn of<'e>(plan: &'e Plan, events: &'e [Event<Fact>]) -> Vec<Evidence<'e>> {
    let mut by_id = BTreeMap::new();
    let mut runs = HashMap::<&TaskId, Vec<&Run>>::new();
    let mut closings = HashMap::<&TaskId, Vec<&Closing>>::new();
    for event in events {
        match &event.fact {
            Fact::Ran(run) => {
                by_id.insert(&event.id, run);
                run.code
                    .keys()
                    .chain(run.refreshed.keys())
                    .for_each(|task| runs.entry(task).or_default().push(run));
            }
            Fact::Done { closing, .. } => {
                closings.entry(&closing.task).or_default().push(closing);
            }
            _ => {}
        }
    }
    let of_task = |task: &'e Task| {
        let runs = runs.remove(&task.id).unwrap_or_default();
        let closings = closings.remove(&task.id).unwrap_or_default();
        let is_done = matches!(plan.progress(&task.id), Progress::Done { .. });
        let closing = if is_done { closings.last().copied() } else { None };
        let (red, green) = match closing.map(|it| &it.basis) {
            Some(Basis::Gate { green, red, .. }) => {
                (red.as_ref().and_then(|id| by_id.get(id).copied()), by_id.get(green).copied())
            }
            Some(_) => (None, None),
            None => (runs.iter().rfind(|run| run.outcome.is_red()).copied(), None),
        };
        let told = closings.iter().filter_map(|it| it.what.as_deref()).collect();
        Evidence { task, closing, red, green, runs, told }
    };
    plan.intent.tasks.iter().map(of_task).collect()
}

impl Evidence<'_> {
    pub(crate) fn how_red_was_obtained(&self) -> &'static str {
        match (self.red.map(|run| (run.place, run.outcome)), self.closing.map(|it| &it.basis)) {
            (Some((Place::Scratch, _)), _) => {
                "afterwards, in a copy with the work undone or broken"
            }
            (Some((_, Outcome::WeakRed)), _) => "run before the code existed",
            (Some(_), _) => "run before the code worked",
            (None, Some(Basis::Gate { .. })) => "none was asked for",
            (None, Some(Basis::User)) => "none: the user judged it",
            (None, Some(Basis::Override { .. })) => "none: closed without evidence",
            (None, None) => "none",
        }
    }

    /// From the recorded runs alone.
    pub(crate) fn tdd_compliance(&self) -> &'static str {
        let live: Vec<_> = self.runs.iter().filter(|run| run.place == Place::Live).collect();
        let red = live.iter().position(|run| run.outcome.is_red());
        let after_red = live[red.unwrap_or(0)..].iter().filter(|run| run.outcome == Outcome::Green);
        let greens: Vec<_> = after_red.filter_map(|run| run.code.get(&self.task.id)).collect();
        match (red, &greens[..]) {
            (None, _) if live.is_empty() => "not begun",
            (None, _) => "**not followed**: no red run came before the code",
            (Some(_), []) => "red, not yet green",
            (Some(_), [first, rest @ ..]) if rest.iter().any(|code| code != first) => {
                "followed: red, green, refactor"
            }
            (Some(_), _) => "followed: red, green; no refactor was recorded",
        }
    }
}
