//! One question to another engine.

use std::time::Duration;

use super::{
    conversation::Conversation,
    limit,
    session::{Client, Job, clean},
};
use crate::{
    base::{Error, Result, git::Git, log, process, secret, words},
    ecosystem::listing,
    host::{Access, Reply, Trouble},
    mask::Masker,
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

pub(crate) struct Question<'a> {
    pub role: Role,
    pub text: &'a str,
    /// The context package.
    pub context: &'a str,
    pub seconds: Option<u64>,
}

/// The question and its answer join `conversation`, which becomes the project's last.
pub(crate) fn ask(
    space: &Workspace,
    client: &Client,
    Question { role, text: question, context, seconds }: Question,
    mut conversation: Conversation,
    progress: process::Progress,
) -> Result<Reply> {
    let (instruction, base) = terms(role);
    let (access, limit) = if role == Role::Execute {
        (Access::Edits, "")
    } else {
        (Access::ReadOnly, " Change nothing.")
    };
    let diff =
        if role == Role::Review { uncommitted(space).unwrap_or_default() } else { String::new() };
    let earlier = conversation.so_far();
    let prompt = format!(
        "{instruction}{limit}\n\n{earlier}# The request\n\n{question}\n\n# What may matter in this \
         project\n\n{context}\n{diff}"
    );
    // A second more for every hundred characters, up to three times as long.
    let timeout =
        Duration::from_secs(seconds.unwrap_or((base + prompt.len() as u64 / 100).min(3 * base)));
    let log = process::scratch_log().map_err(Error::io("write in", &std::env::temp_dir()))?;
    let dir = space.root.dir();
    let job =
        Job { prompt: &prompt, dir, access, model: None, allowance: None, timeout, log: &log };
    let reply = client.work(&job, progress)?;
    if let Some(failure) = failure(client, &reply) {
        return Err(failure);
    }
    conversation.engine = client.engine;
    let question = clean(&Masker::of(&space.root), question);
    // An agent's sandbox may forbid it, and the answer is paid for.
    log::ok("keep the conversation", conversation.add(&space.root, &question, &reply.text));
    Ok(reply)
}

fn failure(client: &Client, reply: &Reply) -> Option<Error> {
    let engine = client.engine;
    let Some(why) = &reply.error else {
        let is_empty = reply.text.trim().is_empty();
        return is_empty.then(|| Error::refused(format!("{engine} ended without an answer")));
    };
    if let Some(Trouble::Limit(end)) = reply.trouble {
        let until = end.map(|it| format!(" {}", limit::until_words(it))).unwrap_or_default();
        let error = Error::refused(format!("{engine} is at a limit{until}: {why}"));
        return Some(error.help("ask again later, or choose another engine with --tool"));
    }
    client.fault(reply).or_else(|| Some(Error::refused(format!("{engine} gave no answer: {why}"))))
}

/// A read-only engine cannot run git.
fn uncommitted(space: &Workspace) -> Option<String> {
    let git = Git::within(space.root.dir())?;
    let mut files = listing::own_files(&git.root, git.changed_since(Some("HEAD")).ok()?);
    files.retain(|file| secret::at(&file.under(&git.root)).is_none());
    if files.is_empty() {
        return None;
    }
    let mut command =
        vec!["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", "HEAD", "--"];
    command.extend(files.iter().take(500).map(|it| &**it));
    let diff = git.run(&command).ok()?;
    Some(format!(
        "\n# The uncommitted change\n\nFiles, new ones included: {}\n\n{}",
        words::some_of(&files, 100),
        words::cut(&diff, MOST_DIFF)
    ))
}
