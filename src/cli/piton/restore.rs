//! `piton restore`.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use clap::Args;
use serde_json::json;

use super::args::Format;
use crate::{
    base::{Error, RelPath, Result, fs, root::Root, words},
    cli::output::{Exit, say, say_json, warn},
    snapshot::{
        checkpoint::{history::History, listing, requests, restore},
        corner::Corner,
    },
    state::settings::Settings,
};

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Files or folders. With none, list what is kept and what was lost.
    paths: Vec<PathBuf>,
    /// The checkpoint to take them from. With no paths, bring back what was lost just after it
    /// [default: the last one in which they differ]
    #[arg(long, value_name = "ID")]
    at: Option<u64>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: &Command) -> Result<Exit> {
    let cwd = fs::resolve(Path::new("."))?;
    let places = args.paths.iter().map(|it| place_of(&cwd, it)).collect::<Result<Vec<_>>>()?;
    let here = Corner::of(&Root::find(&cwd)?);
    let corner = match places.first().filter(|it| !it.starts_with(here.top())) {
        Some(elsewhere) => Corner::of(&Root::find(elsewhere)?),
        None => here,
    };
    requests::wait(&corner, Instant::now());
    if places.is_empty() && args.at.is_none() {
        let history = History::load(&corner);
        return Ok(args
            .format
            .show(|| listing::data(&history), || listing::text(&history, corner.top(), &cwd)));
    }
    let inside = |place: &PathBuf| {
        RelPath::between(corner.top(), place).ok_or_else(|| {
            Error::unusable(format!(
                "{} is not in the project {}",
                place.display(),
                corner.top().display()
            ))
        })
    };
    let paths = match args.at {
        Some(at) if places.is_empty() => History::load(&corner).lost_after(at)?,
        _ => places.iter().map(inside).collect::<Result<Vec<_>>>()?,
    };
    let limits = Settings::load(&Root::find(corner.top())?).config.checkpoints;
    let restored = restore::run(&corner, &limits, args.at, &paths)?;
    if args.format.json {
        say_json(&json!({
            "restored": restored.files,
            "missing": restored.missing,
            "replaced_in": restored.replaced_in,
        }));
    } else {
        report(&restored);
    }
    Ok(Exit::fine_if(restored.missing.is_empty()))
}

/// A link is itself what gets restored.
fn place_of(cwd: &Path, path: &Path) -> Result<PathBuf> {
    let path = fs::tidy(&cwd.join(path));
    match path.parent().zip(path.file_name()) {
        Some((dir, name)) => Ok(fs::resolve(dir)?.join(name)),
        None => Ok(path),
    }
}

fn report(restored: &restore::Restored) {
    let files: Vec<_> = restored.files.keys().collect();
    if let Some(id) = restored.files.values().min() {
        say(format!("Restored {}, from checkpoint {id}.", words::some_of(&files, 10)));
    } else if restored.missing.is_empty() {
        say("Nothing differs from that checkpoint.");
    }
    if let Some(id) = restored.replaced_in {
        say(format!("What was there is kept as checkpoint {id}."));
    }
    for (file, cause) in &restored.missing {
        warn(format!("There is no copy of {file}: {cause}."));
    }
}
