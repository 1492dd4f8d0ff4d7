//! The `piton` command line.

use std::{
    io::{self, Read},
    process::ExitCode,
};

use clap::{Parser, Subcommand};

use super::output::{Exit, finish, say};
use crate::{hooks, host::Host};

/// Guards and standing rules for coding agents.
#[derive(Debug, Parser)]
#[command(name = "piton", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Answer the hook payload on standard input. Hosts call this.
    Hook {
        host: Host,
        /// The event, for a host whose payload does not name it.
        event: Option<String>,
    },
}

pub fn main() -> ExitCode {
    finish(match Cli::parse().command {
        Command::Hook { host, event } => Ok(hook(host, event.as_deref())),
    })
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
