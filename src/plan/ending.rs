//! Closing a plan: every gate, the project's whole suite, the findings and the verdicts.

use super::{
    Plan,
    approval::{self, Answer},
    fact::{ApprovedBy, Examination, Fact, Request},
    fold::{Life, Progress},
    gate::{self, Ran, Reuse, Watcher},
    id::GateId,
    intent::Task,
    lifecycle,
    scrutiny::{self, Answers},
    span, terms, verdict,
    whole_suite::WholeSuite,
};
use crate::{
    base::{Error, Result, blob, words},
    ecosystem::outcome::Outcome,
    host,
    state::event::Stamp,
};

/// How an attempt to close a plan ended.
pub(crate) enum Ending {
    Answered(Answer),
    /// With the runs that were not green.
    GatesFailed(Vec<Ran>),
    /// With the findings, and what to do about them.
    Unanswered(String),
}

/// If all is green and no finding is open, asks the user.
pub(crate) fn close(plan: &mut Plan, answers: &Answers, watcher: Watcher) -> Result<Ending> {
    if let Some(answer) = lifecycle::already_over(plan, Life::Closed)? {
        return Ok(Ending::Answered(answer));
    }
    plan.take_up()?;
    require_finished_tasks(plan)?;
    let runs = gate::run(plan, &binding_gates(plan), Reuse::Green, watcher)?;
    let failed: Vec<_> = runs.iter().filter(|it| it.outcome() != Outcome::Green).cloned().collect();
    if !failed.is_empty() {
        return Ok(Ending::GatesFailed(failed));
    }
    let start = span::beginning(plan)?;
    let whole = WholeSuite::run(plan, start.as_ref(), watcher)?;
    let suites = whole.for_record(plan);
    let mut findings = whole.findings;
    if let Some(start) = &start {
        findings.add(scrutiny::findings_of_plan(plan, start, &runs, whole.tried, watcher)?);
    }
    let scrutiny = scrutiny::scrutinise(plan, findings, answers, &[])?;
    let examination = Examination {
        code: span::code_stamp(plan)?,
        suites,
        looked: [whole.broken, scrutiny.looked.clone()].concat(),
        unplanned: start.iter().flat_map(|it| span::unplanned(plan, it)).collect(),
    };
    if span::last_examination(plan)?.as_ref() != Some(&examination) {
        plan.record(Fact::Examined(examination))?;
    }
    let mut accounts = whole.accounts;
    if scrutiny.is_open() {
        accounts.push(scrutiny.account());
    }
    if !accounts.is_empty() {
        return Ok(Ending::Unanswered(accounts.join("\n")));
    }
    let request = Request::Close { work: work_stamp(plan), looked: Vec::new() };
    let answer = if verdict::latest(plan)?.iter().any(|(_, it)| it.needs_acceptance()) {
        // Nobody accepts that in advance, or without having seen it.
        approval::submit(plan, &request, None)
    } else if may_close_itself(plan) {
        approval::submit(plan, &request, Some(ApprovedBy::InAdvance))
    } else {
        approval::ask(plan, &request)
    };
    answer.map(Ending::Answered)
}

fn require_finished_tasks(plan: &Plan) -> Result<()> {
    let id = &plan.id;
    let open: Vec<_> = plan.open_tasks().map(|task| &task.id).collect();
    let refuse = |what: &str| {
        Err(Error::refused(format!("plan {id} has {what}")).help(format!("piton next {id}")))
    };
    if plan.intent.tasks.is_empty() {
        return refuse("no tasks");
    }
    if !open.is_empty() {
        return refuse(&format!("open tasks: {}", words::some_of(&open, 8)));
    }
    let mut done = plan.intent.tasks.iter().filter(|task| is_done(plan, task));
    match done.find_map(|task| terms::objection(plan, task)) {
        Some(objection) => Err(Error::refused(objection).help(format!("piton plan propose {id}"))),
        None => Ok(()),
    }
}

fn is_done(plan: &Plan, task: &Task) -> bool {
    matches!(plan.progress(&task.id), Progress::Done { .. })
}

/// A dropped or removed task is something that the user has not seen.
fn may_close_itself(plan: &Plan) -> bool {
    plan.intent.closes_itself
        && terms::removed_tasks(plan).is_empty()
        && plan
            .intent
            .tasks
            .iter()
            .all(|task| is_done(plan, task) && terms::objection(plan, task).is_none())
}

/// For right after a task has closed. `None` unless the plan was to close with it.
pub(crate) fn close_if_agreed(plan: &mut Plan, watcher: Watcher) -> Result<Option<Ending>> {
    // A worktree's copy of the plan is not the one to close.
    if !may_close_itself(plan) || host::in_engine_session() {
        return Ok(None);
    }
    close(plan, &Answers::new(), watcher).map(Some)
}

/// Every gate, except those whose tasks were all dropped or closed over its head.
pub(super) fn binding_gates(plan: &Plan) -> Vec<GateId> {
    let is_binding = |id: &&GateId| {
        let mut tasks =
            plan.intent.tasks.iter().filter(|task| task.gate.as_ref() == Some(id)).peekable();
        tasks.peek().is_none() || tasks.any(|task| plan.progress(&task.id).rests_on_gate())
    };
    plan.intent.gates.keys().filter(is_binding).cloned().collect()
}

/// Changes with the plan, with any task's progress, with a verdict, and with the work.
pub(super) fn work_stamp(plan: &Plan) -> Stamp {
    let state = plan.state();
    let recorded = blob::hash_all(plan.space.root.dir(), span::recorded_files(plan));
    Stamp::of(&(&plan.intent, &state.tasks, &state.verdicts, recorded, span::code_stamp(plan).ok()))
}
