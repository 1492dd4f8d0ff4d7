//! Probes that are built into the copy all at once, and switched on one to a run, on all cores.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZero,
    thread,
    time::SystemTime,
};

use super::{
    Bench, Fate, Probe,
    cell::{Patience, Trial},
    lane::Tested,
    round::Round,
    weave::{self, Blame},
};
use crate::base::Result;

const UNSTEADY: &str = "the tests do not pass every time";
/// With fewer probes than this, a place does not repay a stage of its own.
const MANY: usize = 4;

pub(super) struct Switched<'b, 'a> {
    bench: &'b mut Bench<'a>,
    /// For each stage that has been run.
    unaltered: BTreeMap<usize, Trial>,
    lanes: usize,
}

impl<'b, 'a> Switched<'b, 'a> {
    pub(super) fn new(bench: &'b mut Bench<'a>) -> Self {
        let lanes = thread::available_parallelism().map_or(1, NonZero::get);
        Self { bench, unaltered: BTreeMap::new(), lanes }
    }

    /// Returns the runs of the unaltered code.
    pub(super) fn run(mut self) -> Result<BTreeMap<usize, Trial>> {
        self.weave()?;
        let (whole, narrow): (Vec<_>, Vec<_>) =
            (0..self.bench.stages.len()).partition(|it| self.bench.stages[*it].is_whole());
        // Where a function's own tests hold it, the others need never run.
        let thrown = self.sweep(&narrow, |it| it.throws)?;
        self.sweep(&whole, |it| it.throws)?;
        let nearest = [self.witnesses(&thrown)?, narrow].concat();
        if whole.iter().all(|it| self.unaltered.contains_key(it)) {
            self.sweep(&[nearest, whole].concat(), |_| true)?;
        } else {
            self.sweep(&nearest, |_| true)?;
            self.sweep(&whole, |_| true)?;
        }
        Ok(self.unaltered)
    }

    fn due(&self) -> Vec<&Probe> {
        self.bench.probes.iter().filter(|it| it.fate == Fate::ToSwitch).collect()
    }

    fn weave(&mut self) -> Result<()> {
        let Bench { cell, places, .. } = &*self.bench;
        let texts = weave::switched(places, &self.due(), cell.project(), &cell.board_name());
        self.bench.cell.write(texts)
    }

    /// Adds a stage for each place whose throw was caught by tests that are far quicker than the
    /// stage that they were in.
    fn witnesses(&mut self, thrown: &[Tested]) -> Result<Vec<usize>> {
        let mut added = Vec::new();
        for tested in thrown {
            let Some((stage, run)) = &tested.caught else { continue };
            let place = self.bench.probes[tested.number - 1].place;
            let took = run.took.unwrap_or_default();
            if self.due().iter().filter(|it| it.place == place).count() < MANY {
                continue;
            }
            let Some(own) =
                self.bench.stages[*stage].of_failures(place, run, self.bench.root.dir())
            else {
                continue;
            };
            self.bench.stages.push(own);
            let at = self.bench.stages.len() - 1;
            self.begin(at)?;
            let own = self.unaltered.get(&at).and_then(|it| it.run.took);
            if own.is_some_and(|own| own * 2 < took) {
                added.push(at);
            }
        }
        Ok(added)
    }

    /// Runs a stage with every switch off, and takes out the probes that keep it from building.
    fn begin(&mut self, stage: usize) -> Result<()> {
        while !self.unaltered.contains_key(&stage) {
            self.bench.cell.clear_common_board()?;
            let began = SystemTime::now();
            let Some(trial) = self.bench.run(stage, Patience::Endless)? else { break };
            if self.bench.cell.has_changed_since(began) {
                self.lanes = 1;
            }
            let Bench { cell, places, stages, .. } = &*self.bench;
            let blamed = weave::blame(places, &self.due(), cell.texts(), &trial.output);
            if blamed.is_empty() || stages[stage].is_sound(&trial.run) {
                self.unaltered.insert(stage, trial);
            } else {
                self.take_out(&blamed)?;
            }
        }
        Ok(())
    }

    fn take_out(&mut self, blamed: &[Blame]) -> Result<()> {
        for probe in self.bench.probes.iter_mut().filter(|it| it.fate == Fate::ToSwitch) {
            if blamed.contains(&Blame::Place(probe.place)) {
                probe.fate = Fate::ToWrite;
            } else if blamed.contains(&Blame::Probe(probe.number)) {
                probe.fate = Fate::Unbuilt;
            }
        }
        self.weave()
    }

    /// Takes the chosen probes through `stages`, and notes what became of them.
    fn sweep(&mut self, stages: &[usize], is_chosen: fn(&Probe) -> bool) -> Result<Vec<Tested>> {
        let (mut tested, mut is_steady) = self.round(stages, is_chosen)?;
        if !is_steady && !self.bench.cell.is_late() {
            self.lanes = 1;
            self.unaltered.clear();
            self.bench.cell.reset()?;
            self.weave()?;
            (tested, is_steady) = self.round(stages, is_chosen)?;
        }
        let unsure =
            if self.bench.cell.is_late() { Fate::Late } else { Fate::Void(UNSTEADY.into()) };
        for it in &tested {
            let fate = if it.is_in_doubt && !is_steady { &unsure } else { &it.fate };
            self.bench.probes[it.number - 1].fate = fate.clone();
        }
        self.spare();
        Ok(tested)
    }

    /// With whether its failures can be believed.
    fn round(
        &mut self,
        stages: &[usize],
        is_chosen: fn(&Probe) -> bool,
    ) -> Result<(Vec<Tested>, bool)> {
        for at in stages {
            let stage = &self.bench.stages[*at];
            if self.due().iter().any(|it| is_chosen(it) && stage.is_for(it.place)) {
                self.begin(*at)?;
            }
        }
        let round =
            Round { bench: self.bench, unaltered: &self.unaltered, stages, lanes: self.lanes };
        let began = SystemTime::now();
        let tested = round.try_all(self.due().into_iter().filter(|it| is_chosen(it)))?;
        let is_steady = round.is_steady(&tested, began)?;
        Ok((tested, is_steady))
    }

    /// Once a probe has survived, the others in its place are not tried.
    fn spare(&mut self) {
        let probes = &mut self.bench.probes;
        let settled: BTreeSet<_> =
            probes.iter().filter(|it| it.fate.settles()).map(|it| it.place).collect();
        for probe in probes.iter_mut().filter(|it| settled.contains(&it.place)) {
            if probe.fate == Fate::ToSwitch {
                probe.fate = Fate::Spared;
            }
        }
    }
}
