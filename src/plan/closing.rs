//! Closing a task: on evidence, or with the user's approval.

use super::{
    Plan,
    approval::{self, Answer},
    checklist::{Checklist, Mark, Point, Report, is_in_words},
    fact::{Basis, Closing, Fact, Request, Vouched},
    fold::{Progress, Red},
    gate::{self, Ran, Reuse, Verified, Watcher, reds, verify},
    id::{GateId, TaskId},
    intent::{Proof, Task},
    moments::Moment,
    questions,
    scope::{self, Drift},
    scrutiny::{self, Scrutiny},
    status::Status,
    task::refuse_if_closed,
    terms,
    work::Work,
};
use crate::{
    base::{Error, Result, blob::Hashes, words},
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

/// One try at closing a task.
struct Attempt<'a> {
    task: &'a Task,
    report: &'a Report,
    watcher: Watcher<'a>,
    work: Work,
    /// As they were before anything ran.
    files: Hashes,
    /// The changed ones, as they were at the task's start.
    before: Option<Hashes>,
}

/// The red run that a closing rests on.
enum RedProof {
    NotAskedFor,
    Seen(Stamp),
    /// It was looked for in a copy, with this account of that.
    InCopy(Option<Stamp>, String),
}

pub(crate) fn finish(
    plan: &mut Plan,
    id: &TaskId,
    report: &Report,
    watcher: Watcher,
) -> Result<Closed> {
    let task = plan.task(id)?.clone();
    match (plan.status(&task), plan.progress(id), &task.gate) {
        (Status::Done, ..) => return Ok(Closed::Already),
        (Status::Stale, Progress::Done { command: Some(_), .. }, Some(gate)) => {
            return refresh(plan, &task, gate, watcher);
        }
        (Status::Stale, ..) => {}
        _ => refuse_if_closed(plan, id)?,
    }
    plan.take_up()?;
    let work = Work::of(plan, &task)?;
    let list = Checklist::of(plan, &task, &work, report)?;
    if list.is_open() {
        refuse_misspelt(report, &list)?;
        return Ok(Closed::Refused(list));
    }
    let attempt = Attempt::new(plan, &task, work, report, watcher);
    match &task.gate {
        Some(gate) if task.proof != Proof::User => attempt.on_evidence(plan, gate, list),
        _ => attempt.by_the_user(plan, list),
    }
}

/// Asks the user to close a task without its evidence.
pub(crate) fn overrule(plan: &mut Plan, id: &TaskId, why: &str) -> Result<Answer> {
    let task = plan.task(id)?.clone();
    if plan.status(&task) != Status::Stale {
        refuse_if_closed(plan, id)?;
    }
    plan.take_up()?;
    let report = Report::default();
    let attempt = Attempt::new(plan, &task, Work::of(plan, &task)?, &report, &|_, _, _| {});
    let basis = Basis::Override { why: plan.space.for_record(why) };
    let closing = attempt.closing(plan, basis, attempt.vouched(plan)?);
    approval::ask(plan, &Request::Task { closing })
}

/// Whether the task and its files are as they were when `closing` was shown.
pub(super) fn still_holds(plan: &Plan, closing: &Closing) -> bool {
    plan.task(&closing.task).is_ok_and(|task| task.stamp() == closing.terms)
        && Drift::of(plan, &closing.vouched).is_ok_and(|drift| drift.is_empty())
}

fn refresh(plan: &mut Plan, task: &Task, gate: &GateId, watcher: Watcher) -> Result<Closed> {
    if let Some(objection) = terms::objection(plan, task) {
        return Err(Error::refused(objection).help(terms::how_to_get_approval(plan)));
    }
    Ok(Closed::Rerun(run(plan, gate, watcher)?.into()))
}

fn run(plan: &mut Plan, gate: &GateId, watcher: Watcher) -> Result<Ran> {
    Ok(gate::run(plan, std::slice::from_ref(gate), Reuse::Green, watcher)?.remove(0))
}

impl<'a> Attempt<'a> {
    fn new(
        plan: &Plan,
        task: &'a Task,
        work: Work,
        report: &'a Report,
        watcher: Watcher<'a>,
    ) -> Self {
        let files = work.scope.hashes(plan);
        let before = work.keep_for_diff(plan, task);
        Self { task, report, watcher, work, files, before }
    }

    fn by_the_user(self, plan: &mut Plan, mut list: Checklist) -> Result<Closed> {
        let vouched = self.vouched(plan)?;
        let findings = scrutiny::findings_of_task(plan, self.task, &self.work, None, self.watcher)?;
        let scrutiny = self.weigh(plan, findings, &mut list)?;
        if list.is_open() {
            return Ok(Closed::Refused(list));
        }
        let closing = self.closing(plan, Basis::User, vouched).after(scrutiny);
        approval::ask(plan, &Request::Task { closing }).map(Closed::User)
    }

