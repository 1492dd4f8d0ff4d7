//! What becomes of a task, by what its journal says: merged, tried again or parked.

use super::{Runner, summary::Summary};
use crate::{
    base::{Result, process::interrupt, words},
    host::Reply,
    plan::{
        Plan,
        fact::Needs,
        fold::{Life, Progress},
        id::TaskId,
        intent::{Proof, Task},
        task,
        worktrees::{self, Merged},
    },
    state::local,
};

impl Runner<'_> {
    /// Finishes what a run that was ended has left half done.
    pub(super) fn recover(&self, summary: &mut Summary) -> Result<()> {
        let plan = self.open()?;
        if plan.state().life != Life::Active {
            return Ok(());
        }
        for Task { id, .. } in &plan.intent.tasks {
            self.record_orphan(id)?;
            if !matches!(plan.progress(id), Progress::Done { .. }) {
                continue;
            }
            if worktrees::of(&plan, id).is_some() && progress_of(&plan, id)? == *plan.progress(id) {
                self.settle(id, summary)?;
            }
            self.commit(id, summary)?;
        }
        Ok(())
    }

    pub(super) fn needs_no_session(&self, task: &Task, summary: &mut Summary) -> Result<bool> {
        if task.proof == Proof::User {
            let why = "Only the user can judge it, so it is done in a session that they attend.";
            self.park(&task.id, why, summary)?;
            return Ok(true);
        }
        // An earlier run may have been ended between the session and the merge.
        self.settle(&task.id, summary)
    }

    /// False if the task is still to be done.
    pub(super) fn settle(&self, id: &TaskId, summary: &mut Summary) -> Result<bool> {
        let plan = self.open()?;
        match (progress_of(&plan, id)?, worktrees::of(&plan, id)) {
            (Progress::Todo | Progress::Doing, _) => return Ok(false),
            (Progress::Blocked { why, .. }, Some(worktree)) => {
                worktrees::open_in(&plan, &worktree, |mut plan| task::unblock(&mut plan, id))?;
                self.park(id, &why, summary)?;
            }
            (Progress::Dropped { why }, Some(_)) => {
                self.park(id, &format!("Its session wants to drop it: {why}"), summary)?;
            }
            (Progress::Blocked { why, .. } | Progress::Dropped { why }, None) => {
                self.count_parked(id, &why, summary);
            }
            (Progress::Done { .. }, Some(_)) => self.merge(plan, id, summary)?,
            (Progress::Done { .. }, None) => self.count_done(id, summary),
        }
        Ok(true)
    }

    fn merge(&self, mut plan: Plan, id: &TaskId, summary: &mut Summary) -> Result<()> {
        match worktrees::merge_back_noting(&mut plan, id, &|_, _, _| {}, &|merge| {
            self.note_for_commit(id, merge)
        })? {
            // Ctrl-C also ends git, whose failure would pass for a conflict.
            Merged::Refused(_) if interrupt::is_pending() => task::unblock(&mut plan, id)?,
            Merged::Refused(why) => self.count_parked(id, &why, summary),
            Merged::Whole(_) => {
                self.count_done(id, summary);
                self.commit(id, summary)?;
            }
        }
        Ok(())
    }

    pub(super) fn count_failure(
        &self,
        id: &TaskId,
        reply: &Reply,
        summary: &mut Summary,
    ) -> Result<()> {
        let root = &self.space.root;
        let name = self.file(&format!("{id}.json"));
        let failures = local::load::<u32>(root, &name).unwrap_or(0) + 1;
        let cause = match &reply.error {
            _ if reply.was_denied => format!(
                " {} refused it a tool; see `engines.arguments` in the settings.",
                self.client.engine
            ),
            Some(error) => format!(" The last one failed: {error}"),
            None => String::new(),
        };
        if failures < self.space.config.engines.attempts {
            self.screen.tell(format!("{id}: not closed, so it gets another session.{cause}"));
            return local::save(root, &name, &failures);
        }
        let sessions = words::count(failures as usize, "session");
        let log = self.log_of(id);
        let why = format!("{sessions} did not close it.{cause} See .piton/local/{log}");
        self.park(id, &why, summary)?;
        local::save(root, &name, &0)
    }

    fn park(&self, id: &TaskId, why: &str, summary: &mut Summary) -> Result<()> {
        task::block(&mut self.open()?, id, Needs::User, why)?;
        self.count_parked(id, why, summary);
        Ok(())
    }

    fn count_parked(&self, id: &TaskId, why: &str, summary: &mut Summary) {
        summary.parked.push(id.clone());
        self.screen.tell(format!("{id}: parked: {}", words::clip(why, 500)));
    }

    fn count_done(&self, id: &TaskId, summary: &mut Summary) {
        summary.done.push(id.clone());
        self.screen.tell(format!("{id}: done"));
    }
}

/// As the task's session left it.
fn progress_of(plan: &Plan, id: &TaskId) -> Result<Progress> {
    match worktrees::of(plan, id) {
        Some(worktree) => worktrees::open_in(plan, &worktree, |plan| Ok(plan.progress(id).clone())),
        None => Ok(plan.progress(id).clone()),
    }
}
