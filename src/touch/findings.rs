//! What linters print, and which of it is new.

use std::collections::HashMap;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// `file:line:column: message`
    Lines,
    /// GitHub's `::error title=…,line=…::message`
    Annotations,
    Eslint,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub line: usize,
    pub message: String,
}

impl Format {
    /// The findings in `output` for the file at `path`.
    pub fn read(self, output: &str, path: &str) -> Vec<Finding> {
        let mut findings: Vec<_> = match self {
            Self::Lines => output.lines().filter_map(|line| plain(line, path)).collect(),
            Self::Annotations => output.lines().filter_map(annotation).collect(),
            Self::Eslint => {
                let report = eslint_report(output);
                report["messages"].as_array().into_iter().flatten().filter_map(eslint).collect()
            }
        };
        findings.sort();
        findings.dedup();
        findings
    }

    /// The text in what a fixing run printed.
    pub fn fixed(self, output: String) -> Option<String> {
        if self == Self::Eslint {
            eslint_report(&output)["output"].as_str().map(str::to_owned)
        } else {
            Some(output)
        }
    }
}

fn plain(line: &str, path: &str) -> Option<Finding> {
    let (place, message) = line.trim_start_matches("vet: ").split_once(": ")?;
    let [_, number, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let is_ours = file == "-" || path.ends_with(file.trim_start_matches("./"));
    Some(Finding { line: number.parse().ok()?, message: message.replace(" [*]", "") })
        .filter(|_| is_ours)
}

fn annotation(line: &str) -> Option<Finding> {
    let (head, message) = line.strip_prefix("::")?.split_once("::")?;
    let field = |name| head.split_once(' ')?.1.split(',').find_map(|it| it.strip_prefix(name));
    Some(Finding {
        line: field("line=")?.parse().ok()?,
        message: format!("{message} ({})", field("title=")?),
    })
}

fn eslint_report(output: &str) -> Value {
    let report = output.lines().find_map(|line| serde_json::from_str::<Vec<Value>>(line).ok());
    report.and_then(|mut files| files.pop()).unwrap_or_default()
}

fn eslint(message: &Value) -> Option<Finding> {
    let (text, rule) =
        (message["message"].as_str()?, message["ruleId"].as_str().unwrap_or("syntax"));
    Some(Finding { line: message["line"].as_u64()? as usize, message: format!("{text} ({rule})") })
}

fn tally<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// Those of `now` that `then` does not account for. Without `then`, those on changed lines.
pub fn new_among(
    mut now: Vec<Finding>,
    then: Option<Vec<Finding>>,
    text: &str,
    origin: &str,
) -> Vec<Finding> {
    let (lines, old_lines) =
        (Vec::from_iter(text.lines().map(str::trim)), tally(origin.lines().map(str::trim)));
    let new_lines = tally(lines.iter().copied());
    let is_on_old_line = |finding: &Finding| {
        lines
            .get(finding.line.wrapping_sub(1))
            .is_some_and(|line| new_lines.get(line) <= old_lines.get(line))
    };
    let Some(then) = then else {
        now.retain(|finding| !is_on_old_line(finding));
        return now;
    };
    // Messages quote line numbers and lengths, which move.
    let kind = |finding: &Finding| {
        let words = finding.message.split(|c: char| !c.is_alphanumeric());
        words.filter(|word| word.parse::<u64>().is_err()).collect::<Vec<_>>().join(" ")
    };
    let mut known = tally(then.iter().map(kind));
    now.sort_by_key(|finding| !is_on_old_line(finding));
    now.retain(|finding| {
        known.get_mut(&kind(finding)).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    now.sort();
    now
}

/// Whether every name in `before` is still in `after`. Formatters merge imports, and drop none.
pub fn keeps_names(before: &str, after: &str) -> bool {
    let kept = names(after);
    names(before).keys().all(|name| kept.contains_key(name))
}

/// Whether no name occurs less often in `after`.
pub fn keeps_code(before: &str, after: &str) -> bool {
    let kept = names(after);
    names(before)
        .iter()
        .all(|(name, count)| ["let", "var"].contains(&&**name) || kept.get(name) >= Some(count))
}

/// Single letters are left out: they are also string prefixes and the like, which formatters drop.
fn names(text: &str) -> HashMap<String, usize> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    tally(
        words
            .filter(|word| word.len() > 1 && word.starts_with(|c: char| !c.is_ascii_digit()))
            .map(str::to_lowercase),
    )
}
