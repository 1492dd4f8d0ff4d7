//! Whether a plan's state is backed by its records. Reads every event, and trusts no cache.

use std::{cell::RefCell, collections::BTreeMap};

use super::{
    Plan, archive, ending,
    fact::{ApprovedBy, Basis, Closing, Fact, Place, Request, Run, TaskTerms},
    fold::{Life, Progress, State},
    gate::{self, Ran, Watcher},
    id::{GateId, TaskId},
    intent::Proof,
    status::Status,
    terms,
    view::next,
};
use crate::{
    base::{Finding, Result, words},
    checks::executor,
    ecosystem::outcome::Outcome,
    state::{
        event::{Event, Stamp},
        journal::{Contents, Fold, Folded},
    },
};

/// In the message about a task that only needs its gate run again.
pub(crate) const STALE: &str = "is stale";

/// Runs the gates of finished tasks again, each command once. Those runs are not recorded.
pub(crate) struct Rerun<'a> {
    pub watcher: Watcher<'a>,
    /// The files that a branch has changed. Of the closed plans, only those among them are run.
    pub changed: Option<Vec<String>>,
    pub known: RefCell<BTreeMap<String, Ran>>,
}

/// The journal, up to the event that is being judged.
#[derive(Default)]
struct Past<'e> {
    state: State,
    runs: BTreeMap<&'e Stamp, &'e Run>,
    requests: Vec<&'e Request>,
    approved: Vec<(&'e TaskId, &'e Stamp)>,
}

pub(crate) fn findings(mut plan: Plan, rerun: Option<&Rerun>) -> Result<Vec<Finding>> {
    let Contents { events, damaged } = plan.history()?;
    let mut problems: Vec<_> = (damaged.iter())
        .map(|it| {
            (
                format!("journal/{} is not a valid event: {}", it.file, it.why),
                "restore it from git, or delete it".to_owned(),
            )
        })
        .collect();
    let mut past = Past::default();
    // Only the record that a task's status now rests on.
    let mut unbacked = BTreeMap::new();
    for event in &events {
        match (&event.fact, flaw(&plan, event, &past)) {
            (Fact::Done { closing, .. }, flaw) => {
                _ = unbacked.insert(closing.task.clone(), flaw);
            }
            (_, Some(flaw)) => {
                problems.push((flaw, "restore the missing events from git".to_owned()));
            }
            (_, None) => {}
        }
        past.add(event);
    }
    plan.folded = Folded::of(Contents { events: events.clone(), damaged });
    let id = &plan.id;
    for (task, flaw) in unbacked
        .into_iter()
        .filter(|(task, _)| matches!(plan.progress(task), Progress::Done { .. }))
    {
        let again = format!("piton plan reopen {id} execute --task {task}");
        problems.extend(
            flaw.map(|flaw| (format!("task {task} is recorded as done, but {flaw}"), again)),
        );
    }
    problems.extend(unsettled_now(&plan, rerun)?);
    let finding = |(message, help)| Finding::error("", format!("plan {id}: {message}")).help(help);
    Ok(problems.into_iter().map(finding).collect())
}

fn flaw(plan: &Plan, event: &Event<Fact>, past: &Past) -> Option<String> {
    let lacks = |is_there: bool, what: &str| {
        (!is_there).then(|| format!("event {} has no {what} before it", event.file_name()))
    };
    let was_asked =
        |fits: &dyn Fn(&Request) -> bool| past.requests.iter().any(|request| fits(request));
    match &event.fact {
        Fact::Approved { .. } => {
            lacks(was_asked(&|it| matches!(it, Request::Approval { .. })), "proposal")
        }
        Fact::Closed { .. } => {
            lacks(was_asked(&|it| matches!(it, Request::Close { .. })), "request to close")
        }
        Fact::Abandoned { .. } => {
            lacks(was_asked(&|it| matches!(it, Request::Abandon { .. })), "request to abandon")
        }
        Fact::Done { closing, by } => closing_flaw(plan, closing, *by, past).map(str::to_owned),
        _ => None,
    }
}

fn closing_flaw(
    plan: &Plan,
    closing: &Closing,
    by: Option<ApprovedBy>,
    past: &Past,
) -> Option<&'static str> {
    let Basis::Gate { command, green, red } = &closing.basis else {
        let was_shown = past
            .requests
            .iter()
            .any(|it| matches!(it, Request::Task { closing: shown } if shown == closing));
        return (by.is_none() || !was_shown).then_some("the user was never asked");
    };
    // Once the task reads differently, what it then asked for is no longer known.
    let task = plan.task(&closing.task).ok().filter(|task| task.stamp() == closing.terms);
    let is_its_own = |run: &&&Run| {
        run.command == *command && task.is_none_or(|task| task.gate.as_ref() == Some(&run.gate))
    };
    let run = |id: &Stamp| past.runs.get(id).filter(is_its_own);

    let flaws = [
        (
            !closing.waived && !past.approved.contains(&(&closing.task, &closing.terms)),
            "no approval of it is recorded",
        ),
        (
            run(green).is_none_or(|run| run.outcome != Outcome::Green || run.place != Place::Live),
            "its green run is not in the journal",
        ),
        (
            task.is_some_and(|task| task.proof == Proof::Red)
                && !red.iter().filter_map(run).any(|run| run.outcome.is_red()),
            "its red run is not in the journal",
        ),
        (task.is_some_and(|task| task.proof == Proof::User), "only the user could close it"),
        (
            closing.what.is_none()
                && past.state.tasks.get(&closing.task).is_none_or(|it| !it.logged),
            "it has no log entry",
        ),
    ];
    flaws.into_iter().find_map(|(is_so, flaw)| is_so.then_some(flaw))
}

