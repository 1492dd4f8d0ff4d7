//! `piton plan` and `piton quick`.

use clap::{Args, Subcommand};
use serde_json::json;

use super::{
    Format,
    approval::{Approve, approve},
    progress::{finishing, watching},
    text,
};
use crate::{
    base::{RelPath, Result},
    cli::output::{Exit, say, warn},
    plan::{
        Plan,
        approval::Answer,
        checklist::JUDGMENT,
        concerns::Kind,
        ending::Ending,
        fact::Phase,
        id::{PlanId, TaskId},
        intent::{Proof, Track},
        prose::Section,
        scaffold, shelf,
    },
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Write a commented scaffold under .piton/plans/.
    New {
        plan: PlanId,
        #[arg(long, value_parser = text)]
        title: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        track: Track,
    },
    /// Make a plan from Markdown, keeping all of its prose.
    Import(super::import::Import),
    /// List the plans that are under way.
    List {
        /// Closed and abandoned ones too.
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Record that the user agreed to sections of PLAN.md. The full track needs all three.
    Confirm {
        plan: PlanId,
        #[arg(required = true)]
        section: Vec<Section>,
        /// Your words, at your own terminal. In a session, what the user last typed is recorded.
        #[arg(long, value_parser = text)]
        said: Option<String>,
    },
    /// Show the user whatever they have not approved, commands included.
    Propose { plan: PlanId },
    /// The same as `piton approve`.
    Approve(Approve),
    /// Set a plan aside. Its tasks' files cannot be edited meanwhile.
    Pause {
        plan: PlanId,
        #[arg(long)]
        why: Option<String>,
    },
    /// Go on with a paused plan.
    Resume { plan: PlanId },
    /// Work on this plan now, taking it over from any other session.
    Switch { plan: PlanId },
    /// Go back to an earlier phase, also from the archive.
    Reopen {
        plan: PlanId,
        phase: Phase,
        /// A closed task to do again. May be repeated.
        #[arg(long)]
        task: Vec<TaskId>,
        #[arg(long)]
        why: Option<String>,
    },
    /// Run every gate and the whole suite, and archive the plan with the user's approval.
    Close {
        plan: PlanId,
        /// Why a finding is meant, by its test, function or file. May be repeated.
        #[arg(long, value_name = "NAME=TEXT", value_parser = super::task::answer)]
        answer: Vec<(String, String)>,
    },
    /// Archive the plan unfinished, with the user's approval.
    Abandon {
        plan: PlanId,
        #[arg(long, value_parser = text)]
        why: String,
    },
    /// Print the JSON Schema of plan.toml.
    Schema,
}

#[derive(Debug, Args)]
pub(super) struct Quick {
    #[arg(value_parser = text)]
    title: String,
    /// The command that fails until the work is done.
    #[arg(long, value_name = "COMMAND", required_unless_present = "proof")]
    gate: Option<String>,
    /// The files that will change, from the project's root.
    #[arg(long, num_args = 1.., value_parser = |path: &str| RelPath::try_from(path.to_owned()))]
    files: Vec<RelPath>,
    /// [default: red]
    #[arg(long)]
    proof: Option<Proof>,
}

/// Prints `done`, then what to do next.
pub(super) fn and_next(plan: &Plan, done: impl std::fmt::Display) -> Exit {
    say(format!("{done}\n{}", plan.next(&plan.board())));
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
    let others = shelf::Shelf::load(new.space)?.plans.into_iter().filter(|it| it.id != new.id);
    for other in others.take(3) {
        say(format!("Still under way: {}", other.headline(&other.board())));
    }
    Ok(())
}

/// Closes the plan if its approval covered that, and says what to do next.
pub(super) fn close_if_agreed(plan: &mut Plan) -> Result<()> {
    let is_live = !plan.state().life.is_over();
    match is_live.then(|| watching(|watcher| plan.close_if_agreed(watcher))).transpose()?.flatten()
    {
        Some(Ending::Answered(Answer::Granted(_))) => {
            let concerns = plan.concerns(None)?.into_iter().filter(|it| it.kind == Kind::Unplanned);
            concerns.for_each(say);
            and_next(
                plan,
                format!("Plan {} is closed, as was approved. {}", plan.id, plan.suite_line()?),
            );
        }
        Some(ending) => _ = ended(plan, ending),
        None => say(plan.next(&plan.board())),
    }
    Ok(())
}

fn ended(plan: &Plan, ending: Ending) -> Exit {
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

fn propose(mut plan: Plan) -> Result<Exit> {
    let answer = plan.propose()?;
    answered(&plan, answer);
    Ok(Exit::Fine)
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    let open = |id: &PlanId| Plan::open(space, id);
    let step = |id: &PlanId, done: &str, act: &dyn Fn(&mut Plan) -> Result<()>| {
        let mut plan = open(id)?;
        act(&mut plan)?;
        Ok(and_next(&plan, done))
    };
    match command {
        Command::New { plan, title, track } => {
            let made = scaffold::new(space, &plan, title.as_deref(), track)?;
            mention_others(&made)?;
            Ok(and_next(&made, format!("Made .piton/plans/{plan}/.")))
        }
        Command::Import(args) => super::import::run(space, args),
        Command::List { all, format } => {
            let (mut plans, mut exit) = (Vec::new(), Exit::Fine);
            for id in if all { shelf::all_ids(space) } else { shelf::live_ids(space) }? {
                match open(&id) {
                    Ok(plan) => plans.push(plan),
                    Err(error) => {
                        warn(error);
                        exit = Exit::Findings;
                    }
                }
            }
            list(&plans, &format);
            Ok(exit)
        }
        Command::Confirm { plan, section, said } => {
            let mut plan = open(&plan)?;
            let has_words = plan.confirm(&section, said.as_deref())?;
            Ok(and_next(
                &plan,
                if has_words {
                    "Confirmed."
                } else {
                    "Confirmed. No hook saw the answer, so no words of the user's are on record."
                },
            ))
        }
        Command::Propose { plan } => propose(open(&plan)?),
        Command::Approve(args) => approve(space, &args),
        Command::Pause { plan, why } => step(&plan, "Paused.", &|plan| plan.pause(why.as_deref())),
        Command::Resume { plan } => step(&plan, "Resumed.", &|plan| plan.resume()),
        Command::Switch { plan } => {
            let mut plan = open(&plan)?;
            let taken = plan.switch()?.map_or_else(String::new, |rival| {
                format!(", taken over from {}", rival.describe())
            });
            Ok(and_next(&plan, format!("Now on plan {}{taken}.", plan.id)))
        }
        Command::Reopen { plan, phase, task, why } => Ok(and_next(
            &open(&plan)?.reopen(phase, task, why.as_deref())?,
            format!("Reopened at {phase}."),
        )),
        Command::Close { plan, answer } => {
            let mut plan = open(&plan)?;
            let ending = finishing(|it| it.plan(&mut plan, &answer.iter().cloned().collect()))?;
            Ok(ended(&plan, ending))
        }
        Command::Abandon { plan, why } => {
            let mut plan = open(&plan)?;
            plan.abandon(&why).map(|answer| answered(&plan, answer))
        }
        Command::Schema => {
            say(include_str!("../../../packaging/schemas/plan.schema.json").trim_end());
            Ok(Exit::Fine)
        }
    }
}

fn list(plans: &[Plan], format: &Format) {
    let data = |plan: &Plan| {
        let (done, tasks) = plan.board().score();
        json!({
            "plan": plan.id,
            "title": plan.intent.title,
            "state": plan.state().life,
            "phase": plan.phase(),
            "done": done,
            "tasks": tasks,
        })
    };
    let lines =
        || plans.iter().map(|plan| plan.headline(&plan.board())).collect::<Vec<_>>().join("\n");
    format.show(
        || json!({ "plans": plans.iter().map(data).collect::<Vec<_>>() }),
        || if plans.is_empty() { "No plans.".into() } else { lines() },
    );
}

pub(super) fn quick(space: &Workspace, Quick { title, gate, files, proof }: Quick) -> Result<Exit> {
    let plan = scaffold::quick(
        space,
        scaffold::Quick { title, command: gate, files, proof: proof.unwrap_or_default() },
    )?;
    mention_others(&plan)?;
    propose(plan)
}
