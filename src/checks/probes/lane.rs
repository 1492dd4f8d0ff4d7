//! Takes one switched probe through the stages, until a test catches it.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Fate, Probe,
    cell::{Cell, Order, Patience, Trial},
    stage::{self, Stage},
};
use crate::{base::Result, ecosystem::probing::THROWN};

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

pub struct Lane<'l, 'a> {
    pub cell: &'l Cell<'a>,
    pub stages: &'l [Stage<'a>],
    pub unaltered: &'l BTreeMap<usize, Trial>,
    pub number: usize,
    pub is_alone: bool,
}

/// What became of a probe.
pub struct Tested {
    pub number: usize,
    pub fate: Fate,
    /// The stage that caught it, if the failure did not name it.
    pub in_doubt: Option<usize>,
    /// The failure looks like one that another run has caused.
    pub may_have_clashed: bool,
}

/// How long may pass, where the unaltered code `took` so long, before a run is taken to hang.
pub fn patience(took: Duration) -> Duration {
    took * 5 + Duration::from_secs(3)
}

impl Tested {
    pub fn surely(probe: &Probe, fate: Fate) -> Self {
        Self { number: probe.number, fate, in_doubt: None, may_have_clashed: false }
    }
}

impl Lane<'_, '_> {
    pub fn try_one(&self, probe: &Probe, stages: &[usize]) -> Result<Tested> {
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

    /// `None` if the probe is left to the next stage.
    fn try_in(&self, at: usize, probe: &Probe, unaltered: &Trial) -> Result<Option<Tested>> {
        let stage = &self.stages[at];
        let visit = unaltered.reached.get(&probe.place).filter(|_| stage.is_sound(&unaltered.run));
        let Some(visit) = visit else { return Ok(None) };
        let order = Order {
            command: &stage.command,
            manner: stage::manner(&unaltered.run),
            lane: self.number,
            on: probe.number,
            is_for_all: self.is_alone,
            patience: Patience::FromReaching(probe.place, patience(visit.rest)),
        };
        let Some(trial) = self.cell.run(&order, &|_, _| {})? else {
            return Ok(Some(Tested::surely(probe, Fate::Late)));
        };
        // It ran while the code was built, or a tool has kept its result.
        if !trial.reached.contains_key(&probe.place) {
            return Ok(Some(Tested::surely(probe, Fate::ToWrite)));
        }
        let Some(catch) = stage::catch(&trial.run, &unaltered.run) else { return Ok(None) };
        let in_doubt = (!trial.output.contains(THROWN)).then_some(at);
        let (output, usual) = (trial.output.to_lowercase(), unaltered.output.to_lowercase());
        let is_new = |clash: &&str| output.matches(clash).count() > usual.matches(clash).count();
        let may_have_clashed = in_doubt.is_some() && !self.is_alone && CLASHES.iter().any(is_new);
        Ok(Some(Tested {
            number: probe.number,
            fate: Fate::Caught(catch),
            in_doubt,
            may_have_clashed,
        }))
    }
}
