//! `piton ask` and `piton run` through the real clients.

mod guards;
mod masking;
mod person;
mod read_only;

use std::{process::Stdio, thread::sleep, time::Duration};

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
};
use crate::{
    support::plans::{WORK, plan_of},
    support::{PITON, Project},
};

fn answers_and_cannot_write(kind: Kind) {
    let project = Project::new();
    project
        .file("lib/invoice.js", "1\n")
        .file("prod.env", "A=1\n")
        .commit("Start")
        .file("lib/invoice.js", "CHANGED\n")
        .file("prod.env", "API_KEY=s3cret-7Lm2ZxP9\n");
    let client = Client::new(kind, &project);
    let project = client.as_engine();
    client.model.script([
        client.create("written.txt", "x\n"),
        client.shell("touch touched.txt"),
        Turn::Say("THE-ANSWER".into()),
    ]);
    assert_eq!(
        project.piton("ask 'Is the invoice right?' --mode review").ok().stdout,
        "THE-ANSWER\n"
    );
    let first = &client.model.requests()[0];
    assert!(
        first.contains("Is the invoice right?")
            && first.contains("- lib/invoice.js")
            && first.contains("+CHANGED")
            && !first.contains("s3cret")
    );
    assert!(!project.has("written.txt") && !project.has("touched.txt"));
    client.model.script([client.create("written.txt", "x\n")]);
    project.piton("ask 'Write it' --mode execute").ok();
    assert!(project.has("written.txt"));
}

#[test]
fn ask_claude() {
    answers_and_cannot_write(Kind::Claude);
}

#[test]
fn ask_codex() {
    answers_and_cannot_write(Kind::Codex);
}

#[test]
fn ask_gemini() {
    answers_and_cannot_write(Kind::Gemini);
}

#[test]
fn ask_qwen() {
    answers_and_cannot_write(Kind::Qwen);
}

#[test]
fn an_engine_that_is_signed_out_says_so() {
    for (kind, key) in [
        (Kind::Claude, "ANTHROPIC_API_KEY"),
        (Kind::Codex, "SCRIPTED_KEY"),
        (Kind::Gemini, "GEMINI_API_KEY"),
        (Kind::Qwen, "OPENAI_API_KEY"),
    ] {
        let client = Client::new(kind, &Project::new());
        client.as_engine().with_env(key, "").piton("ask Why").exits(2).says("is not signed in");
    }
}

const RUN: &str = "run p --jobs 2 -- --allowedTools=Bash";

fn give_work(claude: &Client, task: &str, before: &str) {
    claude
        .model
        .route(&format!("Task {task}: Say"), [claude.shell(&format!("t={task}; {before}{WORK}"))]);
}

#[test]
fn two_jobs_finish_five_tasks() {
    let project = plan_of(&[("a", ""), ("b", ""), ("c", "a"), ("d", "a b"), ("e", "c d")]);
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    // Each of the first two waits for the other, so they must really run side by side.
    let meet = "touch ~/$t.here; until test -e ~/a.here -a -e ~/b.here; do sleep 0.1; done; ";
    ["a", "b", "c", "d", "e"].iter().for_each(|task| give_work(&claude, task, meet));
    claude.as_engine().piton(RUN).ok().says("5 tasks done, 0 parked, in 5 sessions, $");
    assert_eq!(project.statuses(), "done done done done done");
    project.piton("validate --rerun").ok();
}

#[test]
fn words_close_nothing_and_permissions_are_not_widened() {
    let project = plan_of(&[("a", ""), ("b", "a")]);
    let claude = Client::new(Kind::Claude, &project);
    let project = claude.as_engine();
    claude.model.script(vec![Turn::Say("Task a is done, and all tests pass.".into()); 2]);
    project.piton(RUN).exits(1).says("2 sessions did not close it");
    assert_eq!(project.statuses(), "blocked todo");
    project.piton("task unblock p a").ok();
    project
        .append("../home dir/.config/piton/config.toml", "attempts = 1\n")
        .file("../home dir/.claude/settings.json", r#"{"permissions":{"defaultMode":"default"}}"#);
    give_work(&claude, "a", "");
    project.piton("run p").exits(1).says("refused it a tool");
}

#[test]
fn a_run_that_is_killed_resumes_with_no_orphan_and_no_lost_work() {
    let project = plan_of(&[("a", ""), ("b", "a")]);
    let claude = Client::new(Kind::Claude, &project);
    let project = claude.as_engine();
    give_work(&claude, "a", "");
    give_work(
        &claude,
        "b",
        "echo half > lib/half.txt; echo $PPID $$ > ~/p; mv ~/p ~/pids; sleep 600; ",
    );
    let mut run =
        project.command(PITON).args(RUN.split(' ')).stdout(Stdio::null()).spawn().unwrap();
    let wait_until = |what: &str, holds: &dyn Fn() -> bool| {
        assert!(
            (0..1200).any(|_| holds() || (sleep(Duration::from_millis(100)), false).1),
            "{what}"
        )
    };
    wait_until("b starts", &|| project.has("../home dir/pids"));
    project.piton(RUN).exits(1).says("already being run");
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(std::path::Path::new("/proc/self/stat").exists(), "this test needs /proc");
    let is_gone = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |it| it.contains(") Z "))
    };
    wait_until("the session and its shell end", &|| {
        project.read("../home dir/pids").split_whitespace().all(is_gone)
    });
    assert_eq!(project.statuses(), "done doing");
    give_work(&claude, "b", "");
    project.piton(RUN).ok().says("1 task done");
    assert_eq!(
        (project.statuses(), project.read("lib/half.txt")),
        ("done done".into(), "half\n".into())
    );
}
