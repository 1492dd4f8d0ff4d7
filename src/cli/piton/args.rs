//! Arguments that several commands take.

use clap::Args;
use serde::Serialize;

use crate::{
    cli::output::{Exit, say, say_json},
    plan::id::{PlanId, TaskId},
};

#[derive(Debug, Args)]
pub(super) struct Format {
    /// Print JSON.
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub(super) fn show<T: Serialize>(
        &self,
        data: impl FnOnce() -> T,
        text: impl FnOnce() -> String,
    ) -> Exit {
        if self.json {
            say_json(&data());
        } else {
            say(text());
        }
        Exit::Fine
    }
}

#[derive(Debug, Args)]
pub(super) struct WhichTask {
    /// The plan's name.
    pub plan: PlanId,
    /// The task's id, such as t1.
    pub task: TaskId,
}

/// For arguments that must say something.
pub(super) fn text(value: &str) -> Result<String, &'static str> {
    if value.contains(char::is_alphanumeric) {
        Ok(value.to_owned())
    } else {
        Err("say it in words")
    }
}

/// For `--answer NAME=TEXT`.
pub(super) fn answer(pair: &str) -> Result<(String, String), &'static str> {
    let (name, text) = pair.split_once('=').ok_or("write it as reviewed=\"...\"")?;
    Ok((name.trim().to_owned(), text.to_owned()))
}
