//! `Files:`, `Check:` and `Proof:` in one line of Markdown.

use clap::ValueEnum;

use crate::{
    base::words::{self, is_listed},
    plan::intent::Proof,
};

#[derive(Debug, Default)]
pub(super) struct Fields<'t> {
    /// What stands before the first of them.
    pub lead: &'t str,
    pub files: Vec<&'t str>,
    /// `Files:` with nothing after it: a list follows.
    pub announces_files: bool,
    pub checks: Vec<&'t str>,
    pub proof: Option<Proof>,
    /// Whether words that are none of these follow the lead.
    pub says_more: bool,
}

#[derive(Clone, Copy)]
enum Label {
    Files,
    Check,
    Proof,
}

const LABELS: [(&str, Label); 5] = [
    ("files", Label::Files),
    ("file", Label::Files),
    ("checks", Label::Check),
    ("check", Label::Check),
    ("proof", Label::Proof),
];

/// A longer line is no field of anybody's, and would be slow to search.
const MOST_BYTES: usize = 10_000;

impl<'t> Fields<'t> {
    pub(super) fn of(line: &'t str) -> Self {
        let mut fields = Self { lead: line, ..Self::default() };
        if line.len() > MOST_BYTES {
            return fields;
        }
        let mut found = next_label(line);
        if let Some((lead, ..)) = found {
            fields.lead = lead;
        }
        while let Some((_, label, rest)) = found {
            found = next_label(rest);
            let value = found.map_or(rest, |it| it.0).trim();
            let left = match label {
                Label::Files => fields.take_files(value),
                Label::Check => fields.take_checks(value),
                Label::Proof => fields.take_proof(value),
            };
            fields.says_more |= left.contains(char::is_alphanumeric);
        }
        fields
    }

    pub(super) fn has_any(&self) -> bool {
        !self.files.is_empty() || !self.checks.is_empty() || self.proof.is_some()
    }

    /// Each of these returns what it left of `value`.
    fn take_files(&mut self, value: &'t str) -> &'t str {
        self.announces_files = value.is_empty();
        let (files, left) = paths(value);
        self.files.extend(files);
        left
    }

    /// Only a code span is a command: "Check: the page loads" is a sentence.
    fn take_checks(&mut self, value: &'t str) -> &'t str {
        let after_verb = value.split_once(' ').filter(|it| is_listed("run", it.0));
        let (commands, left) = spans(after_verb.map_or(value, |it| it.1));
        if commands.iter().any(|it| words::printable(it) != **it) {
            return value;
        }
        self.checks.extend(commands);
        left
    }

    fn take_proof(&mut self, value: &'t str) -> &'t str {
        let bare = value.trim_start_matches(['`', '*', '_']);
        let (word, left) =
            bare.split_at(bare.find(|c: char| !c.is_alphabetic()).unwrap_or(bare.len()));
        self.proof = Proof::from_str(word, true).ok();
        if self.proof.is_some() { left } else { value }
    }
}

/// The paths that `value` starts with, and what follows them.
pub(super) fn paths(value: &str) -> (Vec<&str>, &str) {
    let (mut files, mut left) = spans(value);
    if files.is_empty() {
        let words = value.split([',', ' ']).map(|it| it.trim_end_matches(['.', ';']));
        let words: Vec<_> = words.filter(|it| !it.is_empty()).collect();
        let are_paths = words.iter().all(|it| it.contains(['/', '.']) && !it.contains('`'));
        return if are_paths { (words, "") } else { (files, value) };
    }
    // As in "`a.js` (new), `b.js`".
    let remarks = left;
    while let Some((_, rest)) =
        left.trim_start().strip_prefix('(').and_then(|it| it.split_once(')'))
    {
        let (more, after) = spans(rest);
        files.extend(more);
        left = after;
    }
    (files, remarks)
}

/// The code spans that `text` starts with, in a row, and what follows them.
fn spans(mut text: &str) -> (Vec<&str>, &str) {
    let mut all = Vec::new();
    loop {
        let mut start = text.trim_start_matches([' ', ',', '&', '*']);
        for word in ["and ", "then "] {
            start = start.strip_prefix(word).unwrap_or(start);
        }
        let Some((code, rest)) = span(start).filter(|it| !it.0.is_empty()) else {
            return (all, text);
        };
        all.push(code);
        text = rest;
    }
}

fn span(text: &str) -> Option<(&str, &str)> {
    let inside = text.trim_start_matches('`');
    let marks = Some(&text[..text.len() - inside.len()]).filter(|it| !it.is_empty())?;
    inside.split_once(marks).map(|(code, rest)| (code.trim(), rest))
}

/// The text before the first label, that label, and the text after it.
fn next_label(text: &str) -> Option<(&str, Label, &str)> {
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let before = &text[..text.len() - rest.len()];
        if let Some((label, value)) = label_at(rest)
            && may_precede_label(before)
        {
            return Some((before, label, value));
        }
        rest = span(rest).map_or(&rest[first.len_utf8()..], |it| it.1);
    }
    None
}

fn label_at(text: &str) -> Option<(Label, &str)> {
    LABELS.into_iter().find_map(|(name, label)| {
        let (word, rest) = text.split_at_checked(name.len())?;
        let value = rest.trim_start_matches(['*', '_']).strip_prefix(':')?;
        word.eq_ignore_ascii_case(name).then(|| (label, value.trim_start_matches(['*', '_'])))
    })
}

/// A label starts a line or a clause, so "Type check:" is none. Nor is one that a reader would not
/// see: in a comment, a tag or a link's target.
fn may_precede_label(before: &str) -> bool {
    let prose: String = before.split('`').step_by(2).collect();
    let is_inside = |open: &str, close: &str| {
        prose.rsplit_once(open).is_some_and(|(_, rest)| !rest.contains(close))
    };
    let is_definition = prose.starts_with('[') && prose.contains("]:");
    if is_inside("<!--", "-->") || is_inside("<", ">") || is_inside("](", ")") || is_definition {
        return false;
    }
    let plain = before.trim_end_matches(['*', '_']);
    let is_emphasised = plain.len() < before.len() && plain.ends_with(' ');
    is_emphasised || !plain.trim_end().ends_with(char::is_alphanumeric) && !plain.ends_with('-')
}
