//! The old tests on the new code, and the tests that no longer run.
//!
//! [`lineage`] pairs old tests with present ones, and [`scope`] says which could have been altered.
//! [`rerun`] runs those, [`sightings`] reads the runs, and [`fates`] says what counts.

mod demands;
mod examples;
mod fates;
mod graft;
mod lineage;
mod lines;
mod own;
mod rerun;
mod scope;
mod shapes;
mod sightings;

use std::collections::BTreeSet;

pub use lineage::Lineage;
use lineage::Pair;
use own::Own;
pub use rerun::{Bench, Picks, Rerun};
use scope::Scope;
use sightings::{Files, Sightings};

use super::{Findings, Inquiry, Tried};
use crate::{
    base::{RelPath, Result, blob, words},
    checks::change::Change,
    ecosystem::{
        files, identity,
        outcome::Outcome,
        pick::Pick,
        roles::{self, Role},
        suites::Purpose,
        syntax::Source,
    },
    snapshot::{baseline::Start, version::Contents},
};

struct Hearing<'a> {
    inquiry: &'a Inquiry<'a>,
    change: &'a Change<'a>,
    lineage: &'a Lineage<'a>,
    scope: &'a Scope,
}

pub fn of(inquiry: &Inquiry, change: &Change) -> Findings {
    let mut findings = hear(inquiry, change, None);
    let was_a_test = |file: &&RelPath| {
        matches!(roles::of(file), Role::Tests | Role::Settings)
            && change.start.originals[*file].is_some()
    };
    if let unread @ [_, ..] = &Vec::from_iter(change.unread.iter().filter(was_a_test))[..] {
        let files = words::some_of(unread, 3);
        findings
            .unchecked
            .push(format!("what became of {files}: too large, too many, or not kept"));
    }
    let may_check = |it: &&Start| {
        it.originals != inquiry.start.originals
            && it.originals.keys().any(|it| roles::may_check(it))
    };
    if let Some(witnessed) =
        inquiry.witnessed.filter(may_check).filter(|_| !inquiry.tried.is_empty())
    {
        let lately = Change::of(change.root, witnessed);
        let own = Own::of(change, &lately);
        if !own.is_empty() {
            findings.add_news(hear(inquiry, &lately, Some(&own)));
        }
    }
    findings
}

/// With `own`, only those tests are heard, and only if they fail: the work is free to take them out.
fn hear(inquiry: &Inquiry, change: &Change, own: Option<&Own>) -> Findings {
    let mut lineage = Lineage::of(change);
    let mut scope = Scope::of(change, &lineage, inquiry.tried);
    if let Some(own) = own {
        scope.keep_to(own);
    }
    if scope.causes.is_empty() {
        return Findings::default();
    }
    lineage.deepen(change);
    let hearing = Hearing { inquiry, change, lineage: &lineage, scope: &scope };
    let (mut seen, mut findings) = (Sightings::default(), Findings::default());
    if let Err(error) = hearing.run_all(&mut seen) {
        findings.unchecked.push(format!("the old tests on the new code: {}", error.brief()));
    }
    findings.unchecked.append(&mut seen.unchecked);
    findings.list = hearing.failing(&seen);
    match own {
        Some(own) => findings.list.retain(|it| own.is_subject_of(it)),
        None => findings.list.extend(hearing.lost(&seen)),
    }
    findings
}

impl Hearing<'_> {
    fn run_all(&self, seen: &mut Sightings) -> Result<()> {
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
        let (bench, picks) = (Bench::new(self.inquiry)?, self.picks(&tests));
        if let Some(picks) = &picks {
            let language = |pick: &Pick| files::language_of(&pick.file);
            let is_one_language =
                picks.old.iter().all(|it| language(it) == language(&picks.old[0]));
            if is_one_language && tests.iter().any(|it| bench.can_narrow(it, picks)) {
                tests.retain(|it| bench.can_narrow(it, picks));
            }
        }
        // A command that the change has brought in has no old result.
        let mut old = self.scope.old_tests.clone();
        old.extend(self.scope.old_settings.clone());
        for commands in [&mut tests, &mut quality] {
            commands.retain(|it| bench.had(it, &old).unwrap_or(true));
        }
        for tried in quality {
            self.note_checker(&bench.rerun(tried, &self.scope.old_settings, None)?, seen);
        }
        tests.into_iter().try_for_each(|tried| self.run(&bench, tried, &old, picks.as_ref(), seen))
    }

    fn run(
        &self,
        bench: &Bench,
        tried: &Tried,
        old: &Contents,
        picks: Option<&Picks>,
        seen: &mut Sightings,
    ) -> Result<()> {
        let mut rerun = bench.rerun(tried, old, picks)?;
        if self.may_be_chance(&rerun) {
            let again = bench.again(&rerun, old)?;
            rerun.failures.retain(|id, _| again.tests.failures.contains_key(id));
        }
        if self.note(&rerun, Files::Old, seen) {
            return Ok(());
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
        Ok(())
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
        let files = BTreeSet::from_iter(picks.old.iter().chain(&picks.now).map(|it| &it.file));
        let (present, deleted): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|it| it.under(root).is_file());
        if tests.iter().all(|it| it.run.tests.passed.is_empty()) {
            return deleted.is_empty() && !self.lineage.pairs.iter().any(Pair::is_moved);
        }
        let running = Vec::from_iter(tests.iter().flat_map(|it| rerun::identities(&it.run)));
        let runs = |file: &&RelPath| {
            let source = blob::content(&file.under(root)).and_then(|it| Source::parse(file, &it));
            let mut own = source.iter().flat_map(|it| &it.outline.tests);
            own.any(|test| running.iter().any(|id| identity::fit(id, file, test).is_some()))
        };
        !present.is_empty() && present.iter().all(runs)
    }
}
