//! "Look here": all that a reader should weigh before believing that a plan is done.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    Plan,
    fact::{Basis, Fact, Looked},
    fold::{Life, Progress, State},
    verdict::{Checker, Standing},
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

impl Plan<'_> {
    /// It runs nothing. `fork` is the commit that the branch left, if its other changes count too.
    pub(crate) fn concerns(&self, fork: Option<&str>) -> Result<Vec<Concern>> {
        let ((events, _), last) = (self.history()?, self.last_examination()?);
        let mut looked = self.looked_at()?;
        let mut unplanned = Vec::new();
        if let Some(last) = last.filter(|it| self.code_stamp().is_ok_and(|now| now == it.code)) {
            looked.extend(last.looked.into_iter().filter(|it| it.is_open));
            unplanned = last.unplanned;
        }
        if !self.state().life.is_over() {
            let beginning = self.beginning()?;
            unplanned = beginning.iter().flat_map(|it| self.unplanned(it)).collect();
            let fork = fork
                .map(|it| self.start_from(Tree::at(Some(it.to_owned())), &|_| true))
                .transpose()?;
            for start in beginning.iter().chain(&fork) {
                let mut open = self.unjudged(start);
                open.retain(|it| looked.iter().all(|known| known.text != it.text));
                looked.extend(open);
            }
        }
        let mut all = self.on_verdicts(&events)?;
        all.extend(looked.into_iter().map(Concern::from));
        if !unplanned.is_empty() {
            let names: Vec<_> = unplanned.iter().map(|it| format!("`{it}`")).collect();
            all.push(concern(
                Kind::Unplanned,
                format!("Unplanned, as no task lists it: {}", words::some_of(&names, 20)),
            ));
        }
        all.extend(self.on_tasks(&events));
        all.extend(self.on_amendments(&events));
        all.sort_by_key(|it| it.kind);
        Ok(all)
    }

    /// What the text shows in the files that no closing vouches for.
    fn unjudged(&self, start: &Start) -> Vec<Looked> {
        let mut vouched = BTreeSet::new();
        for task in &self.intent.tasks {
            if let Progress::Done { files, command: Some(_) } = self.progress(&task.id) {
                let drifted = self.drifted(files);
                vouched.extend(files.keys().filter(|it| !drifted.contains_key(*it)));
            }
        }
        let findings = self.findings_since(start);
        let open = findings
            .open()
            .filter(|it| it.file.as_ref().is_none_or(|file| !vouched.contains(file)));
        open.map(|it| self.looked(it, None)).collect()
    }

    fn on_verdicts(&self, events: &[Event<Fact>]) -> Result<Vec<Concern>> {
        let accepted =
            if self.state().life == Life::Closed { " The user accepted that." } else { "" };
        let (mut all, mut missing) = (Vec::new(), Vec::new());
        for (by, standing) in self.verdicts()? {
            let Some(latest) = self.state().verdicts.get(&by) else {
                missing.push(by.to_string());
                continue;
            };
            let subject = if by == Checker::Challenger { "plan" } else { "code" };
            let failed_on_the_same = |event: &Event<Fact>| matches!(&event.fact, Fact::Judged(it) if it.by == by && !it.passed && it.about == latest.about);
            all.extend(match standing {
                Standing::Failed => Some(concern(Kind::Verdict, format!("The {by}'s verdict is a fail: \"{}\".{accepted}", latest.said))),
                Standing::Stale => Some(concern(Kind::Verdict, format!("The {by}'s verdict is stale: the {subject} changed after it passed.{accepted}"))),
                _ if events.iter().any(failed_on_the_same) => Some(concern(Kind::Note, format!("The {by} failed this same {subject} before it passed it"))),
                _ => None,
            });
        }
        all.extend((!missing.is_empty()).then(|| {
            concern(Kind::NotVerified, format!("Not verified by: {}", missing.join(", ")))
        }));
        Ok(all)
    }

    fn on_tasks(&self, events: &[Event<Fact>]) -> Vec<Concern> {
        let mut all = Vec::new();
        for it in self.evidence(events) {
            let id = &it.task.id;
            all.extend(match (self.progress(id), it.closing.map(|it| &it.basis)) {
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

    fn on_amendments(&self, events: &[Event<Fact>]) -> Vec<Concern> {
        let (mut state, mut parts) = (State::default(), BTreeSet::new());
        let mut is_first = true;
        for event in events {
            let Fact::Approved { terms, .. } = &event.fact else { continue };
            let before = &state.approved;
            if !is_first {
                parts.extend(
                    terms
                        .aim
                        .iter()
                        .filter(|it| before.aim.as_ref() != Some(it))
                        .map(|_| "the aim".to_owned()),
                );
                let tasks = terms.tasks.iter().filter(|(id, it)| before.tasks.get(*id) != Some(it));
                let gates = terms.gates.iter().filter(|(id, it)| before.gates.get(*id) != Some(it));
                parts.extend(
                    tasks
                        .map(|(id, _)| format!("task {id}"))
                        .chain(gates.map(|(id, _)| format!("gate {id}"))),
                );
                parts.extend(terms.removed.iter().map(|id| format!("task {id} (removed)")));
            }
            state.apply(event);
            is_first = false;
        }
        let again = (!parts.is_empty()).then(|| {
            format!(
                "Changed after the first approval: {}",
                words::some_of(&Vec::from_iter(parts), 20)
            )
        });
        let objections = self.intent.tasks.iter().filter_map(|task| self.objection(task));
        let removed = self.removed_tasks().into_iter().map(|id| format!("task {id} was removed"));
        let unapproved = Vec::from_iter(
            objections.chain(removed).filter(|_| !is_first).collect::<BTreeSet<_>>(),
        );
        let unapproved = (!unapproved.is_empty()).then(|| {
            format!("Changed after approval, and not approved: {}", words::some_of(&unapproved, 5))
        });
        again.into_iter().chain(unapproved).map(|text| concern(Kind::Amended, text)).collect()
    }
}

impl std::fmt::Display for Concern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)?;
        self.place.iter().try_for_each(|place| write!(f, " ({place})"))?;
        self.answer.iter().try_for_each(|answer| write!(f, ". The agent's answer: {answer}"))
    }
}
