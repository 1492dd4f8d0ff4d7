//! A task's moves short of closing: start, block, unblock, drop.

use super::{
    Plan,
    fact::{Fact, Needs, Request},
    fold::{Life, Progress},
    gate::Watcher,
    id::TaskId,
};
use crate::{
    base::{Error, Result, log},
    host,
    snapshot::routes::Routes,
};

impl Plan<'_> {
    /// Returns what the task's context steps gave. Starting it again only repeats those.
    pub(crate) fn start(&mut self, id: &TaskId, watcher: Watcher) -> Result<String> {
        let (plan, task) = (self.id.clone(), self.task(id)?.clone());
        self.refuse_if_closed(id)?;
        let refuse = |why: String, help: String| {
            Err(Error::refused(format!("task {id} cannot start: {why}")).help(help))
        };
        if let Some(objection) = self.objection(&task).filter(|_| self.state().life == Life::Active)
        {
            return refuse(objection, self.how_to_get_approval());
        }
        if let [first, ..] = self.waits_for(&task)[..] {
            return refuse(
                format!("it comes after {}", self.waits_for(&task).join(", ")),
                format!("piton task start {plan} {first}"),
            );
        }
        if let Progress::Blocked { needs, why, .. } = self.progress(id) {
            return refuse(
                format!("it is blocked (needs {needs}): {why}"),
                format!("piton task unblock {plan} {id}"),
            );
        }
        self.take_up()?;
        let context = self.gather_context(&task, watcher)?;
        if *self.progress(id) == Progress::Todo {
            let base = self.note_start(&task)?;
            self.record(Fact::Started { task: id.clone(), base })?;
        }
        Ok(context)
    }

    /// Starts the first task that is ready, unless one is in progress or others share the work.
    /// Returns it with its context.
    pub(crate) fn start_next(&mut self, watcher: Watcher) -> Option<(TaskId, String)> {
        let is_busy = self.state().tasks.values().any(|task| task.progress == Progress::Doing);
        let is_shared =
            host::in_engine_session() || Routes::into_worktree(&self.space.root).is_some();
        let id = self.ready().next().filter(|_| !is_busy && !is_shared)?.id.clone();
        // `task start` tells why it cannot, and is the next step then.
        let context = log::ok("start the next task", self.start(&id, watcher))?;
        Some((id, context))
    }

    pub(super) fn how_to_get_approval(&self) -> String {
        if self.awaits_approval() {
            format!("wait for the user to type: {}", host::how_to_approve(&self.id))
        } else {
            format!("piton plan propose {}", self.id)
        }
    }

    /// Whether a proposal is before the user, and still reads as it did.
    pub(super) fn awaits_approval(&self) -> bool {
        let Some(Request::Approval { terms }) = &self.state().pending else { return false };
        self.unchanged(terms) == *terms
    }

    pub(super) fn refuse_if_closed(&self, id: &TaskId) -> Result<()> {
        self.refuse_if_over()?;
        let status = self.status(self.task(id)?);
        if self.progress(id).is_open() {
            Ok(())
        } else {
            Err(Error::refused(format!("task {id} is {status}"))
                .help(format!("to do it again: piton plan reopen {} execute --task {id}", self.id)))
        }
    }

    pub(crate) fn block(&mut self, id: &TaskId, needs: Needs, why: &str) -> Result<()> {
        self.refuse_if_closed(id)?;
        self.record(Fact::Blocked { task: id.clone(), needs, why: self.space.for_record(why) })
            .map(drop)
    }

    pub(crate) fn unblock(&mut self, id: &TaskId) -> Result<()> {
        self.task(id)?;
        if !matches!(self.progress(id), Progress::Blocked { .. }) {
            return Err(Error::refused(format!("task {id} is not blocked"))
                .help(format!("piton status {}", self.id)));
        }
        self.record(Fact::Unblocked { task: id.clone() }).map(drop)
    }

    /// The user sees what was dropped, and why, before the plan can close.
    pub(crate) fn drop_task(&mut self, id: &TaskId, why: &str) -> Result<()> {
        self.refuse_if_closed(id)?;
        self.record(Fact::Dropped { task: id.clone(), why: self.space.for_record(why) }).map(drop)
    }
}
