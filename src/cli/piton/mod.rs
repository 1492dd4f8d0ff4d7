//! The `piton` command line.

mod check;
mod gate;
mod plan;
mod progress;
mod records;
mod task;

use std::{
    io::{self, Read},
    path::Path,
    process::ExitCode,
};

use clap::{Args, Parser, Subcommand};
use serde::Serialize;

use super::output::{Exit, finish, say, say_json, warn};
use crate::{
    base::{Result, root::Root},
    hooks,
    host::Host,
    state::{Workspace, caller::Caller, settings::Settings},
};

/// Plans that survive a lost context, and tasks that close only on evidence.
#[derive(Debug, Parser)]
#[command(name = "piton", version, after_help = "Start with `piton next`.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Records(records::Command),
    /// Write and propose a plan of one task.
    Quick(plan::Quick),
    /// Give your word on what was last shown. Only at your own terminal.
    Approve(plan::Approve),
    /// Make, propose, pause and close plans.
    #[command(subcommand)]
    Plan(plan::Command),
    /// Start, check and close tasks.
    #[command(subcommand)]
    Task(task::Command),
    /// List, run and verify gates.
    #[command(subcommand)]
    Gate(gate::Command),
    /// Run the project's quality scripts and tests, as the stop check does.
    Check(Format),
    /// List the source files that are over the size budget.
    Prune(check::Prune),
    /// List the commands that Piton may run in this repository.
    Trust(plan::Trust),
    /// Answer the hook payload on standard input. Hosts call this.
    Hook {
        host: Host,
        /// The event, for a host whose payload does not name it.
        event: Option<String>,
    },
}

#[derive(Debug, Args)]
struct Format {
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Format {
    fn show<T: Serialize>(&self, data: impl FnOnce() -> T, text: impl FnOnce() -> String) -> Exit {
        if self.json {
            say_json(&data())
        } else {
            say(text())
        }
        Exit::Fine
    }
}

/// For arguments that must say something.
fn text(value: &str) -> std::result::Result<String, &'static str> {
    if value.contains(char::is_alphanumeric) {
        Ok(value.to_owned())
    } else {
        Err("say it in words")
    }
}

pub fn main() -> ExitCode {
    // Hooks run on every tool call, and building the whole parser would be a good part of their time.
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    if let [verb, host] = &args[..]
        && verb == "hook"
        && let Some(host) =
            host.to_str().and_then(|host| clap::ValueEnum::from_str(host, false).ok())
    {
        return finish(Ok(hook(host, None)));
    }
    finish(run(Cli::parse().command))
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Hook { host, event } => Ok(hook(host, event.as_deref())),
        Command::Records(command) => records::run(&workspace()?, command),
        Command::Quick(args) => plan::quick(&workspace()?, args),
        Command::Approve(args) => plan::approve(&workspace()?, &args),
        Command::Plan(command) => plan::run(&workspace()?, command),
        Command::Task(command) => task::run(&workspace()?, command),
        Command::Gate(command) => gate::run(&workspace()?, command),
        Command::Check(format) => check::run(&workspace()?, &format),
        Command::Prune(args) => check::prune(&workspace()?, &args),
        Command::Trust(args) => plan::trust(&workspace()?, &args),
    }
}

fn workspace() -> Result<Workspace> {
    let root = Root::find(Path::new("."))?;
    let settings = Settings::load(&root).sound()?;
    settings.faults.iter().for_each(warn);
    Ok(Workspace { root, config: settings.config, caller: Caller::detect() })
}

fn hook(host: Host, event: Option<&str>) -> Exit {
    let mut payload = Vec::new();
    // What did arrive is then reported as a broken payload.
    let _ = io::stdin().read_to_end(&mut payload);
    if let Some(answer) = hooks::answer(host, event, &payload) {
        say(answer);
    }
    Exit::Fine
}
