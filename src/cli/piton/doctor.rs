//! `piton doctor` and `piton issue`.

use std::env::consts::{ARCH, OS};

use serde_json::json;

use super::Format;
use crate::{
    base::{Error, Finding, Result, root::Root, words, worktree},
    cli::output::{Exit, say},
    floor::check::all_suites,
    knowledge::warnings,
    plan::shelf::Shelf,
    setup::doctor::{self, Check, Health, check},
    state::{Workspace, caller::Caller, settings::Settings},
    touch,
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

fn checks(root: Root) -> Result<(Vec<Check>, Vec<String>)> {
    let Settings { config, faults, entries } = Settings::load(&root);
    let space = Workspace { root, config, caller: Caller::detect() };
    let mut checks = doctor::examine(&space);
    let health = |fault: &Finding| if fault.is_error() { Health::Fault } else { Health::Note };
    checks.extend(
        faults
            .into_iter()
            .map(|fault| check("settings", health(&fault), Error::from(fault).brief())),
    );
    checks.extend(
        Shelf::load(&space)?
            .broken
            .iter()
            .map(|(_, error)| check("plans", Health::Fault, error.brief())),
    );
    checks.extend(
        warnings::all(space.root.dir())
            .into_iter()
            .map(|text| check("project", Health::Note, text)),
    );
    if Root::marked(space.root.dir()).is_some() {
        let tools = touch::tools_in(space.root.dir(), &worktree::own(space.root.dir())?);
        checks.push(check(
            "tools",
            Health::Fine,
            if tools.is_empty() { "no formatter or linter found".into() } else { tools.join(", ") },
        ));
        let (trust, suites) = (space.trust()?, all_suites(&space)?);
        checks.extend(suites.iter().map(|suite| suite.line()).map(
            |line| match trust.allows(&line) {
                true => check("checks", Health::Fine, line),
                false => check("checks", Health::Note, format!("{line} (not trusted yet)")),
            },
        ));
        checks.extend(suites.is_empty().then(|| {
            check(
                "checks",
                Health::Note,
                "no test command found: piton config stop.test \"<command>\"",
            )
        }));
    }
    Ok((checks, entries.into_iter().map(|(key, ..)| key).collect()))
}

fn sign(check: &Check) -> &'static str {
    ["✓", "·", "✗"][check.health as usize]
}

pub fn run(root: Root, format: &Format) -> Result<Exit> {
    let (checks, _) = checks(root)?;
    let row = |it: &Check| [format!("{} {}", sign(it), it.name), it.text.clone()];
    format.show(
        || json!({ "checks": checks }),
        || words::columns(&checks.iter().map(row).collect::<Vec<_>>()),
    );
    Ok(Exit::fine_if(checks.iter().all(|it| it.health != Health::Fault)))
}

/// Only names of checks and settings go in: no path, command, value or text of the project's.
pub fn issue(root: Root, kind: Issue) -> Result<Exit> {
    let (checks, keys) = checks(root)?;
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
