//! One task, as its lines give it.

use std::path::Path;

use super::{
    fields::{self, Fields},
    lines::{Kind, Line},
    listing::{self, has_words},
};
use crate::{
    base::{RelPath, words},
    plan::intent::Proof,
};

/// What a task's card shows of a title.
const MOST_TITLE: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Entry<'t> {
    /// As the document numbers it.
    pub number: Option<&'t str>,
    pub title: String,
    pub description: String,
    pub files: Vec<RelPath>,
    pub checks: Vec<&'t str>,
    pub proof: Option<Proof>,
}

impl<'t> Entry<'t> {
    /// `root` is the project, from which an absolute path is read.
    pub(super) fn of(lines: &[Line<'t>], root: &Path) -> Self {
        let head = &lines[0];
        let body = &lines[1..];
        let numbered = if head.kind == Kind::Numbered { None } else { listing::number(head.text) };
        let text = numbered.map_or(head.text, |it| it.1);
        let fields = Fields::of(text);
        let title = title(if fields.has_any() { fields.lead } else { text });
        let mut entry = Self {
            number: numbered.map(|it| it.0),
            title: words::cut(if has_words(&title) { &title } else { head.text }, MOST_TITLE),
            ..Self::default()
        };
        let is_all_taken = entry.take(&fields, root) || !fields.has_any();
        let mut kept = Vec::new();
        if !is_all_taken || title.chars().count() > MOST_TITLE {
            kept.push(text);
        }
        let margin = body.iter().filter(|it| has_words(it.whole)).map(|it| spaces(it.whole)).min();
        // The indent of a `Files:` that a list follows.
        let mut list: Option<usize> = None;
        for line in body {
            let fields =
                if line.kind == Kind::Literal { Fields::default() } else { Fields::of(line.text) };
            let is_bare = fields.has_any() && !has_words(fields.lead);
            let is_in_list = line.kind == Kind::Bullet && list.is_some_and(|it| line.indent >= it);
            if fields.announces_files {
                list = Some(line.indent + usize::from(line.is_item()));
            } else if is_in_list && !fields.has_any() {
                entry.take_files(&listed_paths(line.text), root);
            } else if line.kind != Kind::Blank {
                list = None;
            }
            if !(entry.take(&fields, root) && is_bare) {
                kept.push(&line.whole[spaces(line.whole).min(margin.unwrap_or(0))..]);
            }
        }
        while kept.last().is_some_and(|it| ["", "---"].contains(&it.trim())) {
            kept.pop();
        }
        kept.join("\n").trim_start_matches('\n').clone_into(&mut entry.description);
        entry
    }

    /// spec-kit marks a task that needs nothing of its neighbours.
    pub(super) fn is_parallel(&self) -> bool {
        self.title.split(' ').take_while(|it| it.starts_with('[')).any(|it| it == "[P]")
    }

    /// Returns whether that was all that `fields` say after their lead.
    fn take(&mut self, fields: &Fields<'t>, root: &Path) -> bool {
        self.checks.extend(&fields.checks);
        self.proof = fields.proof.or(self.proof);
        self.take_files(&fields.files, root) && !fields.says_more
    }

    /// Returns whether each of `paths` was taken as it is written.
    fn take_files(&mut self, paths: &[&str], root: &Path) -> bool {
        let mut is_whole = true;
        for written in paths {
            let is_lines = |it: &str| it.chars().all(|c| c.is_ascii_digit() || "-,".contains(c));
            let path =
                written.rsplit_once(':').filter(|it| is_lines(it.1)).map_or(*written, |it| it.0);
            let file = RelPath::new(path).or_else(|| RelPath::between(root, Path::new(path)));
            let file = file.filter(|it| !it.is_empty() && !it.starts_with('~'));
            is_whole &= file.is_some() && path == *written;
            self.files.extend(file.filter(|it| !self.files.contains(it)));
        }
        is_whole
    }
}

fn spaces(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn title(lead: &str) -> String {
    let parts = lead.split('`').enumerate();
    let plain =
        parts.map(|(at, it)| if at % 2 == 0 { it.replace("**", "") } else { it.to_owned() });
    let plain = plain.collect::<Vec<_>>().join("`");
    plain.trim_end_matches([' ', '.', ',', ';', ':', '(', '-', '—', '–', '|']).trim().to_owned()
}

/// Of an item such as "Modify: `lib/a.js`". A file that is only read is none of the task's.
fn listed_paths(item: &str) -> Vec<&str> {
    match item.split_once(':').filter(|it| !it.0.contains('`')) {
        Some((verb, _)) if words::is_listed("read reference see inspect", verb) => Vec::new(),
        Some((_, value)) => fields::paths(value.trim_start_matches('*').trim()).0,
        None => fields::paths(item).0,
    }
}
