//! `piton check`.

mod github;
mod markdown;
mod text;

use std::path::{self, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::{
    progress::watching,
    workspace::{root, workspace, workspace_with},
};
use crate::{
    base::{Error, Result},
    checks::{
        findings::{Depth, Kind},
        request::{Branch, Checked, NewTest, Request},
    },
    cli::output::{Exit, say, say_json},
    plan::gate::Watcher,
};

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Also break each changed function in a copy, to see whether the tests notice.
    #[arg(long)]
    deep: bool,
    /// With --deep, break all the code in these files or folders, changed or not.
    #[arg(requires = "deep", conflicts_with = "base")]
    paths: Vec<PathBuf>,
    /// Check all that has changed since you left this branch or commit. It includes --deep.
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// How to print the result. `github` annotates a pull request, and fills the job's summary.
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Print JSON.
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Github,
}

pub(super) fn run(args: &Command) -> Result<Exit> {
    let format = if args.json { Format::Json } else { args.format };
    let checked = match format {
        Format::Github => check(args, &github::progress()).map_err(|it| github::announced(&it))?,
        _ => watching(|watcher| check(args, watcher))?,
    };
    match format {
        Format::Text => say(text::of(&checked)),
        Format::Json => say_json(&data(&checked)),
        Format::Markdown => say(markdown::of(&checked)),
        Format::Github => github::show(&checked),
    }
    Ok(Exit::fine_if(checked.passes()))
}

fn check(args: &Command, progress: Watcher) -> Result<Checked> {
    if let Some(base) = &args.base {
        let root = root()?.read_only();
        let branch = Branch::from(&root, base)?;
        let space = workspace_with(root, branch.settings())?;
        return Request { space: &space, depth: Depth::Deep, progress }.of_branch(&branch);
    }
    let depth = if args.deep { Depth::Deep } else { Depth::Unprobed };
    let space = workspace()?;
    let request = Request { space: &space, depth, progress };
    if args.paths.is_empty() {
        return request.of_session();
    }
    let inside = |given: &PathBuf| {
        let path = path::absolute(given).ok().and_then(|it| space.root.relative(&it));
        path.ok_or_else(|| Error::unusable(format!("{} is outside the project", given.display())))
    };
    let paths = args.paths.iter().map(inside).collect::<Result<Vec<_>>>()?;
    request.of_code(&paths)
}

fn data(checked: &Checked) -> Value {
    let texts = |kinds: &[Kind]| -> Vec<_> {
        checked.faults().filter(|it| kinds.contains(&it.kind)).map(|it| &it.text).collect()
    };
    let new_test = |test: &NewTest| {
        let mut data = json!(test);
        data["is_proof"] = test.is_proof(&checked.findings).into();
        data
    };
    json!({
        "passes": checked.passes(),
        "standing": checked.standing(),
        "base": checked.base,
        "suites": checked.suites,
        "findings": checked.findings.list,
        "unchecked": checked.findings.unchecked,
        "held": checked.findings.held,
        "new_tests": checked.new_tests.iter().map(new_test).collect::<Vec<_>>(),
        "weakened": texts(&[Kind::ChangedToPass, Kind::Gone, Kind::Silenced, Kind::Faked]),
        "untested": texts(&[Kind::Untested]),
    })
}
