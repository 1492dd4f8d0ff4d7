//! `piton doctor` and `piton issue`.

use std::{
    env::consts::{ARCH, OS},
    process::Command,
};

use serde_json::json;

use super::args::Format;
use crate::{
    base::{Error, Result, process, root::Root, words},
    cli::output::{Exit, say},
    overview::doctor::{Examination, examine},
    setup::doctor::{Check, Health},
};

#[derive(Debug, clap::Args)]
pub(super) struct Report {
    /// What you want to report.
    kind: Issue,
    /// Open it with `gh` as a new issue in this GitHub repository [default: where you got Piton]
    #[arg(long, value_name = "REPO", num_args = 0..=1, default_missing_value = "")]
    gh: Option<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Issue {
    /// Something went wrong.
    Bug,
    /// A case that Piton handles badly, such as a false alarm.
    Edge,
    /// Something that Piton should do.
    Wish,
}

fn sign(check: &Check) -> &'static str {
    match check.health {
        Health::Fine => "✓",
        Health::Note => "·",
        Health::Fault => "✗",
    }
}

pub(super) fn run(root: Root, format: &Format) -> Result<Exit> {
    let Examination { checks, .. } = examine(root)?;
    let row = |it: &Check| [format!("{} {}", sign(it), it.name), it.text.clone()];
    format.show(
        || json!({ "checks": checks }),
        || words::columns(&checks.iter().map(row).collect::<Vec<_>>()),
    );
    Ok(Exit::fine_if(checks.iter().all(|it| it.health != Health::Fault)))
}

/// Only names of checks and settings go in: no path, command, value or text of the project's.
pub(super) fn issue(root: Root, Report { kind, gh }: &Report) -> Result<Exit> {
    let Examination { checks, settings: keys } = examine(root)?;
    let headings = match kind {
        Issue::Bug => ["What I did", "What happened", "What I expected"],
        Issue::Edge => ["The case", "What Piton did", "What would have been right"],
        Issue::Wish => ["What I want to do", "How I do it now", "What would help"],
    };
    let results: Vec<_> = checks.iter().map(|it| format!("{} {}", sign(it), it.name)).collect();
    let title = format!("{kind:?}: ");
    let body = format!(
        "{}## Set-up\n\n- Piton {} on {OS} {ARCH}\n- Doctor: {}\n- Settings that \
         are set: {}",
        headings.map(|heading| format!("## {heading}\n\n")).concat(),
        env!("CARGO_PKG_VERSION"),
        results.join(", "),
        if keys.is_empty() { "none".into() } else { keys.join(", ") }
    );
    match gh {
        Some(repository) => open_form(repository, &title, &body)?,
        None => say(format!("# {title}\n\n{body}")),
    }
    Ok(Exit::Fine)
}

/// Left to itself, `gh` would take the user's own project.
fn open_form(repository: &str, title: &str, body: &str) -> Result<()> {
    let source = crate::host::marketplace_source()?;
    let known = [Some(repository), source["repo"].as_str(), source["url"].as_str()];
    let repository = known.into_iter().flatten().find(|it| !it.is_empty()).ok_or_else(|| {
        Error::unusable("it is not known which repository Piton came from")
            .help("name it: --gh <owner/name>")
    })?;
    let gh = process::which("gh").ok_or_else(|| {
        Error::unusable("there is no `gh` on PATH").help("leave --gh out, and paste the report")
    })?;
    let form = ["issue", "create", "--web", "--repo", repository, "--title", title, "--body", body];
    if !Command::new(&gh).args(form).status().map_err(Error::io("run", &gh))?.success() {
        return Err(
            Error::refused("gh did not open the form").help("leave --gh out, and paste the report")
        );
    }
    Ok(())
}
