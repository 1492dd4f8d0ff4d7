//! Which runs the old tests take, and in what order.

use std::collections::BTreeSet;

use super::{
    Hearing, graft,
    lineage::{Case, Pair},
    rerun::{self, Bench, Picks, Rerun},
    sightings::{Files, Sightings},
};
use crate::{
    base::{RelPath, Result, blob},
    checks::findings::Tried,
    ecosystem::{
        files, identity,
        outcome::{Outcome, Reach},
        pick::Pick,
        roles,
        suites::Purpose,
        syntax::Source,
    },
    snapshot::version::Contents,
};

impl Hearing<'_> {
    pub(super) fn run_all(&self, seen: &mut Sightings) -> Result<()> {
        let has_stake = |tried: &&Tried| {
            let bears = |file: &RelPath| {
                file.is_within(&tried.suite.dir) || tried.suite.dir.is_within(&file.parent())
            };
            let has_result = !matches!(tried.run.outcome(), Outcome::Broken | Outcome::TimedOut);
            has_result && self.scope.causes.iter().any(bears)
        };
        let (mut tests, mut quality): (Vec<_>, Vec<_>) = self
            .inquiry
            .tried
            .iter()
            .filter(has_stake)
            .partition(|it| it.suite.purpose == Purpose::Tests);
        quality.retain(|_| !self.scope.old_settings.is_empty());
        if tests.is_empty() && quality.is_empty() {
            return Ok(());
        }
        let bench = Bench::new(self.inquiry)?;
        let picks = self.picks(&tests);
        if let Some(picks) = &picks {
            let language = |pick: &Pick| files::language_of(&pick.file);
            let is_one_language =
                picks.old.iter().all(|it| language(it) == language(&picks.old[0]));
            if is_one_language && tests.iter().any(|it| bench.can_narrow(it, picks)) {
                tests.retain(|it| bench.can_narrow(it, picks));
            }
        }
        let mut old = self.scope.old_tests.clone();
        old.extend(self.scope.old_settings.clone());
        for tried in quality.into_iter().chain(tests) {
            // A command that the change has brought in has no old result.
            let Some(dropped) = bench.dropped_programs(tried, &old)? else { continue };
            let is_in_doubt = tried.suite.purpose == Purpose::Quality || {
                let rerun = self.run(&bench, tried, &old, picks.as_ref(), seen)?;
                rerun.has_complaint()
                    && (rerun.old.tests.reach != Reach::Unknown || !dropped.is_empty())
            };
            self.run_old_settings(&bench, tried, is_in_doubt, seen)?;
        }
        Ok(())
    }

    /// The present tests under the old settings. Old tests may well miss a coverage threshold or
    /// upset a checker, so only this run can blame the settings. It also runs the new tests that the
    /// settings now leave out.
    fn run_old_settings(
        &self,
        bench: &Bench,
        tried: &Tried,
        is_in_doubt: bool,
        seen: &mut Sightings,
    ) -> Result<()> {
        let mut settings = self.scope.old_settings.clone();
        let hooks = self.scope.old_tests.iter().filter(|it| roles::is_loaded_unasked(it.0));
        settings.extend(hooks.map(|(file, old)| (file.clone(), old.clone())));
        let running = rerun::identities(&tried.run);
        let is_left_out =
            |new: &Case| !new.test.is_skipped && !running.iter().any(|id| new.fit(id).is_some());
        let leaves_out_new =
            !tried.run.tests.passed.is_empty() && self.lineage.added.iter().any(is_left_out);
        if !settings.is_empty() && (is_in_doubt || leaves_out_new) {
            let rerun = bench.rerun(tried, &settings, None)?;
            self.note_settings(&rerun, is_in_doubt, seen);
        }
        Ok(())
    }

    /// Returns the run with the old files as they were.
    fn run<'t>(
        &self,
        bench: &Bench<'t>,
        tried: &'t Tried,
        old: &Contents,
        picks: Option<&Picks>,
        seen: &mut Sightings,
    ) -> Result<Rerun<'t>> {
        let mut rerun = bench.rerun(tried, old, picks)?;
        if self.may_be_chance(&rerun) {
            let again = bench.again(&rerun, old)?;
            rerun.failures.retain(|id, _| again.tests.failures.contains_key(id));
        }
        if self.note(&rerun, Files::Old, seen) {
            return Ok(rerun);
        }
        let mut grafts = graft::of(self.change, self.lineage, self.scope);
        // The old settings may be what keeps the runner from starting.
        if !rerun.ran_no_runner() {
            grafts.extend(self.scope.old_settings.clone());
        }
        let picks = picks.map(|it| Picks { old: it.now.clone(), now: it.now.clone() });
        if !grafts.is_empty() && grafts != *old {
            self.note(&bench.rerun(tried, &grafts, picks.as_ref())?, Files::Grafted, seen);
        }
        Ok(rerun)
    }

    /// `None` if the whole suites are to run.
    fn picks(&self, tests: &[&Tried]) -> Option<Picks> {
        let old = self.scope.picks()?;
        let is_picked = |file: &RelPath, name: &String| {
            old.iter()
                .any(|it| it.file == *file && (it.tests.is_empty() || it.tests.contains(name)))
        };
        let pairs =
            self.lineage.pairs.iter().filter(|it| is_picked(it.old.file, &it.old.test.name));
        let named = pairs
            .filter_map(|it| it.now.as_ref())
            .map(|it| Pick { file: it.file.clone(), tests: [it.test.name.clone()].into() });
        let whole = old
            .iter()
            .filter(|it| it.tests.is_empty() && it.file.under(self.change.root.dir()).is_file());
        let picks = Picks { now: named.chain(whole.cloned()).collect(), old };
        self.are_in_suite(&picks, tests).then_some(picks)
    }

    /// A runner that is handed a file runs it, even one that its suite leaves out.
    fn are_in_suite(&self, picks: &Picks, tests: &[&Tried]) -> bool {
        let root = self.change.root.dir();
        let files: BTreeSet<_> = picks.old.iter().chain(&picks.now).map(|it| &it.file).collect();
        let (present, deleted): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| it.under(root).is_file());
        if tests.iter().all(|it| it.run.tests.passed.is_empty()) {
            return deleted.is_empty() && !self.lineage.pairs.iter().any(Pair::is_moved);
        }
        let running: Vec<_> = tests.iter().flat_map(|it| rerun::identities(&it.run)).collect();
        let runs = |file: &&RelPath| {
            let source = blob::content(&file.under(root)).and_then(|it| Source::parse(file, &it));
            let mut own = source.iter().flat_map(|it| &it.outline.tests);
            own.any(|test| running.iter().any(|id| identity::fit(id, file, test).is_some()))
        };
        !present.is_empty() && present.iter().all(runs)
    }
}
