//! The user's approval, wherever it was typed.

use super::{approval, fact::ApprovedBy, id::PlanId, shelf};
use crate::{
    base::Result,
    state::{Workspace, approved},
};

/// Grants what waits: a plan's request, or else the project's checks. Returns the plan, if it was
/// one, and what the approval covered.
pub(crate) fn give(
    space: &Workspace,
    subject: Option<&PlanId>,
    by: ApprovedBy,
) -> Result<(Option<PlanId>, String)> {
    let approved = space.approved_commands()?;
    let names_checks = subject.is_some_and(|it| {
        &**it == approved::SUBJECT && shelf::live_ids(space).is_ok_and(|ids| !ids.contains(it))
    });
    if !approved.waiting().is_empty()
        && (names_checks || subject.is_none() && !approval::is_awaited(space)?)
    {
        return Ok((None, approved.grant_waiting()?));
    }
    approval::approve(space, subject.filter(|_| !names_checks), by)
        .map(|(id, shown)| (Some(id), shown))
}
