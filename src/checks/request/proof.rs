//! A branch's new tests on the base's code: one that fails there went from red to green.

use std::collections::BTreeSet;

use serde::Serialize;

use super::known::Known;
use crate::{
    base::{Error, RelPath, Result},
    checks::{
        change::Change,
        compare::soundness::RUBBISH,
        findings::{
            Findings, Inquiry, Tried,
            old_tests::{Bench, Picks, Rerun},
        },
    },
    ecosystem::{
        files,
        outcome::{self, Failure, Outcome, Source},
        pick::Pick,
        roles::Role,
        suites::Purpose,
    },
    snapshot::version::{Content, Contents, Form},
};

#[derive(Debug, Serialize)]
pub(crate) struct NewTest {
    pub name: String,
    pub file: RelPath,
    pub line: usize,
    #[serde(flatten)]
    pub on_base: OnBase,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "on_base", content = "why", rename_all = "kebab-case")]
pub(crate) enum OnBase {
    Fails,
    /// It does not build or load there, so no assertion was seen to fail.
    LacksName,
    Passes,
    Unknown(String),
}

impl NewTest {
    /// A missing name says little by itself, so it counts only if the probes hold the new code.
    pub(crate) fn is_proof(&self, findings: &Findings) -> bool {
        self.on_base == OnBase::Fails || self.on_base == OnBase::LacksName && findings.is_held()
    }
}

pub(super) fn of(inquiry: &Inquiry, change: &Change) -> Vec<NewTest> {
    let mut due = Known::added(change, inquiry.tried);
    let mut done = Vec::new();
    let mut old = change.old_code();
    // An inline test in a new file has no place in the old code.
    for edit in change.edits.iter().filter(|it| it.before.is_none()) {
        old.entry(edit.file.clone()).and_modify(|it| *it = None);
    }
    for tried in inquiry.tried.iter().filter(|it| it.suite.purpose == Purpose::Tests) {
        let own: Vec<_> = due.extract_if(.., |it| it.passes_in(tried)).collect();
        let (homeless, own): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|it| old.get(&it.file) == Some(&None));
        done.extend(homeless.into_iter().map(|it| told(it, OnBase::LacksName)));
        let unknown = |error: Error| vec![OnBase::Unknown(error.brief()); own.len()];
        let results = results(inquiry, change, tried, &old, &own).unwrap_or_else(unknown);
        done.extend(own.into_iter().zip(results).map(|(test, result)| told(test, result)));
    }
    let unseen = OnBase::Unknown("not seen to pass on the branch".into());
    done.extend(due.into_iter().map(|it| told(it, unseen.clone())));
    done.sort_by(|a, b| (&a.on_base, &a.file, a.line).cmp(&(&b.on_base, &b.file, b.line)));
    done
}

fn told(known: Known, on_base: OnBase) -> NewTest {
    NewTest { name: known.name, file: known.file, line: known.line, on_base }
}

fn results(
    inquiry: &Inquiry,
    change: &Change,
    tried: &Tried,
    old: &Contents,
    tests: &[Known],
) -> Result<Vec<OnBase>> {
    if old.is_empty() && change.edits.iter().any(|it| it.role == Role::Settings) {
        return Err(Error::refused("only tests and settings have changed"));
    }
    if old.is_empty() || tests.is_empty() {
        return Ok(vec![OnBase::Passes; tests.len()]);
    }
    let bench = Bench::new(inquiry)?;
    let picks = picks(tests);
    let rerun = bench.rerun(tried, old, Some(&Picks { old: picks.clone(), now: picks }))?;
    // An installed or built version of the branch would pass in the base's place.
    let rubbish = rubbish(change);
    if rerun.old.outcome() == Outcome::Green
        && !rubbish.is_empty()
        && bench.again(&rerun, &rubbish)?.outcome() == Outcome::Green
    {
        return Err(Error::refused("breaking the changed files does not show"));
    }
    Ok(tests.iter().map(|it| result(it, &rerun)).collect())
}

fn picks(tests: &[Known]) -> Vec<Pick> {
    let pick = |file: &RelPath| {
        let own = tests.iter().filter(|it| it.file == *file);
        Pick { file: file.clone(), tests: own.map(|it| it.name.clone()).collect() }
    };
    let files: BTreeSet<_> = tests.iter().map(|it| &it.file).collect();
    files.into_iter().map(pick).collect()
}

fn rubbish(change: &Change) -> Contents {
    let sources =
        change.edits.iter().filter(|it| it.after.is_some() && files::is_behaviour(&it.file));
    let content = Content { bytes: RUBBISH.into(), form: Form::Executable };
    sources.map(|it| (it.file.clone(), Some(content.clone()))).collect()
}

fn result(test: &Known, rerun: &Rerun) -> OnBase {
    let now = &rerun.tried.run.tests;
    let old = &rerun.old.tests;
    let ids = test.among(now.passed.iter().chain(rerun.failures.keys()));
    let failures: Vec<_> = ids.iter().filter_map(|id| rerun.failures.get(*id)).collect();
    let lacks_name =
        |it: &Failure| it.source == Source::Unloaded || outcome::is_unbuilt(&it.message);
    let did_not_load = rerun.failures.values().any(|it| it.source == Source::Unloaded);
    if failures.iter().any(|it| !lacks_name(it)) {
        OnBase::Fails
    } else if !failures.is_empty() {
        OnBase::LacksName
    } else if ids.iter().any(|id| old.passed.contains(*id)) {
        OnBase::Passes
    } else if did_not_load || old.outcome == Outcome::WeakRed {
        OnBase::LacksName
    } else if now.passed.is_empty() && old.is_whole() {
        OnBase::Passes
    } else {
        OnBase::Unknown("the run there ended without a result".into())
    }
}
