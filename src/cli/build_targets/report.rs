//! What `build-targets` prints.

use std::{collections::BTreeMap, path::Path};

use serde_json::json;

use super::args::Format;
use crate::{
    base::{Finding, Text, fs, words},
    bundle::{
        Build,
        gates::{Failure, Outcome},
        render::{self, Gap},
    },
    cli::output::{Exit, say, say_json, warn},
};

/// How many failures of one gate, and how many warnings of a build, are shown as text.
const MOST: usize = 50;

pub fn findings(findings: &[Finding], format: Format) {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = findings.len() - errors;
    match format {
        Format::Json => {
            return say_json(
                &json!({ "errors": errors, "warnings": warnings, "findings": findings }),
            );
        }
        Format::Github => findings.iter().for_each(|finding| say(finding.github())),
        Format::Text => findings.iter().for_each(|finding| say(format!("{finding}\n"))),
    }
    say(format!("{}, {}.", words::count(errors, "error"), words::count(warnings, "warning")));
}

pub fn outcomes(outcomes: &[Outcome], format: Format) -> Exit {
    let is_clean = outcomes.iter().all(|outcome| outcome.failures.is_empty());
    match format {
        Format::Json => say_json(&json!({ "clean": is_clean, "gates": outcomes })),
        Format::Text => outcomes.iter().for_each(outcome),
        Format::Github => {
            for Outcome { gate, failures } in outcomes {
                for Failure { path, problem, repair, .. } in failures {
                    let finding =
                        Finding::error(gate.name(), problem).at(Text::new(path, "").first_line());
                    say(finding.help(format!("Run: {repair}")).github());
                }
            }
        }
    }
    Exit::fine_if(is_clean)
}

fn outcome(Outcome { gate, failures }: &Outcome) {
    if failures.is_empty() {
        return say(format!("{}: ok", gate.name()));
    }
    say(format!("{}: FAILED", gate.name()));
    for Failure { path, problem, diff, .. } in failures.iter().take(MOST) {
        say(format!("  {path}: {problem}"));
        diff.iter().flat_map(|diff| diff.lines()).for_each(|line| say(format!("    {line}")));
    }
    if failures.len() > MOST {
        say(format!("  … and {} more; --json lists all", failures.len() - MOST));
    }
    let mut repairs: Vec<_> = failures.iter().map(|failure| failure.repair.as_str()).collect();
    repairs.sort_unstable();
    repairs.dedup();
    // A build that needs --force is refused without it.
    let is_outranked = |repair: &&str| repairs.contains(&&*format!("{repair} --force"));
    for repair in repairs.iter().filter(|repair| !is_outranked(repair)).take(MOST) {
        say(format!("  Run: {repair}"));
    }
}

/// `lint` is the command that shows every warning.
pub fn build(build: &Build, gaps: &[Gap], changed: usize, lint: &str) {
    build.findings.iter().take(MOST).for_each(|finding| warn(format!("{finding}\n")));
    if build.findings.len() > MOST {
        warn(format!("… and {} more warnings: {lint}\n", build.findings.len() - MOST));
    }
    if !gaps.is_empty() {
        say(format!("{}\n", gap_table(gaps)));
    }
    let (bundles, files) =
        (words::count(build.targets.len(), "bundle"), words::count(changed, "file"));
    say(format!("Built {bundles} in {}: {files} changed.", fs::shown(&build.project.out)));
}

/// One row for each kind of loss, with all the hosts that share it.
fn gap_table(gaps: &[Gap]) -> String {
    let mut hosts: BTreeMap<(&str, Vec<&str>), Vec<&str>> = BTreeMap::new();
    for same in gaps.chunk_by(|a, b| (a.target, &a.what) == (b.target, &b.what)) {
        let items = same.iter().map(|gap| gap.item.as_str()).collect();
        hosts.entry((&same[0].what, items)).or_default().push(same[0].target.name());
    }
    let mut rows = vec![["Not as written", "Hosts", "Where"].map(str::to_owned)];
    for ((what, items), hosts) in hosts {
        rows.push([what.to_owned(), hosts.join(", "), words::some_of(&items, 2)]);
    }
    words::columns(&rows)
}

pub fn build_json(build: &Build, gaps: &[Gap], changed: usize) {
    say_json(&json!({ "changed": changed, "findings": build.findings, "gaps": gaps }));
}

pub fn strays(strays: &[String]) {
    if !strays.is_empty() {
        let message = format!("left alone, though not generated: {}", words::some_of(strays, MOST));
        warn(
            Finding::warning("stray", message)
                .help("move them into the source or delete them; `check` fails on them"),
        );
    }
}

pub fn install(build: &Build, dist: &Path) {
    let folder = words::quote(&dist.to_string_lossy());
    let row = |&target| [format!("  {target}"), render::install_command(build, target, &folder)];
    let rows: Vec<_> = build.targets.iter().map(row).collect();
    say(format!("Packaged in {}. To install:\n\n{}", fs::shown(dist), words::columns(&rows)));
}
