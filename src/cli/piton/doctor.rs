//! `piton doctor` and `piton issue`.

use std::env::consts::{ARCH, OS};

use serde_json::json;

use super::Format;
use crate::{
    base::{Result, root::Root, words},
    cli::output::{Exit, say},
    overview::doctor::{Examination, examine},
    setup::doctor::{Check, Health},
};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Issue {
    /// Something went wrong.
    Bug,
    /// A case that Piton handles badly, such as a false alarm.
    Edge,
    /// Something that Piton should do.
    Wish,
}

fn sign(check: &Check) -> &'static str {
    ["✓", "·", "✗"][check.health as usize]
}

pub fn run(root: Root, format: &Format) -> Result<Exit> {
    let Examination { checks, .. } = examine(root)?;
    let row = |it: &Check| [format!("{} {}", sign(it), it.name), it.text.clone()];
    format.show(
        || json!({ "checks": checks }),
        || words::columns(&checks.iter().map(row).collect::<Vec<_>>()),
    );
    Ok(Exit::fine_if(checks.iter().all(|it| it.health != Health::Fault)))
}

/// Only names of checks and settings go in: no path, command, value or text of the project's.
pub fn issue(root: Root, kind: Issue) -> Result<Exit> {
    let Examination { checks, settings: keys } = examine(root)?;
    let headings = match kind {
        Issue::Bug => ["What I did", "What happened", "What I expected"],
        Issue::Edge => ["The case", "What Piton did", "What would have been right"],
        Issue::Wish => ["What I want to do", "How I do it now", "What would help"],
    };
    let results: Vec<_> = checks.iter().map(|it| format!("{} {}", sign(it), it.name)).collect();
    say(format!(
        "# {kind:?}: \n\n{}## Set-up\n\n- Piton {} on {OS} {ARCH}\n- Doctor: {}\n- Settings that \
         are set: {}",
        headings.map(|heading| format!("## {heading}\n\n")).concat(),
        env!("CARGO_PKG_VERSION"),
        results.join(", "),
        if keys.is_empty() { "none".into() } else { keys.join(", ") }
    ));
    Ok(Exit::Fine)
}
