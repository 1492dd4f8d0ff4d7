//! "Look here": all that a reader should weigh before believing that a plan is done.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Plan, evidence,
    fact::{Basis, Fact, Looked, Terms, Vouched},
    fold::{Life, Progress, State},
    moments, scope, scrutiny, span, terms,
    verdict::{self, Checker, Standing},
};
use crate::{
    base::{Result, words},
    snapshot::{baseline::Start, tree::Tree},
    state::{event::Event, journal::Fold},
};

/// The weightiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// A failed or stale one.
    Verdict,
    Unanswered,
    Answered,
    Unplanned,
    Override,
    Dropped,
    Amended,
    Note,
    NotVerified,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Concern {
    pub kind: Kind,
    /// Names stand in backticks.
    pub text: String,
    pub place: Option<String>,
    /// The agent's.
    pub answer: Option<String>,
}

fn concern(kind: Kind, text: String) -> Concern {
    Concern { kind, text, place: None, answer: None }
}

impl From<Looked> for Concern {
    fn from(Looked { text, place, answer, is_open }: Looked) -> Self {
        let kind = match (is_open, &answer) {
            (true, _) => Kind::Unanswered,
            (_, Some(_)) => Kind::Answered,
            (_, None) => Kind::Note,
        };
        Self { kind, text, place, answer }
    }
}

/// It runs nothing. `fork` is the commit that the branch left, if its other changes count too.
pub(crate) fn of(plan: &Plan, fork: Option<&str>) -> Result<Vec<Concern>> {
    let events = plan.history()?.events;
    let last = span::last_examination(plan)?;
    let mut looked = plan.state().looked.clone();
    let mut unplanned = Vec::new();
    if let Some(last) = last.filter(|it| span::code_stamp(plan).is_ok_and(|now| now == it.code)) {
        looked.extend(last.looked.into_iter().filter(|it| it.is_open));
        unplanned = last.unplanned;
    }
    if !plan.state().life.is_over() {
        let beginning = span::beginning(plan)?;
        unplanned = beginning.iter().flat_map(|it| span::unplanned(plan, it)).collect();
        let fork = fork
            .map(|it| moments::since(plan, &Tree::at(Some(it.to_owned())), &|_| true))
            .transpose()?;
        for start in beginning.iter().chain(&fork) {
            let mut open = unjudged(plan, start);
            open.retain(|it| looked.iter().all(|known| known.text != it.text));
            looked.extend(open);
        }
    }
    let mut all = on_verdicts(plan, &events)?;
    all.extend(looked.into_iter().map(Concern::from));
    if !unplanned.is_empty() {
        let names: Vec<_> = unplanned.iter().map(|it| format!("`{it}`")).collect();
        all.push(concern(
            Kind::Unplanned,
            format!("Unplanned, as no task lists it: {}", words::some_of(&names, 20)),
        ));
    }
    all.extend(on_tasks(plan, &events));
    all.extend(on_amendments(plan, &events));
    all.sort_by_key(|it| it.kind);
    Ok(all)
}

/// What the text shows in the files that no closing vouches for.
fn unjudged(plan: &Plan, start: &Start) -> Vec<Looked> {
    let mut vouched = BTreeSet::new();
    for task in &plan.intent.tasks {
        if let Progress::Done { vouched: Vouched { files, .. }, command: Some(_) } =
            plan.progress(&task.id)
        {
            let drifted = scope::drifted(plan, files);
            vouched.extend(files.keys().filter(|it| !drifted.contains_key(*it)));
        }
    }
    let findings = scrutiny::findings_since(plan, start);
    let open =
        findings.open().filter(|it| it.file.as_ref().is_none_or(|file| !vouched.contains(file)));
    open.map(|it| scrutiny::as_looked(plan, it, None)).collect()
}

