//! Probes that no switch can carry. Each is written into the copy, and built, by itself.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Bench, Fate, Probe,
    cell::{Patience, Trial},
    stage,
    weave::{self, Texts},
};
use crate::{
    base::Result,
    checks::{compare::soundness, run::Run},
    ecosystem::outcome::Outcome,
    snapshot::baseline::Start,
};

/// A run may take this many times as long as the slowest unaltered one, and the slack.
const PATIENCE: u32 = 4;
const SLACK: Duration = Duration::from_secs(10);

pub(super) struct Written<'b, 'a> {
    bench: &'b mut Bench<'a>,
    /// For each stage that has been run.
    unaltered: BTreeMap<usize, Run>,
}

impl<'b, 'a> Written<'b, 'a> {
    /// The runs with every switch off serve here too, where they were as good as any.
    pub(super) fn new(bench: &'b mut Bench<'a>, switched: BTreeMap<usize, Trial>) -> Self {
        let runs = switched.into_iter().map(|(at, trial)| (at, trial.run));
        let is_good = |(at, run): &(usize, Run)| {
            let stage = &bench.stages[*at];
            run.outcome() == Outcome::Green && (!stage.is_whole() || stage.gap(run).is_none())
        };
        Self { unaltered: runs.filter(is_good).collect(), bench }
    }

    pub(super) fn run(&mut self, start: &Start) -> Result<()> {
        self.confirm_unreached()?;
        for at in 0..self.bench.probes.len() {
            let probe = &self.bench.probes[at];
            let all = &self.bench.probes;
            // Where the project refuses even a throw, it would refuse the rest. Code that runs while
            // it is built has no switch, and may take the rest.
            let has_switch = self.bench.places[probe.place].switch(self.bench.root.dir()).is_some();
            let is_refused = |it: &Probe| has_switch && it.throws && it.fate == Fate::Unbuilt;
            let is_settled =
                |it: &Probe| it.place == probe.place && (it.fate.settles() || is_refused(it));
            if probe.fate == Fate::ToWrite && all.iter().any(is_settled) {
                self.bench.probes[at].fate = Fate::Spared;
            } else if probe.fate == Fate::ToWrite {
                let place = probe.place;
                let texts = weave::fixed(self.bench.places, &[probe]);
                self.bench.probes[at].fate = self.try_texts(&texts, |stage| stage.is_for(place))?;
            }
        }
        self.confirm_copy(start)
    }

    /// A switch is silent where code has no files, as in a browser. Places like none that was heard
    /// are all made to throw at once.
    fn confirm_unreached(&mut self) -> Result<()> {
        let Bench { places, probes, .. } = &*self.bench;
        let heard = probes.iter().filter(|it| matches!(it.fate, Fate::Caught(_) | Fate::Survived));
        let is_silent = |probe: &&Probe| {
            probe.fate == Fate::Unreached
                && !heard.clone().any(|it| places[it.place].runs_like(&places[probe.place]))
        };
        let silent: Vec<_> = probes.iter().filter(is_silent).collect();
        if silent.is_empty() {
            return Ok(());
        }
        let texts = weave::fixed(places, &silent);
        let silent: Vec<_> = silent.iter().map(|it| it.place).collect();
        if self.try_texts(&texts, stage::Stage::is_whole)? != Fate::Survived {
            let probes = self.bench.probes.iter_mut().filter(|it| silent.contains(&it.place));
            for probe in probes.filter(|it| it.fate != Fate::Unbuilt) {
                probe.fate = Fate::ToWrite;
            }
        }
        Ok(())
    }

    /// Where no probe has shown at all, the tests may be running other code than the copy's.
    fn confirm_copy(&mut self, start: &Start) -> Result<()> {
        let probes = &self.bench.probes;
        let survives = |it: &Probe| matches!(it.fate, Fate::Survived | Fate::Unreached);
        if self.bench.was_reached
            || !probes.iter().any(survives)
            || probes.iter().any(|it| matches!(it.fate, Fate::Caught(_)))
        {
            return Ok(());
        }
        let files = soundness::breakable(self.bench.root, start).flatten();
        let texts = files.map(|it| (it, soundness::RUBBISH.to_owned())).collect();
        let fate = match self.try_texts(&texts, stage::Stage::is_whole)? {
            Fate::Survived => {
                Fate::Void("in a copy of the project, breaking the code does not show".into())
            }
            Fate::Late => Fate::Late,
            _ => return Ok(()),
        };
        for probe in self.bench.probes.iter_mut().filter(|it| survives(it)) {
            probe.fate = fate.clone();
        }
        Ok(())
    }

    fn try_texts(
        &mut self,
        texts: &Texts,
        is_chosen: impl Fn(&stage::Stage<'a>) -> bool,
    ) -> Result<Fate> {
        let mut fate = Fate::Survived;
        let mut chosen: Vec<_> =
            (0..self.bench.stages.len()).filter(|it| is_chosen(&self.bench.stages[*it])).collect();
        chosen.sort_by_key(|it| self.bench.stages[*it].is_whole());
        for at in chosen {
            let Some(unaltered) = self.unaltered(at)? else { return Ok(Fate::Late) };
            let stage = &self.bench.stages[at];
            if stage.is_whole()
                && let Some(why) = stage.gap(&unaltered)
            {
                fate = Fate::Void(why);
            }
            if !stage.is_sound(&unaltered) {
                continue;
            }
            self.bench.cell.write(texts.clone())?;
            let Some(trial) = self.bench.run(at, self.patience())? else { return Ok(Fate::Late) };
            match stage::catch(&trial.run, &unaltered) {
                Some(catch) if stage::has_run(&trial, &unaltered) => {
                    return Ok(Fate::Caught(catch));
                }
                Some(_) => return Ok(Fate::Unbuilt),
                None => {}
            }
        }
        Ok(fate)
    }

    fn unaltered(&mut self, stage: usize) -> Result<Option<Run>> {
        if !self.unaltered.contains_key(&stage) {
            self.bench.cell.write(weave::fixed(self.bench.places, &[]))?;
            let trial = self.bench.run(stage, Patience::Endless)?;
            if let Some(trial) = trial {
                self.unaltered.insert(stage, trial.run);
            }
        }
        Ok(self.unaltered.get(&stage).cloned())
    }

    fn patience(&self) -> Patience {
        let slowest = self.unaltered.values().filter_map(|it| it.took).max();
        Patience::FromStart(slowest.unwrap_or_default() * PATIENCE + SLACK)
    }
}
