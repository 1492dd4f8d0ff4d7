//! `piton ask` and `piton run`.

use std::{io, num::NonZeroUsize};

use clap::Args;
use serde_json::json;

use super::{Format, progress::watching};
use crate::{
    base::{Error, Result, words},
    cli::output::{Exit, say, warn},
    host::Engine,
    overview::context::package_for,
    plan::{Plan, id::PlanId},
    runner::{
        Runner, ask, order,
        session::{Client, cost},
    },
    setup::path,
    state::{Workspace, caller::Caller, config::Role},
};

#[derive(Debug, Args)]
pub struct Ask {
    /// `-` reads it from standard input.
    question: String,
    /// [default: from the setting engines.roles, else an enabled one]
    #[arg(long)]
    tool: Option<Engine>,
    /// Only `execute` may change files.
    #[arg(long, default_value = "analyse")]
    mode: Role,
    /// [default: by the mode and the prompt's size]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub struct Run {
    plan: PlanId,
    /// [default: from the setting engines.roles, else this host]
    #[arg(long)]
    tool: Option<Engine>,
    /// Sessions at a time. With more than one, each gets a worktree.
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
    /// Stop after this many tasks.
    #[arg(long)]
    max_tasks: Option<usize>,
    /// Only show the order of the tasks.
    #[arg(long)]
    dry_run: bool,
    /// Passed on to the engine, such as its permission flags.
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn ask(space: &Workspace, args: Ask) -> Result<Exit> {
    let client = Client::choose(space, args.tool, args.mode, &path::program()?)?;
    let question = match &*args.question {
        "-" => {
            io::read_to_string(io::stdin()).map_err(Error::io("read", "standard input".as_ref()))?
        }
        _ => args.question,
    };
    if question.trim().is_empty() {
        return Err(Error::unusable("the question is empty").help("piton ask \"<question>\""));
    }
    // Not even a cache is filled, since most modes promise to write nothing.
    let reader = Workspace {
        root: space.root.clone().read_only(),
        config: space.config.clone(),
        caller: space.caller.clone(),
    };
    let context = package_for(&reader, std::slice::from_ref(&question))?.to_string();
    let name = client.engine.name();
    let reply = watching(|watcher| {
        ask::ask(space, &client, args.mode, &question, &context, args.timeout, &|took, _| {
            watcher(name, took, "at work")
        })
    })?;
    warn(format!("Answered by {name}{}.", cost(reply.dollars, reply.tokens)));
    let data = || {
        json!({
            "tool": client.engine,
            "answer": reply.text,
            "dollars": reply.dollars,
            "tokens": reply.tokens,
        })
    };
    Ok(args.format.show(data, || reply.text.trim().to_owned()))
}

pub fn run(space: &Workspace, args: Run) -> Result<Exit> {
    let (plan, jobs, most_tasks) =
        (Plan::open(space, &args.plan)?, args.jobs.get(), args.max_tasks.unwrap_or(usize::MAX));
    if args.dry_run {
        for (n, wave) in order::rehearse(&plan, jobs, most_tasks).iter().enumerate() {
            say(format!(
                "{}. {}",
                n + 1,
                wave.iter().map(|task| &*task.id).collect::<Vec<_>>().join(" + ")
            ));
        }
        say("Nothing was run.");
        return Ok(Exit::Fine);
    }
    if matches!(space.caller, Caller::Agent(_)) && !args.arguments.is_empty() {
        return Err(Error::refused("an agent does not choose another session's permissions")
            .help("the person sets `engines.arguments` in their own config"));
    }
    let mut client = Client::choose(space, args.tool, Role::Run, &path::program()?)?;
    client.arguments = [
        space.config.engines.arguments.get(&client.engine).cloned().unwrap_or_default(),
        args.arguments,
    ]
    .concat();
    let tally =
        Runner { space, plan: args.plan.clone(), client, jobs, most_tasks, tell: &say }.run()?;
    say(format!(
        "{} done, {} parked, in {}{}.",
        words::count(tally.done, "task"),
        tally.parked,
        words::count(tally.sessions, "session"),
        cost(tally.dollars, tally.tokens)
    ));
    let mut plan = Plan::open(space, &args.plan)?;
    super::plan::close_if_agreed(&mut plan)?;
    let is_through = plan.open_tasks().next().is_none();
    Ok(Exit::fine_if(is_through || tally.done >= most_tasks))
}
