//! A project's last conversation with another engine.
//!
//! Piton keeps the words and sends them again. So it goes on alike in every client, in another mode
//! or engine too, and no earlier session's permissions come back with it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Digest, Error, Result, fs,
        root::{self, Root},
        words,
    },
    host::Engine,
};

/// The oldest turns make room.
const MOST_CHARACTERS: usize = 80_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Conversation {
    pub engine: Engine,
    turns: Vec<String>,
}

/// Not in the project, since most modes promise to write nothing there.
fn file(root: &Root) -> PathBuf {
    let name = Digest::of(root.dir().to_string_lossy().as_bytes());
    root::state_dir().join(format!("conversations/{name}.json"))
}

impl Conversation {
    pub(crate) fn new(engine: Engine) -> Self {
        Self { engine, turns: Vec::new() }
    }

    pub(crate) fn last(root: &Root) -> Result<Self> {
        let saved = fs::read_if_exists(&file(root))?;
        saved.and_then(|bytes| serde_json::from_slice(&bytes).ok()).ok_or_else(|| {
            Error::refused("this project has no conversation to continue")
                .help("ask without --continue")
        })
    }

    /// As a part of a prompt.
    pub(super) fn so_far(&self) -> String {
        match &self.turns[..] {
            [] => String::new(),
            turns => format!("# The conversation so far\n\n{}\n\n", turns.join("\n\n")),
        }
    }

    /// Both texts are masked already.
    pub(super) fn add(&mut self, root: &Root, question: &str, answer: &str) -> Result<()> {
        let [question, answer] = [question, answer].map(|it| words::cut(it, MOST_CHARACTERS / 2));
        self.turns.push(format!("## Asked\n\n{question}\n\n## Answered\n\n{answer}"));
        while self.turns.len() > 1 && self.turns.concat().chars().count() > MOST_CHARACTERS {
            self.turns.remove(0);
        }
        let file = file(root);
        let folder = file.parent().unwrap_or(&file);
        fs::make_private(folder).map_err(Error::io("create", folder))?;
        fs::write_private(&file, &serde_json::to_vec(self).expect("it is text"))
    }
}
