//! Probes that are built into the copy all at once, and switched on one to a run, on all cores.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZero,
    sync::{Mutex, PoisonError},
    thread,
    time::SystemTime,
};

use super::{
    Bench, Fate, Probe,
    cell::{Order, Patience, Trial},
    lane::{Lane, Tested, patience},
    stage, threads,
    weave::{self, Blame},
};
use crate::{base::Result, checks::findings::Depth};

const UNSTEADY: &str = "the tests do not pass every time";

pub struct Switched<'b, 'a> {
    bench: &'b mut Bench<'a>,
    /// For each stage that has been run.
    unaltered: BTreeMap<usize, Trial>,
    lanes: usize,
}

impl<'b, 'a> Switched<'b, 'a> {
    pub fn new(bench: &'b mut Bench<'a>) -> Self {
        let lanes = thread::available_parallelism().map_or(1, NonZero::get);
        Self { bench, unaltered: BTreeMap::new(), lanes }
    }

    pub fn run(&mut self, depth: Depth) -> Result<()> {
        self.weave()?;
        let all = Vec::from_iter(0..self.bench.stages.len());
        let (whole, narrow): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| self.bench.stages[**it].is_whole());
        if depth == Depth::Deep {
            return self.sweep(&all);
        }
        // Where a function's own tests hold it, the others need never run.
        self.sweep(&narrow)?;
        self.sweep(&whole)
    }

    fn due(&self) -> Vec<&Probe> {
        self.bench.probes.iter().filter(|it| it.fate == Fate::ToSwitch).collect()
    }

    fn weave(&mut self) -> Result<()> {
        let cell = &self.bench.cell;
        let texts =
            weave::switched(self.bench.places, &self.due(), cell.project(), &cell.board_name());
        self.bench.cell.write(texts)
    }

    /// Runs a stage with every switch off, and takes out the probes that keep it from building.
    fn begin(&mut self, stage: usize) -> Result<()> {
        while self.due().iter().any(|it| self.bench.stages[stage].is_for(it.place)) {
            self.bench.cell.clear_common_board()?;
            let began = SystemTime::now();
            let Some(trial) = self.bench.run(stage, Patience::Endless)? else { break };
            if self.bench.cell.has_changed_since(began) {
                self.lanes = 1;
            }
            let blamed = weave::blame(
                self.bench.places,
                &self.due(),
                self.bench.cell.texts(),
                &trial.output,
            );
            if blamed.is_empty() || self.bench.stages[stage].is_sound(&trial.run) {
                self.unaltered.insert(stage, trial);
                break;
            }
            for probe in self.bench.probes.iter_mut().filter(|it| it.fate == Fate::ToSwitch) {
                if blamed.contains(&Blame::Place(probe.place)) {
                    probe.fate = Fate::ToWrite;
                } else if blamed.contains(&Blame::Probe(probe.number)) {
                    probe.fate = Fate::Unbuilt;
                }
            }
            self.weave()?;
        }
        Ok(())
    }

    fn sweep(&mut self, stages: &[usize]) -> Result<()> {
        stages.iter().try_for_each(|stage| self.begin(*stage))?;
        let mut tested = self.try_all(stages)?;
        if !self.is_steady(&tested)? {
            self.lanes = 1;
            self.bench.cell.reset()?;
            self.weave()?;
            stages.iter().try_for_each(|stage| self.begin(*stage))?;
            tested = self.try_all(stages)?;
            if !self.is_steady(&tested)? {
                let fate = if self.bench.cell.is_late() {
                    Fate::Late
                } else {
                    Fate::Void(UNSTEADY.into())
                };
                tested
                    .iter_mut()
                    .filter(|it| it.in_doubt.is_some())
                    .for_each(|it| it.fate = fate.clone());
            }
        }
        for Tested { number, fate, .. } in tested {
            self.bench.probes[number - 1].fate = fate;
        }
        Ok(())
    }

    /// Once a probe has survived, the others in its place are not tried.
    fn try_all(&self, stages: &[usize]) -> Result<Vec<Tested>> {
        let Bench { cell, stages: all, probes, progress, .. } = &*self.bench;
        let unaltered = &self.unaltered;
        let settled = Mutex::new(BTreeSet::new());
        let settled = || settled.lock().unwrap_or_else(PoisonError::into_inner);
        let try_each = |probes: &[&Probe], lanes| {
            threads::share(probes, lanes, progress, |probe, lane| {
                if settled().contains(&probe.place) {
                    return Ok(Tested::surely(probe, Fate::Spared));
                }
                let lane =
                    Lane { cell, stages: all, unaltered, number: lane, is_alone: lanes == 1 };
                let tested = lane.try_one(probe, stages)?;
                settled().extend(tested.fate.settles().then_some(probe.place));
                Ok(tested)
            })
        };
        let is_bare = |probe: &&Probe| {
            unaltered.values().filter_map(|it| it.reached.get(&probe.place)).any(|it| it.is_bare)
        };
        let (mut alone, together): (Vec<_>, Vec<_>) = self.due().into_iter().partition(is_bare);
        let mut tested = try_each(&together, self.lanes)?;
        let clashed = tested.extract_if(.., |it| it.may_have_clashed);
        alone.extend(clashed.map(|it| &probes[it.number - 1]));
        tested.extend(try_each(&alone, 1)?);
        Ok(tested)
    }

    /// Whether the unaltered code still passes, and does so beside other runs, wherever a failure
    /// did not name its probe. Runs can trip over each other, or over what an earlier one has left.
    fn is_steady(&self, tested: &[Tested]) -> Result<bool> {
        let (cell, lanes) = (&self.bench.cell, self.lanes.min(tested.len()));
        for stage in BTreeSet::from_iter(tested.iter().filter_map(|it| it.in_doubt)) {
            let (command, unaltered) =
                (&self.bench.stages[stage].command, &self.unaltered[&stage].run);
            let passes = |_: &(), lane| {
                let patience = Patience::FromStart(patience(unaltered.took.unwrap_or_default()));
                let order = Order {
                    command,
                    manner: stage::manner(unaltered),
                    lane,
                    on: 0,
                    is_for_all: false,
                    patience,
                };
                Ok(cell
                    .run(&order, &|_, _| {})?
                    .is_some_and(|it| stage::catch(&it.run, unaltered).is_none()))
            };
            if threads::share(&vec![(); lanes], lanes, self.bench.progress, passes)?
                .contains(&false)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
