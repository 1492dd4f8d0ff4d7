//! What a plan's facts add up to. Pure, and independent of `plan.toml`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    fact::{Basis, Closing, Fact, Looked, Needs, Phase, Place, Request, Run, Terms, Vouched},
    id::{GateId, TaskId},
    prose::Section,
    spent::Spent,
    verdict::{Checker, Judgment},
};
use crate::{
    base::{blob::Hashes, words},
    ecosystem::outcome::{Counts, Outcome},
    state::{
        event::{Event, Stamp},
        journal::Fold,
    },
};

/// How many entries, learnings, and red runs of a gate are kept at hand.
const KEPT: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub life: Life,
    /// The phase that the plan was sent back to, until work moves it on.
    pub held: Option<Phase>,
    pub confirmed: BTreeMap<Section, Stamp>,
    pub approved: Terms,
    pub pending: Option<Request>,
    pub tasks: BTreeMap<TaskId, TaskState>,
    pub gates: BTreeMap<GateId, GateState>,
    /// Apart from `tasks`, since reopening a task does not give the money back.
    pub spent: BTreeMap<TaskId, Spent>,
    pub first_started: Option<TaskId>,
    /// The latest of each.
    pub verdicts: BTreeMap<Checker, Judgment>,
    pub was_examined: bool,
    /// Each answered finding and note that a closing has recorded, oldest first and once.
    pub looked: Vec<Looked>,
    /// The latest ones, oldest first.
    pub entries: Vec<String>,
    pub learnings: Vec<String>,
    pub decisions: Vec<String>,
    /// What the last entry said to do next.
    pub resume: Option<String>,
    pub logged_at: Option<Timestamp>,
    pub touched_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Life {
    #[default]
    Active,
    Paused,
    Closed,
    Abandoned,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskState {
    pub progress: Progress,
    /// The commit that it started from.
    pub base: Option<String>,
    pub logged: bool,
    /// Whether its gate went red while it was in progress.
    pub seen_red: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    #[default]
    Todo,
    Doing,
    Blocked {
        needs: Needs,
        why: String,
        started: bool,
    },
    /// `command` is the gate's, unless the user's approval closed it.
    Done {
        command: Option<Stamp>,
        vouched: Vouched,
    },
    Dropped {
        why: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GateState {
    /// The last run in the live tree, with its command.
    pub last: Option<(Outcome, Stamp)>,
    pub reds: Vec<Red>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Red {
    pub id: Stamp,
    pub command: Stamp,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub failed: Vec<String>,
    pub probe: Hashes,
}

impl Red {
    pub fn of(run: &Run, id: Stamp) -> Self {
        let Run { command, outcome, tests, failed, probe, .. } = run.clone();
        Self { id, command, outcome, tests, failed, probe }
    }
}

impl Life {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Closed | Self::Abandoned)
    }
}

impl std::fmt::Display for Life {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["active", "paused", "closed", "abandoned"][*self as usize])
    }
}

impl Progress {
    /// Done, and not with the user's approval.
    pub fn rests_on_gate(&self) -> bool {
        matches!(self, Self::Done { command: Some(_), .. })
    }

    pub fn is_open(&self) -> bool {
        !matches!(self, Self::Done { .. } | Self::Dropped { .. })
    }
}

impl Fold for State {
    type Fact = Fact;

    /// Merged branches interleave their facts, so one that comes too late must change nothing.
    fn apply(&mut self, event: &Event<Fact>) {
        self.touched_at = self.touched_at.max(Some(event.at));
        match &event.fact {
            Fact::Confirmed { section, text, .. } => {
                self.confirmed.insert(*section, text.clone());
                let next =
                    if *section == Section::Requirement { Phase::Research } else { Phase::Plan };
                self.held = self.held.map(|held| held.max(next));
            }
            Fact::Requested { request } => {
                if matches!(request, Request::Approval { .. }) {
                    self.held = self.held.map(|held| held.max(Phase::Plan));
                }
                if let Request::Close { looked, .. } = request {
                    self.look(looked);
                }
                self.pending = Some(request.clone());
            }
            Fact::Approved { terms, .. } => self.approve(terms),
            Fact::Paused { .. } if self.life == Life::Active => self.life = Life::Paused,
            Fact::Resumed if self.life == Life::Paused => self.life = Life::Active,
            Fact::Reopened { phase, tasks, why } => {
                if let Some(why) = why {
                    self.log(None, &format!("Reopened: {why}"), event.at);
                }
                self.reopen(*phase, tasks);
            }
            Fact::Closed { .. } => self.end(Life::Closed),
            Fact::Abandoned { .. } => self.end(Life::Abandoned),
            Fact::Started { task, base } => {
                self.first_started.get_or_insert_with(|| task.clone());
                self.held = self.held.filter(|held| *held < Phase::Execute);
                let task = self.task(task);
                if task.progress.is_open() {
                    task.progress = Progress::Doing;
                    task.base = task.base.take().or_else(|| base.clone());
                }
            }
            Fact::Blocked { task, needs, why } => {
                let progress = &mut self.task(task).progress;
                let started =
                    matches!(progress, Progress::Doing | Progress::Blocked { started: true, .. });
                if progress.is_open() {
                    *progress = Progress::Blocked { needs: *needs, why: why.clone(), started };
                }
            }
            Fact::Unblocked { task } => {
                let progress = &mut self.task(task).progress;
                if let Progress::Blocked { started, .. } = *progress {
                    *progress = if started { Progress::Doing } else { Progress::Todo };
                }
            }
            Fact::Dropped { task, why } if self.task(task).progress.is_open() => {
                self.task(task).progress = Progress::Dropped { why: why.clone() };
            }
            Fact::Created | Fact::Paused { .. } | Fact::Resumed | Fact::Dropped { .. } => {}
            Fact::Worked { task, spent, .. } => {
                let sum = self.spent.entry(task.clone()).or_default();
                *sum = *sum + *spent;
            }
            Fact::Judged(judgment) => {
                self.verdicts.insert(judgment.by, judgment.clone());
            }
            Fact::Examined(examination) => {
                self.was_examined = true;
                let settled = examination.looked.iter().filter(|it| !it.is_open);
                self.look(&settled.cloned().collect::<Vec<_>>());
            }
            Fact::Ran(run) => self.ran(run, &event.id),
            Fact::Done { closing, .. } => self.done(closing, event.at),
            Fact::Logged { task, what, next } => {
                self.log(task.as_ref(), what, event.at);
                self.resume =
                    next.as_ref().map(|next| words::clip(next, 400)).or(self.resume.take());
            }
            Fact::Learned { what } => keep(&mut self.learnings, words::clip(what, 400)),
            Fact::Decided { what, .. } => {
                self.decisions.push(words::clip(what, 600));
                self.log(None, &format!("Decided: {what}"), event.at);
            }
        }
    }
}

