//! What some files should be, and the one way to compare or write them.

use std::path::Path;

use super::{
    edit::Edit,
    outcome::{Failure, Gate, Outcome},
    site::{Drift, Overwrite, Site, Survey},
};
use crate::base::{Error, RelPath, Result, fs, words};

/// The most lines of one diff that are shown.
const DIFF_LINES: usize = 40;

pub(crate) struct Goal {
    pub gate: Gate,
    /// Files that are wholly ours.
    pub sites: Vec<Site>,
    /// Files of which a part is ours.
    pub edits: Vec<Edit>,
}

impl Goal {
    /// `repair` is the command that reaches the goal.
    pub(crate) fn check(&self, repair: &str) -> Result<Outcome> {
        let mut failures = Vec::new();
        for site in &self.sites {
            let survey = site.survey(Overwrite::OnlyOurs)?;
            failures.extend(
                survey.drift.iter().map(|(path, drift)| failure(&survey, path, *drift, repair)),
            );
        }
        failures.extend(self.edits.iter().filter(|edit| edit.is_needed()).map(|edit| Failure {
            path: fs::shown(&edit.path),
            problem: if edit.before.is_some() { "out of date" } else { "missing" }.to_owned(),
            diff: edit.before.as_ref().map(|before| diff(before, &edit.after)),
            repair: repair.to_owned(),
        }));
        Ok(Outcome { gate: self.gate, failures })
    }
}

#[derive(Debug, Default)]
pub(crate) struct Reached {
    /// How many files were written or removed.
    pub changed: usize,
    /// Other people's files inside a bundle. They were left alone.
    pub strays: Vec<String>,
}

/// Writes all of `goals`, or nothing if that would destroy someone's work. `command` is the one
/// that was run.
pub(crate) fn reach(goals: &[Goal], overwrite: Overwrite, command: &str) -> Result<Reached> {
    let sites = goals.iter().flat_map(|goal| &goal.sites);
    let surveys = sites.map(|site| site.survey(overwrite)).collect::<Result<Vec<_>>>()?;
    let at_risk: String = (surveys.iter())
        .flat_map(|survey| survey.at_risk().map(|(path, drift)| (survey.place(path), *drift)))
        .map(|(place, drift)| format!("\n{}: {}", fs::shown(&place), problem(drift)))
        .collect();
    if overwrite == Overwrite::OnlyOurs && !at_risk.is_empty() {
        return Err(Error::refused(format!(
            "nothing was written, because these files would be lost:{at_risk}"
        ))
        .help(format!("move what you need into the source, then run `{command} --force`")));
    }
    let mut reached = Reached::default();
    for survey in &surveys {
        reached.changed += survey.apply()?;
        let strays = survey.drift.iter().filter(|(_, drift)| *drift == Drift::Stray);
        reached.strays.extend(strays.map(|(path, _)| fs::shown(&survey.place(path))));
    }
    for edit in goals.iter().flat_map(|goal| &goal.edits).filter(|edit| edit.is_needed()) {
        edit.apply()?;
        reached.changed += 1;
    }
    Ok(reached)
}

fn problem(drift: Drift) -> &'static str {
    match drift {
        Drift::Missing => "missing",
        Drift::Changed => "changed in the source",
        Drift::Mode => "wrong mode: its executable bit differs from the source's",
        Drift::Orphaned => "orphaned: its source is gone",
        Drift::Edited => "changed by hand since it was generated",
        Drift::InTheWay => "written by hand, where a generated file goes",
        Drift::Stray => "orphaned: not generated, yet it would ship with the bundle",
    }
}

fn failure(survey: &Survey, path: &RelPath, drift: Drift, repair: &str) -> Failure {
    let place = survey.place(path);
    let shown = fs::shown(&place);
    let repair = match drift {
        Drift::Edited | Drift::InTheWay => format!("{repair} --force"),
        Drift::Stray => format!("rm {}", words::quote_path(&shown)),
        _ => repair.to_owned(),
    };
    let differs = matches!(drift, Drift::Changed | Drift::Edited | Drift::InTheWay)
        && *path != survey.site.lock;
    let diff = match survey.wanted(path) {
        Some(wanted) if differs => text_diff(&place, &wanted.bytes()),
        _ => None,
    };
    Failure { path: shown, problem: problem(drift).to_owned(), diff, repair }
}

fn text_diff(place: &Path, wanted: &[u8]) -> Option<String> {
    // A link could show a file from anywhere.
    if place.is_symlink() {
        return None;
    }
    let on_disk = std::fs::read_to_string(place).ok()?;
    Some(diff(&on_disk, str::from_utf8(wanted).ok()?))
}

fn diff(on_disk: &str, wanted: &str) -> String {
    let whole =
        similar::TextDiff::from_lines(on_disk, wanted).unified_diff().context_radius(2).to_string();
    let mut lines: Vec<_> = whole.lines().map(str::to_owned).collect();
    if lines.len() > DIFF_LINES {
        let more = lines.split_off(DIFF_LINES).len();
        lines.push(format!("… and {}", words::count(more, "more line")));
    }
    lines.join("\n")
}