/// What was backed once, and is not now.
fn unsettled_now(plan: &Plan, rerun: Option<&Rerun>) -> Result<Vec<(String, String)>> {
    let id = &plan.id;
    let board = plan.board();
    let mut problems = Vec::new();
    if plan.state().life.is_over() {
        let open: Vec<_> = plan.open_tasks().map(|task| &task.id).collect();
        if plan.state().life == Life::Closed && !open.is_empty() {
            problems.push((
                format!("it is closed with open tasks: {}", words::some_of(&open, 5)),
                format!("piton plan reopen {id} execute"),
            ));
        }
        let is_touched = |files: &Vec<String>| files.iter().any(|it| archive::belongs_to(it, id));
        let is_due = |it: &&Rerun| {
            plan.state().life == Life::Closed && it.changed.as_ref().is_none_or(is_touched)
        };
        if let Some(rerun) = rerun.filter(is_due) {
            let help = format!("mend the code, or piton plan reopen {id} execute");
            problems.extend(
                failing(plan, &ending::binding_gates(plan), rerun)?
                    .into_iter()
                    .map(|(_, problem)| (problem, help.clone())),
            );
        }
        return Ok(problems);
    }
    for task in terms::removed_tasks(plan) {
        problems.push((
            format!("the approved task {task} is no longer in plan.toml"),
            format!("piton plan propose {id}"),
        ));
    }
    let finished = || board.with(Status::Done).chain(board.with(Status::Stale));
    let has_gate = |task: &&super::intent::Task| plan.progress(&task.id).rests_on_gate();
    let mut gates: Vec<_> =
        finished().filter(has_gate).filter_map(|task| task.gate.clone()).collect();
    gates.sort();
    gates.dedup();
    for task in finished() {
        let approved = plan.state().approved.tasks.get(&task.id);
        if approved.is_some_and(|TaskTerms(stamp, _)| *stamp != task.stamp()) {
            problems.push((
                format!("task {} changed after it was approved and done", task.id),
                format!("piton plan propose {id}"),
            ));
        }
    }
    for task in board
        .with(Status::Stale)
        .filter(|task| rerun.is_none() || !has_gate(task) || terms::objection(plan, task).is_some())
    {
        let problem =
            format!("task {} {STALE}: its files or its gate changed after it was done", task.id);
        problems.push((problem, next::how_to_refresh(plan, task)));
    }
    if let Some(rerun) = rerun {
        let failing = failing(plan, &gates, rerun)?.into_iter();
        problems.extend(
            failing.map(|(gate, problem)| (problem, format!("piton gate run {id} {gate}"))),
        );
    }
    Ok(problems)
}

/// Those of `gates` that are not green now, each with its run in words.
fn failing(plan: &Plan, gates: &[GateId], rerun: &Rerun) -> Result<Vec<(GateId, String)>> {
    let mut failing = Vec::new();
    for gate in
        gate::by_command(plan, gates)?.into_iter().filter_map(|group| group.into_iter().next())
    {
        let line = &plan.gate(&gate)?.run;
        let known = rerun.known.borrow().get(line).cloned();
        let run =
            || gate::trial(plan, &gate, executor::Place::Live(&plan.space.root), rerun.watcher);
        let ran = Ran { gates: vec![gate.clone()], ..known.map_or_else(run, Ok)? };
        failing.extend(
            (ran.outcome() != Outcome::Green)
                .then(|| (gate, format!("a finished task's gate fails\n{ran}"))),
        );
        rerun.known.borrow_mut().insert(line.clone(), ran);
    }
    Ok(failing)
}

impl<'e> Past<'e> {
    fn add(&mut self, event: &'e Event<Fact>) {
        self.state.apply(event);
        match &event.fact {
            Fact::Ran(run) => _ = self.runs.insert(&event.id, run),
            Fact::Requested { request } => self.requests.push(request),
            Fact::Approved { terms, .. } => self
                .approved
                .extend(terms.tasks.iter().map(|(id, TaskTerms(stamp, _))| (id, stamp))),
            _ => {}
        }
    }
}
