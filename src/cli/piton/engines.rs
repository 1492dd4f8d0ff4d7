//! `piton ask` and `piton run`.

use std::{io, num::NonZeroUsize, time::Duration};

use clap::Args;
use serde_json::json;

use super::{args::Format, next_step::close_if_agreed, progress::watching, screen::Console};
use crate::{
    base::{Error, Result, log, process::interrupt},
    cli::output::{Exit, say, warn},
    host::Engine,
    overview::context::{for_worker, package_for},
    plan::{Plan, id::PlanId, spent::Spent},
    runner::{
        Runner,
        ask::{self, Question},
        caps::Caps,
        conversation::Conversation,
        order,
        session::Client,
        summary::{self, Stop, Summary},
    },
    setup::path,
    state::{Workspace, caller::Caller, config::Role},
};

#[derive(Debug, Args)]
pub(super) struct Ask {
    /// The question, or `-` to read it from standard input.
    question: String,
    /// The engine to ask [default: from the setting engines.roles, else an enabled one]
    #[arg(long)]
    tool: Option<Engine>,
    /// What kind of answer you want. Only `execute` may change files.
    #[arg(long, default_value = "analyse")]
    mode: Role,
    /// Go on from this project's last question and answer, with the same engine.
    #[arg(long = "continue")]
    continues: bool,
    /// How long to wait for the answer [default: by the mode and the question's size]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, Args)]
pub(super) struct Run {
    /// The plan's name.
    plan: PlanId,
    /// The engine that does the work [default: from the setting engines.roles, else this host]
    #[arg(long)]
    tool: Option<Engine>,
    /// How many sessions run at a time. With more than one, each gets a git worktree.
    #[arg(long, default_value = "1")]
    jobs: NonZeroUsize,
    /// Stop after this many tasks.
    #[arg(long)]
    max_tasks: Option<usize>,
    /// Stop when this many dollars are spent. Only Claude Code and OpenCode report money.
    #[arg(long, value_name = "AMOUNT", value_parser = dollars)]
    max_dollars: Option<f64>,
    /// Start no session once this many tokens are used.
    #[arg(long, value_name = "COUNT")]
    max_tokens: Option<u64>,
    /// Stop after this long, such as `90m` or `8h`.
    #[arg(long, value_name = "TIME", value_parser = time)]
    max_time: Option<Duration>,
    /// Commit each finished task, and nothing else.
    #[arg(long)]
    commit: bool,
    /// Only show the order of the tasks.
    #[arg(long = "dry-run")]
    is_dry: bool,
    /// Passed on to the engine, such as its permission flags.
    #[arg(last = true)]
    arguments: Vec<String>,
}

fn dollars(text: &str) -> std::result::Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|it: &f64| it.is_finite() && *it > 0.0);
    amount.ok_or("give an amount above zero, such as 20 or 2.50")
}

fn time(text: &str) -> std::result::Result<Duration, &'static str> {
    let time = text.parse::<jiff::SignedDuration>().ok().filter(|it| it.is_positive());
    time.map(|it| it.unsigned_abs()).ok_or("give hours, minutes or seconds, such as 8h or 90m")
}

pub(super) fn ask(space: &Workspace, args: Ask) -> Result<Exit> {
    let last = if args.continues { Some(Conversation::last(&space.root)?) } else { None };
    let named = args.tool.or(last.as_ref().map(|it| it.engine));
    let client = Client::choose(space, named, args.mode, &path::program()?)?;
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
    let question =
        Question { role: args.mode, text: &question, context: &context, seconds: args.timeout };
    let conversation = last.unwrap_or_else(|| Conversation::new(client.engine));
    let reply = watching(|watcher| {
        ask::ask(space, &client, question, conversation, &|took, _| watcher(name, took, "at work"))
    })?;
    let cost = Spent::new(Duration::ZERO, reply.dollars, reply.tokens).cost();
    warn(format!("Answered by {name}{}.", cost.map(|it| format!(", {it}")).unwrap_or_default()));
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

pub(super) fn run(space: &Workspace, args: Run) -> Result<Exit> {
    let plan = Plan::open(space, &args.plan)?;
    let jobs = args.jobs.get();
    if args.is_dry {
        let waves = order::rehearse(&plan, jobs, args.max_tasks.unwrap_or(usize::MAX));
        for (number, wave) in (1..).zip(waves) {
            let ids: Vec<_> = wave.iter().map(|task| &*task.id).collect();
            say(format!("{number}. {}", ids.join(" + ")));
        }
        say("Nothing was run.");
        return Ok(Exit::Fine);
    }
    if matches!(space.caller, Caller::Agent(_)) && !args.arguments.is_empty() {
        return Err(Error::refused("an agent does not choose another session's permissions")
            .help("the user sets `engines.arguments` in their own config"));
    }
    let mut client = Client::choose(space, args.tool, Role::Run, &path::program()?)?;
    let configured = space.config.engines.arguments.get(&client.engine);
    client.arguments = configured.into_iter().flatten().cloned().chain(args.arguments).collect();
    let runner = Runner {
        space,
        plan: args.plan.clone(),
        client,
        jobs,
        caps: Caps {
            tasks: args.max_tasks,
            dollars: args.max_dollars,
            tokens: args.max_tokens,
            time: args.max_time,
        },
        commits: args.commit,
        knowledge: &for_worker,
        screen: &Console::new(),
    };
    log::ok("catch Ctrl-C", interrupt::catch());
    let exit = runner.run().and_then(|summary| conclude(&runner, summary));
    interrupt::obey();
    exit
}

fn conclude(runner: &Runner, summary: Summary) -> Result<Exit> {
    let plan = Plan::open(runner.space, &runner.plan);
    let text = summary.text(plan.as_ref().ok());
    say(&text);
    let exit = match summary.stop {
        Some(Stop::Fault(error)) => Err(error),
        Some(Stop::Interrupted | Stop::Cap(_)) => Ok(Exit::Findings),
        None => plan.and_then(|mut plan| {
            close_if_agreed(&mut plan)?;
            let has_enough = runner.caps.tasks.is_some_and(|most| summary.done.len() >= most);
            let is_through = plan.open_tasks().next().is_none() || has_enough;
            Ok(Exit::fine_if(is_through && summary.uncommitted.is_empty()))
        }),
    };
    interrupt::acknowledge();
    let command = runner.space.config.engines.notify.trim();
    if !command.is_empty() {
        summary::notify(command, &runner.plan, &text).unwrap_or_else(warn);
    }
    exit
}
