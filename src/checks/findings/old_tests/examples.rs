//! Examples in documentation, which some runners run as tests.

use crate::ecosystem::{files, syntax::Span};

/// `now`, with the old values in each example that differs from `before` in its values alone.
/// `None` if there is no such example.
pub(super) fn with_old_values(path: &str, before: &str, now: &str) -> Option<String> {
    let language = files::language_of(path)?;
    let old = language.examples(before);
    let new = language.examples(now);
    let is_in = |example: &str, text: &str, all: &[Span]| {
        all.iter().any(|it| text[it.clone()].split_whitespace().eq(example.split_whitespace()))
    };
    let mut lost: Vec<_> =
        old.iter().map(|it| &before[it.clone()]).filter(|it| !is_in(it, now, &new)).collect();
    let mut text = now.to_owned();
    for span in new.iter().rev().filter(|it| !is_in(&now[(*it).clone()], before, &old)) {
        if let Some(at) = lost.iter().rposition(|it| form(it) == form(&now[span.clone()])) {
            text.replace_range(span.clone(), lost.remove(at));
        }
    }
    (text != now).then_some(text)
}

/// Its words, without texts, numbers and truth values.
fn form(example: &str) -> Vec<&str> {
    let unquoted = example.split(['"', '\'']).step_by(2);
    let words = unquoted.flat_map(|it| it.split(|c: char| !c.is_alphabetic()));
    words.filter(|it| !["", "true", "false"].contains(&&*it.to_lowercase())).collect()
}
