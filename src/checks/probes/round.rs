//! Runs switched probes side by side, and sees that they did not fail each other.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use super::{
    Bench, Fate, Probe,
    cell::{Board, Trial},
    lane::{Lane, Tested},
    threads,
};
use crate::base::Result;

pub(super) struct Round<'r, 'a> {
    pub bench: &'r Bench<'a>,
    pub unaltered: &'r BTreeMap<usize, Trial>,
    /// In the order in which they are tried.
    pub stages: &'r [usize],
    pub lanes: usize,
}

impl Round<'_, '_> {
    pub(super) fn try_all<'p>(
        &self,
        probes: impl Iterator<Item = &'p Probe>,
    ) -> Result<Vec<Tested>> {
        let needs_common_board = |probe: &&Probe| {
            self.unaltered
                .values()
                .filter_map(|it| it.reached.get(&probe.place))
                .any(|it| it.board == Board::Common)
        };
        let (alone, together): (Vec<_>, Vec<_>) = probes.partition(needs_common_board);
        let mut tested = self.try_each(&together, self.stages, self.lanes)?;
        let clashed = tested.extract_if(.., |it| it.may_have_clashed).map(|it| self.probe(&it));
        let alone: Vec<_> =
            clashed.chain(alone.into_iter().map(|it| &self.bench.probes[it.number - 1])).collect();
        tested.extend(self.try_each(&alone, self.stages, 1)?);
        Ok(tested)
    }

    fn probe(&self, tested: &Tested) -> &Probe {
        &self.bench.probes[tested.number - 1]
    }

    fn try_each(&self, probes: &[&Probe], stages: &[usize], lanes: usize) -> Result<Vec<Tested>> {
        let lane = self.lane(lanes);
        let settled = Mutex::new(BTreeSet::new());
        let settled = || settled.lock().unwrap_or_else(PoisonError::into_inner);
        threads::share(probes, lanes, self.bench.progress, |probe, number| {
            if settled().contains(&probe.place) {
                return Ok(Tested::surely(probe, Fate::Spared));
            }
            let tested = Lane { number, ..lane }.try_one(probe, stages)?;
            if tested.fate.settles() {
                settled().insert(probe.place);
            }
            Ok(tested)
        })
    }

    fn lane(&self, lanes: usize) -> Lane<'_, '_> {
        let Bench { cell, stages, .. } = self.bench;
        Lane { cell, stages, unaltered: self.unaltered, number: 0, is_alone: lanes == 1 }
    }

    /// Whether the failures that did not name their probe came of it. Runs can trip over each other,
    /// or over what one has left since the round `began`. So the unaltered code must pass beside
    /// itself or, where that is quicker, each probe must be caught again alone.
    pub(super) fn is_steady(&self, tested: &[Tested], began: SystemTime) -> Result<bool> {
        let mut doubts = BTreeMap::<usize, (Vec<&Probe>, Duration)>::new();
        for it in tested.iter().filter(|it| it.is_in_doubt) {
            if let Some((stage, run)) = &it.caught {
                let (probes, took) = doubts.entry(*stage).or_default();
                probes.push(self.probe(it));
                *took += run.took.unwrap_or_default();
            }
        }
        let is_clean = doubts.is_empty() || !self.bench.cell.has_changed_since(began);
        for (stage, (probes, took)) in doubts {
            let whole = self.unaltered[&stage].reached.values().map(|it| it.rest).max();
            let is_steady = if is_clean && Some(took) < whole {
                self.try_each(&probes, &[stage], 1)?.iter().all(|it| it.caught.is_some())
            } else {
                self.passes_in_company(stage, self.lanes.min(tested.len()))?
            };
            if !is_steady {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn passes_in_company(&self, stage: usize, lanes: usize) -> Result<bool> {
        let lane = self.lane(lanes);
        let passes = |(): &(), number| Lane { number, ..lane }.passes(stage);
        Ok(!threads::share(&vec![(); lanes], lanes, self.bench.progress, passes)?.contains(&false))
    }
}
