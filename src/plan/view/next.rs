//! The one thing to do now.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use crate::{
    base::words,
    ecosystem::outcome::Outcome,
    host,
    plan::{
        INTENT_FILE, PROSE_FILE, Plan, approval, closing, ending,
        fact::{Needs, Phase, Request},
        fold::{Life, Progress},
        gate,
        intent::{Proof, Task, Track},
        prose::Section,
        status::{Board, Status},
        terms,
    },
};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Next {
    pub actor: Actor,
    pub say: String,
    pub command: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Actor {
    Agent,
    #[serde(rename = "owner")]
    User,
    Nobody,
}

fn agent(say: impl Into<String>, command: String) -> Next {
    Next { actor: Actor::Agent, say: say.into(), command: Some(command) }
}

pub(crate) fn of(plan: &Plan, board: &Board) -> Next {
    let id = &plan.id;
    let state = plan.state();
    let user = |say: String, command| Next { actor: Actor::User, say, command: Some(command) };
    let approval = |on: &str| {
        user(format!("Wait for the user to approve {on}. They type:"), host::how_to_approve(id))
    };
    let may_go_on = |task: &&Task| terms::objection(plan, task).is_none();
    let waiting = match &state.pending {
        Some(Request::Approval { .. }) if terms::awaits_approval(plan) => {
            Some("the proposal".to_owned())
        }
        Some(Request::Task { closing }) if closing::still_holds(plan, closing) => {
            Some(format!("task {}", closing.task))
        }
        Some(Request::Close { work, .. }) if *work == ending::work_stamp(plan) => {
            Some("closing the plan".to_owned())
        }
        Some(Request::Abandon { .. }) => Some("abandoning the plan".to_owned()),
        _ => None,
    };
    match (state.life, waiting, plan.phase()) {
        (Life::Paused, ..) => {
            return user(
                "The plan is paused. When the user wants to go on:".into(),
                format!("piton plan resume {id}"),
            );
        }
        (Life::Closed | Life::Abandoned, ..) => {
            return Next {
                actor: Actor::Nobody,
                say: format!(
                    "Commit the work with .piton/, if the user wants that. The plan is {}, \
                     and its record is in .piton/archive/.",
                    state.life
                ),
                command: None,
            };
        }
        (_, Some(subject), _) => return approval(&subject),
        (_, _, phase) if phase < Phase::Execute => return in_planning(plan, phase),
        _ => {}
    }
    if let Some(task) = board.with(Status::Doing).find(may_go_on) {
        return in_task(plan, task);
    }
    if let Some(task) = plan.ready().next() {
        return agent(
            format!("Start task {}: {}", task.id, words::clip(&task.title, 100)),
            format!("piton task start {id} {}", task.id),
        );
    }
    let mut counted = board.tasks.iter().filter(|(_, status)| *status != Status::Dropped);
    if let Some(objection) = counted.find_map(|(task, _)| terms::objection(plan, task)) {
        return agent(format!("Propose again: {objection}."), format!("piton plan propose {id}"));
    }
    for task in board.with(Status::Blocked) {
        if let Progress::Blocked { needs, why, .. } = plan.progress(&task.id) {
            let why = words::clip(why, 200);
            let end = if why.ends_with(['.', '?', '!', '…']) { "" } else { "." };
            let say = format!(
                "Task {} is blocked (needs {needs}): {why}{end} Once that is settled:",
                task.id
            );
            let next = user(say, format!("piton task unblock {id} {}", task.id));
            return if *needs == Needs::Itself {
                Next { actor: Actor::Agent, ..next }
            } else {
                next
            };
        }
    }
    // Closing the plan rechecks the others.
    let lacks_gate =
        |task: &&Task| task.proof != Proof::User && !plan.progress(&task.id).rests_on_gate();
    if let Some(task) = board.with(Status::Stale).find(lacks_gate) {
        let say = format!(
            "Task {}'s files changed after the user accepted it. Show that it holds:",
            task.id
        );
        return agent(say, how_to_refresh(plan, task));
    }
    if state.held == Some(Phase::Execute) {
        return agent(
            format!("Add the missing work to {}, or close the plan again.", plan.file(INTENT_FILE)),
            format!("piton plan propose {id}"),
        );
    }
    agent(
        "Every task is done. Have it checked as `piton guide verify` says, then:",
        format!("piton plan close {id}"),
    )
}

fn in_planning(plan: &Plan, phase: Phase) -> Next {
    let id = &plan.id;
    let prose = plan.file(PROSE_FILE);
    let held = plan.state().held.and(match phase {
        Phase::Discuss => Some(Section::Requirement),
        Phase::Research => Some(Section::Approach),
        _ => None,
    });
    let Some(section) = approval::unconfirmed(plan).or(held) else {
        let say = match plan.intent.tasks.is_empty() || plan.state().held.is_some() {
            true if plan.prose.get(Section::Requirement).is_some() => {
                format!(
                    "Write the gates and tasks in {}, as `piton guide tasks` says. Then:",
                    plan.file(INTENT_FILE)
                )
            }
            true => format!(
                "Write what is wanted in {prose}, and the gates and tasks in {}. Then:",
                plan.file(INTENT_FILE)
            ),
            false => "Put the plan before the user:".to_owned(),
        };
        return agent(say, format!("piton plan propose {id}"));
    };
    let how = match section {
        Section::Requirement => "Find out what the user wants (`piton guide clarify`)",
        Section::Approach => "Research the code and the options (`piton guide design`)",
        Section::Results => "Agree what the user will be able to check",
    };
    let say = format!(
        "{how}, write it under \"## {}\" in {prose}, and have them confirm it. One answer can cover all three sections:",
        section.heading()
    );
    agent(say, approval::confirm_command(plan, section))
}

pub(crate) fn in_task(plan: &Plan, task: &Task) -> Next {
    let done = done_command(plan, task, &[]);
    let (Some((gate, _)), Proof::Red) = (plan.intent.gate_of(task), task.proof) else {
        return agent(format!("Do task {}, then:", task.id), done);
    };
    let run = format!("piton gate run {} {gate}", plan.id);
    match (
        plan.state().tasks.get(&task.id).is_some_and(|it| it.seen_red),
        gate::last_outcome(plan, gate),
        plan.intent.track,
    ) {
        (false, ..) => {
            agent(format!("Write the test for task {} first, and see it fail:", task.id), run)
        }
        (true, Some(Outcome::Green), Track::Tdd) => {
            agent("It is green. Refactor while it stays green, then:", done)
        }
        (true, Some(Outcome::WeakRed), Track::Tdd) => agent(
            "No assertion has failed yet. Add an empty stub, so that the test gets that far:",
            run,
        ),
        (true, _, Track::Tdd) => agent(
            format!("It is red. Write the least code that passes task {}'s test, then:", task.id),
            run,
        ),
        (true, ..) => agent(format!("Make task {}'s test pass, then:", task.id), done),
    }
}

/// `asked` are the questions that its change has given cause for, where those are known.
pub(crate) fn done_command(plan: &Plan, task: &Task, asked: &[String]) -> String {
    let own = plan.intent.conditions_of(task).into_iter().map(|(name, _)| name);
    let names: BTreeSet<_> = own.chain(asked.iter().map(String::as_str)).collect();
    let answers = names.into_iter().map(|name| format!(" --answer {}=\"...\"", words::quote(name)));
    format!("piton task done {} {} --what \"...\"{}", plan.id, task.id, answers.collect::<String>())
}

pub(in crate::plan) fn how_to_refresh(plan: &Plan, task: &Task) -> String {
    match (plan.progress(&task.id), &task.gate) {
        _ if terms::objection(plan, task).is_some() => terms::how_to_get_approval(plan),
        (Progress::Done { command: Some(_), .. }, Some(gate)) => {
            format!("piton gate run {} {gate}", plan.id)
        }
        _ => done_command(plan, task, &[]),
    }
}

impl fmt::Display for Next {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Next: {}", self.say)?;
        self.command.iter().try_for_each(|command| write!(f, "\n  {command}"))
    }
}
