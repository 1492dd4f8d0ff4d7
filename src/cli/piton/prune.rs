//! `piton prune`.

use clap::Args;
use serde_json::json;

use super::args::Format;
use crate::{
    base::{Result, words},
    cli::output::Exit,
    queue::Queue,
    state::Workspace,
    stop::advice,
};

#[derive(Debug, Args)]
pub(super) struct Prune {
    /// Add each of them to the queue, as a file to split or trim.
    #[arg(long)]
    queue: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(space: &Workspace, args: &Prune) -> Result<Exit> {
    let over = advice::oversized(space)?;
    let budget = space.config.edits.size_lines;
    let cuts: Vec<_> = over.iter().map(|it| format!("Split or trim {}", it.file)).collect();
    let queued = if args.queue { Queue::open(space)?.offer(&cuts)? } else { 0 };
    let lines = || {
        let row = |(cut, it): (&String, &advice::Source)| {
            [cut.clone(), format!("{} lines", it.lines), words::count(it.imports, "import")]
        };
        let table = words::columns(&cuts.iter().zip(&over).map(row).collect::<Vec<_>>());
        match (over.len(), args.queue) {
            (0, _) => format!("No source file is over {budget} lines."),
            (_, true) => format!("{table}\nQueued {}.", words::count(queued, "new item")),
            (_, false) => format!("{table}\nTo queue these: piton prune --queue"),
        }
    };
    Ok(args.format.show(|| json!({ "budget": budget, "files": over, "queued": queued }), lines))
}
