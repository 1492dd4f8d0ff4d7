//! The `piton` command line.

mod approval;
mod board;
mod check;
mod config;
mod doctor;
mod engines;
mod gate;
mod import;
mod knowledge;
#[cfg(unix)]
mod mask;
mod plan;
mod progress;
mod prune;
mod queue;
mod records;
mod restore;
mod screen;
mod setup;
mod task;

use std::{
    io::{self, IsTerminal, Read},
    path::Path,
    process::ExitCode,
};

use clap::{Args, CommandFactory, Parser, Subcommand};
use serde::Serialize;

use super::output::{Exit, finish, say, say_json, say_line_of, say_verbatim, warn};
use crate::{
    base::{Result, root::Root},
    hooks,
    host::{Glance, Host, SessionId},
    knowledge::servers,
    overview::status,
    state::{Workspace, caller::Caller, settings::Settings},
    statusline::{self, Colours},
    workflow::checkpoints,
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
    /// Approve what was last shown. Only at your own terminal.
    Approve(approval::Approve),
    /// Make, propose, pause and close plans.
    #[command(subcommand)]
    Plan(plan::Command),
    /// Start, check and close tasks.
    #[command(subcommand)]
    Task(task::Command),
    /// List, run and verify gates.
    #[command(subcommand)]
    Gate(gate::Command),
    /// Write one HTML page of every plan and the queue. At your terminal, open it.
    Board(board::Command),
    /// Run the project's quality scripts and tests, and say what is wrong with a change.
    Check(check::Command),
    /// List the kept copies of uncommitted work, or bring files back from them.
    Restore(restore::Command),
    /// List the source files that are over the size budget.
    Prune(prune::Prune),
    /// Keep work for later, and questions for the user.
    #[command(subcommand)]
    Queue(queue::Command),
    /// Have the agent go on by itself with whatever is ready.
    #[command(subcommand)]
    Autopilot(queue::Pilot),
    /// Put a question to another engine, such as Codex, with the context package.
    Ask(engines::Ask),
    /// Carry out a plan, with a fresh headless session for each task.
    Run(engines::Run),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Show each setting with its value and where it comes from, or set one.
    Config(config::Command),
    /// Check the install, the hooks and the guards.
    Doctor(Format),
    /// Print a report to fill in. It holds nothing of your project.
    Issue(doctor::Report),
    /// Print completions for a shell.
    Completions { shell: clap_complete::Shell },
    /// Draw the status line for the payload on standard input. Claude Code calls this.
    Statusline,
    /// Probe a host's MCP servers for a session.
    #[command(hide = true)]
    Probe { host: Host, session: String },
    /// List the commands that Piton may run in this repository.
    Trust(approval::Trust),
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
            say_json(&data());
        } else {
            say(text());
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
    // These run on every tool call, and building the whole parser would be a good part of their
    // time. Only Piton itself starts `checkpoint` and `mask`.
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let verb = args.first().and_then(|it| it.to_str()).unwrap_or_default();
    let host = args.get(1).and_then(|it| clap::ValueEnum::from_str(it.to_str()?, false).ok());
    finish(match (verb, host, &args[..]) {
        ("hook", Some(host), [_, _]) => Ok(hook(host, None)),
        ("statusline", _, [_]) => status_line(),
        ("checkpoint", _, [_, top]) => checkpoints::serve(Path::new(top)).map(|()| Exit::Fine),
        #[cfg(unix)]
        ("mask", _, [_, command @ ..]) => return mask::main(command),
        _ => run(Cli::parse().command),
    })
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Hook { host, event } => Ok(hook(host, event.as_deref())),
        Command::Records(command) => records::run(&workspace()?, command),
        Command::Quick(args) => plan::quick(&workspace()?, args),
        Command::Approve(args) => approval::approve(&workspace()?, &args),
        Command::Plan(command) => plan::run(&workspace()?, command),
        Command::Task(command) => task::run(&workspace()?, command),
        Command::Gate(command) => gate::run(&workspace()?, command),
        Command::Board(args) => board::run(&workspace()?, &args),
        Command::Check(args) => check::run(&args),
        Command::Restore(args) => restore::run(&args),
        Command::Prune(args) => prune::run(&workspace()?, &args),
        Command::Queue(command) => queue::run(&workspace()?, command),
        Command::Autopilot(command) => queue::pilot(&workspace()?, command),
        Command::Ask(args) => engines::ask(&workspace()?, args),
        Command::Run(args) => engines::run(&workspace()?, args),
        Command::Knowledge(command) => knowledge::run(&workspace()?, command),
        Command::Setup(command) => setup::run(&workspace()?, command),
        Command::Config(args) => config::run(&root()?, &args),
        Command::Doctor(format) => doctor::run(root()?, &format),
        Command::Issue(report) => doctor::issue(root()?, &report),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "piton", &mut script);
            say(String::from_utf8_lossy(&script));
            Ok(Exit::Fine)
        }
        Command::Statusline => status_line(),
        Command::Probe { host, session } => SessionId::new(&session)
            .map_or(Ok(()), |id| servers::run_probe(host, &id, &root()?))
            .map(|()| Exit::Fine),
        Command::Trust(args) => approval::trust(&workspace()?, &args),
    }
}

fn root() -> Result<Root> {
    Root::find(Path::new("."))
}

fn workspace() -> Result<Workspace> {
    let root = root()?;
    let settings = Settings::load(&root);
    workspace_with(root, settings)
}

fn workspace_with(root: Root, settings: Settings) -> Result<Workspace> {
    let settings = settings.sound()?;
    settings.faults.iter().for_each(warn);
    Ok(Workspace { root, config: settings.config, caller: Caller::detect() })
}

/// After a failed read, what did arrive counts as a broken payload.
fn payload() -> Vec<u8> {
    // Room that is never written to costs nothing, and growing would.
    let mut payload = Vec::with_capacity(120 << 10);
    let _ = io::stdin().read_to_end(&mut payload);
    payload
}

fn status_line() -> Result<Exit> {
    // The host keeps a margin on each side.
    let columns = std::env::var("COLUMNS")
        .ok()
        .and_then(|it| it.parse::<usize>().ok())
        .filter(|it| *it > 8)
        .map_or(120, |it| it - 4);
    let colours = if std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty()) {
        Colours::Off
    } else {
        Colours::On
    };
    let glance = Glance::decode(&if io::stdin().is_terminal() { Vec::new() } else { payload() });
    say_verbatim(statusline::render(&status::facts(&glance)?, &glance, columns, colours));
    Ok(Exit::Fine)
}

fn hook(host: Host, event: Option<&str>) -> Exit {
    hooks::answer(host, event, payload(), |answer| say_line_of(&answer));
    Exit::Fine
}
