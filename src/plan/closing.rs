//! Closing a task: on evidence, or with the user's approval.

use super::{
    Plan,
    approval::Answer,
    checklist::{Checklist, Mark, Report, is_in_words},
    fact::{Basis, Closing, Fact, Request},
    fold::Progress,
    gate::{Ran, Reuse, Verified, Watcher},
    id::{GateId, TaskId},
    intent::{Proof, Task},
    questions,
    scrutiny::{self, Scrutiny},
    status::Status,
    work::Moment,
};
use crate::{
    base::{
        Error, Result,
        blob::{self, Hashes},
        words,
    },
    checks::findings::Findings,
    ecosystem::outcome::Outcome,
    state::event::Stamp,
};

pub(crate) enum Closed {
    /// With what it rests on in one line, and any notes under that.
    OnEvidence(String),
    Refused(Checklist),
    User(Answer),
    Already,
    /// It was stale, and its gate was run again.
    Rerun(Box<Ran>),
}

impl Plan<'_> {
    pub(crate) fn finish(
        &mut self,
        id: &TaskId,
        report: &Report,
        watcher: Watcher,
    ) -> Result<Closed> {
        let task = self.task(id)?.clone();
        match (self.status(&task), self.progress(id), &task.gate) {
            (Status::Done, ..) => return Ok(Closed::Already),
            (Status::Stale, Progress::Done { command: Some(_), .. }, Some(gate)) => {
                return self.refresh(&task, gate, watcher);
            }
            (Status::Stale, ..) => {}
            _ => self.refuse_if_closed(id)?,
        }
        self.take_up()?;
        let mut list = self.checklist(&task, report)?;
        if list.is_open() {
            refuse_misspelt(report, &list)?;
            return Ok(Closed::Refused(list));
        }
        let work = self.work(&task)?;
        let mut files = blob::hash_all(self.space.root.dir(), work.files());
        let before = self.keep_for_diff(&task, &work);
        let Some(gate) = task.gate.as_ref().filter(|_| task.proof != Proof::User) else {
            let findings = self.findings_of_task(&task, &work, None, watcher)?;
            let scrutiny = self.look(&task, findings, report, &mut list)?;
            if list.is_open() {
                return Ok(Closed::Refused(list));
            }
            let closing = self.closing(&task, Basis::User, report, files, before).after(scrutiny);
            return self.ask(Request::Task { closing }).map(Closed::User);
        };

        let reds = self.reds_for(&task, &work);
        let ran = self.run_gates(std::slice::from_ref(gate), Reuse::Green, watcher)?.remove(0);
        // What a run rewrites, such as a coverage report, is its product and not the task's.
        let rewritten = self.drifted(&files);
        files.retain(|path, _| !rewritten.contains_key(path));
        match rewritten.keys().find(|path| work.declared.contains(*path)) {
            _ if ran.outcome() != Outcome::Green => list.set(
                "green",
                Mark::Open,
                format!("not yet; the gate is {}\n{ran}", ran.outcome()),
            ),
            Some(path) => list.set(
                "green",
                Mark::Open,
                format!("{path} changed while the gate ran; run this again"),
            ),
            None => list.set("green", Mark::Met, ran.summary()),
        }
        if list.is_open() {
            return Ok(Closed::Refused(list));
        }
        let mut findings = self.findings_of_task(&task, &work, Some(&ran), watcher)?;
        // A red that this green does not answer is not passed over for a kinder one.
        let is_answered = reds.iter().all(|red| red.unanswered_by(self.space, &ran.run).is_empty());
        let mut in_copy = None;
        let red = match reds.into_iter().next().filter(|_| is_answered) {
            _ if task.proof == Proof::Green => None,
            Some(red) => {
                findings.list.extend(self.green_when_undone(gate, id, &work, watcher)?);
                Some(red.id)
            }
            None => {
                let verified = self.verify(gate, &[work], watcher)?;
                let red =
                    if let Verified::Proven(red, _) = &verified { red.id.clone() } else { None };
                list.set(
                    "red",
                    if red.is_some() { Mark::Met } else { Mark::Open },
                    verified.to_string(),
                );
                in_copy = Some(format!(" In a copy: {verified}"));
                red
            }
        };
        let scrutiny = self.look(&task, findings, report, &mut list)?;
        let Some(green) = ran.id.filter(|_| !list.is_open()) else {
            return Ok(Closed::Refused(list));
        };
        let seen = if red.is_some() && in_copy.is_none() { "was red, and is" } else { "is" };
        let in_copy = in_copy.unwrap_or_default();
        let account =
            format!("Gate {gate} {seen} {}.{in_copy}\n{}", ran.run.describe(), scrutiny.account());
        let basis = Basis::Gate { command: Stamp::of(&self.gate(gate)?.run), green, red };
        let closing = self.closing(&task, basis, report, files, before).after(scrutiny);
        self.record(Fact::Done { closing, by: None })?;
        self.note_moment(Moment::LastClosing)?;
        Ok(Closed::OnEvidence(account.trim_end().to_owned()))
    }

    /// Those whose answers are recorded.
    fn condition_names<'t>(&'t self, task: &'t Task) -> Vec<&'t str> {
        let own = self.intent.conditions_of(task).into_iter().map(|(name, _)| name);
        questions::USUAL.into_iter().chain(own).collect()
    }

    /// Puts the findings on the list, where one that is not answered keeps the task open.
    fn look(
        &self,
        task: &Task,
        findings: Findings,
        report: &Report,
        list: &mut Checklist,
    ) -> Result<Scrutiny> {
        let scrutiny = self.scrutinise(findings, &report.answers, &self.condition_names(task))?;
        let account = scrutiny.account();
        if !account.is_empty() {
            list.set("findings", if scrutiny.is_open() { Mark::Open } else { Mark::Met }, account);
        }
        Ok(scrutiny)
    }

    fn refresh(&mut self, task: &Task, gate: &GateId, watcher: Watcher) -> Result<Closed> {
        match self.objection(task) {
            Some(objection) => Err(Error::refused(objection).help(self.how_to_get_approval())),
            None => Ok(Closed::Rerun(
                self.run_gates(std::slice::from_ref(gate), Reuse::Green, watcher)?.remove(0).into(),
            )),
        }
    }

    /// Asks the user to close a task without its evidence.
    pub(crate) fn overrule(&mut self, id: &TaskId, why: &str) -> Result<Answer> {
        let task = self.task(id)?.clone();
        if self.status(&task) != Status::Stale {
            self.refuse_if_closed(id)?;
        }
        self.take_up()?;
        let work = self.work(&task)?;
        let files = blob::hash_all(self.space.root.dir(), work.files());
        let closing = self.closing(
            &task,
            Basis::Override { why: self.space.for_record(why) },
            &Report::default(),
            files,
            self.keep_for_diff(&task, &work),
        );
        self.ask(Request::Task { closing })
    }

    fn closing(
        &self,
        task: &Task,
        basis: Basis,
        report: &Report,
        files: Hashes,
        mut before: Option<Hashes>,
    ) -> Closing {
        if let Some(before) = &mut before {
            before.retain(|file, _| files.contains_key(file));
        }
        let clean = |text: &String| self.space.for_record(text);
        Closing {
            task: task.id.clone(),
            terms: task.stamp(),
            waived: self.is_waived(),
            basis,
            what: report.what.as_ref().map(clean),
            answers: report
                .answers
                .iter()
                .filter(|(name, it)| {
                    is_in_words(it) && self.condition_names(task).contains(&name.as_str())
                })
                .map(|(name, answer)| (name.clone(), clean(answer)))
                .collect(),
            files,
            before,
            looked: Vec::new(),
            held: None,
        }
    }

    /// Whether the task and its files are as they were when `closing` was shown.
    pub(super) fn still_holds(&self, closing: &Closing) -> bool {
        self.task(&closing.task).is_ok_and(|task| task.stamp() == closing.terms)
            && self.drifted(&closing.files).is_empty()
    }
}

/// Any other name may be that of a finding, and those are not known yet.
fn refuse_misspelt(report: &Report, list: &Checklist) -> Result<()> {
    let lacking: Vec<_> = list
        .asked
        .iter()
        .map(String::as_str)
        .filter(|it| !report.answers.contains_key(*it))
        .collect();
    let is_misspelt = |name: &&String| {
        !list.asked.contains(name) && words::nearest(name, lacking.iter().copied()).is_some()
    };
    report
        .answers
        .keys()
        .find(is_misspelt)
        .map_or(Ok(()), |name| Err(scrutiny::nothing_to_answer(name, &lacking)))
}

impl Closing {
    fn after(self, scrutiny: Scrutiny) -> Self {
        Self {
            looked: scrutiny.looked,
            held: scrutiny.findings.held.map(|it| it.to_string()),
            ..self
        }
    }
}
