//! Tells the files of a large change that only follow a rename in the code. An old test of theirs,
//! under the new names, is the present test, so there is nothing to parse or to run again.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;

use super::{Change, Edit, lines};
use crate::{
    base::{
        RelPath, blob, parallel,
        words::{has_word, stands_alone},
    },
    ecosystem::{
        roles::{self, Role},
        syntax::{Source, Token, TokenKind},
    },
};

/// One of these stands ahead of a name that is defined, unless the name opens its line.
const DEFINING: &str = "class const def enum fn func function interface let module private \
    protected public record static struct trait type var void";
/// How many files are parsed in search of one name's definition.
const MOST_TRIED: usize = 4;
/// So many files are not worth another thread.
const BATCH: usize = 100;

/// A word, and the one that an edit put in its place.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Swap {
    old: String,
    new: String,
}

pub(super) type Swaps = BTreeSet<Swap>;

impl Swap {
    /// `path` with that word swapped. `None` if it has none such.
    fn followed_by(&self, path: &RelPath) -> Option<RelPath> {
        if !has_word(path, &self.old) {
            return None;
        }
        let follow = |piece| if piece == self.old { &*self.new } else { piece };
        RelPath::listed(&pieces(path).into_iter().map(follow).collect::<String>())
    }
}

/// `None` unless the edit only puts words that are new to the file in the place of others. Between
/// quotes, that may only be in an import.
pub(super) fn swaps(old: &str, now: &str) -> Option<Swaps> {
    let mut swaps = Swaps::new();
    let mut now_lines = now.split('\n');
    for old_line in old.split('\n') {
        let line = now_lines.next()?;
        if line == old_line {
            continue;
        }
        let (before, after) = (pieces(old_line), pieces(line));
        let keeps_values = || lines::values_in(&[old_line]) == lines::values_in(&[line]);
        if before.len() != after.len() || !keeps_values() && !is_import(line) {
            return None;
        }
        for (old, new) in before.into_iter().zip(after).filter(|(old, new)| old != new) {
            if !is_name(old) || !is_name(new) {
                return None;
            }
            swaps.insert(Swap { old: old.into(), new: new.into() });
        }
    }
    let are_new = swaps.iter().all(|it| !has_word(old, &it.new));
    (now_lines.next().is_none() && !swaps.is_empty() && are_new).then_some(swaps)
}

/// Those of `files` that look as if they defined one of the new names.
pub(super) fn likely_definers(change: &Change, files: &[&RelPath], swaps: &Swaps) -> Vec<RelPath> {
    let names: BTreeSet<_> = swaps.iter().map(|it| &it.new).collect();
    let Ok(search) = AhoCorasick::new(names) else { return Vec::new() };
    let defined_in = |file: &&RelPath| {
        let bytes = blob::content(&file.under(change.root.dir()))?;
        let text = String::from_utf8_lossy(&bytes);
        let defines = |it: &aho_corasick::Match| {
            stands_alone(&text, it.range()) && looks_defined(&text, it.start(), it.end())
        };
        let found = search.find_overlapping_iter(&*text).filter(defines);
        Some(((*file).clone(), found.map(|it| it.pattern()).collect::<BTreeSet<_>>()))
    };
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (file, names) in parallel::filter_map(files, BATCH, defined_in) {
        for name in names {
            by_name.entry(name).or_default().push(file.clone());
        }
    }
    let tried = by_name.into_values().flat_map(|files| files.into_iter().take(MOST_TRIED));
    Vec::from_iter(tried.collect::<BTreeSet<_>>())
}

/// Those of `swaps` that `change` has made in the code: in a path, or in a definition that is parsed.
pub(super) fn made_by(change: &Change, swaps: &Swaps) -> Swaps {
    let mut made = Swaps::new();
    let code = change.edits.iter().filter(|it| it.role == Role::Code);
    for (old, now) in code.filter_map(|it| it.old().zip(it.now())) {
        let [before, after] =
            [old, now].map(|side| side.defined().map(|it| it.1).collect::<BTreeSet<_>>());
        let (went, came) = (&before - &after, &after - &before);
        let is_made = |it: &&Swap| went.contains(&*it.old) && came.contains(&*it.new);
        made.extend(swaps.iter().filter(is_made).cloned());
    }
    let is_deleted =
        |file: &&RelPath| roles::of(file) == Role::Code && !file.under(change.root.dir()).exists();
    let is_new = |file: &RelPath| change.start.originals.get(file) == Some(&None);
    if change.start.originals.keys().any(is_new) {
        for file in change.start.originals.keys().filter(is_deleted) {
            let has_moved = |it: &&Swap| it.followed_by(file).is_some_and(|it| is_new(&it));
            made.extend(swaps.iter().filter(has_moved).cloned());
        }
    }
    made
}

/// Whether, once parsed, `edit` has the same tests, and other names only where `swaps` say.
pub(super) fn only_follows(edit: &Edit, swaps: &Swaps) -> bool {
    let (Some(old), Some(now)) = (edit.old(), edit.now()) else { return false };
    let tests = |source: &Source| -> Vec<_> {
        let tests = source.outline.tests.iter();
        tests.map(|it| (it.name.clone(), it.is_skipped, it.assertions.len())).collect()
    };
    let follows = |(old, new): (&Token, &Token)| {
        old == new
            || new.kind == TokenKind::Name
                && swaps.iter().any(|it| it.old == old.text && it.new == new.text)
    };
    let (before, after) = (beyond_imports(old), beyond_imports(now));
    tests(old) == tests(now)
        && before.len() == after.len()
        && before.iter().zip(&after).all(follows)
}

fn beyond_imports(source: &Source) -> Vec<Token<'_>> {
    let is_imported = |at: &usize| source.outline.imports.iter().any(|it| it.span.contains(at));
    let tokens = source.placed_tokens(&source.whole()).into_iter();
    tokens.filter(|(_, span)| !is_imported(&span.start)).map(|it| it.0).collect()
}

/// It only decides which files are parsed to find out.
fn looks_defined(text: &str, start: usize, end: usize) -> bool {
    let ahead = text[..start].rsplit('\n').next().unwrap_or_default();
    let rest = text[end..].lines().next().unwrap_or_default().trim();
    let is_signature = rest.starts_with('(') && rest.ends_with('{');
    match ahead.trim() {
        "" | "async" => is_signature || rest.starts_with(['=', ':']),
        "exports." | "module.exports." => rest.starts_with('='),
        ahead => {
            !ahead.contains('=')
                && (!ahead.contains('(') || is_signature)
                && DEFINING.split(' ').any(|word| has_word(ahead, word))
        }
    }
}

fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["import ", "} from ", "require ", "require_relative "].iter().any(|it| line.starts_with(it))
        || line.contains("= require(")
}

/// Each word, and each stretch between words.
fn pieces(line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| is_in_word(c) != is_in_word(first)).unwrap_or(rest.len());
        pieces.push(&rest[..end]);
        rest = &rest[end..];
    }
    pieces
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_name(piece: &str) -> bool {
    piece.starts_with(|c: char| is_in_word(c) && !c.is_numeric())
}
