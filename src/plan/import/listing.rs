//! Which lines of a document are its tasks.

use std::ops::Range;

use super::{
    fields::Fields,
    lines::{Kind, Line},
};
use crate::base::words::is_listed;

/// The lines of each task. A document has one way of listing them, and the most telling one counts.
pub(super) fn tasks(lines: &[Line]) -> Vec<Range<usize>> {
    let outer = outer_items(lines);
    let listed = under_task_heading(lines);
    let has_fields = |at: usize| {
        let own = lines[at..end(lines, at, &[])].iter().filter(|it| it.kind != Kind::Literal);
        own.map(|it| Fields::of(it.text)).any(|it| it.has_any())
    };
    let is_heading = |at: usize| lines[at].level().is_some();
    let is_listed_as = |at: usize, kind| outer[at] && listed[at] && lines[at].kind == kind;
    let ways: [&dyn Fn(usize) -> bool; 8] = [
        // superpowers
        &|at| is_heading(at) && is_called(lines[at].text, "task"),
        // spec-kit and OpenSpec
        &|at| outer[at] && lines[at].is_box() && number(lines[at].text).is_some(),
        &|at| is_heading(at) && is_numbered(lines[at].text) && has_own_field(lines, at),
        &|at| outer[at] && listed[at] && lines[at].is_box(),
        &|at| is_listed_as(at, Kind::Numbered),
        &|at| is_listed_as(at, Kind::Bullet) && has_words(Fields::of(lines[at].text).lead),
        &|at| outer[at] && lines[at].kind == Kind::Numbered && has_fields(at),
        &|at| outer[at] && lines[at].is_box(),
    ];
    let found = ways.iter().map(|is_task| (0..lines.len()).filter(|at| is_task(*at)).collect());
    let starts: Vec<usize> =
        found.into_iter().find(|it: &Vec<_>| !it.is_empty()).unwrap_or_default();
    starts.iter().map(|&at| at..end(lines, at, &starts)).collect()
}

pub(super) fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// The number that `text` starts with, as in `T012`, `1.2`, `3.` or `Task 10d:`, and the rest.
pub(super) fn number(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches('*');
    let named = text.split_once(' ').filter(|it| is_listed("task step", it.0)).map(|it| it.1);
    let text = named.unwrap_or(text);
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    let id = word.trim_end_matches(['*', ':', '.', ')']);
    let digits = id.strip_prefix('T').unwrap_or(id);
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    // "3 retries at most" starts with a count.
    let is_marked = named.is_some() || digits != id || word.contains(['.', ':', ')']);
    (is_number && is_marked).then(|| (id, rest.trim_start_matches([' ', '-', '—', '–', ':'])))
}

fn is_numbered(text: &str) -> bool {
    number(text).is_some()
}

fn is_called(text: &str, noun: &str) -> bool {
    let first = text.trim_start_matches('*').split(' ').next().unwrap_or_default();
    first.eq_ignore_ascii_case(noun) && is_numbered(text)
}

/// Whether a field stands right under the heading `at`, and not under an item of its own.
fn has_own_field(lines: &[Line], at: usize) -> bool {
    let body = lines[at + 1..].iter().take_while(|it| it.level().is_none());
    let own = body.filter(|it| it.indent == 0 && it.kind != Kind::Literal);
    own.map(|it| Fields::of(it.text)).any(|it| it.has_any() && !has_words(it.lead))
}

/// For each line, whether it is a list item that is inside no other.
fn outer_items(lines: &[Line]) -> Vec<bool> {
    let mut outer: Option<usize> = None;
    let is_outer = |line: &Line| {
        let is_inside = outer.is_some_and(|indent| line.indent >= indent + 2);
        if !is_inside && !matches!(line.kind, Kind::Blank | Kind::Literal) {
            outer = line.is_item().then_some(line.indent);
        }
        line.is_item() && !is_inside
    };
    lines.iter().map(is_outer).collect()
}

/// For each line, whether it is under a heading such as "Tasks".
fn under_task_heading(lines: &[Line]) -> Vec<bool> {
    let mut within: Option<usize> = None;
    let is_under = |line: &Line| {
        if let Some(level) = line.level().filter(|level| within.is_none_or(|it| *level <= it)) {
            within = is_task_heading(line.text).then_some(level);
        }
        within.is_some()
    };
    lines.iter().map(is_under).collect()
}

pub(super) fn is_task_heading(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty());
    words.clone().any(|it| is_listed("tasks task steps", it))
        && words.all(|it| is_listed("tasks task steps list implementation the", it))
}

/// Where the task that starts at `at` ends. `starts` are in order.
fn end(lines: &[Line], at: usize, starts: &[usize]) -> usize {
    let head = &lines[at];
    let is_past = |next: &usize| {
        let line = &lines[*next];
        let previous = &lines[next - 1];
        if starts.binary_search(next).is_ok() {
            return true;
        }
        if let Some(level) = head.level() {
            return line.level().is_some_and(|it| it <= level);
        }
        let is_beside = line.indent <= head.indent;
        match line.kind {
            Kind::Blank => false,
            Kind::Heading(_) => is_beside,
            Kind::Literal if previous.kind == Kind::Literal => false,
            kind => {
                is_beside && (previous.kind == Kind::Blank || kind == head.kind || line.is_box())
            }
        }
    };
    (at + 1..lines.len()).find(is_past).unwrap_or(lines.len())
}
