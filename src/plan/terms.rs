//! Which parts of a plan the user has approved as they now read.

use std::collections::BTreeSet;

use super::{
    PROSE_FILE, Plan,
    fact::{Phase, TaskTerms, Terms},
    id::{GateId, TaskId},
    intent::{Gate, Task},
    prose::Section,
};
use crate::{
    base::words,
    ecosystem::suites::Suite,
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
        self.description
            .iter()
            .fold(stamp, |stamp, text| Stamp::of(&(stamp, words::one_line(text))))
    }

    fn fits(&self, terms: Option<&TaskTerms>) -> bool {
        terms.is_some_and(|TaskTerms(stamp, files)| {
            *stamp == self.stamp() && files.iter().all(|it| self.files.contains(it))
        })
    }
}

impl Plan<'_> {
    pub(super) fn is_waived(&self) -> bool {
        self.space.config.approvals == Approvals::Off
    }

    fn aim(&self) -> Stamp {
        let aim = Stamp::of(&(
            Section::ALL.map(|section| self.prose.stamp(section)),
            self.intent.track,
            &self.intent.conditions,
        ));
        if self.intent.closes_itself { Stamp::of(&(aim, "closes itself")) } else { aim }
    }

    /// Of all that an approval covers.
    pub(super) fn terms_stamp(&self) -> Stamp {
        let tasks: Vec<_> = self.intent.tasks.iter().map(Task::stamp).collect();
        Stamp::of(&(self.aim(), tasks, &self.intent.gates))
    }

    fn aim_is_approved(&self) -> bool {
        self.state().approved.aim == Some(self.aim())
    }

    pub(super) fn gate_is_approved(&self, id: &GateId, gate: &Gate) -> bool {
        self.is_waived() || self.state().approved.gates.get(id) == Some(&Stamp::of(gate))
    }

    /// Why work on `task` may not go on. `None` when the user has approved all that it rests on.
    pub(crate) fn objection(&self, task: &Task) -> Option<String> {
        let (state, id) = (self.state(), &task.id);
        if let Some(phase) = state.held.filter(|phase| *phase < Phase::Execute) {
            return Some(format!("the plan was reopened at {phase}"));
        }
        if self.is_waived() {
            return None;
        }
        match self.intent.gate_of(task) {
            _ if state.approved.aim.is_none() => Some("the plan is not approved".into()),
            _ if !self.aim_is_approved() => Some(format!(
                "{PROSE_FILE}, the track or the conditions changed after they were approved"
            )),
            _ if !task.fits(state.approved.tasks.get(id)) => {
                Some(format!("task {id} is not approved as it now reads"))
            }
            Some((id, gate)) if !self.gate_is_approved(id, gate) => {
                Some(format!("gate {id} is not approved as it now reads"))
            }
            _ => None,
        }
    }

    /// The parts that the user has not approved, or that run something outside `commands`.
    pub(super) fn unsettled(&self, commands: &ApprovedCommands) -> Terms {
        let approved = &self.state().approved;
        let tasks = self.intent.tasks.iter().filter(|task| {
            !task.fits(approved.tasks.get(&task.id))
                || !task.commands().all(|command| commands.allows(command))
        });
        let gates = self.intent.gates.iter().map(|(id, gate)| (id, gate, Stamp::of(gate))).filter(
            |(id, gate, stamp)| {
                approved.gates.get(*id) != Some(stamp)
                    || !gate.commands().all(|command| commands.allows(command))
            },
        );
        let mut terms = Terms {
            aim: (!self.aim_is_approved()).then(|| self.aim()),
            tasks: tasks
                .map(|task| (task.id.clone(), TaskTerms(task.stamp(), task.files.clone())))
                .collect(),
            gates: gates.map(|(id, _, stamp)| (id.clone(), stamp)).collect(),
            removed: self.removed_tasks(),
            suites: Vec::new(),
        };
        if terms.aim.is_some() || !terms.gates.is_empty() {
            let is_a_gate = |line: &str| self.intent.gates.values().any(|gate| gate.run == line);
            let lines = self.whole_suite().into_iter().map(|suite| suite.line());
            terms.suites =
                lines.filter(|line| !commands.allows(line) && !is_a_gate(line)).collect();
        }
        terms
    }

    pub(super) fn removed_tasks(&self) -> Vec<TaskId> {
        let present: BTreeSet<_> = self.intent.tasks.iter().map(|task| &task.id).collect();
        self.state().approved.tasks.keys().filter(|id| !present.contains(id)).cloned().collect()
    }

    /// Those of `shown` that still read as they did.
    pub(super) fn unchanged(&self, shown: &Terms) -> Terms {
        let mut terms = shown.clone();
        terms.aim.take_if(|aim| *aim != self.aim());
        terms.tasks.retain(|id, terms| self.task(id).is_ok_and(|task| task.fits(Some(terms))));
        terms.gates.retain(|id, stamp| {
            self.intent.gates.get(id).is_some_and(|gate| Stamp::of(gate) == *stamp)
        });
        terms.removed.retain(|id| self.task(id).is_err());
        terms
            .suites
            .retain(|line| self.whole_suite().iter().map(Suite::line).any(|it| it == *line));
        terms
    }
}