impl State {
    fn task(&mut self, id: &TaskId) -> &mut TaskState {
        self.tasks.entry(id.clone()).or_default()
    }

    fn end(&mut self, life: Life) {
        self.life = life;
        self.pending = None;
    }

    fn look(&mut self, looked: &[Looked]) {
        self.looked.retain(|old| !looked.iter().any(|it| it.text == old.text));
        self.looked.extend_from_slice(looked);
    }

    fn approve(&mut self, terms: &Terms) {
        self.approved.aim = terms.aim.clone().or(self.approved.aim.take());
        self.approved.tasks.extend(terms.tasks.clone());
        self.approved.tasks.retain(|id, _| !terms.removed.contains(id));
        self.approved.gates.extend(terms.gates.clone());
        self.pending.take_if(|request| matches!(request, Request::Approval { .. }));
        self.held = None;
    }

    fn reopen(&mut self, phase: Phase, tasks: &[TaskId]) {
        self.life = Life::Active;
        self.pending = None;
        self.resume = None;
        self.held = Some(phase).filter(|phase| *phase < Phase::Verify);
        self.confirmed.retain(|section, _| match section {
            Section::Requirement => phase > Phase::Discuss,
            Section::Approach | Section::Results => phase > Phase::Research,
        });
        if phase < Phase::Execute {
            self.approved.aim = None;
        }
        for task in tasks {
            self.tasks.remove(task);
        }
    }

    fn ran(&mut self, run: &Run, id: &Stamp) {
        let gate = self.gates.entry(run.gate.clone()).or_default();
        if run.place == Place::Live {
            gate.last = Some((run.outcome, run.command.clone()));
        }
        if run.outcome.is_red() {
            // A red from the build does not replace one from an assertion of the same tests.
            let is_same = |red: &Red| red.command == run.command && red.probe == run.probe;
            gate.reds.retain(|red| {
                !is_same(red) || red.outcome == Outcome::Red && run.outcome == Outcome::WeakRed
            });
            keep(&mut gate.reds, Red::of(run, id.clone()));
            for task in run.code.keys() {
                self.task(task).seen_red = true;
            }
        }
        if run.outcome == Outcome::Green {
            self.refresh(run);
        }
    }

    fn refresh(&mut self, run: &Run) {
        for (task, hashes) in &run.refreshed {
            if let Progress::Done { command, vouched } = &mut self.task(task).progress {
                *command = command.as_ref().map(|_| run.command.clone());
                vouched.files.extend(hashes.clone());
                if let Some(rest) = run.rests.get(task) {
                    vouched.rest = Some(rest.clone());
                }
            }
        }
    }

    fn done(&mut self, closing: &Closing, at: Timestamp) {
        let command = match &closing.basis {
            Basis::Gate { command, .. } => Some(command.clone()),
            Basis::User | Basis::Override { .. } => None,
        };
        self.task(&closing.task).progress =
            Progress::Done { command, vouched: closing.vouched.clone() };
        self.look(&closing.looked);
        self.log(
            Some(&closing.task),
            &format!("done. {}", closing.what.as_deref().unwrap_or_default()),
            at,
        );
        self.pending.take_if(
            |request| matches!(request, Request::Task { closing: it } if it.task == closing.task),
        );
        self.resume = None;
        self.held = self.held.filter(|held| *held < Phase::Execute);
    }

    fn log(&mut self, task: Option<&TaskId>, what: &str, at: Timestamp) {
        let prefix = task.map_or_else(String::new, |task| format!("{task}: "));
        keep(&mut self.entries, words::clip(&(prefix + what), 400));
        self.logged_at = self.logged_at.max(Some(at));
        if let Some(task) = task {
            self.task(task).logged = true;
        }
    }
}

fn keep<T>(latest: &mut Vec<T>, item: T) {
    latest.push(item);
    latest.drain(..latest.len().saturating_sub(KEPT));
}
