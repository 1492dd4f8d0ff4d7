//! One question to another engine.

use std::time::Duration;

use super::session::{Client, Job};
use crate::{
    base::{Error, Result, git::Git, process, secret, words},
    ecosystem::listing,
    host::{Access, Reply},
    state::{Workspace, config::Role},
};

const MOST_DIFF: usize = 80_000;

/// What each mode asks for, and the seconds that a short job of its kind gets.
fn terms(role: Role) -> (&'static str, u64) {
    match role {
        Role::Analyse => (
            "Answer from the code, with file and line for each claim. Say what you could not tell.",
            300,
        ),
        Role::Diagnose => (
            "Find the cause of this fault. Give the file and line where it starts, the evidence, \
             what you ruled out, and the smallest fix.",
            450,
        ),
        Role::Plan => (
            "Plan this as small ordered tasks, each with its files and a command that fails until \
             it is done. Name the risks.",
            450,
        ),
        Role::Review => (
            "Review this for defects. For each finding give file and line, the input that goes \
             wrong, and the fix. Leave out what you cannot show.",
            600,
        ),
        Role::Execute | Role::Run => (
            "Make this change and no other. Weaken no test, and do not commit. End with what you \
             changed.",
            1200,
        ),
    }
}

/// `context` is the context package.
pub fn ask(
    space: &Workspace,
    client: &Client,
    role: Role,
    question: &str,
    context: &str,
    seconds: Option<u64>,
    progress: process::Progress,
) -> Result<Reply> {
    let (instruction, base) = terms(role);
    let (access, limit) = if role == Role::Execute {
        (Access::Edits, "")
    } else {
        (Access::ReadOnly, " Change nothing.")
    };
    let diff = (role == Role::Review).then(|| uncommitted(space)).flatten().unwrap_or_default();
    let prompt = format!(
        "{instruction}{limit}\n\n# The request\n\n{question}\n\n# What may matter in this \
         project\n\n{context}\n{diff}"
    );
    // A second more for every hundred characters, up to three times as long.
    let timeout =
        Duration::from_secs(seconds.unwrap_or((base + prompt.len() as u64 / 100).min(3 * base)));
    let log = process::scratch_log().map_err(Error::io("write in", &std::env::temp_dir()))?;
    let reply = client.work(
        &Job { prompt: &prompt, dir: space.root.dir(), access, timeout, log: &log },
        progress,
    )?;
    match &reply.error {
        Some(why) => Err(Error::refused(format!("{} gave no answer: {why}", client.engine))),
        None if reply.text.trim().is_empty() => {
            Err(Error::refused(format!("{} ended without an answer", client.engine)))
        }
        None => Ok(reply),
    }
}

/// A read-only engine cannot run git.
fn uncommitted(space: &Workspace) -> Option<String> {
    let git = Git::within(space.root.dir())?;
    let mut files = listing::own_files(&git.root, git.changed_since(Some("HEAD")).ok()?);
    files.retain(|file| secret::at(&file.under(&git.root)).is_none());
    files.first()?;
    let options =
        ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", "HEAD", "--"];
    let diff = git
        .run(&options.into_iter().chain(files.iter().take(500).map(|it| &**it)).collect::<Vec<_>>())
        .ok()?;
    Some(format!(
        "\n# The uncommitted change\n\nFiles, new ones included: {}\n\n{}",
        words::some_of(&files, 100),
        words::cut(&diff, MOST_DIFF)
    ))
}
