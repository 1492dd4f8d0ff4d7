//! What Piton was told to remember: Markdown lists that a user can edit.

use std::ops::Range;

use serde::Serialize;

use super::terms;
use crate::{
    base::{Error, Result, fs, log, redact, root, spelling, text, words},
    state::{Workspace, shared_file::SharedFile},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Book {
    /// For every project of this user's.
    User,
    Project,
    /// What this project's mistakes have taught, with dates.
    Lessons,
    /// The same, for every project of this user's.
    UserLessons,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Entry {
    pub book: Book,
    pub text: String,
    #[serde(skip)]
    place: Range<usize>,
}

pub(crate) enum Remembered {
    Already,
    /// With the entries of any book that are so much like it that it may contradict them.
    Added {
        rivals: Vec<Entry>,
    },
}

impl Book {
    pub(crate) const ALL: [Self; 4] = [Self::User, Self::Project, Self::UserLessons, Self::Lessons];

    pub(crate) fn is_users(self) -> bool {
        matches!(self, Self::User | Self::UserLessons)
    }

    fn has_lessons(self) -> bool {
        matches!(self, Self::Lessons | Self::UserLessons)
    }

    pub(crate) fn file(self, space: &Workspace) -> Result<SharedFile<'_>> {
        let name = if self.has_lessons() { "lessons.md" } else { "memory.md" };
        if self.is_users() {
            return SharedFile::of_user(&spelling::first(&root::config_dir()?, name)?);
        }
        SharedFile::of_project(&space.root, &spelling::first(&space.root.piton(), name)?)
    }

    /// In the file's order, so oldest first.
    pub(crate) fn entries(self, space: &Workspace) -> Result<Vec<Entry>> {
        if !self.is_users() && !space.root.piton().is_dir() {
            return Ok(Vec::new());
        }
        Ok(self.read(&fs::read_verbatim(&self.file(space)?.path)?.unwrap_or_default()))
    }

    /// Each list item or paragraph is an entry. Headings and comments are not.
    fn read(self, document: &str) -> Vec<Entry> {
        let mut entries = Vec::<Entry>::new();
        let mut at = 0;
        let mut is_open = false;
        let mut in_comment = false;
        for line in lines_with_ends(document) {
            let marked = line.trim_start_matches('\u{feff}');
            let place = at + line.len() - marked.len()..at + line.len();
            let text = marked.trim();
            // A comment that is never closed would hide all that is added after it.
            in_comment |= text.starts_with("<!--") && document[at..].contains("-->");
            at = place.end;
            let item = list_item(marked);
            let is_heading = text.starts_with('#')
                && !text.trim_start_matches('#').starts_with(|c: char| c.is_ascii_digit());
            let is_text = !(in_comment || text.is_empty() || is_heading || text == "---");
            let goes_on = is_text && is_open && item.is_none();
            if goes_on && let Some(last) = entries.last_mut() {
                last.text = format!("{} {text}", last.text);
                last.place.end = place.end;
            } else if is_text {
                entries.push(Entry {
                    book: self,
                    text: item.unwrap_or(text).trim().to_owned(),
                    place,
                });
            }
            is_open = is_text;
            in_comment &= !text.contains("-->");
        }
        entries
    }

    fn edit<T>(self, space: &Workspace, change: impl FnMut(&mut String) -> Result<T>) -> Result<T> {
        let title = if self.has_lessons() { "# Lessons\n\n" } else { "# Memory\n\n" };
        self.file(space)?.edit(title, change)
    }

    pub(crate) fn remember(self, space: &Workspace, text: &str) -> Result<Remembered> {
        let text = words::one_line(&if self.is_users() {
            redact::secrets(text)
        } else {
            space.for_record(text)
        });
        let date = if self.has_lessons() {
            jiff::Timestamp::now().strftime("%F: ").to_string()
        } else {
            String::new()
        };
        // Worked out first: the longer an edit takes, the likelier it is to be overtaken.
        let rivals = rivals_of(space, &text);
        self.edit(space, |document| {
            if self.read(document).iter().any(|it| terms::say_the_same(it.undated(), &text)) {
                return Ok(Remembered::Already);
            }
            let end = text::line_end(document);
            let gap =
                if document.is_empty() || document.ends_with(['\n', '\r']) { "" } else { end };
            *document += &format!("{gap}- {date}{text}{end}");
            Ok(Remembered::Added { rivals: rivals.clone() })
        })
    }
}

/// What follows the bullet or the number, if `line` starts with one.
fn list_item(line: &str) -> Option<&str> {
    let after_bullet = line.strip_prefix(['-', '*', '+']);
    let after_number = || line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    after_bullet.and_then(|it| it.strip_prefix(char::is_whitespace)).or_else(after_number)
}

fn lines_with_ends(document: &str) -> impl Iterator<Item = &str> {
    let mut rest = document;
    std::iter::from_fn(move || {
        let length =
            rest.find(['\n', '\r']).map_or(rest.len(), |at| at + text::line_end(rest).len());
        let line;
        (line, rest) = rest.split_at(length);
        (!line.is_empty()).then_some(line)
    })
}

/// The likeliest first.
fn rivals_of(space: &Workspace, text: &str) -> Vec<Entry> {
    const MOST: usize = 3;
    let own = terms::of(text);
    let books = Book::ALL.iter().filter_map(|book| log::ok("read memory", book.entries(space)));
    let mut rivals: Vec<_> = books.flatten().rev().collect();
    rivals.retain(|it| {
        terms::are_alike(&own, &terms::of(it.undated())) && !terms::say_the_same(it.undated(), text)
    });
    rivals.sort_by_cached_key(|it| own.symmetric_difference(&terms::of(it.undated())).count());
    rivals.truncate(MOST);
    rivals
}

impl Entry {
    fn undated(&self) -> &str {
        let is_date =
            |it: &str| it.len() == 10 && it.split('-').all(|it| it.parse::<u16>().is_ok());
        match self.text.split_once(": ") {
            Some((date, text)) if is_date(date) => text,
            _ => &self.text,
        }
    }

    pub(crate) fn line(&self) -> String {
        format!("- {}", words::clip(&redact::secrets(&self.text), 400))
    }
}

/// Removes the one entry of `books` that holds `words`.
pub(crate) fn forget(space: &Workspace, books: &[Book], words: &str) -> Result<Entry> {
    let typed = words::one_line(words);
    let wanted = typed.to_lowercase();
    let mut found =
        books.iter().map(|book| book.entries(space)).collect::<Result<Vec<_>>>()?.concat();
    found.retain(|entry| entry.text.to_lowercase().contains(&wanted));
    let exact = found.iter().find(|entry| entry.undated() == typed);
    let whole = || found.iter().find(|entry| terms::say_the_same(entry.undated(), &typed));
    if let Some(meant) = exact.or_else(whole) {
        found = vec![meant.clone()];
    }
    match &found[..] {
        [] => {
            Err(Error::refused("nothing that is remembered holds those words")
                .help("piton context"))
        }
        [entry] => entry.book.edit(space, |document| {
            let now = entry.book.read(document).into_iter().find(|it| it.text == entry.text);
            if let Some(now) = now {
                document.replace_range(now.place, "");
            }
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

/// The `most` lessons that share most with `topic`, and at least `least` words. The project's own
/// win ties, and then the newer.
pub(crate) fn lessons_for(
    space: &Workspace,
    topic: &str,
    least: usize,
    most: usize,
) -> Result<Vec<Entry>> {
    let lessons = [Book::UserLessons.entries(space)?, Book::Lessons.entries(space)?].concat();
    if lessons.is_empty() {
        return Ok(lessons);
    }
    let topic = terms::of(&words::cut(topic, 4000));
    let mut scored: Vec<_> = lessons
        .into_iter()
        .rev()
        .map(|it| (terms::shared(&terms::of(it.undated()), &topic), it))
        .collect();
    scored.retain(|(score, _)| *score >= least);
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    Ok(scored.into_iter().take(most).map(|(_, lesson)| lesson).collect())
}
