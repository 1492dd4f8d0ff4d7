//! A task's moves short of closing: start, block, unblock, drop.

use super::{
    Plan, context,
    fact::{Fact, Needs},
    fold::{Life, Progress},
    gate::Watcher,
    id::TaskId,
    terms, work,
};
use crate::{
    base::{Error, Result, log},
    host,
    snapshot::routes::Routes,
};

/// Returns what the task's context steps gave. Starting it again only repeats those.
pub(crate) fn start(plan: &mut Plan, id: &TaskId, watcher: Watcher) -> Result<String> {
    let task = plan.task(id)?.clone();
    refuse_if_closed(plan, id)?;
    let refuse = |why: String, help: String| {
        Err(Error::refused(format!("task {id} cannot start: {why}")).help(help))
    };
    if plan.state().life == Life::Active
        && let Some(objection) = terms::objection(plan, &task)
    {
        return refuse(objection, terms::how_to_get_approval(plan));
    }
    if let earlier @ [first, ..] = &plan.waits_for(&task)[..] {
        return refuse(
            format!("it comes after {}", earlier.join(", ")),
            format!("piton task start {} {first}", plan.id),
        );
    }
    if let Progress::Blocked { needs, why, .. } = plan.progress(id) {
        return refuse(
            format!("it is blocked (needs {needs}): {why}"),
            format!("piton task unblock {} {id}", plan.id),
        );
    }
    plan.take_up()?;
    let context = context::gather(plan, &task, watcher)?;
    if *plan.progress(id) == Progress::Todo {
        let base = work::note_start(plan, &task)?;
        plan.record(Fact::Started { task: id.clone(), base })?;
    }
    Ok(context)
}

/// Starts the first task that is ready, unless one is in progress or others share the work.
/// Returns it with its context.
pub(crate) fn start_next(plan: &mut Plan, watcher: Watcher) -> Option<(TaskId, String)> {
    let is_busy = plan.state().tasks.values().any(|task| task.progress == Progress::Doing);
    let is_shared = host::in_engine_session() || Routes::into_worktree(&plan.space.root).is_some();
    if is_busy || is_shared {
        return None;
    }
    let id = plan.ready().next()?.id.clone();
    // `task start` tells why it cannot, and is the next step then.
    let context = log::ok("start the next task", start(plan, &id, watcher))?;
    Some((id, context))
}

pub(super) fn refuse_if_closed(plan: &Plan, id: &TaskId) -> Result<()> {
    plan.refuse_if_over()?;
    let status = plan.status(plan.task(id)?);
    if plan.progress(id).is_open() {
        Ok(())
    } else {
        Err(Error::refused(format!("task {id} is {status}"))
            .help(format!("to do it again: piton plan reopen {} execute --task {id}", plan.id)))
    }
}

pub(crate) fn block(plan: &mut Plan, id: &TaskId, needs: Needs, why: &str) -> Result<()> {
    refuse_if_closed(plan, id)?;
    plan.record(Fact::Blocked { task: id.clone(), needs, why: plan.space.for_record(why) })
        .map(drop)
}

pub(crate) fn unblock(plan: &mut Plan, id: &TaskId) -> Result<()> {
    plan.task(id)?;
    if !matches!(plan.progress(id), Progress::Blocked { .. }) {
        return Err(Error::refused(format!("task {id} is not blocked"))
            .help(format!("piton status {}", plan.id)));
    }
    plan.record(Fact::Unblocked { task: id.clone() }).map(drop)
}

/// The user sees what was dropped, and why, before the plan can close.
pub(crate) fn give_up(plan: &mut Plan, id: &TaskId, why: &str) -> Result<()> {
    refuse_if_closed(plan, id)?;
    plan.record(Fact::Dropped { task: id.clone(), why: plan.space.for_record(why) }).map(drop)
}
