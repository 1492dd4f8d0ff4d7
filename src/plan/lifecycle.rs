//! A plan's own moves: pausing, switching, reopening, ending, and its records.

use super::{
    Plan, archive,
    consent::Answer,
    fact::{Fact, Phase, Request, Word},
    fold::{Life, Progress},
    gate::{Ran, Watcher},
    id::{GateId, TaskId},
    intent::Task,
    scrutiny::Answers,
    shelf,
    status::Status,
};
use crate::{
    base::{Error, Result, blob, words},
    ecosystem::outcome::Outcome,
    host,
    state::{
        claim::{Claim, Grip},
        event::Stamp,
    },
};

/// How an attempt to close a plan ended, after the gates' runs.
pub enum Ending {
    Answered(Answer),
    GatesFailed,
    /// With the findings, and how to answer them.
    Unanswered(String),
}

impl Plan<'_> {
    fn noted(&self, text: Option<&str>) -> Option<String> {
        text.map(|text| self.space.for_record(text)).filter(|text| !text.is_empty())
    }

    pub fn pause(&mut self, why: Option<&str>) -> Result<()> {
        self.record(Fact::Paused { why: self.noted(why) })?;
        self.claims().release();
        Ok(())
    }

    pub fn resume(&mut self) -> Result<()> {
        if self.state().life != Life::Active {
            self.record(Fact::Resumed)?;
        }
        shelf::focus_on(self.space, &self.id)
    }

    /// Makes this the plan that the caller works on. Returns the claim that it took over.
    pub fn switch(&mut self) -> Result<Option<Claim>> {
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
    pub fn reopen(self, phase: Phase, tasks: Vec<TaskId>, why: Option<&str>) -> Result<Self> {
        tasks.iter().try_for_each(|task| self.task(task).map(drop))?;
        if !self.state().life.is_over() && phase > self.phase() {
            return Err(Error::refused(format!(
                "plan {} has not reached {phase}; it is in {}",
                self.id,
                self.phase()
            ))
            .help(format!("piton next {}", self.id)));
        }
        archive::thaw(self.space, &self.id, Fact::Reopened { phase, tasks, why: self.noted(why) })?;
        shelf::focus_on(self.space, &self.id)?;
        Self::open(self.space, &self.id)
    }

    /// Reruns every gate, and if all are green and no finding is open, asks the owner.
    pub fn close(&mut self, answers: &Answers, watcher: Watcher) -> Result<(Vec<Ran>, Ending)> {
        if let Some(answer) = self.already_over(Life::Closed)? {
            return Ok((Vec::new(), Ending::Answered(answer)));
        }
        self.take_up()?;
        let id = self.id.clone();
        let open: Vec<_> = self.open_tasks().map(|task| &task.id).collect();
        if !open.is_empty() || self.intent.tasks.is_empty() {
            let problem = if open.is_empty() {
                "no tasks".into()
            } else {
                format!("open tasks: {}", words::some_of(&open, 8))
            };
            return Err(
                Error::refused(format!("plan {id} has {problem}")).help(format!("piton next {id}"))
            );
        }
        let mut done = self
            .intent
            .tasks
            .iter()
            .filter(|task| matches!(self.progress(&task.id), Progress::Done { .. }));
        if let Some(objection) = done.find_map(|task| self.objection(task)) {
            return Err(Error::refused(objection).help(format!("piton plan propose {id}")));
        }
        let runs = self.run_gates(&self.binding_gates(), watcher)?;
        if runs.iter().any(|run| run.outcome() != Outcome::Green) {
            return Ok((runs, Ending::GatesFailed));
        }
        let scrutiny = self.scrutinise(self.findings_of_plan(&runs, watcher)?, answers, &[])?;
        if scrutiny.is_open() {
            return Ok((runs, Ending::Unanswered(scrutiny.account())));
        }
        let request = Request::Close { work: self.work_stamp(), looked: scrutiny.looked };
        let answer = if self.may_close_itself() {
            self.submit(request, Some(Word::InAdvance))
        } else {
            self.ask(request)
        };
        Ok((runs, Ending::Answered(answer?)))
    }

    /// A dropped or removed task is something that the owner has not seen.
    fn may_close_itself(&self) -> bool {
        let is_done = |task: &Task| {
            matches!(self.progress(&task.id), Progress::Done { .. })
                && self.objection(task).is_none()
        };
        self.intent.closes_itself
            && self.removed_tasks().is_empty()
            && self.intent.tasks.iter().all(is_done)
    }

    /// For right after a task has closed. Returns whether the plan has closed with it.
    pub fn close_if_agreed(&mut self, watcher: Watcher) -> Result<bool> {
        match self.intent.tasks.len() {
            // A worktree's copy of the plan is not the one to close.
            _ if !self.may_close_itself() || host::in_engine_session() => {}
            // Its one gate has only just run.
            1 if self.status(&self.intent.tasks[0]) == Status::Done => {
                _ = self.submit(
                    Request::Close { work: self.work_stamp(), looked: Vec::new() },
                    Some(Word::InAdvance),
                )?
            }
            _ => _ = self.close(&Answers::new(), watcher)?,
        }
        Ok(self.state().life.is_over())
    }

    /// Every gate, except those whose tasks were all dropped or closed over its head.
    pub(super) fn binding_gates(&self) -> Vec<GateId> {
        let is_binding = |id: &&GateId| {
            let mut tasks =
                self.intent.tasks.iter().filter(|task| task.gate.as_ref() == Some(id)).peekable();
            tasks.peek().is_none() || tasks.any(|task| self.progress(&task.id).rests_on_gate())
        };
        self.intent.gates.keys().filter(is_binding).cloned().collect()
    }

    /// Changes with the plan, with any task's progress, and with any file that a task recorded.
    pub(super) fn work_stamp(&self) -> Stamp {
        let recorded = self.state().tasks.values().filter_map(|task| match &task.progress {
            Progress::Done { files, .. } => Some(files.keys()),
            _ => None,
        });
        Stamp::of(&(
            &self.intent,
            &self.state().tasks,
            blob::hash_all(self.space.root.dir(), recorded.flatten()),
        ))
    }

    pub fn abandon(&mut self, why: &str) -> Result<Answer> {
        match self.already_over(Life::Abandoned)? {
            Some(answer) => Ok(answer),
            None => self.ask(Request::Abandon { why: self.space.for_record(why) }),
        }
    }

    /// Also finishes a move into the archive that was cut short.
    fn already_over(&self, life: Life) -> Result<Option<Answer>> {
        if self.state().life != life {
            return self.refuse_if_over().map(|()| None);
        }
        archive::freeze(self.space, &self.id)?;
        Ok(Some(Answer::Granted(format!("Plan {} is {life}.", self.id))))
    }

    /// With no `task`, the entry goes to the one task in progress, if there is just one.
    pub fn log(&mut self, task: Option<TaskId>, what: &str, next: Option<&str>) -> Result<()> {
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

    pub fn learn(&mut self, what: &str) -> Result<()> {
        self.record(Fact::Learned { what: self.space.for_record(what) }).map(drop)
    }

    pub fn decide(&mut self, what: &str, why: Option<&str>) -> Result<()> {
        self.record(Fact::Decided { what: self.space.for_record(what), why: self.noted(why) })
            .map(drop)
    }
}
