//! What a file imports, read from no more of it than can hold an import.

use std::{collections::BTreeSet, path::Path};

use memchr::memmem;

use super::{
    files::{self, language_of},
    syntax::{Import, Outline, Source},
};
use crate::base::{RelPath, rel_path::stem_and_ending, words::has_word};

/// How a language's imports name files.
pub struct Links {
    /// Every import that does not open its file has one of these.
    pub words: &'static [&'static str],
    /// What follows this is only for tests.
    pub end: Option<&'static str>,
    pub address: fn(&Path, &RelPath) -> Address,
    /// Whether this import, in the file at this path, takes the file at the address.
    pub leads_to: fn(&Import, &RelPath, &Address) -> bool,
    /// The same for a line that names it with no import.
    pub names: fn(&str, &RelPath, &Address) -> bool,
}

impl Links {
    pub(super) const NONE: Self = Self {
        words: &[],
        end: None,
        address: |_, file| Address::of(file),
        leads_to: |import, _, to| has_word(&import.module, &to.word),
        names: |_, _, _| false,
    };
}

/// Where imports find a file.
#[derive(Hash)]
pub struct Address {
    pub file: RelPath,
    /// The word that most imports of it hold.
    pub word: String,
    /// The folder from which `steps` lead to it.
    pub top: RelPath,
    /// What other packages call that folder.
    pub package: String,
    pub steps: Vec<String>,
}

/// Stems that stand for their folder.
const ENTRY_POINTS: [&str; 5] = ["mod", "index", "__init__", "lib", "main"];

pub(super) fn is_entry_point(file: &RelPath) -> bool {
    ENTRY_POINTS.contains(&stem_and_ending(file).0)
}

/// The word by which other files name this one.
pub(crate) fn module_name(file: &RelPath) -> &str {
    match file.rsplit('/').nth(1) {
        Some(folder) if folder != "src" && is_entry_point(file) => folder,
        _ => stem_and_ending(file).0,
    }
}

/// The name of each folder above it, outermost first.
pub(super) fn folders(file: &RelPath) -> impl Iterator<Item = &str> {
    file.split('/').take(file.matches('/').count())
}

impl Address {
    /// From the project's root.
    pub(super) fn of(file: &RelPath) -> Self {
        Self::below(RelPath::default(), file, &[])
    }

    /// From `top`. A file with one of the stems `entries` stands for its folder.
    pub(super) fn below(top: RelPath, file: &RelPath, entries: &[&str]) -> Self {
        let (stem, _) = stem_and_ending(file);
        let folders = folders(file).skip(top.split_terminator('/').count());
        let steps = folders.chain((!entries.contains(&stem)).then_some(stem)).map(str::to_owned);
        let word = module_name(file).to_owned();
        Self { file: file.clone(), word, package: String::new(), steps: steps.collect(), top }
    }

    /// Whether its steps end in `last`.
    pub(super) fn ends_with(&self, last: &[&str]) -> bool {
        let own = self.steps.iter().rev().map(String::as_str);
        !last.is_empty() && own.take(last.len()).eq(last.iter().rev().copied())
    }
}

/// Those of the file's language, if it has a grammar.
pub(super) fn links_of(file: &str) -> Option<&'static Links> {
    let grammar = language_of(file)?.grammar()?;
    (grammar.language)(stem_and_ending(file).1).map(|_| &grammar.links)
}

/// The start of `text`, to the end of the last statement that may be an import.
pub(super) fn head<'t>(file: &str, text: &'t str) -> &'t str {
    let Some(links) = links_of(file) else { return text };
    // Searching forwards is ten times as fast.
    let last_of = |text: &str, word: &str| memmem::find_iter(text.as_bytes(), word).last();
    let text = links.end.and_then(|it| last_of(text, it)).map_or(text, |at| &text[..at]);
    let last = links.words.iter().filter_map(|it| last_of(text, it)).max().map_or(0, |it| it + 1);
    let mut end = last;
    let mut follows_blank = false;
    for line in text[last..].split_inclusive('\n') {
        if follows_blank && !line.starts_with([' ', '\t', '\r', '\n', ')', '}']) {
            break;
        }
        end += line.len();
        follows_blank = line.trim().is_empty();
    }
    &text[..end]
}

/// The outline of the file's head. With no grammar, it has the lines that start like an import.
pub(super) fn read(file: &str, text: &str) -> Outline {
    if let Some(source) = Source::parse(file, head(file, text).as_bytes()) {
        return source.outline;
    }
    let starts = files::language_of(file).map_or(&[][..], |it| it.profile().imports);
    let mut imports = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let module = line.trim_start_matches('\u{feff}').trim();
        let span = end..end + line.len();
        end = span.end;
        if starts.iter().any(|start| module.starts_with(start)) {
            let module = module.to_owned();
            let names = Vec::new();
            imports.push(Import { module, names, is_passed_on: false, span });
        }
    }
    Outline { imports, ..Outline::default() }
}

/// How many import statements the file has.
pub fn count(file: &str, text: &str) -> usize {
    let starts: BTreeSet<_> = read(file, text).imports.iter().map(|it| it.span.start).collect();
    starts.len()
}
