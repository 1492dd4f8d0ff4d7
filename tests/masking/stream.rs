//! The filter in Claude's shell, started as Claude starts it.

use std::{
    io::{BufRead, BufReader},
    os::unix::process::ExitStatusExt,
    process::{Command, Stdio},
};

use super::{KEY, MARK, project};
use crate::support::{Output, Project, payload::start};

fn shell(project: &Project, command: &str) -> Command {
    let profile = project.home.join("profile");
    project
        .with_env("CLAUDE_ENV_FILE", profile.to_str().unwrap())
        .hook("claude", &start("startup", "one"));
    // A plugin and a runner may each have added the lines.
    let lines = std::fs::read_to_string(profile).unwrap().repeat(2);
    let mut shell = project.command("/bin/bash");
    shell.args([
        "-c",
        &format!(
            "true && {lines}\n: && eval {} && pwd -P >| \"$HOME/cwd\"",
            piton::testing::base::words::quote(command)
        ),
    ]);
    shell
}

fn run(project: &Project, command: &str) -> Output {
    Output::of(&mut shell(project, command), b"typed\n")
}

#[test]
fn a_command_ends_as_it_would_have() {
    let project = project();
    project.script(
        "show",
        "#!/bin/sh\n. ./.env; echo \"out $API_KEY\"; printf \"err $API_KEY\" >&2; exit $1\n",
    );
    for (command, code) in [
        ("./show 3", 3),
        ("./show 0", 0),
        ("exec ./show 4", 4),
        ("trap './show 5' EXIT; exit 6", 6),
        ("./show 1 & wait", 0),
    ] {
        let output = run(&project, command).exits(code);
        assert_eq!(
            [output.stdout, output.stderr],
            [format!("out {MARK}\n"), format!("err {MARK}")],
            "{command}"
        );
    }
    assert_eq!(shell(&project, "kill -TERM $$").status().unwrap().signal(), Some(15));
    assert_eq!(
        run(&project, "read -r line; echo \"$line\"; env | grep PITON; cd .git").stdout,
        "typed\n"
    );
    assert!(project.read("../home dir/cwd").ends_with("/.git\n"));
    run(&project, "./show 0 > saved").ok();
    assert_eq!(project.read("saved"), format!("out {KEY}\n"));
    let bytes = shell(&project, "printf '\\377\\0'; seq 200000").output().unwrap().stdout;
    assert!(bytes.starts_with(b"\xff\x001\n2\n") && bytes.len() == 1_288_897);
}

#[test]
fn a_job_in_the_background_is_not_waited_for_and_lives_on() {
    let project = project();
    project.sh("mkfifo go").ok();
    let job = "(read -r _ < go; . ./.env; echo \"late $API_KEY\"; echo last) & echo started";
    let mut child =
        shell(&project, job).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let output = child.stdout.take().unwrap();
    assert!(child.wait().unwrap().success());
    project.file("go", "\n");
    assert_eq!(std::io::read_to_string(output).unwrap(), format!("started\nlate {MARK}\nlast\n"));
}

#[test]
fn output_arrives_while_the_command_runs_and_a_value_in_two_writes_is_one() {
    let project = project();
    project.sh("mkfifo go").ok();
    let script = format!("printf 'ready\\nkey {}'; read -r _ < go; echo {}", &KEY[..9], &KEY[9..]);
    let mut child = shell(&project, &script).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    project.file("go", "\n");
    assert_eq!(lines.next().unwrap(), format!("key {MARK}"));
    assert!(child.wait().unwrap().success());
}
