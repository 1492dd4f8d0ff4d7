//! A plan's own moves: pausing, switching, reopening, abandoning, and its records.

use super::{
    Plan,
    approval::{self, Answer},
    archive,
    fact::{Fact, Phase, Request},
    fold::{Life, Progress},
    id::TaskId,
    shelf,
};
use crate::{
    base::{Error, Result},
    state::claim::{Claim, Grip},
};

fn noted(plan: &Plan, text: Option<&str>) -> Option<String> {
    text.map(|text| plan.space.for_record(text)).filter(|text| !text.is_empty())
}

pub(crate) fn pause(plan: &mut Plan, why: Option<&str>) -> Result<()> {
    plan.record(Fact::Paused { why: noted(plan, why) })?;
    plan.claims().release();
    Ok(())
}

pub(crate) fn resume(plan: &mut Plan) -> Result<()> {
    if plan.state().life != Life::Active {
        plan.record(Fact::Resumed)?;
    }
    shelf::focus_on(plan.space, &plan.id)
}

/// Makes this the plan that the caller works on. Returns the claim that it took over.
pub(crate) fn switch(plan: &mut Plan) -> Result<Option<Claim>> {
    resume(plan)?;
    for other in
        shelf::Shelf::load(plan.space)?.plans.iter().filter(|other| other.claims().own().is_some())
    {
        other.claims().release();
    }
    let rival = plan.claims().current();
    plan.claims().seize(Grip::Working)?;
    Ok(rival)
}

/// Sends the plan back to `phase`, and `tasks` back to the start.
pub(crate) fn reopen<'a>(
    plan: &Plan<'a>,
    phase: Phase,
    tasks: Vec<TaskId>,
    why: Option<&str>,
) -> Result<Plan<'a>> {
    tasks.iter().try_for_each(|task| plan.task(task).map(drop))?;
    if !plan.state().life.is_over() && phase > plan.phase() {
        return Err(Error::refused(format!(
            "plan {} has not reached {phase}; it is in {}",
            plan.id,
            plan.phase()
        ))
        .help(format!("piton next {}", plan.id)));
    }
    if plan.state().life.is_over() {
        // It may have been closed in another clone.
        plan.space.approved_commands()?.end_loans(&plan.id)?;
    }
    archive::thaw(plan.space, &plan.id, Fact::Reopened { phase, tasks, why: noted(plan, why) })?;
    shelf::focus_on(plan.space, &plan.id)?;
    Plan::open(plan.space, &plan.id)
}

pub(crate) fn abandon(plan: &mut Plan, why: &str) -> Result<Answer> {
    match already_over(plan, Life::Abandoned)? {
        Some(answer) => Ok(answer),
        None => approval::ask(plan, &Request::Abandon { why: plan.space.for_record(why) }),
    }
}

/// Also finishes a move into the archive that was cut short.
pub(super) fn already_over(plan: &Plan, life: Life) -> Result<Option<Answer>> {
    if plan.state().life != life {
        return plan.refuse_if_over().map(|()| None);
    }
    archive::put_away(plan)?;
    Ok(Some(Answer::Granted(format!("Plan {} is {life}.", plan.id))))
}

/// With no `task`, the entry goes to the one task in progress, if there is just one.
pub(crate) fn log_entry(
    plan: &mut Plan,
    task: Option<TaskId>,
    what: &str,
    next: Option<&str>,
) -> Result<()> {
    task.iter().try_for_each(|task| plan.task(task).map(drop))?;
    let doing: Vec<_> =
        plan.state().tasks.iter().filter(|(_, it)| it.progress == Progress::Doing).collect();
    let task = task.or_else(|| <[_; 1]>::try_from(doing).ok().map(|[(id, _)]| id.clone()));
    plan.record(Fact::Logged { task, what: plan.space.for_record(what), next: noted(plan, next) })
        .map(drop)
}

pub(crate) fn learn(plan: &mut Plan, what: &str) -> Result<()> {
    plan.record(Fact::Learned { what: plan.space.for_record(what) }).map(drop)
}

pub(crate) fn decide(plan: &mut Plan, what: &str, why: Option<&str>) -> Result<()> {
    plan.record(Fact::Decided { what: plan.space.for_record(what), why: noted(plan, why) })
        .map(drop)
}
