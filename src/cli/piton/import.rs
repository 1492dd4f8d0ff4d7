//! `piton plan import`.

use std::path::PathBuf;

use clap::Args;

use super::next_step::{and_next, go_on, mention_others};
use crate::{
    base::{Error, Result, Text, words},
    cli::output::{Exit, say, warn},
    plan::{Plan, approval, id::PlanId, import::Document},
    state::{Workspace, approved},
};

#[derive(Debug, Args)]
pub(super) struct Import {
    /// A Markdown file with a list of tasks.
    file: PathBuf,
    /// The new plan's name [default: from the file's title]
    #[arg(long)]
    name: Option<PlanId>,
}

pub(super) fn run(space: &Workspace, Import { file, name }: Import) -> Result<Exit> {
    let text = Text::read(&file)?.ok_or_else(|| {
        Error::unusable(format!("there is no file {}", file.display())).help("name a Markdown file")
    })?;
    let document = Document::read(space, &text)?;
    let mut plan = document.create(space, name)?;
    // In a sandbox the user's folder may be closed. The draft is of use all the same.
    let is_approved = approval::approve_if_accepted(&mut plan, &text).unwrap_or_else(|error| {
        warn(error);
        false
    });
    let id = &plan.id;
    let tasks = words::count(plan.intent.tasks.len(), "task");
    say(if is_approved {
        format!("Made plan {id} with {tasks}, approved in plan mode.")
    } else {
        format!("Made .piton/plans/{id}/, a draft with {tasks}.")
    });
    if is_approved && !document.commands().is_empty() {
        say(format!("Until it closes, Piton may run {}.", approved::listed(&document.commands())));
    }
    if document.ticked > 0 {
        say(format!("Kept as text in PLAN.md: {}.", words::count(document.ticked, "ticked task")));
    }
    mention_others(&plan)?;
    if !document.unchecked.is_empty() {
        say(how_to_fill_in(&plan, &document));
    } else if is_approved {
        go_on(&mut plan)?;
    } else {
        and_next(&plan, "Each task has its check.");
    }
    Ok(Exit::Fine)
}

fn how_to_fill_in(plan: &Plan, document: &Document) -> String {
    let id = &plan.id;
    let tasks = words::some_of(&document.unchecked, 6);
    format!(
        "No check came with {tasks}.\nNext: In .piton/plans/{id}/plan.toml, add `[gates.<name>]` \
         with `run = \"<command>\"`, and give each of those tasks its `gate` and `files` in place \
         of `proof = \"owner\"`. Keep that only where no command can judge. Then:\n  piton plan \
         propose {id}"
    )
}
