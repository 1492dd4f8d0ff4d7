//! Which parts of a plan the user has approved as they now read.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    PROSE_FILE, Plan,
    fact::{Phase, Request, TaskTerms, Terms},
    id::{GateId, TaskId},
    intent::{Gate, Task},
    prose::Section,
    whole_suite,
};
use crate::{
    base::words,
    ecosystem::suites::Suite,
    host,
    state::{approved::ApprovedCommands, config::Approvals, event::Stamp},
};

impl Task {
    /// Everything but the file list and the estimate.
    pub(super) fn stamp(&self) -> Stamp {
        let stamp = Stamp::of(&(
            &self.title,
            &self.gate,
            &self.after,
            self.proof,
            &self.acceptance,
            &self.conditions,
            &self.context,
        ));
        match &self.description {
            Some(text) => Stamp::of(&(stamp, words::one_line(text))),
            None => stamp,
        }
    }

    fn fits(&self, terms: Option<&TaskTerms>) -> bool {
        terms.is_some_and(|TaskTerms(stamp, files)| {
            *stamp == self.stamp() && files.iter().all(|it| self.files.contains(it))
        })
    }
}

pub(super) fn is_waived(plan: &Plan) -> bool {
    plan.space.config.approvals == Approvals::Off
}

fn aim(plan: &Plan) -> Stamp {
    let aim = Stamp::of(&(
        Section::ALL.map(|section| plan.prose.stamp(section)),
        plan.intent.track,
        &plan.intent.conditions,
    ));
    if plan.intent.closes_itself { Stamp::of(&(aim, "closes itself")) } else { aim }
}

/// Of all that an approval covers.
pub(super) fn stamp(plan: &Plan) -> Stamp {
    let tasks: Vec<_> = plan.intent.tasks.iter().map(Task::stamp).collect();
    Stamp::of(&(aim(plan), tasks, &plan.intent.gates))
}

fn aim_is_approved(plan: &Plan) -> bool {
    plan.state().approved.aim == Some(aim(plan))
}

pub(super) fn gate_is_approved(plan: &Plan, id: &GateId, gate: &Gate) -> bool {
    is_waived(plan) || plan.state().approved.gates.get(id) == Some(&Stamp::of(gate))
}

/// Why work on `task` may not go on. `None` when the user has approved all that it rests on.
pub(crate) fn objection(plan: &Plan, task: &Task) -> Option<String> {
    let state = plan.state();
    let id = &task.id;
    if let Some(phase) = state.held.filter(|phase| *phase < Phase::Execute) {
        return Some(format!("the plan was reopened at {phase}"));
    }
    if is_waived(plan) {
        return None;
    }
    match plan.intent.gate_of(task) {
        _ if state.approved.aim.is_none() => Some("the plan is not approved".into()),
        _ if !aim_is_approved(plan) => Some(format!(
            "{PROSE_FILE}, the track or the conditions changed after they were approved"
        )),
        _ if !task.fits(state.approved.tasks.get(id)) => {
            Some(format!("task {id} is not approved as it now reads"))
        }
        Some((id, gate)) if !gate_is_approved(plan, id, gate) => {
            Some(format!("gate {id} is not approved as it now reads"))
        }
        _ => None,
    }
}

/// The parts that the user has not approved, or that run something outside `commands`.
pub(super) fn unsettled(plan: &Plan, commands: &ApprovedCommands) -> Terms {
    let approved = &plan.state().approved;
    let tasks = plan.intent.tasks.iter().filter(|task| {
        !task.fits(approved.tasks.get(&task.id))
            || !task.commands().all(|command| commands.allows(command))
    });
    let gates = plan.intent.gates.iter().map(|(id, gate)| (id, gate, Stamp::of(gate))).filter(
        |(id, gate, stamp)| {
            approved.gates.get(*id) != Some(stamp)
                || !gate.commands().all(|command| commands.allows(command))
        },
    );
    let mut terms = Terms {
        aim: (!aim_is_approved(plan)).then(|| aim(plan)),
        tasks: tasks
            .map(|task| (task.id.clone(), TaskTerms(task.stamp(), task.files.clone())))
            .collect(),
        gates: gates.map(|(id, _, stamp)| (id.clone(), stamp)).collect(),
        removed: removed_tasks(plan),
        suites: Vec::new(),
    };
    if terms.aim.is_some() || !terms.gates.is_empty() {
        let is_a_gate = |line: &str| plan.intent.gates.values().any(|gate| gate.run == line);
        let lines = whole_suite::commands(plan).into_iter().map(|suite| suite.line());
        terms.suites = lines.filter(|line| !commands.allows(line) && !is_a_gate(line)).collect();
    }
    terms
}

pub(super) fn removed_tasks(plan: &Plan) -> Vec<TaskId> {
    let present: BTreeSet<_> = plan.intent.tasks.iter().map(|task| &task.id).collect();
    plan.state().approved.tasks.keys().filter(|id| !present.contains(id)).cloned().collect()
}

/// Those of `shown` that still read as they did.
pub(super) fn unchanged(plan: &Plan, shown: &Terms) -> Terms {
    let mut terms = shown.clone();
    terms.aim.take_if(|shown| *shown != aim(plan));
    let tasks: BTreeMap<_, _> = plan.intent.tasks.iter().map(|task| (&task.id, task)).collect();
    terms.tasks.retain(|id, terms| tasks.get(id).is_some_and(|task| task.fits(Some(terms))));
    terms.gates.retain(|id, stamp| {
        plan.intent.gates.get(id).is_some_and(|gate| Stamp::of(gate) == *stamp)
    });
    terms.removed.retain(|id| plan.task(id).is_err());
    terms
        .suites
        .retain(|line| whole_suite::commands(plan).iter().map(Suite::line).any(|it| it == *line));
    terms
}

pub(super) fn how_to_get_approval(plan: &Plan) -> String {
    if awaits_approval(plan) {
        format!("wait for the user to type: {}", host::how_to_approve(&plan.id))
    } else {
        format!("piton plan propose {}", plan.id)
    }
}

/// Whether a proposal is before the user, and still reads as it did.
pub(super) fn awaits_approval(plan: &Plan) -> bool {
    let Some(Request::Approval { terms }) = &plan.state().pending else { return false };
    unchanged(plan, terms) == *terms
}
