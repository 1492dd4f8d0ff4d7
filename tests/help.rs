//! What `--help` shows, in both programs.

use std::{env::consts, path::Path};

use clap::{Command, CommandFactory};
use piton::testing::cli::{BuildTargets, Cli, GROUPS};

use crate::support::{PITON, Project, repository};

#[test]
fn piton_shows_the_commands_for_people_first() {
    let project = Project::new();
    let help = project.piton("--help").ok().stdout;
    assert_eq!(project.piton("").exits(2).stderr, help);
    assert_eq!(project.piton("help").ok().stdout, help);
    insta::assert_snapshot!(help);
}

#[test]
fn a_command_explains_its_arguments() {
    let project = Project::new();
    let pages = ["check -h", "task -h", "task done -h"].map(|it| project.piton(it).ok().stdout);
    insta::assert_snapshot!(pages.join("\n"));
}

#[test]
fn build_targets() {
    insta::assert_snapshot!(Project::new().targets("--help").ok().stdout);
}

#[test]
fn every_command_is_in_one_group() {
    let cli = Cli::command();
    let shown = cli.get_subcommands().filter(|it| !it.is_hide_set());
    let mut shown: Vec<_> = shown.map(Command::get_name).collect();
    let mut grouped: Vec<_> = GROUPS.iter().flat_map(|group| group.commands).copied().collect();
    shown.sort_unstable();
    grouped.sort_unstable();
    assert_eq!(grouped, shown);
}

#[test]
fn every_argument_is_explained() {
    let mut waiting = vec![Cli::command(), BuildTargets::command()];
    while let Some(command) = waiting.pop() {
        for argument in command.get_arguments() {
            let help = argument.get_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with(char::is_uppercase), "{command}: {}", argument.get_id());
        }
        waiting.extend(command.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
    }
}

#[test]
fn through_the_launcher_it_calls_itself_piton() {
    let project = Project::new();
    let platform = format!("-{}-{}", consts::OS, consts::ARCH);
    let bundled = format!("libexec/piton{}", if cfg!(windows) { ".exe" } else { &platform });
    project.link("libexec/piton", repository().join("packaging/launcher.sh"));
    project.link(&bundled, Path::new(PITON));
    for (line, usage) in [
        ("--help", "Usage: piton <COMMAND>"),
        ("task done --help", "Usage: piton task done "),
        ("task done", "Usage: piton task done "),
        ("stats", "Usage: piton <COMMAND>"),
    ] {
        project.sh(&format!("libexec/piton {line}")).says(usage).never_says(&platform);
    }
}
