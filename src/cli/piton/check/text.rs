//! A check for the terminal, and the sentences that the other formats share with it.

use crate::{
    base::words,
    checks::{
        findings::Kind,
        request::{Cause, Checked, Line, NewTest, OnBase, TRAILER},
        results::Standing,
    },
    ecosystem::outcome::Outcome,
};

pub(super) fn of(checked: &Checked) -> String {
    let mut parts: Vec<_> = checked.suites.iter().map(suite).collect();
    let new_tests = words::indent(&new_tests(checked).join("\n"), "  ");
    if !new_tests.is_empty() {
        parts.push(format!("{NEW_TESTS}:\n{new_tests}"));
    }
    parts.push(checked.findings.in_full());
    parts.extend(verdict(checked));
    parts.extend(answer(checked).map(|it| format!("{HOW_TO_ANSWER} {it}")));
    parts.retain(|it| !it.is_empty());
    parts.join("\n")
}

pub(super) const NEW_TESTS: &str = "New tests, on the base's code";
pub(super) const HOW_TO_ANSWER: &str = "If a finding is meant, say why in a commit message:";

fn suite(line: &Line) -> String {
    match shown_output(line) {
        Some(tail) => format!("{}\n{} {}", words::indent(tail, "  | "), mark(line), line.summary),
        None => format!("{} {}", mark(line), line.summary),
    }
}

pub(super) fn mark(line: &Line) -> char {
    match line.outcome {
        Outcome::Green => '✓',
        _ if line.passes() => '○',
        _ => '✗',
    }
}

pub(super) fn shown_output(line: &Line) -> Option<&str> {
    let is_news = line.outcome != Outcome::Green && line.cause != Some(Cause::Old);
    (is_news && !line.tail.trim().is_empty()).then_some(&line.tail)
}

/// One line for each way that they fare.
pub(super) fn new_tests(checked: &Checked) -> Vec<String> {
    let line = |tests: &[NewTest]| {
        let fate = match &tests[0].on_base {
            OnBase::Fails => "Red there, green here".to_owned(),
            OnBase::LacksName if tests[0].is_proof(&checked.findings) => {
                "Red there for a missing name, and the probes confirm it".to_owned()
            }
            OnBase::LacksName => "Red there only for a missing name".to_owned(),
            OnBase::Passes => "Green there too".to_owned(),
            OnBase::Unknown(why) => format!("Not known ({})", words::clip(why, 200)),
        };
        let names: Vec<_> =
            tests.iter().map(|it| format!("`{}`", words::clip(&it.name, 100))).collect();
        format!("{fate}: {}", words::some_of(&names, 10))
    };
    checked.new_tests.chunk_by(|a, b| a.on_base == b.on_base).map(line).collect()
}

/// What a branch comes to.
pub(super) fn verdict(checked: &Checked) -> Option<String> {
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
pub(super) fn answer(checked: &Checked) -> Option<String> {
    checked.base.as_ref()?;
    let finding = checked.faults().find(|it| it.kind != Kind::Broken)?;
    Some(format!("{TRAILER}: {}: <why>", words::one_line(finding.subject())))
}
