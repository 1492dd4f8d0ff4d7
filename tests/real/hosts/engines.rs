//! `piton ask` and `piton run` through the real clients.

mod copilot;
mod guards;
mod masking;
mod night;
mod read_only;
mod user;

use super::{
    client::{Client, Kind},
    model::Turn,
};
use crate::{
    support::Project,
    support::plans::{TWO_TASKS, WORK, approved, plan_of},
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

#[test]
fn words_close_nothing_and_permissions_are_not_widened() {
    let project = plan_of(&[("a", ""), ("b", "a")]);
    let claude = Client::new(Kind::Claude, &project);
    let project = claude.as_engine();
    claude.model.script(vec![Turn::Say("Task a is done, and all tests pass.".into()); 2]);
    project.piton("run p").exits(1).says("2 sessions did not close it");
    assert_eq!(project.statuses(), "blocked todo");
    project.piton("task unblock p a").ok();
    project
        .append("../home dir/.config/piton/config.toml", "attempts = 1\n")
        .file("../home dir/.claude/settings.json", r#"{"permissions":{"defaultMode":"default"}}"#);
    claude.model.script([claude.shell(&format!("t=a; {WORK}"))]);
    project.piton("run p").exits(1).says("refused it a tool");
}

#[test]
fn claude_keeps_to_its_share_of_the_money_on_the_model_for_the_effort() {
    let project =
        approved(&TWO_TASKS.replace("gate = \"one\"", "gate = \"one\"\neffort = \"small\""));
    let claude = Client::new(Kind::Claude, &project);
    let project = claude.allow_everything().as_engine();
    project.piton("config models.efforts.claude.small sonnet").ok();
    claude.model.script(vec![claude.shell("true"); 9]);
    project.piton("run p --max-dollars 0.000001").exits(1).says("has spent its share");
    assert!(claude.has_sent(r#""model":"claude-sonnet"#) && !claude.model.is_through());
    assert_eq!(project.statuses(), "doing todo");
}
