//! A check as Markdown, for a job's summary or a comment.

use super::text;
use crate::{
    base::{
        markdown::{block, code, plain, prose},
        words,
    },
    checks::{
        findings::{Finding, Findings},
        request::Checked,
    },
};

/// GitHub takes no summary over 1 MB.
const MOST_LISTED: usize = 200;
const MOST_CHARACTERS: usize = 600;

pub(super) fn of(checked: &Checked) -> String {
    let mut parts = vec!["## Piton".to_owned()];
    parts.extend(text::verdict(checked).map(|it| plain(&it)));
    parts.extend(look_here(&checked.findings));
    parts.extend(text::answer(checked).map(|it| format!("{} {}", text::HOW_TO_ANSWER, code(&it))));
    let new_tests: Vec<_> = text::new_tests(checked).iter().map(|it| prose(it)).collect();
    if !new_tests.is_empty() {
        parts.push(format!("### {}\n\n{}", text::NEW_TESTS, list(new_tests)));
    }
    if !checked.suites.is_empty() {
        parts.push("### Runs".into());
    }
    for line in &checked.suites {
        parts.push(prose(&format!("{} {}", text::mark(line), line.summary)));
        parts.extend(text::shown_output(line).map(block));
    }
    parts.extend(checked.findings.held.map(|it| sentence(&it.to_string())));
    parts.join("\n\n")
}

fn look_here(findings: &Findings) -> Option<String> {
    let unchecked = findings.unchecked.iter().map(|it| format!("Not checked: {}", sentence(it)));
    let items: Vec<_> = findings.in_order().into_iter().map(finding).chain(unchecked).collect();
    (!items.is_empty()).then(|| format!("### Look here\n\n{}", list(items)))
}

fn finding(finding: &Finding) -> String {
    let bold = if finding.is_note { "" } else { "**" };
    let place = finding.place().map(|it| format!(" ({})", code(&it)));
    format!(
        "{bold}{}{bold}: {}{}",
        finding.label(),
        sentence(&finding.text),
        place.unwrap_or_default()
    )
}

fn sentence(text: &str) -> String {
    prose(&words::cut(text, MOST_CHARACTERS))
}

fn list(mut items: Vec<String>) -> String {
    let more = items.len().saturating_sub(MOST_LISTED);
    items.truncate(MOST_LISTED);
    if more > 0 {
        items.push(format!("and {more} more"));
    }
    words::indent(&items.join("\n"), "- ")
}