    fn on_evidence(
        mut self,
        plan: &mut Plan,
        gate: &GateId,
        mut list: Checklist,
    ) -> Result<Closed> {
        let reds = reds::of(plan, self.task, &self.work);
        let ran = run(plan, gate, self.watcher)?;
        let (mark, text) = self.judge_green(plan, &ran)?;
        list.set(Point::Green, mark, text);
        if list.is_open() {
            return Ok(Closed::Refused(list));
        }
        let vouched = self.vouched(plan)?;
        let mut findings =
            scrutiny::findings_of_task(plan, self.task, &self.work, Some(&ran), self.watcher)?;
        let proof = self.prove_red(plan, gate, reds, &ran, &mut findings)?;
        if let RedProof::InCopy(red, account) = &proof {
            list.set(Point::Red, if red.is_some() { Mark::Met } else { Mark::Open }, account);
        }
        let scrutiny = self.weigh(plan, findings, &mut list)?;
        let (Some(green), false) = (ran.id, list.is_open()) else {
            return Ok(Closed::Refused(list));
        };
        let outcome = ran.run.describe();
        let (red, account) = match proof {
            RedProof::NotAskedFor => (None, format!("Gate {gate} is {outcome}.")),
            RedProof::Seen(red) => (Some(red), format!("Gate {gate} was red, and is {outcome}.")),
            RedProof::InCopy(red, account) => {
                (red, format!("Gate {gate} is {outcome}. In a copy: {account}"))
            }
        };
        let account = format!("{account}\n{}", scrutiny.account());
        let basis = Basis::Gate { command: Stamp::of(&plan.gate(gate)?.run), green, red };
        let closing = self.closing(plan, basis, vouched).after(scrutiny);
        plan.record(Fact::Done { closing, by: None })?;
        Moment::LastClosing.note(plan)?;
        Ok(Closed::OnEvidence(account.trim_end().to_owned()))
    }

    fn judge_green(&mut self, plan: &Plan, ran: &Ran) -> Result<(Mark, String)> {
        if ran.outcome() != Outcome::Green {
            return Ok((Mark::Open, format!("not yet; the gate is {}\n{ran}", ran.outcome())));
        }
        // What a run rewrites, such as a coverage report, is its product and not the task's.
        let mut rewritten: Vec<_> = scope::drifted(plan, &self.files).into_keys().collect();
        self.files.retain(|path, _| !rewritten.contains(path));
        if self.work.scope.is_wide() {
            rewritten.extend(self.work.rewritten_since(plan, self.task)?);
        }
        Ok(match rewritten.iter().find(|path| self.task.covers(path)) {
            Some(path) => {
                (Mark::Open, format!("{path} changed while the gate ran; run this again"))
            }
            None => (Mark::Met, ran.summary()),
        })
    }

    /// `reds` are those that were seen with the present tests.
    fn prove_red(
        &self,
        plan: &mut Plan,
        gate: &GateId,
        reds: Vec<Red>,
        green: &Ran,
        findings: &mut Findings,
    ) -> Result<RedProof> {
        if self.task.proof == Proof::Green {
            return Ok(RedProof::NotAskedFor);
        }
        // A red that this green does not answer is not passed over for a kinder one.
        if reds.iter().all(|red| red.unanswered_by(plan.space, &green.run).is_empty())
            && let Some(red) = reds.into_iter().next()
        {
            let task = &self.task.id;
            findings.list.extend(verify::green_when_undone(
                plan,
                gate,
                task,
                &self.work,
                self.watcher,
            )?);
            return Ok(RedProof::Seen(red.id));
        }
        let verified = verify::against(plan, gate, std::slice::from_ref(&self.work), self.watcher)?;
        let red = match &verified {
            Verified::Proven(red, _) => red.id.clone(),
            Verified::Inconclusive { .. } => None,
        };
        Ok(RedProof::InCopy(red, verified.to_string()))
    }

    /// Those whose answers are recorded.
    fn condition_names<'p>(&self, plan: &'p Plan) -> Vec<&'p str>
    where
        'a: 'p,
    {
        let own = plan.intent.conditions_of(self.task).into_iter().map(|(name, _)| name);
        questions::USUAL.into_iter().chain(own).collect()
    }

    /// Puts the findings on the list, where one that is not answered keeps the task open.
    fn weigh(&self, plan: &Plan, findings: Findings, list: &mut Checklist) -> Result<Scrutiny> {
        let conditions = self.condition_names(plan);
        let scrutiny = scrutiny::scrutinise(plan, findings, &self.report.answers, &conditions)?;
        let account = scrutiny.account();
        if !account.is_empty() {
            let mark = if scrutiny.is_open() { Mark::Open } else { Mark::Met };
            list.set(Point::Findings, mark, account);
        }
        Ok(scrutiny)
    }

    fn vouched(&self, plan: &Plan) -> Result<Vouched> {
        self.work.scope.vouch_for(plan, self.files.clone())
    }

    fn closing(&self, plan: &Plan, basis: Basis, vouched: Vouched) -> Closing {
        let mut before = self.before.clone();
        if let Some(before) = &mut before {
            before.retain(|file, _| vouched.files.contains_key(file));
        }
        let conditions = self.condition_names(plan);
        let answers = self.report.answers.iter();
        let answers =
            answers.filter(|(name, text)| is_in_words(text) && conditions.contains(&name.as_str()));
        Closing {
            task: self.task.id.clone(),
            terms: self.task.stamp(),
            waived: terms::is_waived(plan),
            basis,
            what: self.report.what.as_ref().map(|text| plan.space.for_record(text)),
            answers: answers
                .map(|(name, text)| (name.clone(), plan.space.for_record(text)))
                .collect(),
            vouched,
            before,
            looked: Vec::new(),
            held: None,
        }
    }
}

/// Any other name may be that of a finding, and those are not known yet.
fn refuse_misspelt(report: &Report, list: &Checklist) -> Result<()> {
    let asked = list.asked.iter().map(String::as_str);
    let lacking: Vec<_> = asked.filter(|name| !report.answers.contains_key(*name)).collect();
    let is_misspelt = |name: &&String| {
        !list.asked.contains(name) && words::nearest(name, lacking.iter().copied()).is_some()
    };
    match report.answers.keys().find(is_misspelt) {
        Some(name) => Err(scrutiny::nothing_to_answer(name, &lacking)),
        None => Ok(()),
    }
}

impl Closing {
    fn after(self, scrutiny: Scrutiny) -> Self {
        let held = scrutiny.findings.held.map(|it| it.to_string());
        Self { looked: scrutiny.looked, held, ..self }
    }
}
