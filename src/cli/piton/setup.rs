//! Set-up: `init`, `setup`, `export` and `uninstall`, and what git's hooks call.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, Subcommand};

use crate::{
    base::{Error, Result, fs},
    cli::output::{Exit, say, warn},
    guard::commits,
    host::{Host, StatusLine, Target},
    setup::{change::Changes, git_hooks::Hook, init, install, path},
    snapshot::sweep,
    state::{Workspace, caller::Caller},
    workflow::{commit, export},
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Set up this project, so that a team can share its plans.
    ///
    /// It makes .piton/, and points to that from CLAUDE.md or AGENTS.md.
    Init {
        /// Offer teammates the plugin, from this GitHub repository or git address. It takes the
        /// branch `release`, or the one that you name after `#` [default: where you got Piton]
        #[arg(long, value_name = "SOURCE", num_args = 0..=1, default_missing_value = "")]
        team: Option<String>,
        /// Add `piton validate` to the project's check script.
        #[arg(long)]
        check_script: bool,
        /// Before each commit, check plans, secrets, private names, JSON and frontmatter.
        #[arg(long)]
        git_hooks: bool,
        /// Refuse a push that would rewrite or delete a shared branch.
        #[arg(long)]
        protect: bool,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Install the `piton` command, the status line and other extras.
    ///
    /// These are the parts that a plugin cannot bring into a host by itself.
    Setup {
        /// The host to set up. May be repeated [default: claude]
        #[arg(long)]
        host: Vec<Host>,
        /// Use Piton's status line in place of yours.
        #[arg(long)]
        replace_statusline: bool,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Write Piton's rules into this project, for hosts without hooks.
    ///
    /// They go into AGENTS.md, GEMINI.md and .cursor/rules.
    Export {
        /// Only for these hosts, separated by commas [default: all but claude]
        #[arg(long, value_delimiter = ',')]
        target: Vec<Target>,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Undo `piton setup`. Plans, memory and settings stay.
    ///
    /// It also offers to remove the checkpoints of your files.
    Uninstall {
        /// Undo `piton init` and `piton export` in this project instead.
        #[arg(long)]
        project: bool,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Run the checks of a git hook.
    #[command(hide = true)]
    GitHook { hook: Hook },
}

#[derive(Debug, Args)]
pub(super) struct Confirmation {
    /// Only show what would change.
    #[arg(long)]
    dry_run: bool,
    /// Make the changes without asking. This approves no command.
    #[arg(long, short)]
    yes: bool,
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    let root = &space.root;
    let is_for_project =
        !matches!(command, Command::Setup { .. } | Command::Uninstall { project: false, .. });
    let mut changes = Changes::new(is_for_project.then_some(root.dir()))?;
    let mut kept = Vec::new();
    let confirmation = match command {
        Command::GitHook { hook } => return git_hook(space, hook),
        Command::Init { team, check_script, git_hooks, protect, confirmation } => {
            init::basics(&mut changes, root)?;
            if let Some(source) = team {
                init::offer_to_team(&mut changes, root, &source)?;
            }
            if check_script {
                init::validate_in_check_script(&mut changes, root)?;
            }
            if git_hooks {
                Hook::PreCommit.install(&mut changes, root)?;
            }
            if protect {
                Hook::PrePush.install(&mut changes, root)?;
            }
            confirmation
        }
        Command::Setup { host, replace_statusline, confirmation } => {
            let status_line =
                if replace_statusline { StatusLine::Replace } else { StatusLine::KeepTheirs };
            install::shim(&mut changes)?;
            for &host in if host.is_empty() { &[Host::USUAL] } else { &host[..] } {
                install::host(&mut changes, host, root.dir(), status_line)?;
            }
            if !confirmation.dry_run {
                path::point_here();
            }
            confirmation
        }
        Command::Export { target, confirmation } => {
            export::rules(&mut changes, root, &target)?;
            confirmation
        }
        Command::Uninstall { project, confirmation } => {
            changes.take_back_all()?;
            if !project {
                kept = sweep::folders();
            }
            confirmation
        }
    };
    if kept.is_empty() || !changes.list.is_empty() {
        carry_out(space, changes, &confirmation)?;
    }
    if !kept.is_empty() {
        offer_removal(space, &kept, &confirmation)?;
    }
    Ok(Exit::Fine)
}

fn carry_out(space: &Workspace, changes: Changes, confirmation: &Confirmation) -> Result<()> {
    for change in &changes.list {
        say(format!("{}: {}", fs::shown(&change.path), change.what));
    }
    changes.notes.iter().for_each(say);
    if changes.list.is_empty() || confirmation.dry_run {
        say(if changes.list.is_empty() { "Nothing to change." } else { "Nothing was changed." });
        return Ok(());
    }
    if !confirmation.is_given(space, "Go on?") {
        return Err(Error::refused("nothing was changed")
            .help("to make these changes, run it again with --yes"));
    }
    match changes.apply()? {
        Some(backups) => say(format!("Done. The files as they were are in {}.", backups.display())),
        None => say("Done."),
    }
    Ok(())
}

/// A question of its own, since a copy may be the last of some file.
fn offer_removal(space: &Workspace, kept: &[PathBuf], confirmation: &Confirmation) -> Result<()> {
    for dir in kept {
        say(format!("{}: remove the kept copies of your files", dir.display()));
    }
    if confirmation.dry_run
        || !confirmation.is_given(space, "Remove them? `piton restore` needs them.")
    {
        say("The copies stay. `piton uninstall --yes` removes them.");
        return Ok(());
    }
    sweep::remove_all()?;
    say("The copies are removed.");
    Ok(())
}

impl Confirmation {
    fn is_given(&self, space: &Workspace, question: &str) -> bool {
        if self.yes {
            return true;
        }
        if space.caller != Caller::User {
            return false;
        }
        let _ = write!(io::stderr(), "{question} [y/N] ");
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok() && answer.trim().starts_with(['y', 'Y'])
    }
}

fn git_hook(space: &Workspace, hook: Hook) -> Result<Exit> {
    let faults = match hook {
        Hook::PreCommit => commit::faults(space)?,
        Hook::PrePush => {
            commits::pushed(space, &io::read_to_string(io::stdin()).unwrap_or_default())
        }
    };
    for fault in &faults {
        warn(format!("piton: {fault}"));
    }
    Ok(Exit::fine_if(faults.is_empty()))
}
