//! Tells the slight edits of a large change: those that no finding can rest on, and that explain
//! none away. Parsing a file takes many times as long as comparing it, and its tree is tens of
//! times its size, while a rename, a formatter or a new header touches thousands.

use super::{
    Change, Edit, Reading, Side, lines,
    renames::{self, Swaps},
};
use crate::{
    base::{RelPath, root::Root},
    ecosystem::{files, roles::Role, syntax::Source},
    snapshot::{baseline::Start, store::Before, version::Content},
};

/// The comments that open or end a file are no longer.
const MOST_EDGE_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slight {
    /// Only comments and layout have changed, in code or in tests.
    Restyled,
    /// Code has changed.
    Plain,
}

pub struct Sieve<'a> {
    pub root: &'a Root,
    pub start: &'a Start,
    /// Whether the text of a change shows something wrong.
    pub has_findings: fn(&Change) -> bool,
}

impl Sieve<'_> {
    /// Without parsing the whole file.
    pub fn by_text(
        &self,
        file: &RelPath,
        role: Role,
        before: &Before,
        now: &[u8],
    ) -> Option<Slight> {
        if !is_source(file, role) || matches!(before, Before::Unknown) {
            return None;
        }
        let old = before.bytes().map(String::from_utf8_lossy);
        let now = String::from_utf8_lossy(now);
        if role == Role::Code && lines::are_of_others(file, old.as_deref(), &now) {
            return Some(Slight::Plain);
        }
        let old = old?;
        if is_behaviour(file, role)
            && let Some(slight) = lines::weigh(file, &old, &now)
        {
            return Some(slight);
        }
        let is_restyled =
            self.passes_edges(file, role, &old, &now) && lines::keep_examples(file, &old, &now);
        is_restyled.then_some(Slight::Restyled)
    }

    /// `None` unless only names have changed in the file.
    pub(super) fn swaps(file: &RelPath, role: Role, before: &Before, now: &[u8]) -> Option<Swaps> {
        let old = before.bytes().filter(|_| is_source(file, role))?;
        renames::swaps(&String::from_utf8_lossy(old), &String::from_utf8_lossy(now))
    }

    pub fn by_syntax(&self, edit: Edit) -> Reading {
        if !is_source(&edit.file, edit.role) {
            return Reading::Parsed(edit.into());
        }
        let slight = bearing(&edit);
        let has_no_directive = |(old, now): (&Source, &Source)| {
            !lines::touch_a_directive(&edit.file, &old.text, &now.text)
        };
        if slight == Some(Slight::Restyled)
            && edit.old().zip(edit.now()).is_some_and(has_no_directive)
        {
            return Reading::Slight(Slight::Restyled);
        }
        let mut edit = self.cleared(edit);
        if edit.is_clear {
            if let Some(slight) = slight {
                return Reading::Slight(slight);
            }
            edit.shrink();
        }
        Reading::Parsed(edit.into())
    }

    /// Whether only harmless comments have changed, before the code or after it.
    fn passes_edges(&self, file: &RelPath, role: Role, old: &str, now: &str) -> bool {
        let (old, now) = added_ends(old, now).unwrap_or_else(|| heads(old, now));
        if old.len().max(now.len()) > MOST_EDGE_BYTES || ends_in_code(old) || ends_in_code(now) {
            return false;
        }
        let side = |text: &str| Some(Side::of(file, Content::of_text(text)));
        let edit =
            Edit { file: file.clone(), role, before: side(old), after: side(now), is_clear: false };
        // The one token is a `<?php` or a `#!` line.
        let is_comments = |it: &Source| !it.root().has_error() && it.tokens(&it.whole()).len() <= 1;
        edit.old().is_some_and(is_comments)
            && edit.now().is_some_and(is_comments)
            && has_the_same_tokens(&edit)
            && self.cleared(edit).is_clear
    }

    /// Reads it by itself, to tell whether it is clear.
    fn cleared(&self, edit: Edit) -> Edit {
        let mut change = Change::with_edits(self.root, self.start, vec![edit]);
        let is_clear = !(self.has_findings)(&change);
        Edit { is_clear, ..change.edits.remove(0) }
    }
}

fn is_source(file: &RelPath, role: Role) -> bool {
    role != Role::Settings && files::has_grammar(file)
}

fn is_behaviour(file: &RelPath, role: Role) -> bool {
    role == Role::Code && files::is_behaviour(file)
}

/// `None` if the edit may bear on tests, or on what is found in other files.
fn bearing(edit: &Edit) -> Option<Slight> {
    let now = edit.now()?;
    let old = if edit.before.is_some() { &edit.old()?.text } else { "" };
    if !lines::keep_examples(&edit.file, old, &now.text) {
        return None;
    }
    let has_tests =
        |it: &Source| !it.outline.tests.is_empty() || !it.outline.inline_tests.is_empty();
    let only_gains_code = is_behaviour(&edit.file, edit.role)
        && !edit.old().into_iter().chain([now]).any(has_tests)
        && lines::lose_nothing(&edit.file, old, &now.text);
    if only_gains_code {
        return Some(Slight::Plain);
    }
    (lines::have_the_same_letters(old, &now.text) && has_the_same_tokens(edit))
        .then_some(Slight::Restyled)
}

fn has_the_same_tokens(edit: &Edit) -> bool {
    let sides = edit.old().zip(edit.now());
    sides.is_some_and(|(old, now)| old.tokens(&old.whole()) == now.tokens(&now.whole()))
}

/// By its looks, which spares parsing it.
fn ends_in_code(text: &str) -> bool {
    let last = text.trim_start_matches('\u{feff}').trim_end().lines().next_back();
    last.map(str::trim_start).is_some_and(|line| {
        !["#", "//", "<?", "=end"].iter().any(|it| line.starts_with(it)) && !line.ends_with("*/")
    })
}

/// What each has after all of the other, if one of them is the other with more lines.
fn added_ends<'t>(old: &'t str, now: &'t str) -> Option<(&'t str, &'t str)> {
    let shorter = if old.len() < now.len() { old } else { now };
    let ends = (old.strip_prefix(shorter)?, now.strip_prefix(shorter)?);
    let opens_a_line = |end: &str| end.is_empty() || end.starts_with(['\r', '\n']);
    (shorter.ends_with('\n') || opens_a_line(ends.0) && opens_a_line(ends.1)).then_some(ends)
}

/// Each up to where they go on alike, in whole lines and whole comments.
fn heads<'t>(old: &'t str, now: &'t str) -> (&'t str, &'t str) {
    let lines = old.split_inclusive('\n').rev().zip(now.split_inclusive('\n').rev());
    let mut alike: usize = lines.take_while(|(a, b)| a == b).map(|(line, _)| line.len()).sum();
    let (head, rest) = now.split_at(now.len() - alike);
    if head.rfind("/*") > head.rfind("*/")
        && let Some((_, after)) = rest.split_once("*/")
    {
        alike = after.split_once('\n').map_or(0, |(_, lines)| lines.len());
    }
    (&old[..old.len() - alike], &now[..now.len() - alike])
}
