//! What `build-targets` prints.

use std::{collections::BTreeMap, path::Path};

use serde_json::json;

use super::{args::Format, sarif};
use crate::{
    base::{Finding, RelPath, Text, fs, words},
    bundle::{
        hand_kept::HandKept,
        load::select::Reason,
        market::{Build, Market},
        outcome::{Failure, Outcome},
        project::Layout,
        render::{self, Gap},
    },
    cli::output::{Exit, say, say_json, warn},
    host::Target,
};

/// How many failures of one gate, and how many warnings of a build, are shown as text.
const MOST: usize = 50;
const TOOL: &str = "build-targets";

pub(super) struct Built {
    pub market: Market,
    pub gaps: Vec<Gap>,
    /// The lint's, and those about the config.
    pub warnings: Vec<Finding>,
    /// How many files were written or removed.
    pub changed: usize,
    /// Other people's files inside a bundle.
    pub strays: Vec<String>,
}

pub(super) fn findings(findings: &[Finding], format: Format) {
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = findings.len() - errors;
    match format {
        Format::Json => {
            return say_json(
                &json!({ "errors": errors, "warnings": warnings, "findings": findings }),
            );
        }
        Format::Sarif => return say_json(&sarif::log(TOOL, findings)),
        Format::Github => findings.iter().for_each(|finding| say(finding.github())),
        Format::Text => findings.iter().for_each(|finding| say(format!("{finding}\n"))),
    }
    say(format!("{}, {}.", words::count(errors, "error"), words::count(warnings, "warning")));
}

pub(super) fn outcomes(outcomes: &[Outcome], format: Format) -> Exit {
    let is_clean = outcomes.iter().all(|outcome| outcome.failures.is_empty());
    match format {
        Format::Json => say_json(&json!({ "clean": is_clean, "gates": outcomes })),
        Format::Text => outcomes.iter().for_each(outcome),
        Format::Github => as_findings(outcomes).iter().for_each(|finding| say(finding.github())),
        Format::Sarif => say_json(&sarif::log(TOOL, &as_findings(outcomes))),
    }
    Exit::fine_if(is_clean)
}

fn as_findings(outcomes: &[Outcome]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for Outcome { gate, failures } in outcomes {
        findings.extend(failures.iter().map(|Failure { path, problem, repair, .. }| {
            let finding = Finding::error(gate.name(), problem).at(Text::new(path, "").first_line());
            finding.help(format!("Run: {repair}"))
        }));
    }
    findings
}

pub(super) fn mended(findings: &[Finding]) {
    for finding in findings {
        let place = finding.location.as_ref().map(|at| format!("{}:{}", at.file, at.line));
        warn(format!("Fixed {}: {}", place.unwrap_or_default(), finding.message));
    }
}

/// Says nothing if `chosen` are what a run without `--target` takes anyway.
pub(super) fn how_to_save(market: &Market, chosen: &[Target]) {
    if chosen.is_empty() || chosen == Target::ALL || !market.project.config.only.is_empty() {
        return;
    }
    let (file, source) = market.project.place_for_config();
    let source = source.map_or_else(String::new, |it| format!("\"source\": {}, ", json!(it)));
    let only = json!(chosen);
    let file = fs::shown(&file);
    say(format!(
        "To build and check only these targets from now on, put {{ {source}\"only\": {only} }} in {file}."
    ));
}

