//! How a command on a plan ends: with what it did, and the step that follows.

use std::fmt::Display;

use super::progress::watching;
use crate::{
    base::Result,
    cli::output::{Exit, say},
    plan::{
        Plan,
        approval::Answer,
        checklist::JUDGMENT,
        concerns::{self, Kind},
        ending::{self, Ending},
        intent::Task,
        shelf::Shelf,
        task,
        view::{self, brief, next, review},
    },
    state::session::Session,
};

/// Prints `done`, then what to do next.
pub(super) fn and_next(plan: &Plan, done: impl Display) -> Exit {
    say(format!("{done}\n{}", next::of(plan, &plan.board())));
    Exit::Fine
}

/// Waiting for the user counts as a refusal: the thing asked for has not happened.
pub(super) fn answered(plan: &Plan, answer: Answer) -> Exit {
    match answer {
        Answer::Granted(text) => and_next(plan, text),
        Answer::Waiting(text) => {
            say(text);
            Exit::Findings
        }
    }
}

/// For a plan that has just been made.
pub(super) fn mention_others(new: &Plan) -> Result<()> {
    let others = Shelf::load(new.space)?.plans.into_iter().filter(|it| it.id != new.id);
    for other in others.take(3) {
        say(format!("Still under way: {}", brief::headline(&other, &other.board())));
    }
    Ok(())
}

/// Starts the next task and introduces it, or says what else is to do.
pub(super) fn go_on(plan: &mut Plan) -> Result<()> {
    match watching(|watcher| task::start_next(plan, watcher)) {
        Some((id, context)) => {
            say(format!("Started {}", introduction(plan, plan.task(&id)?, context)));
        }
        None => close_if_agreed(plan)?,
    }
    Ok(())
}

/// For a task that has started. Its card is shown once in each of a session's contexts.
pub(super) fn introduction(plan: &Plan, task: &Task, context: String) -> String {
    let card = [view::task::card(plan, task), context, view::task::closing_terms(plan, task)];
    let session = plan.space.caller.session().map(Session::open);
    let mut parts = Vec::new();
    if session.is_none_or(|it| it.first_in_context(&card.concat())) {
        parts.extend(card.into_iter().filter(|part| !part.is_empty()));
    }
    parts.push(next::in_task(plan, task).to_string());
    parts.join("\n")
}

/// Closes the plan if its approval covered that, and says what to do next.
pub(super) fn close_if_agreed(plan: &mut Plan) -> Result<()> {
    let ending = if plan.state().life.is_over() {
        None
    } else {
        watching(|watcher| ending::close_if_agreed(plan, watcher))?
    };
    match ending {
        Some(Ending::Answered(Answer::Granted(_))) => {
            let concerns =
                concerns::of(plan, None)?.into_iter().filter(|it| it.kind == Kind::Unplanned);
            concerns.for_each(say);
            let suite = review::suite_line(plan)?;
            and_next(plan, format!("Plan {} is closed, as was approved. {suite}", plan.id));
        }
        Some(ending) => {
            ended(plan, ending);
        }
        None => say(next::of(plan, &plan.board())),
    }
    Ok(())
}

/// Says how an attempt to close the plan came out.
pub(super) fn ended(plan: &Plan, ending: Ending) -> Exit {
    let id = &plan.id;
    say(match ending {
        Ending::Answered(answer) => return answered(plan, answer),
        Ending::Unanswered(findings) => {
            format!("Plan {id} stays open. {findings}\nThen: piton plan close {id}")
        }
        Ending::GatesFailed(runs) => {
            let runs: String = runs.iter().map(|run| format!("{run}\n")).collect();
            format!("{runs}Plan {id} stays open: a gate is not green. {JUDGMENT}")
        }
    });
    Exit::Findings
}
