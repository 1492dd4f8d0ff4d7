//! `piton plan` and `piton quick`.

use clap::{Args, Subcommand};
use serde_json::json;

use super::{
    approval::{Approve, approve},
    args::{Format, answer, text},
    import::{self, Import},
    next_step::{and_next, answered, ended, mention_others},
    progress::finishing,
};
use crate::{
    base::{RelPath, Result},
    cli::output::{Exit, say, warn},
    plan::{
        Plan, approval,
        fact::Phase,
        id::{PlanId, TaskId},
        intent::{Proof, Track},
        lifecycle,
        prose::Section,
        scaffold, shelf,
        view::brief,
    },
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Start a plan to fill in, under .piton/plans/.
    New {
        /// A name for it, such as weekly-digest.
        plan: PlanId,
        /// What it is for, in a line.
        #[arg(long, value_parser = text)]
        title: Option<String>,
        /// How much the plan asks for on its way.
        #[arg(long, value_enum, default_value_t)]
        track: Track,
    },
    /// Make a plan from a Markdown file, keeping all of its text.
    Import(Import),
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
        /// The plan's name.
        plan: PlanId,
        /// The sections that they agreed to.
        #[arg(required = true)]
        section: Vec<Section>,
        /// What you say to it, at your own terminal. In a session, the user's last message counts.
        #[arg(long, value_parser = text)]
        said: Option<String>,
    },
    /// Show the user whatever they have not approved, commands included.
    Propose {
        /// The plan's name.
        plan: PlanId,
    },
    /// The same as `piton approve`.
    Approve(Approve),
    /// Set a plan aside. Its tasks' files cannot be edited meanwhile.
    Pause {
        /// The plan's name.
        plan: PlanId,
        /// The reason, for the record.
        #[arg(long)]
        why: Option<String>,
    },
    /// Go on with a paused plan.
    Resume {
        /// The plan's name.
        plan: PlanId,
    },
    /// Work on this plan now, taking it over from any other session.
    Switch {
        /// The plan's name.
        plan: PlanId,
    },
    /// Go back to an earlier phase, in a closed plan too.
    Reopen {
        /// The plan's name.
        plan: PlanId,
        /// The phase to go back to.
        phase: Phase,
        /// A closed task to do again. May be repeated.
        #[arg(long)]
        task: Vec<TaskId>,
        /// The reason, for the record.
        #[arg(long)]
        why: Option<String>,
    },
    /// Run every gate and all tests, and close the plan with the user's approval.
    Close {
        /// The plan's name.
        plan: PlanId,
        /// Why a finding is intended. NAME is its test, function or file. May be repeated.
        #[arg(long, value_name = "NAME=TEXT", value_parser = answer)]
        answer: Vec<(String, String)>,
    },
    /// Give the plan up unfinished, with the user's approval.
    Abandon {
        /// The plan's name.
        plan: PlanId,
        /// The reason, which the user is shown.
        #[arg(long, value_parser = text)]
        why: String,
    },
    /// Print the JSON Schema of plan.toml.
    Schema,
}

#[derive(Debug, Args)]
pub(super) struct Quick {
    /// What is to be done, in a line.
    #[arg(value_parser = text)]
    title: String,
    /// The command that fails until the work is done.
    #[arg(long, value_name = "COMMAND", required_unless_present = "proof")]
    gate: Option<String>,
    /// The files that will change, from the project's root.
    #[arg(long, num_args = 1.., value_parser = |path: &str| RelPath::try_from(path.to_owned()))]
    files: Vec<RelPath>,
    /// What it takes to close the task [default: red]
    #[arg(long)]
    proof: Option<Proof>,
}

fn propose(mut plan: Plan) -> Result<Exit> {
    let answer = approval::propose(&mut plan)?;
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
        Command::Import(args) => import::run(space, args),
        Command::List { all, format } => {
            let ids = if all { shelf::all_ids(space)? } else { shelf::live_ids(space)? };
            let mut plans = Vec::new();
            let mut exit = Exit::Fine;
            for id in ids {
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
            let has_words = approval::confirm(&mut plan, &section, said.as_deref())?;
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
        Command::Pause { plan, why } => {
            step(&plan, "Paused.", &|plan| lifecycle::pause(plan, why.as_deref()))
        }
        Command::Resume { plan } => step(&plan, "Resumed.", &|plan| lifecycle::resume(plan)),
        Command::Switch { plan } => {
            let mut plan = open(&plan)?;
            let taken = lifecycle::switch(&mut plan)?.map_or_else(String::new, |rival| {
                format!(", taken over from {}", rival.describe())
            });
            Ok(and_next(&plan, format!("Now on plan {}{taken}.", plan.id)))
        }
        Command::Reopen { plan, phase, task, why } => Ok(and_next(
            &lifecycle::reopen(&open(&plan)?, phase, task, why.as_deref())?,
            format!("Reopened at {phase}."),
        )),
        Command::Close { plan, answer } => {
            let mut plan = open(&plan)?;
            let ending = finishing(|it| it.plan(&mut plan, &answer.iter().cloned().collect()))?;
            Ok(ended(&plan, ending))
        }
        Command::Abandon { plan, why } => {
            let mut plan = open(&plan)?;
            lifecycle::abandon(&mut plan, &why).map(|answer| answered(&plan, answer))
        }
        Command::Schema => {
            say(include_str!("../../../packaging/schemas/plan.schema.json").trim_end());
            Ok(Exit::Fine)
        }
    }
}

fn list(plans: &[Plan], format: &Format) {
    let data = |plan: &Plan| {
        let crate::plan::status::Score { done, all: tasks } = plan.score();
        json!({
            "plan": plan.id,
            "title": plan.intent.title,
            "state": plan.state().life,
            "phase": plan.phase(),
            "done": done,
            "tasks": tasks,
        })
    };
    let lines = || {
        plans.iter().map(|plan| brief::headline(plan, &plan.board())).collect::<Vec<_>>().join("\n")
    };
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