fn outcome(Outcome { gate, failures }: &Outcome) {
    if failures.is_empty() {
        return say(format!("{}: ok", gate.name()));
    }
    say(format!("{}: FAILED", gate.name()));
    for Failure { path, problem, diff, .. } in failures.iter().take(MOST) {
        say(format!("  {path}: {problem}"));
        for line in diff.as_deref().unwrap_or_default().lines() {
            say(format!("    {line}"));
        }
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
pub(super) fn build(Built { market, gaps, warnings, changed, .. }: &Built, lint: &str) {
    for finding in warnings.iter().take(MOST) {
        warn(format!("{finding}\n"));
    }
    if warnings.len() > MOST {
        warn(format!("… and {} more warnings: {lint}\n", warnings.len() - MOST));
    }
    if !gaps.is_empty() {
        say(format!("{}\n", gap_table(gaps)));
    }
    let mut by_reason: BTreeMap<Reason, Vec<RelPath>> = BTreeMap::new();
    for (path, why) in left_out(market) {
        by_reason.entry(why).or_default().push(path);
    }
    if !by_reason.is_empty() {
        let row = |(why, paths): (Reason, Vec<_>)| {
            [format!("  {}", why.label()), words::some_of(&paths, 12)]
        };
        let rows: Vec<_> = by_reason.into_iter().map(row).collect();
        say(format!(
            "In no bundle; `include` in targets.json puts a path back:\n{}\n",
            words::columns(&rows)
        ));
    }
    let project = &market.project;
    let files = words::count(*changed, "file");
    let plugins = match market.builds.len() {
        1 => String::new(),
        n => format!(" of {}", words::count(n, "plugin")),
    };
    let what = match project.layout {
        Layout::Apart => words::count(market.targets.len(), "bundle"),
        Layout::InPlace => "the manifests".to_owned(),
    };
    say(format!("Built {what}{plugins} in {}: {files} changed.", fs::shown(project.destination())));
    how_to_save(market, &market.targets);
}

/// From the source's folder. In place nothing is copied, so nothing is left out.
fn left_out(market: &Market) -> BTreeMap<RelPath, Reason> {
    let mut all = BTreeMap::new();
    if market.project.layout == Layout::InPlace {
        return all;
    }
    for build in &market.builds {
        let folder = build.folder();
        let in_none =
            build.plugin().source.left_out.iter().filter(|(_, why)| *why != Reason::OtherPlugin);
        all.extend(in_none.filter_map(|(path, why)| Some((folder.join(path)?, *why))));
    }
    all
}

pub(super) fn taken_over(all: &[HandKept], config: Option<&Path>) {
    let names: Vec<_> = all.iter().map(|it| fs::shown(&it.place)).collect();
    warn(format!("Generated from now on: {}.", words::some_of(&names, 6)));
    if let Some(config) = config {
        warn(format!("What only they said is under `overrides` in {}.", fs::shown(config)));
    }
    for (name, kept) in names.iter().zip(all).filter(|(_, it)| !it.overruled.is_empty()) {
        warn(format!(
            "{name} now follows the source, where it said: {}.",
            words::some_of(&kept.overruled, 6)
        ));
    }
    warn("");
}

pub(super) fn export(build: &Build, mut gaps: Vec<Gap>, into: &Path, changed: usize) {
    gaps.sort();
    if !gaps.is_empty() {
        say(format!("{}\n", gap_table(&gaps)));
    }
    let plugin = build.plugin();
    let (portable, for_claude): (Vec<_>, Vec<_>) =
        plugin.rules().partition(|it| it.reaches(Target::AgentsMd));
    let counts = [
        (portable.len(), "rule"),
        (plugin.skills.len() + plugin.commands.len(), "skill"),
        (plugin.agents.len(), "agent"),
        (plugin.servers.all.len(), "MCP server"),
    ];
    let parts: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|(n, noun)| words::count(*n, noun)).collect();
    let what = if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") };
    say(format!(
        "Exported {what} into {}: {} changed.",
        into.display(),
        words::count(changed, "file")
    ));
    if !for_claude.is_empty() {
        say(format!(
            "Only Claude gets {} marked not portable.",
            words::count(for_claude.len(), "rule")
        ));
    }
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

pub(super) fn build_json(Built { market, gaps, warnings, changed, .. }: &Built) {
    let left_out: Vec<_> = left_out(market)
        .into_iter()
        .map(|(path, why)| json!({ "path": path, "why": why }))
        .collect();
    say_json(
        &json!({ "changed": changed, "findings": warnings, "gaps": gaps, "leftOut": left_out }),
    );
}

pub(super) fn strays(strays: &[String]) {
    if !strays.is_empty() {
        let message = format!("left alone, though not generated: {}", words::some_of(strays, MOST));
        warn(
            Finding::warning("stray", message)
                .help("move them into the source or delete them; `check` fails on them"),
        );
    }
}

pub(super) fn install(market: &Market, dist: &Path) {
    let folder = dist.to_string_lossy();
    let row =
        |&target| Some([format!("  {target}"), render::install_command(market, target, &folder)?]);
    let rows: Vec<_> = market.targets.iter().filter_map(row).collect();
    say(format!("Packaged in {}. To install:\n\n{}", fs::shown(dist), words::columns(&rows)));
}
