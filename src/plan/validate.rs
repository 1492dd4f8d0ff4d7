//! Whether a plan's state is backed by its records. Reads every event, and trusts no cache.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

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
        journal::{Fold, Folded},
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
    let history = plan.history()?;
    let mut problems = Vec::new();
    for damage in &history.damaged {
        let message = format!("journal/{} is not a valid event: {}", damage.file, damage.why);
        problems.push(problem(&plan, &message, "restore it from git, or delete it"));
    }
    let mut past = Past::default();
    // Only the record that a task's status now rests on.
    let mut unbacked = BTreeMap::new();
    for event in &history.events {
        let flaw = flaw(&plan, event, &past);
        if let Fact::Done { closing, .. } = &event.fact {
            unbacked.insert(closing.task.clone(), flaw);
        } else if let Some(flaw) = flaw {
            problems.push(problem(&plan, &flaw, "restore the missing events from git"));
        }
        past.add(event);
    }
    plan.folded = Folded::of(history);
    for (task, flaw) in unbacked {
        if let (Some(flaw), Progress::Done { .. }) = (flaw, plan.progress(&task)) {
            let message = format!("task {task} is recorded as done, but {flaw}");
            let again = format!("piton plan reopen {} execute --task {task}", plan.id);
            problems.push(problem(&plan, &message, &again));
        }
    }
    problems.extend(match plan.state().life {
        Life::Abandoned => Vec::new(),
        Life::Closed => of_closed(&plan, rerun)?,
        Life::Active | Life::Paused => of_open(&plan, rerun)?,
    });
    Ok(problems)
}

fn problem(plan: &Plan, message: &str, help: &str) -> Finding {
    Finding::error("", format!("plan {}: {message}", plan.id)).help(help)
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

fn of_closed(plan: &Plan, rerun: Option<&Rerun>) -> Result<Vec<Finding>> {
    let reopen = format!("piton plan reopen {} execute", plan.id);
    let mut problems = Vec::new();
    let open: Vec<_> = plan.open_tasks().map(|task| &task.id).collect();
    if !open.is_empty() {
        let message = format!("it is closed with open tasks: {}", words::some_of(&open, 5));
        problems.push(problem(plan, &message, &reopen));
    }
    let is_touched = |files: &Vec<String>| files.iter().any(|it| archive::belongs_to(it, &plan.id));
    if let Some(rerun) = rerun
        && rerun.changed.as_ref().is_none_or(is_touched)
    {
        let help = |_: &GateId| format!("mend the code, or {reopen}");
        problems.extend(failing(plan, &ending::binding_gates(plan), rerun, help)?);
    }
    Ok(problems)
}

/// What was backed once, and is not now.
fn of_open(plan: &Plan, rerun: Option<&Rerun>) -> Result<Vec<Finding>> {
    let propose = format!("piton plan propose {}", plan.id);
    let mut problems = Vec::new();
    for task in terms::removed_tasks(plan) {
        let message = format!("the approved task {task} is no longer in plan.toml");
        problems.push(problem(plan, &message, &propose));
    }
    let board = plan.board();
    let mut gates = BTreeSet::new();
    for task in board.with(Status::Done).chain(board.with(Status::Stale)) {
        let approved = plan.state().approved.tasks.get(&task.id);
        if approved.is_some_and(|TaskTerms(stamp, _)| *stamp != task.stamp()) {
            let message = format!("task {} changed after it was approved and done", task.id);
            problems.push(problem(plan, &message, &propose));
        }
        if plan.progress(&task.id).rests_on_gate() {
            gates.extend(task.gate.clone());
        }
    }
    for task in board.with(Status::Stale) {
        let is_rerun = rerun.is_some()
            && plan.progress(&task.id).rests_on_gate()
            && terms::objection(plan, task).is_none();
        if !is_rerun {
            let message = format!(
                "task {} {STALE}: its files or its gate changed after it was done",
                task.id
            );
            problems.push(problem(plan, &message, &next::how_to_refresh(plan, task)));
        }
    }
    if let Some(rerun) = rerun {
        let gates: Vec<_> = gates.into_iter().collect();
        let help = |gate: &GateId| format!("piton gate run {} {gate}", plan.id);
        problems.extend(failing(plan, &gates, rerun, help)?);
    }
    Ok(problems)
}

/// Those of `gates` that are not green now.
fn failing(
    plan: &Plan,
    gates: &[GateId],
    rerun: &Rerun,
    help: impl Fn(&GateId) -> String,
) -> Result<Vec<Finding>> {
    let mut problems = Vec::new();
    for group in gate::by_command(plan, gates)? {
        let gate = &group[0];
        let line = &plan.gate(gate)?.run;
        let known = rerun.known.borrow().get(line).cloned();
        let ran = match known {
            Some(ran) => Ran { gates: vec![gate.clone()], ..ran },
            None => {
                gate::trial(plan, gate, executor::Place::Live(&plan.space.root), rerun.watcher)?
            }
        };
        if ran.outcome() != Outcome::Green {
            let message = format!("a finished task's gate fails\n{ran}");
            problems.push(problem(plan, &message, &help(gate)));
        }
        rerun.known.borrow_mut().insert(line.clone(), ran);
    }
    Ok(problems)
}

impl<'e> Past<'e> {
    fn add(&mut self, event: &'e Event<Fact>) {
        self.state.apply(event);
        match &event.fact {
            Fact::Ran(run) => {
                self.runs.insert(&event.id, run);
            }
            Fact::Requested { request } => self.requests.push(request),
            Fact::Approved { terms, .. } => self
                .approved
                .extend(terms.tasks.iter().map(|(id, TaskTerms(stamp, _))| (id, stamp))),
            _ => {}
        }
    }
}
