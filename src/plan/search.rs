//! Searches what every plan, open or closed, says.

use jiff::Timestamp;
use serde::Serialize;

use super::{
    Plan,
    fact::{Basis, Fact},
    id::PlanId,
    prose::Section,
    shelf,
};
use crate::{
    base::{Error, Result},
    state::Workspace,
};

#[derive(Debug, Serialize)]
pub(crate) struct Passage {
    pub plan: PlanId,
    pub kind: &'static str,
    pub at: Option<Timestamp>,
    pub text: String,
}

impl Fact {
    /// What a user or an agent wrote in it, with a label.
    pub fn words(&self) -> Option<(&'static str, String)> {
        let with = |text: &str, label: &str, more: &Option<String>| {
            more.iter().fold(text.to_owned(), |text, it| format!("{text} ({label}: {it})"))
        };
        Some(match self {
            Self::Logged { what, next, .. } => ("log", with(what, "next", next)),
            Self::Learned { what } => ("learned", what.clone()),
            Self::Decided { what, why } => ("decided", with(what, "why", why)),
            Self::Confirmed { section, said, .. } => ("confirmed", format!("{section}: {said}")),
            Self::Judged(it) => ("verdict", format!("{}: {}", it.by, it.said)),
            Self::Blocked { task, why, .. } => ("blocked", format!("{task}: {why}")),
            Self::Dropped { task, why } => ("dropped", format!("{task}: {why}")),
            Self::Abandoned { why, .. } => ("abandoned", why.clone()),
            Self::Paused { why } => ("paused", why.clone()?),
            Self::Reopened { why, .. } => ("reopened", why.clone()?),
            Self::Done { closing, .. } => {
                let why =
                    if let Basis::Override { why } = &closing.basis { Some(why) } else { None };
                let said: Vec<_> = closing
                    .what
                    .iter()
                    .chain(why)
                    .chain(closing.answers.values())
                    .map(String::as_str)
                    .collect();
                ("done", format!("{}: {}", closing.task, said.join(" / ")))
            }
            _ => return None,
        })
    }
}

pub(crate) fn passages(plan: &Plan) -> Result<Vec<Passage>> {
    let passage = |kind, at, text: String| Passage { plan: plan.id.clone(), kind, at, text };
    let mut all = vec![passage("title", None, plan.intent.title.clone())];
    let paragraphs = Section::ALL
        .iter()
        .filter_map(|&section| plan.prose.get(section))
        .flat_map(|text| text.split("\n\n"));
    all.extend(paragraphs.map(|text| passage("plan", None, text.to_owned())));
    all.extend(
        plan.intent
            .tasks
            .iter()
            .map(|task| passage("task", None, format!("{}: {}", task.id, task.title))),
    );
    let events = plan.history()?.events;
    all.extend(events.iter().filter_map(|event| {
        event.fact.words().map(|(kind, text)| passage(kind, Some(event.at), text))
    }));
    Ok(all)
}

/// The passages that hold every word, newest first, and the plans that could not be read.
pub(crate) fn search(space: &Workspace, query: &str) -> Result<(Vec<Passage>, Vec<Error>)> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    let mut broken = Vec::new();
    for id in shelf::all_ids(space)? {
        match Plan::open(space, &id).and_then(|plan| passages(&plan)) {
            Ok(passages) => found.extend(passages),
            Err(error) => broken.push(error),
        }
    }
    found.retain(|passage| {
        let text = passage.text.to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    });
    found.sort_by_key(|passage| std::cmp::Reverse(passage.at));
    Ok((found, broken))
}

/// What was decided in every plan that was not abandoned.
pub(crate) fn decisions(space: &Workspace) -> Result<Vec<(PlanId, String)>> {
    let plans = shelf::all_ids(space)?.into_iter().filter_map(|id| Plan::open(space, &id).ok());
    let mut plans: Vec<_> =
        plans.filter(|plan| plan.state().life != super::fold::Life::Abandoned).collect();
    plans.sort_by_key(|plan| plan.state().touched_at);
    Ok(plans
        .iter()
        .flat_map(|plan| plan.state().decisions.iter().map(|text| (plan.id.clone(), text.clone())))
        .collect())
}
