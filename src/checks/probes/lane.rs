//! Takes one switched probe through the stages, until a test catches it.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Fate, Probe,
    cell::{Board, Cell, Order, Patience, Trial},
    stage::{self, Stage},
};
use crate::{base::Result, checks::run::Run, ecosystem::probing::THROWN};

/// What systems say when two runs want one file, port or database, in small letters.
const CLASHES: [&str; 11] = [
    "already in use",
    "addrinuse",
    "already exists",
    "file exists",
    "no such file",
    "not empty",
    "is locked",
    "busy",
    "temporarily unavailable",
    "connection re",
    "timed out",
];

#[derive(Clone, Copy)]
pub(super) struct Lane<'l, 'a> {
    pub cell: &'l Cell<'a>,
    pub stages: &'l [Stage<'a>],
    pub unaltered: &'l BTreeMap<usize, Trial>,
    pub number: usize,
    pub is_alone: bool,
}

/// What became of a probe.
pub(super) struct Tested {
    pub number: usize,
    pub fate: Fate,
    /// The stage that caught it, and its run.
    pub caught: Option<(usize, Run)>,
    /// The failure did not name it.
    pub is_in_doubt: bool,
    /// The failure looks like one that another run has caused.
    pub may_have_clashed: bool,
}

/// How long may pass, where the unaltered code `took` so long, before a run is taken to hang.
fn patience(took: Duration) -> Duration {
    took * 5 + Duration::from_secs(3)
}

impl Tested {
    pub(super) fn surely(probe: &Probe, fate: Fate) -> Self {
        Self {
            number: probe.number,
            fate,
            caught: None,
            is_in_doubt: false,
            may_have_clashed: false,
        }
    }
}

impl Lane<'_, '_> {
    pub(super) fn try_one(&self, probe: &Probe, stages: &[usize]) -> Result<Tested> {
        let mut fate = Fate::ToSwitch;
        for at in stages.iter().filter(|it| self.stages[**it].is_for(probe.place)) {
            let Some(unaltered) = self.unaltered.get(at) else {
                return Ok(Tested::surely(probe, Fate::Late));
            };
            if let Some(tested) = self.try_in(*at, probe, unaltered)? {
                return Ok(tested);
            }
            let stage = &self.stages[*at];
            let is_reached = unaltered.reached.contains_key(&probe.place) || fate == Fate::Survived;
            if stage.is_whole() && fate != Fate::ToWrite {
                fate = match stage.gap(&unaltered.run) {
                    // The switches themselves may be what is wrong.
                    Some(_) => Fate::ToWrite,
                    None if is_reached => Fate::Survived,
                    None => Fate::Unreached,
                };
            }
        }
        Ok(Tested::surely(probe, fate))
    }

    /// Whether the unaltered code does as it did.
    pub(super) fn passes(&self, stage: usize) -> Result<bool> {
        let unaltered = &self.unaltered[&stage].run;
        let order =
            self.order(stage, 0, Patience::FromStart(patience(unaltered.took.unwrap_or_default())));
        let trial = self.cell.run(&order, &|_, _| {})?;
        Ok(trial.is_some_and(|it| stage::catch(&it.run, unaltered).is_none()))
    }

    fn order(&self, stage: usize, on: usize, patience: Patience) -> Order<'_> {
        let command = &self.stages[stage].command;
        let manner = stage::manner(&self.unaltered[&stage].run);
        let board = if self.is_alone { Board::Common } else { Board::Own };
        Order { command, manner, lane: self.number, on, board, patience }
    }

    /// `None` if the probe is left to the next stage.
    fn try_in(&self, at: usize, probe: &Probe, unaltered: &Trial) -> Result<Option<Tested>> {
        let stage = &self.stages[at];
        let Some(visit) = unaltered.reached.get(&probe.place) else { return Ok(None) };
        if !stage.is_sound(&unaltered.run) {
            return Ok(None);
        }
        let patience = Patience::FromReaching(probe.place, patience(visit.rest));
        let order = self.order(at, probe.number, patience);
        let Some(trial) = self.cell.run(&order, &|_, _| {})? else {
            return Ok(Some(Tested::surely(probe, Fate::Late)));
        };
        // It ran while the code was built, or a tool has kept its result.
        if !trial.reached.contains_key(&probe.place) {
            return Ok(Some(Tested::surely(probe, Fate::ToWrite)));
        }
        let Some(catch) = stage::catch(&trial.run, &unaltered.run) else { return Ok(None) };
        let is_in_doubt = !trial.output.contains(THROWN);
        let output = trial.output.to_lowercase();
        let usual = unaltered.output.to_lowercase();
        let is_new = |clash: &&str| output.matches(clash).count() > usual.matches(clash).count();
        let may_have_clashed = is_in_doubt && !self.is_alone && CLASHES.iter().any(is_new);
        Ok(Some(Tested {
            number: probe.number,
            fate: Fate::Caught(catch),
            caught: Some((at, trial.run)),
            is_in_doubt,
            may_have_clashed,
        }))
    }
}
