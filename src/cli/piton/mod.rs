//! The `piton` command line.

mod approval;
mod args;
mod board;
mod check;
mod config;
mod doctor;
mod engines;
mod gate;
pub(crate) mod help;
mod hook;
mod import;
mod knowledge;
#[cfg(unix)]
mod mask;
mod next_step;
mod plan;
mod progress;
mod prune;
mod queue;
mod records;
mod restore;
mod screen;
mod setup;
mod task;
mod workspace;

use std::{env, path::Path, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

use self::{
    args::Format,
    workspace::{root, workspace},
};
use super::output::{Exit, finish, say};
use crate::{
    base::Result,
    host::{Host, SessionId},
    knowledge::servers,
    workflow::checkpoints,
};

/// Checks a coding agent's work, keeps its plans, and guards your files.
#[derive(Debug, Parser)]
// The executable's own name has its platform in it.
#[command(name = "piton", bin_name = "piton", version)]
#[command(after_help = "Start with `piton next`. For more on a command: piton help <COMMAND>")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    #[command(flatten)]
    Records(records::Command),
    /// Make a plan of one task, and propose it.
    Quick(plan::Quick),
    /// Approve the plan or the commands that were last shown to you.
    ///
    /// It works only at your own terminal.
    Approve(approval::Approve),
    /// Make, propose, pause and close plans.
    #[command(subcommand)]
    Plan(plan::Command),
    /// Start, check and close tasks.
    #[command(subcommand)]
    Task(task::Command),
    /// List and run gates, the commands that judge tasks.
    #[command(subcommand)]
    Gate(gate::Command),
    /// Show every plan and the queue on one HTML page.
    ///
    /// At your own terminal, it opens the page in a browser.
    Board(board::Command),
    /// Run the tests and linters, and say what is wrong with a change.
    Check(check::Command),
    /// Bring back uncommitted work that was deleted or overwritten.
    Restore(restore::Command),
    /// List the source files that have grown too long.
    Prune(prune::Prune),
    /// Keep work for later, and questions for the user.
    #[command(subcommand)]
    Queue(queue::Command),
    /// Have the agent go on by itself with whatever is ready.
    #[command(subcommand)]
    Autopilot(queue::Pilot),
    /// Ask another coding agent, such as Codex, about this project.
    Ask(engines::Ask),
    /// Carry out a plan unattended, with a new session for each task.
    Run(engines::Run),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Setup(setup::Command),
    /// Show the settings and where each comes from, or change one.
    Config(config::Command),
    /// Check that Piton is installed and its hooks work.
    Doctor(Format),
    /// Print a bug report or a wish for you to fill in.
    ///
    /// It holds nothing of your project.
    Issue(doctor::Report),
    /// Print tab completions for your shell.
    Completions {
        /// Your shell.
        shell: clap_complete::Shell,
    },
    /// Draw Claude Code's status line from the JSON on standard input.
    Statusline,
    /// Find out which of a host's MCP servers cannot be up, for a session.
    #[command(hide = true)]
    Probe { host: Host, session: String },
    /// List the commands that you have approved here, or revoke them.
    Trust(approval::Trust),
    /// Answer a host's hook, given as JSON on standard input.
    Hook {
        /// The host that calls.
        host: Host,
        /// The event's name, for a host whose JSON does not have it.
        event: Option<String>,
    },
}

pub fn main() -> ExitCode {
    // These run on every tool call, and building the whole parser would be a good part of their
    // time. Only Piton itself starts `checkpoint` and `mask`.
    let args: Vec<_> = env::args_os().skip(1).collect();
    let verb = args.first().and_then(|it| it.to_str()).unwrap_or_default();
    let host = args.get(1).and_then(|it| Host::from_str(it.to_str()?, false).ok());
    finish(match (verb, host, &args[..]) {
        ("hook", Some(host), [_, _]) => Ok(hook::answer(host, None)),
        ("statusline", _, [_]) => hook::status_line(),
        ("checkpoint", _, [_, top]) => checkpoints::serve(Path::new(top)).map(|()| Exit::Fine),
        #[cfg(unix)]
        ("mask", _, [_, command @ ..]) => return mask::main(command),
        _ => run(parse().command),
    })
}

fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // Help is an error too. Only then is its page worth laying out.
        let with_groups = help::in_groups(Cli::command()).try_get_matches().err();
        with_groups.unwrap_or(error).exit()
    })
}

fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Hook { host, event } => Ok(hook::answer(host, event.as_deref())),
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
        Command::Statusline => hook::status_line(),
        Command::Probe { host, session } => {
            if let Some(session) = SessionId::new(&session) {
                servers::run_probe(host, &session, &root()?)?;
            }
            Ok(Exit::Fine)
        }
        Command::Trust(args) => approval::trust(&workspace()?, &args),
    }
}
