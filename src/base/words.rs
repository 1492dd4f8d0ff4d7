//! Small helpers for words and messages.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    iter,
    ops::Range,
};

/// How often each item occurs.
pub(crate) type Tally<T> = HashMap<T, usize>;

pub(crate) fn tally<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Tally<T> {
    let mut counts = Tally::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

/// `nextToken` gives `next` and `Token`.
pub(crate) fn humps(mut name: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let mut capitals = name.match_indices(char::is_uppercase).map(|(at, _)| at);
        let end = capitals.find(|at| name[..*at].ends_with(char::is_lowercase));
        let (hump, rest) = name.split_at(end.unwrap_or(name.len()));
        name = rest;
        (!hump.is_empty()).then_some(hump)
    })
}

/// `1 file`, `2 files`.
pub(crate) fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// `42 s`, `3 min 5 s`, `2 h 10 min`.
pub(crate) fn span(time: std::time::Duration) -> String {
    match time.as_secs() {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// The first `most` items, and how many more there are.
pub(crate) fn some_of<S: AsRef<str>>(items: &[S], most: usize) -> String {
    let shown: Vec<_> = items.iter().take(most).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Whether `word` is one of the words in `list`, in any letter case.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|it| *it == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

/// The known word that `typed` most likely stands for.
pub(crate) fn nearest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let bare = |word: &str| word.to_lowercase().replace(['-', '_'], "");
    let typed = bare(typed);
    known
        .into_iter()
        .map(|word| (strsim::damerau_levenshtein(&typed, &bare(word)), word))
        .filter(|(distance, _)| *distance <= (typed.len() / 3).max(1))
        .min()
        .map(|(_, word)| word)
}

/// "did you mean …?" when a known word is close, else `otherwise`.
pub(crate) fn suggest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    nearest(typed, known)
        .map_or_else(|| otherwise.to_owned(), |word| format!("did you mean `{word}`?"))
}

/// `word` as one argument of a POSIX shell command.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-+./:,@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `path` as one argument that no program takes for an option.
pub(crate) fn quote_path(path: &str) -> String {
    quote(&format!("{}{path}", if path.starts_with('-') { "./" } else { "" }))
}

/// `program` with each distinct one of `arguments`. `None` if there are none.
pub(crate) fn command_with(
    program: &str,
    arguments: impl Iterator<Item = String>,
) -> Option<String> {
    let arguments = arguments.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>();
    (!arguments.is_empty()).then(|| format!("{program} {}", arguments.join(" ")))
}

/// Whether `text` holds `word`, and not only as part of a longer one.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word)
        .any(|at| stands_alone(text, at..at + word.len()))
}

/// Whether no longer word goes on at either end of `part`.
pub(crate) fn stands_alone(text: &str, part: Range<usize>) -> bool {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.get(..part.start).is_some_and(|before| !before.ends_with(in_word))
        && text.get(part.end..).is_some_and(|after| !after.starts_with(in_word))
}

/// Rows as left-aligned columns.
pub(crate) fn columns<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..N).filter_map(width).collect();
    let line = |row: &[String; N]| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, w)| format!("{cell:w$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `text` on one line of at most `most` characters, safe to print.
pub(crate) fn clip(text: &str, most: usize) -> String {
    cut(&printable(&one_line(text)), most)
}

/// At most `most` characters of `text`, the last an ellipsis if some are missing.
pub(crate) fn cut(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.to_owned();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// `text` with whatever could steer a terminal spelt out. Line breaks and tabs stay.
pub(crate) fn printable(text: &str) -> String {
    escaped(text, |c| c.escape_default().collect())
}

/// `text` with each such character as `escape` spells it.
pub(crate) fn escaped(text: &str, escape: fn(char) -> String) -> String {
    let steers = |c: char| {
        c.is_control() && !"\n\t".contains(c)
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) {
            safe += &escape(c);
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Every line of `text` behind `margin`.
pub(crate) fn indent(text: &str, margin: &str) -> String {
    text.lines()
        .map(|line| format!("{margin}{line}").trim_end().to_owned())
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
