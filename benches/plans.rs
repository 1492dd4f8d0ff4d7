//! A plan of 500 tasks and 10,000 events, beside `sh -c :` and beside a new plan.

use std::process::Command;

use piton::testing::{plan::Fact, state::Event};

use crate::{
    support::Project,
    timing::{compare, shipped},
};

const TASKS: usize = 500;
const EVENTS: usize = 10_000;

/// Adds the plan `p`, approved and with half of its tasks done by the real commands.
pub(crate) fn add_large_plan(project: &Project) {
    let mut intent = "title = \"Large\"\n[gates.g]\nrun = \"test -d src\"\n[[rules]]\npaths = [\"docs/**\"]\ntext = \"Be brief.\"\n".to_owned();
    for n in 0..TASKS {
        let after = if n == 0 { String::new() } else { format!("\"t{}\"", n - 1) };
        intent += &format!(
            "[[tasks]]\nid = \"t{n}\"\ntitle = \"Do part {n} of the work\"\nfiles = [\"src/part{n}.txt\"]\n"
        );
        intent += &format!("gate = \"g\"\nproof = \"green\"\nafter = [{after}]\n");
        project.file(&format!("src/part{n}.txt"), "A line of some source file.\n".repeat(100));
    }
    project.piton("plan new p").ok();
    project.file(".piton/plans/p/plan.toml", intent).commit("Plan").piton("plan propose p").ok();
    project.at_terminal("approve").ok();
    for n in 0..TASKS / 2 {
        project
            .piton(&format!("task done p t{n} --what 'Did it' --answer reviewed='Read it'"))
            .ok();
    }
    for n in project.snapshot(".piton/plans/p/journal").len()..EVENTS {
        let fact =
            Fact::Logged { task: None, what: format!("Entry number {n} of the log"), next: None };
        let event = Event::new(n as u64 + 1, jiff::Timestamp::now(), fact);
        project
            .file(&format!(".piton/plans/p/journal/{}", event.file_name()), event.raw.to_string());
    }
    project.commit("Events");
}

pub(crate) fn run() {
    let large = Project::new();
    let new = Project::new();
    add_large_plan(&large);
    new.piton("plan new p").ok();
    let call = |project: &Project, program: &str, line: &str| -> Command {
        let mut command = project.command(program);
        command.args(line.split(' '));
        command
    };
    let [shell, status, brief, board, write, new_write] = compare(
        101,
        [
            &|| call(&large, "/bin/sh", "-c :"),
            &|| call(&large, &shipped(), "status p"),
            &|| call(&large, &shipped(), "brief"),
            &|| call(&large, &shipped(), "board"),
            &|| call(&large, &shipped(), "log p --what entry"),
            &|| call(&new, &shipped(), "log p --what entry"),
        ],
    );
    status.print("status", shell, "sh -c :");
    brief.print("brief", shell, "sh -c :");
    board.print("board", status, "status");
    write.print("log", new_write, "log in a new plan");
    println!("  the brief has {} characters", large.piton("brief").ok().stdout.chars().count());
}
