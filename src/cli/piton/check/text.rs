//! A check for the terminal, and the sentences that the other formats share with it.

use crate::{
    base::words,
    checks::{
        findings::Kind,
        request::{Cause, Checked, Line, TRAILER},
        results::Standing,
    },
    ecosystem::outcome::Outcome,
};

pub fn of(checked: &Checked) -> String {
    let mut parts: Vec<_> = checked.suites.iter().map(suite).collect();
    parts.push(checked.findings.in_full());
    parts.extend(verdict(checked));
    parts.extend(answer(checked).map(|it| format!("{HOW_TO_ANSWER} {it}")));
    parts.retain(|it| !it.is_empty());
    parts.join("\n")
}

pub const HOW_TO_ANSWER: &str = "If a finding is meant, say why in a commit message:";

fn suite(line: &Line) -> String {
    match shown_output(line) {
        Some(tail) => format!("{}\n{} {}", words::indent(tail, "  | "), mark(line), line.summary),
        None => format!("{} {}", mark(line), line.summary),
    }
}

pub fn mark(line: &Line) -> char {
    match line.outcome {
        Outcome::Green => '✓',
        _ if line.passes() => '-',
        _ => '✗',
    }
}

pub fn shown_output(line: &Line) -> Option<&str> {
    let is_news = line.outcome != Outcome::Green && line.cause != Some(Cause::Old);
    (is_news && !line.tail.trim().is_empty()).then_some(&line.tail)
}

/// What a branch comes to.
pub fn verdict(checked: &Checked) -> Option<String> {
    let base = checked.base.as_ref()?;
    let since = format!("since {} ({:.7})", words::clip(&base.name, 100), base.commit);
    let is_all_clear = checked.standing() == Standing::Green && checked.findings.list.is_empty();
    Some(match checked.faults().count() {
        0 if !checked.passes() => format!("✗ The change {since} could not be checked."),
        0 if checked.suites.is_empty() => format!("No code, test or setting has changed {since}."),
        0 if is_all_clear => format!("✓ No findings {since}."),
        0 => format!("Nothing {since} fails the check."),
        faults => format!("✗ {} {since}.", words::count(faults, "finding")),
    })
}

/// The trailer for the first finding that takes one.
pub fn answer(checked: &Checked) -> Option<String> {
    checked.base.as_ref()?;
    let finding = checked.faults().find(|it| it.kind != Kind::Broken)?;
    Some(format!("{TRAILER}: {}: <why>", words::one_line(finding.subject())))
}
