//! Is the new code held? Each changed function is broken in a copy, to see whether a test notices.

mod cell;
mod lane;
mod linters;
mod places;
mod round;
mod secrets;
mod stage;
mod switched;
mod tally;
mod threads;
mod weave;
mod written;

use std::{path::Path, time::Duration};

use cell::{Board, Cell, Order, Patience, Trial};
use places::Place;
use stage::Stage;
pub(crate) use tally::Held;

use super::{
    change::Change,
    executor::Manner,
    findings::{Findings, Inquiry, Tried},
};
use crate::{
    base::{Error, Result, root::Root},
    ecosystem::{
        outcome::Outcome,
        probing::{Alteration, Fault},
        suites::Purpose,
    },
};

/// One fault in one place.
struct Probe {
    /// From 1, in the order in which they are tried.
    number: usize,
    place: usize,
    line: usize,
    alteration: Alteration,
    throws: bool,
    fate: Fate,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Fate {
    ToSwitch,
    ToWrite,
    Caught(Catch),
    Survived,
    Unreached,
    /// Another in its place has settled the matter.
    Spared,
    Late,
    Unbuilt,
    /// It shows nothing, for this reason.
    Void(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Catch {
    Test,
    /// The tests could not even be loaded.
    Loading,
}

struct Bench<'a> {
    root: &'a Root,
    cell: Cell<'a>,
    places: &'a [Place<'a>],
    probes: &'a mut [Probe],
    stages: Vec<Stage<'a>>,
    /// Whether any switch has been heard.
    was_reached: bool,
    progress: &'a dyn Fn(&str, Duration, &str),
}

pub(crate) fn of(inquiry: &Inquiry, change: &Change) -> Findings {
    let files = places::files(change);
    let places = places::of(&files, inquiry.depth);
    let mut probes = probes_in(&places, change.root.dir());
    if !places.is_empty()
        && let Err(error) = try_all(inquiry, change, &places, &mut probes)
    {
        let open =
            probes.iter_mut().filter(|it| !matches!(it.fate, Fate::Caught(_) | Fate::Unbuilt));
        for probe in open {
            probe.fate = Fate::Void(error.brief());
        }
    }
    tally::of(&places, &probes, &places::unread(change))
}

/// Each place's first, then each one's second, so that all get their turn within the time.
fn probes_in(places: &[Place], project: &Path) -> Vec<Probe> {
    let mut probes = Vec::new();
    for (at, place) in places.iter().enumerate() {
        let has_switch = place.switch(project).is_some();
        let can_repeat = place.probing.can_repeat(place.subject);
        for (turn, (line, alteration)) in place.alterations.iter().cloned().enumerate() {
            let fate = match &alteration.fault {
                fault if place.with(fault).is_none() => Fate::Unbuilt,
                Fault::Patches(_) if !can_repeat => Fate::ToWrite,
                _ if has_switch => Fate::ToSwitch,
                _ => Fate::ToWrite,
            };
            probes.push((
                turn,
                Probe { number: 0, place: at, line, alteration, throws: turn == 0, fate },
            ));
        }
    }
    probes.sort_by_key(|(turn, _)| *turn);
    probes.into_iter().zip(1..).map(|((_, probe), number)| Probe { number, ..probe }).collect()
}

fn try_all(
    inquiry: &Inquiry,
    change: &Change,
    places: &[Place],
    probes: &mut [Probe],
) -> Result<()> {
    let runs_tests =
        |it: &&Tried| it.suite.purpose == Purpose::Tests && it.run.outcome() != Outcome::NoTests;
    let tried: Vec<_> = inquiry.tried.iter().filter(runs_tests).collect();
    let can_pass = |it: &&Tried| {
        it.run.outcome() == Outcome::Green || it.run.tests.counts.is_some_and(|it| it.passed > 0)
    };
    if !tried.iter().any(can_pass) {
        return Err(Error::refused("no test passes"));
    }
    let commands = tried.iter().map(|it| &it.command).collect();
    let mut bench = Bench {
        root: change.root,
        cell: Cell::new(change.root, commands, inquiry.deadline)?,
        places,
        probes,
        stages: stage::all(&tried, places, change.root.dir()),
        was_reached: false,
        progress: inquiry.progress,
    };
    let unaltered = switched::Switched::new(&mut bench).run()?;
    written::Written::new(&mut bench, unaltered).run(change.start)
}

impl Bench<'_> {
    /// Alone, with every switch off.
    fn run(&mut self, stage: usize, patience: Patience) -> Result<Option<Trial>> {
        let command = &self.stages[stage].command;
        let order = Order {
            command,
            manner: Manner::Thorough,
            lane: 0,
            on: 0,
            board: Board::Own,
            patience,
        };
        let trial = self.cell.run(&order, &|took, line| (self.progress)("probes", took, line))?;
        self.was_reached |= trial.as_ref().is_some_and(|it| !it.reached.is_empty());
        Ok(trial)
    }
}

impl Fate {
    /// Whether no other probe in the same place could change what is said of that.
    fn settles(&self) -> bool {
        matches!(self, Self::Survived | Self::Unreached | Self::Void(_))
    }
}
