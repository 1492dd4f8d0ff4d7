//! Which of a linter's remarks are new, and whether a tool's rewrite kept the code.

use std::collections::HashMap;

use crate::ecosystem::tools::Remark;

fn tally<T: std::hash::Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// Those of `now` that `then` does not account for. Without `then`, those on changed lines.
pub(super) fn new_among(
    mut now: Vec<Remark>,
    then: Option<Vec<Remark>>,
    text: &str,
    origin: &str,
) -> Vec<Remark> {
    let (lines, old_lines) =
        (Vec::from_iter(text.lines().map(str::trim)), tally(origin.lines().map(str::trim)));
    let new_lines = tally(lines.iter().copied());
    let is_on_old_line = |finding: &Remark| {
        lines
            .get(finding.line.wrapping_sub(1))
            .is_some_and(|line| new_lines.get(line) <= old_lines.get(line))
    };
    let Some(then) = then else {
        now.retain(|finding| !is_on_old_line(finding));
        return now;
    };
    // Messages quote line numbers and lengths, which move.
    let kind = |finding: &Remark| {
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
pub(super) fn keeps_names(before: &str, after: &str) -> bool {
    let kept = names(after);
    names(before).keys().all(|name| kept.contains_key(name))
}

/// Whether no name occurs less often in `after`.
pub(super) fn keeps_code(before: &str, after: &str) -> bool {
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
