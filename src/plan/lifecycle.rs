//! A plan's own moves: pausing, switching, reopening, abandoning, and its records.

use super::{
    Plan,
    approval::Answer,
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

impl Plan<'_> {
    fn noted(&self, text: Option<&str>) -> Option<String> {
        text.map(|text| self.space.for_record(text)).filter(|text| !text.is_empty())
    }

    pub(crate) fn pause(&mut self, why: Option<&str>) -> Result<()> {
        self.record(Fact::Paused { why: self.noted(why) })?;
        self.claims().release();
        Ok(())
    }

    pub(crate) fn resume(&mut self) -> Result<()> {
        if self.state().life != Life::Active {
            self.record(Fact::Resumed)?;
        }
        shelf::focus_on(self.space, &self.id)
    }

    /// Makes this the plan that the caller works on. Returns the claim that it took over.
    pub(crate) fn switch(&mut self) -> Result<Option<Claim>> {
        self.resume()?;
        for other in shelf::Shelf::load(self.space)?
            .plans
            .iter()
            .filter(|other| other.claims().own().is_some())
        {
            other.claims().release();
        }
        let rival = self.claims().current();
        self.claims().seize(Grip::Working)?;
        Ok(rival)
    }

    /// Sends the plan back to `phase`, and `tasks` back to the start.
    pub(crate) fn reopen(
        self,
        phase: Phase,
        tasks: Vec<TaskId>,
        why: Option<&str>,
    ) -> Result<Self> {
        tasks.iter().try_for_each(|task| self.task(task).map(drop))?;
        if !self.state().life.is_over() && phase > self.phase() {
            return Err(Error::refused(format!(
                "plan {} has not reached {phase}; it is in {}",
                self.id,
                self.phase()
            ))
            .help(format!("piton next {}", self.id)));
        }
        if self.state().life.is_over() {
            // It may have been closed in another clone.
            self.space.approved_commands()?.end_loans(&self.id)?;
        }
        archive::thaw(self.space, &self.id, Fact::Reopened { phase, tasks, why: self.noted(why) })?;
        shelf::focus_on(self.space, &self.id)?;
        Self::open(self.space, &self.id)
    }

    pub(crate) fn abandon(&mut self, why: &str) -> Result<Answer> {
        match self.already_over(Life::Abandoned)? {
            Some(answer) => Ok(answer),
            None => self.ask(Request::Abandon { why: self.space.for_record(why) }),
        }
    }

    /// Also finishes a move into the archive that was cut short.
    pub(super) fn already_over(&self, life: Life) -> Result<Option<Answer>> {
        if self.state().life != life {
            return self.refuse_if_over().map(|()| None);
        }
        self.freeze()?;
        Ok(Some(Answer::Granted(format!("Plan {} is {life}.", self.id))))
    }

    /// With no `task`, the entry goes to the one task in progress, if there is just one.
    pub(crate) fn log(
        &mut self,
        task: Option<TaskId>,
        what: &str,
        next: Option<&str>,
    ) -> Result<()> {
        task.iter().try_for_each(|task| self.task(task).map(drop))?;
        let doing: Vec<_> =
            self.state().tasks.iter().filter(|(_, it)| it.progress == Progress::Doing).collect();
        let task = task.or_else(|| <[_; 1]>::try_from(doing).ok().map(|[(id, _)]| id.clone()));
        self.record(Fact::Logged {
            task,
            what: self.space.for_record(what),
            next: self.noted(next),
        })
        .map(drop)
    }

    pub(crate) fn learn(&mut self, what: &str) -> Result<()> {
        self.record(Fact::Learned { what: self.space.for_record(what) }).map(drop)
    }

    pub(crate) fn decide(&mut self, what: &str, why: Option<&str>) -> Result<()> {
        self.record(Fact::Decided { what: self.space.for_record(what), why: self.noted(why) })
            .map(drop)
    }
}
