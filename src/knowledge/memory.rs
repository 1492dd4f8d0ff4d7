//! What Piton was told to remember: Markdown lists that a person can edit.

use std::{fs::File, ops::Range, path::PathBuf};

use serde::Serialize;

use super::terms;
use crate::{
    base::{Error, Result, fs, redact, root, text::with_line_ends_of, words},
    state::{Workspace, local},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Book {
    /// For every project of this person's.
    User,
    Project,
    /// What this project's mistakes have taught, with dates.
    Lessons,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub book: Book,
    pub text: String,
    #[serde(skip)]
    place: Range<usize>,
}

impl Book {
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Lessons];

    /// A link in a repository must not make another file into memory.
    pub fn file(self, space: &Workspace) -> Result<PathBuf> {
        match self {
            Self::User => fs::resolve(&root::config_dir()?.join("memory.md")),
            Self::Project => space.root.writable("memory.md"),
            Self::Lessons => space.root.writable("lessons.md"),
        }
    }

    /// In the file's order, so oldest first.
    pub fn entries(self, space: &Workspace) -> Result<Vec<Entry>> {
        if self != Self::User && !space.root.piton().is_dir() {
            return Ok(Vec::new());
        }
        Ok(self.read(&fs::read_verbatim(&self.file(space)?)?.unwrap_or_default()))
    }

    /// Each list item or paragraph is an entry. Headings and comments are not.
    fn read(self, document: &str) -> Vec<Entry> {
        let (mut entries, mut at, mut is_open, mut in_comment) =
            (Vec::<Entry>::new(), 0, false, false);
        for line in document.split_inclusive(if document.contains('\n') { '\n' } else { '\r' }) {
            let marked = line.trim_start_matches('\u{feff}');
            let (place, text) = (at + line.len() - marked.len()..at + line.len(), marked.trim());
            at = place.end;
            in_comment |= text.starts_with("<!--");
            let number = marked.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
            let item = marked
                .strip_prefix(['-', '*', '+'])
                .and_then(|it| it.strip_prefix(char::is_whitespace))
                .or(number);
            let is_text =
                !(in_comment || text.is_empty() || text.starts_with('#') || text == "---");
            match (entries.last_mut().filter(|_| is_open && item.is_none()), is_text) {
                (_, false) => {}
                (Some(last), _) => {
                    (last.text, last.place.end) = (format!("{} {text}", last.text), place.end)
                }
                (None, _) => entries.push(Entry {
                    book: self,
                    text: item.unwrap_or(text).trim().to_owned(),
                    place,
                }),
            }
            is_open = is_text;
            in_comment &= !text.ends_with("-->");
        }
        entries
    }

    fn edit<T>(
        self,
        space: &Workspace,
        change: impl FnOnce(&mut String) -> Result<T>,
    ) -> Result<T> {
        let file = self.file(space)?;
        let lock = match self {
            Self::User => {
                let dir = root::state_dir();
                fs::make_private(&dir)
                    .and_then(|()| File::create(dir.join("memory.lock")))
                    .map_err(Error::io("write", &dir))?
            }
            _ => local::open(&space.root, "memory.lock")?,
        };
        lock.lock().map_err(Error::io("lock", &file))?;
        let title = if self == Self::Lessons { "# Lessons\n\n" } else { "# Memory\n\n" };
        let mut document = fs::read_verbatim(&file)?.unwrap_or_else(|| title.to_owned());
        let result = change(&mut document)?;
        fs::rewrite(&file, document.as_bytes()).map(|()| result)
    }

    /// False if it was already there in much the same words.
    pub fn remember(self, space: &Workspace, text: &str) -> Result<bool> {
        let text = words::one_line(&if self == Self::User {
            redact::secrets(text)
        } else {
            space.for_record(text)
        });
        self.edit(space, |document| {
            if self
                .read(document)
                .iter()
                .any(|entry| terms::of(entry.undated()) == terms::of(&text))
            {
                return Ok(false);
            }
            let date = if self == Self::Lessons {
                jiff::Timestamp::now().strftime("%F: ").to_string()
            } else {
                String::new()
            };
            let gap = if document.is_empty() || document.ends_with('\n') { "" } else { "\n" };
            *document += &with_line_ends_of(document, &format!("{gap}- {date}{text}\n"));
            Ok(true)
        })
    }
}

impl Entry {
    fn undated(&self) -> &str {
        self.text
            .split_once(": ")
            .filter(|(date, _)| {
                date.len() == 10 && date.split('-').all(|it| it.parse::<u16>().is_ok())
            })
            .map_or(&self.text, |it| it.1)
    }

    pub fn line(&self) -> String {
        format!("- {}", words::clip(&redact::secrets(&self.text), 400))
    }
}

/// Removes the one entry of `books` that holds `words`.
pub fn forget(space: &Workspace, books: &[Book], words: &str) -> Result<Entry> {
    let wanted = words::one_line(words).to_lowercase();
    let mut found =
        books.iter().map(|book| book.entries(space)).collect::<Result<Vec<_>>>()?.concat();
    found.retain(|entry| entry.text.to_lowercase().contains(&wanted));
    if let Some(exact) = found.iter().find(|entry| entry.undated().to_lowercase() == wanted) {
        found = vec![exact.clone()];
    }
    match &found[..] {
        [] => {
            Err(Error::refused("nothing that is remembered holds those words")
                .help("piton context"))
        }
        [entry] => entry.book.edit(space, |document| {
            let now = entry.book.read(document).into_iter().find(|it| it.text == entry.text);
            now.into_iter().for_each(|it| document.replace_range(it.place, ""));
            Ok(entry.clone())
        }),
        several => {
            let lines: Vec<_> = several.iter().take(10).map(Entry::line).collect();
            Err(Error::refused(format!(
                "{} entries hold those words:\n{}",
                several.len(),
                lines.join("\n")
            ))
            .help("quote more of the one that you mean"))
        }
    }
}

/// The `most` lessons that share most with `topic`, and at least `least` words. Newer ones win
/// ties.
pub fn lessons_for(
    space: &Workspace,
    topic: &str,
    least: usize,
    most: usize,
) -> Result<Vec<Entry>> {
    let lessons = Book::Lessons.entries(space)?;
    let topic = lessons.first().map(|_| terms::of(&words::cut(topic, 4000))).unwrap_or_default();
    let mut scored: Vec<_> = lessons
        .into_iter()
        .rev()
        .map(|it| (terms::shared(&terms::of(it.undated()), &topic), it))
        .collect();
    scored.retain(|(score, _)| *score >= least);
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    Ok(scored.into_iter().take(most).map(|(_, lesson)| lesson).collect())
}