fn on_verdicts(plan: &Plan, events: &[Event<Fact>]) -> Result<Vec<Concern>> {
    let accepted = if plan.state().life == Life::Closed { " The user accepted that." } else { "" };
    let mut all = Vec::new();
    let mut missing = Vec::new();
    for (by, standing) in verdict::latest(plan)? {
        let Some(latest) = plan.state().verdicts.get(&by) else {
            missing.push(by.to_string());
            continue;
        };
        let subject = if by == Checker::Challenger { "plan" } else { "code" };
        let failed_on_the_same = |event: &Event<Fact>| match &event.fact {
            Fact::Judged(it) => it.by == by && !it.passed && it.about == latest.about,
            _ => false,
        };
        all.extend(match standing {
            Standing::Failed => Some(concern(
                Kind::Verdict,
                format!("The {by}'s verdict is a fail: \"{}\".{accepted}", latest.said),
            )),
            Standing::Stale => Some(concern(
                Kind::Verdict,
                format!(
                    "The {by}'s verdict is stale: the {subject} changed after it passed.{accepted}"
                ),
            )),
            _ if events.iter().any(failed_on_the_same) => Some(concern(
                Kind::Note,
                format!("The {by} failed this same {subject} before it passed it"),
            )),
            _ => None,
        });
    }
    if !missing.is_empty() {
        all.push(concern(Kind::NotVerified, format!("Not verified by: {}", missing.join(", "))));
    }
    Ok(all)
}

fn on_tasks(plan: &Plan, events: &[Event<Fact>]) -> Vec<Concern> {
    let mut all = Vec::new();
    for it in evidence::of(plan, events) {
        let id = &it.task.id;
        all.extend(match (plan.progress(id), it.closing.map(|it| &it.basis)) {
            (Progress::Dropped { why }, _) => {
                Some(concern(Kind::Dropped, format!("Task {id} was dropped: {why}")))
            }
            (_, Some(Basis::Override { why })) => Some(concern(
                Kind::Override,
                format!("Task {id} was closed without evidence: {why}"),
            )),
            _ => None,
        });
    }
    all
}

fn on_amendments(plan: &Plan, events: &[Event<Fact>]) -> Vec<Concern> {
    let mut approvals = events.iter().filter(|it| matches!(it.fact, Fact::Approved { .. }));
    let Some(first) = approvals.next() else { return Vec::new() };
    let mut state = State::default();
    state.apply(first);
    let mut amended = BTreeSet::new();
    for event in approvals {
        if let Fact::Approved { terms, .. } = &event.fact {
            amended.extend(differences(&state.approved, terms));
        }
        state.apply(event);
    }
    let objections = plan.intent.tasks.iter().filter_map(|task| terms::objection(plan, task));
    let removed = terms::removed_tasks(plan).into_iter().map(|id| format!("task {id} was removed"));
    let unapproved: BTreeSet<_> = objections.chain(removed).collect();

    let lists = [
        ("Changed after the first approval", amended, 20),
        ("Changed after approval, and not approved", unapproved, 5),
    ];
    let mut all = Vec::new();
    for (heading, parts, most) in lists {
        if !parts.is_empty() {
            let parts = words::some_of(&parts.iter().collect::<Vec<_>>(), most);
            all.push(concern(Kind::Amended, format!("{heading}: {parts}")));
        }
    }
    all
}

/// The parts of `terms` that were not approved so `before`.
fn differences(before: &Terms, terms: &Terms) -> Vec<String> {
    let mut parts = Vec::new();
    if terms.aim.is_some() && terms.aim != before.aim {
        parts.push("the aim".to_owned());
    }
    let tasks = terms.tasks.iter().filter(|(id, it)| before.tasks.get(*id) != Some(it));
    parts.extend(tasks.map(|(id, _)| format!("task {id}")));
    let gates = terms.gates.iter().filter(|(id, it)| before.gates.get(*id) != Some(it));
    parts.extend(gates.map(|(id, _)| format!("gate {id}")));
    parts.extend(terms.removed.iter().map(|id| format!("task {id} (removed)")));
    parts
}

impl std::fmt::Display for Concern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)?;
        self.place.iter().try_for_each(|place| write!(f, " ({place})"))?;
        self.answer.iter().try_for_each(|answer| write!(f, ". The agent's answer: {answer}"))
    }
}
