//! Reading plans, and adding to their records.

use std::cell::RefCell;

use clap::Subcommand;
use serde_json::json;

use super::{
    args::{Format, WhichTask, text},
    progress::watching,
};
use crate::{
    base::{Result, git::Git, words},
    cli::output::{Exit, say, warn},
    overview::context::for_worker,
    plan::{
        Plan,
        id::{PlanId, TaskId},
        lifecycle, search,
        shelf::{self, Shelf},
        validate::{self, Rerun},
        view::{self, brief, next, review, table},
    },
    state::Workspace,
};

const NO_PLAN: &str = "No plan is under way, and small work needs none. For work that should \
                       close on evidence:\n  piton quick \"<title>\" --gate \"<command>\"";
const MOST_HITS: usize = 30;

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Say the one thing to do now.
    Next {
        /// The plan's name [default: the one being worked on]
        plan: Option<PlanId>,
        #[command(flatten)]
        format: Format,
    },
    /// Show a plan's tasks at a glance.
    Status {
        /// The plan's name [default: the one being worked on]
        plan: Option<PlanId>,
        #[command(flatten)]
        format: Format,
    },
    /// Print what a new session is told about the plans.
    Brief(Format),
    /// Record progress, so that another session can go on from here.
    Log {
        /// The plan's name.
        plan: PlanId,
        /// What was done.
        #[arg(long, value_parser = text)]
        what: String,
        /// The task that it is about [default: the one in progress]
        #[arg(long)]
        task: Option<TaskId>,
        /// What to do next.
        #[arg(long, value_parser = text)]
        next: Option<String>,
    },
    /// Record something that later sessions should know.
    Learn {
        /// The plan's name.
        plan: PlanId,
        /// What was learned.
        #[arg(long, value_parser = text)]
        what: String,
    },
    /// Record a decision.
    Decide {
        /// The plan's name.
        plan: PlanId,
        /// What was decided.
        #[arg(long, value_parser = text)]
        what: String,
        /// The reason.
        #[arg(long)]
        why: Option<String>,
    },
    /// Search every plan, closed ones too.
    Search {
        /// Words that a passage must all hold.
        #[arg(required = true)]
        words: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print a plan and its evidence as Markdown, for a pull request.
    Review {
        /// The plan's name.
        plan: PlanId,
        /// The branch to compare gates and tests with [default: origin's, else main or master]
        #[arg(long)]
        base: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Fail if a plan's records do not bear out what it shows as done.
    Validate {
        /// The plan's name [default: every plan]
        plan: Option<PlanId>,
        /// Also run the gates of finished tasks, in closed plans too.
        #[arg(long)]
        rerun: bool,
        /// Of the closed plans, run only those whose records changed since this branch.
        #[arg(long, value_name = "REF", requires = "rerun")]
        base: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print all that a subagent needs for one task.
    AgentBrief {
        #[command(flatten)]
        which: WhichTask,
        #[command(flatten)]
        format: Format,
    },
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    let record = |id: &PlanId, act: &dyn Fn(&mut Plan) -> Result<()>| {
        act(&mut Plan::open(space, id)?)?;
        say("Recorded.");
        Ok(Exit::Fine)
    };
    let as_text = |format: &Format, text: String| {
        Ok(format.show(|| json!({ "text": text }), || text.clone()))
    };
    match command {
        Command::Next { plan, format } => {
            Ok(if let Some(plan) = shelf::pick(space, plan.as_ref())? {
                let board = plan.board();
                let next = next::of(&plan, &board);
                let data = || {
                    json!({
                        "plan": plan.id,
                        "phase": plan.phase(),
                        "actor": next.actor,
                        "say": next.say,
                        "command": next.command,
                    })
                };
                format.show(data, || format!("{}\n{next}", brief::headline(&plan, &board)))
            } else {
                let last = shelf::uncommitted(space)
                    .map(|id| format!("Plan {id} is over, and not committed: piton guide ship\n"));
                let text = last.unwrap_or_default() + NO_PLAN;
                format.show(
                    || json!({ "plan": null, "actor": "nobody", "say": text, "command": null }),
                    || text.clone(),
                )
            })
        }
        Command::Status { plan, format } => Ok(match shelf::pick(space, plan.as_ref())? {
            Some(plan) => format.show(|| table::to_json(&plan), || table::of(&plan)),
            None => format.show(|| json!({ "plan": null, "tasks": [] }), || NO_PLAN.into()),
        }),
        Command::Brief(format) => {
            as_text(&format, Shelf::load(space)?.brief().unwrap_or_else(|| NO_PLAN.into()))
        }
        Command::Log { plan, what, task, next } => {
            record(&plan, &|plan| lifecycle::log_entry(plan, task.clone(), &what, next.as_deref()))
        }
        Command::Learn { plan, what } => record(&plan, &|plan| lifecycle::learn(plan, &what)),
        Command::Decide { plan, what, why } => {
            record(&plan, &|plan| lifecycle::decide(plan, &what, why.as_deref()))
        }
        Command::Search { words, format } => find(space, &words.join(" "), &format),
        Command::Review { plan, base, format } => {
            as_text(&format, review::of(&Plan::open(space, &plan)?, base.as_deref())?)
        }
        Command::Validate { plan, rerun, base, format } => {
            let ids = match plan {
                Some(id) => vec![Plan::open(space, &id).map(|_| id)?],
                None => shelf::all_ids(space)?,
            };
            let git = Git { root: space.root.dir().to_owned() };
            let changed =
                base.map(|it| git.changed_since(Some(&git.merge_base(&it)?))).transpose()?;
            let findings: Vec<_> = watching(|watcher| {
                let rerun = rerun.then(|| Rerun { watcher, changed, known: RefCell::default() });
                let found =
                    ids.iter().map(|id| validate::findings(Plan::open(space, id)?, rerun.as_ref()));
                found.flat_map(|it| it.unwrap_or_else(|error| vec![*error.finding])).collect()
            });
            let lines = || {
                let verdict = format!(
                    "{}, {}.",
                    words::count(ids.len(), "plan"),
                    words::count(findings.len(), "problem")
                );
                findings.iter().map(|finding| format!("{finding}\n\n")).collect::<String>()
                    + &verdict
            };
            format.show(|| json!({ "valid": findings.is_empty(), "findings": findings }), lines);
            Ok(Exit::fine_if(findings.is_empty()))
        }
        Command::AgentBrief { which, format } => {
            let plan = Plan::open(space, &which.plan)?;
            let task = plan.task(&which.task)?;
            as_text(&format, view::task::agent_brief(&plan, task, &for_worker(&plan, task)?)?)
        }
    }
}

fn find(space: &Workspace, query: &str, format: &Format) -> Result<Exit> {
    let (hits, broken) = search::search(space, query)?;
    broken.iter().for_each(warn);
    let row = |hit: &search::Passage| {
        let day = hit.at.map_or_else(String::new, |at| at.strftime("%F").to_string());
        [hit.plan.to_string(), day, hit.kind.to_owned(), words::clip(&hit.text, 300)]
    };
    let lines = || match hits.len() {
        0 => "Nothing found.".to_owned(),
        n if n > MOST_HITS => format!(
            "{}\n… and {} more; --json lists all.",
            words::columns(&hits[..MOST_HITS].iter().map(row).collect::<Vec<_>>()),
            n - MOST_HITS
        ),
        _ => words::columns(&hits.iter().map(row).collect::<Vec<_>>()),
    };
    Ok(format.show(|| json!({ "hits": hits }), lines))
}
