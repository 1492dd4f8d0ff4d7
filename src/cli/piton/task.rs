//! `piton task`.

use clap::{Args, Subcommand};
use serde_json::json;

use super::{
    args::{Format, WhichTask, answer, text},
    next_step::{and_next, answered, go_on, introduction},
    progress::{finishing, watching},
};
use crate::{
    base::{Error, Result, words},
    cli::output::{Exit, say},
    ecosystem::outcome::Outcome,
    plan::{
        Closed, Plan,
        checklist::{self, JUDGMENT, Report},
        closing,
        fact::Needs,
        id::{PlanId, TaskId},
        intent::Task,
        status::Status,
        task,
        view::next,
        worktrees::{self, Merged},
    },
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// List the tasks that could start now.
    Ready {
        /// The plan's name.
        plan: PlanId,
        #[command(flatten)]
        format: Format,
    },
    /// Start a task, and print what is needed to do it.
    Start(WhichTask),
    /// Show what closing the task takes, and what its gate cannot see. Runs nothing.
    Check {
        #[command(flatten)]
        which: WhichTask,
        #[command(flatten)]
        format: Format,
    },
    /// Run the gate, close the task if the evidence holds, and start the next.
    Done {
        #[command(flatten)]
        which: WhichTask,
        /// What was done. It counts as the task's log entry.
        #[arg(long, value_parser = text)]
        what: Option<String>,
        /// The answer to a question or a finding, by the name that it was shown with. May be
        /// repeated.
        #[arg(long, value_name = "NAME=TEXT", value_parser = answer)]
        answer: Vec<(String, String)>,
    },
    /// Start a task in a git worktree of its own, made from the project as it is now, and print its
    /// folder.
    Worktree {
        #[command(flatten)]
        which: WhichTask,
        /// Throw that worktree away instead, with its work.
        #[arg(long)]
        discard: bool,
    },
    /// Bring a worktree's work back, if the gate passes with it.
    Merge(WhichTask),
    /// Record that the task cannot go on.
    Block {
        #[command(flatten)]
        which: WhichTask,
        /// Who can unblock it: the user (`owner`), someone else, or the agent itself.
        #[arg(long)]
        needs: Needs,
        /// What it waits for.
        #[arg(long, value_parser = text)]
        why: String,
    },
    /// Let a blocked task go on.
    Unblock(WhichTask),
    /// Give a task up. The user sees why before the plan closes.
    Drop(Reasoned),
    /// Close a task without its evidence, with the user's approval.
    Override(Reasoned),
}

#[derive(Debug, Args)]
pub(super) struct Reasoned {
    #[command(flatten)]
    which: WhichTask,
    /// The reason, which the user is shown.
    #[arg(long, value_parser = text)]
    why: String,
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    let step = |which: &WhichTask, done: &str, act: &dyn Fn(&mut Plan, &TaskId) -> Result<()>| {
        let mut plan = Plan::open(space, &which.plan)?;
        act(&mut plan, &which.task)?;
        Ok(and_next(&plan, format!("Task {} is {done}.", which.task)))
    };
    match command {
        Command::Ready { plan, format } => {
            let plan = Plan::open(space, &plan)?;
            let row = |task: &Task| {
                [
                    task.id.to_string(),
                    words::clip(&task.title, 80),
                    task.effort.clone().unwrap_or_default(),
                ]
            };
            let rows: Vec<_> = plan.ready().map(row).collect();
            let lines = || {
                if rows.is_empty() {
                    format!("No task is ready.\n{}", next::of(&plan, &plan.board()))
                } else {
                    words::columns(&rows)
                }
            };
            Ok(format.show(|| json!({ "tasks": plan.ready().collect::<Vec<_>>() }), lines))
        }
        Command::Start(which) => {
            let mut plan = Plan::open(space, &which.plan)?;
            let context = watching(|watcher| task::start(&mut plan, &which.task, watcher))?;
            say(introduction(&plan, plan.task(&which.task)?, context));
            Ok(Exit::Fine)
        }
        Command::Check { which, format } => {
            let plan = Plan::open(space, &which.plan)?;
            let task = plan.task(&which.task)?;
            let list = checklist::of(&plan, task, &Report::default())?;
            Ok(format.show(
                || &list,
                || {
                    format!(
                        "Task {} is {}.\n{list}\nTo close it:\n  {}",
                        task.id,
                        plan.status(task),
                        next::done_command(&plan, task, &list.asked)
                    )
                },
            ))
        }
        Command::Done { which, what, answer } => done(
            Plan::open(space, &which.plan)?,
            &which.task,
            &Report { what, answers: answer.into_iter().collect() },
        ),
        Command::Block { which, needs, why } => {
            step(&which, "blocked", &|plan, task| task::block(plan, task, needs, &why))
        }
        Command::Worktree { which, discard: true } => {
            step(&which, "without a worktree", &|plan, task| worktrees::discard(plan, task))
        }
        Command::Worktree { which: WhichTask { plan, task }, discard: false } => {
            let mut plan = Plan::open(space, &plan)?;
            say(watching(|watcher| worktrees::start(&mut plan, &task, watcher))?.display());
            Ok(Exit::Fine)
        }
        Command::Merge(WhichTask { plan, task }) => {
            let mut plan = Plan::open(space, &plan)?;
            match watching(|watcher| worktrees::merge_back(&mut plan, &task, watcher))? {
                Merged::Whole(notes) => {
                    let stands = match plan.task(&task).map(|it| plan.status(it)) {
                        Ok(Status::Stale) => "but it is stale",
                        _ => "and its gate is green",
                    };
                    let lines = [vec![format!("Task {task} is merged, {stands}.")], notes];
                    Ok(and_next(&plan, lines.concat().join("\n")))
                }
                Merged::Refused(why) => {
                    Err(Error::refused(format!("task {task} is blocked for the user. {why}")))
                }
            }
        }
        Command::Unblock(which) => {
            step(&which, "unblocked", &|plan, task| task::unblock(plan, task))
        }
        Command::Drop(Reasoned { which, why }) => {
            step(&which, "dropped", &|plan, task| task::give_up(plan, task, &why))
        }
        Command::Override(Reasoned { which, why }) => {
            let mut plan = Plan::open(space, &which.plan)?;
            closing::overrule(&mut plan, &which.task, &why).map(|answer| answered(&plan, answer))
        }
    }
}

fn done(mut plan: Plan, id: &TaskId, report: &Report) -> Result<Exit> {
    Ok(match finishing(|it| it.task(&mut plan, id, report))? {
        Closed::OnEvidence(account) => {
            say(format!("Task {id} is done. {account}"));
            go_on(&mut plan)?;
            Exit::Fine
        }
        Closed::Already => and_next(&plan, format!("Task {id} is already done.")),
        Closed::Rerun(ran) if ran.outcome() == Outcome::Green => {
            and_next(&plan, format!("{ran}\nTask {id} is done again."))
        }
        Closed::User(answer) => answered(&plan, answer),
        Closed::Rerun(ran) => {
            say(format!("{ran}\nTask {id} is still stale. {JUDGMENT}"));
            Exit::Findings
        }
        Closed::Refused(list) => {
            say(format!(
                "Task {id} stays open.\n{}\nThen:\n  {}",
                list.obstacles(),
                next::done_command(&plan, plan.task(id)?, &list.asked)
            ));
            Exit::Findings
        }
    })
}
