//! The person's word, wherever it was typed.

use super::{consent, fact::Word, id::PlanId, shelf};
use crate::{
    base::Result,
    state::{Workspace, trust},
};

/// Grants what waits: a plan's request, or else the project's checks. Returns the plan, if it was
/// one, and what the word covered.
pub fn give(
    space: &Workspace,
    subject: Option<&PlanId>,
    by: Word,
) -> Result<(Option<PlanId>, String)> {
    let trust = space.trust()?;
    let names_checks = subject.is_some_and(|it| {
        &**it == trust::SUBJECT && shelf::live_ids(space).is_ok_and(|ids| !ids.contains(it))
    });
    if !trust.waiting().is_empty()
        && (names_checks || subject.is_none() && !consent::is_awaited(space)?)
    {
        return Ok((None, trust.grant_waiting()?));
    }
    consent::approve(space, subject.filter(|_| !names_checks), by)
        .map(|(id, shown)| (Some(id), shown))
}
