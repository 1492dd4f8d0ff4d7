//! What a session is told about the project, within one budget.

use serde::Serialize;

use super::{
    docs::Docs,
    memory::{self, Book, Entry},
};
use crate::{
    base::{Result, words},
    ecosystem::{files, listing},
    state::{Workspace, cache, history},
};

/// For all parts together. The rules and the host's listings take the rest of the context budget.
pub const MOST_CHARACTERS: usize = 2600;
const ASKED: &str = "asked-for-docs.json";
const SIZE: &str = "size.json";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Part {
    pub name: &'static str,
    pub text: String,
    /// Entries that did not fit.
    pub left_out: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Brief {
    pub parts: Vec<Part>,
}

impl Brief {
    fn room(&self) -> usize {
        MOST_CHARACTERS
            .saturating_sub(self.parts.iter().map(|part| part.text.chars().count() + 2).sum())
    }

    /// Whole, or not at all.
    pub(crate) fn add(&mut self, name: &'static str, text: Option<String>) -> bool {
        let Some(text) = text.filter(|text| text.chars().count() <= self.room()) else {
            return false;
        };
        self.parts.push(Part { name, text, left_out: 0 });
        true
    }

    pub(crate) fn into_texts(self) -> impl Iterator<Item = String> {
        self.parts.into_iter().map(|part| part.text)
    }

    /// As many of the entries as leave `spare` characters for later parts.
    fn add_list(&mut self, name: &'static str, heading: &str, entries: &[Entry], spare: usize) {
        const MORE: &str = "\n- More: piton context";
        /// With less room than this, an entry is not worth redacting.
        const LEAST_ROOM: usize = 20;
        let room = self.room().saturating_sub(spare + MORE.len());
        let mut text = heading.to_owned();
        let mut left_out = 0;
        for entry in entries {
            let left = room.saturating_sub(text.chars().count());
            if left > LEAST_ROOM
                && let line = entry.line()
                && line.chars().count() < left
            {
                text += &format!("\n{line}");
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            text += MORE;
        }
        if !entries.is_empty() && text.chars().count() <= self.room() {
            self.parts.push(Part { name, text, left_out });
        }
    }

    pub(crate) fn add_languages(&mut self, space: &Workspace) {
        let set = &space.config.language;
        let uses = [
            ("Talk to the user", &set.conversation),
            ("Write comments", &set.comments),
            ("Write strings in code", &set.strings),
        ];
        let lines: Vec<_> = uses
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(what, it)| format!("{what} in {}.", words::clip(it, 30)))
            .collect();
        self.add("languages", (!lines.is_empty()).then(|| lines.join(" ")));
    }

    pub(crate) fn add_fixed_files(&mut self, space: &Workspace, head: Option<&str>) {
        let fixed = history::most_fixed(&space.root, head);
        let present = fixed.iter().filter(|it| it.file.under(space.root.dir()).is_file()).take(5);
        // A long path keeps its end, which is what names the file.
        let short = |path: &str| {
            path.char_indices()
                .rev()
                .nth(50)
                .map_or_else(|| path.to_owned(), |(at, _)| format!("…{}", &path[at..]))
        };
        let names: Vec<_> =
            present.map(|it| format!("{} ({})", short(&it.file), it.fixes)).collect();
        if !names.is_empty() {
            let names = words::printable(&names.join(", "));
            self.add("fixed files", Some(format!("Most often fixed, so take care: {names}.")));
        }
    }

    /// `topic` is what the session is likely to be about.
    pub(crate) fn add_memory(&mut self, space: &Workspace, topic: &str) -> Result<()> {
        let mut entries = [Book::User.entries(space)?, Book::Project.entries(space)?].concat();
        entries.reverse();
        let lessons = memory::lessons_for(space, topic, 0, 3)?;
        let room = self.room();
        let spare = if lessons.is_empty() { room / 5 } else { room * 2 / 5 };
        self.add_list("memory", "Remember:", &entries, spare);
        self.add_list("lessons", "Lessons from earlier mistakes:", &lessons, room / 8);
        Ok(())
    }

    /// Returns whether it asked for docs to be written. [`asked`] makes that the only time.
    pub(crate) fn add_docs(&mut self, space: &Workspace, docs: &Docs, head: Option<&str>) -> bool {
        let unnamed = docs.found.iter().filter(|(kind, _)| !docs.sum_up(*kind));
        let unnamed: Vec<_> = unnamed.map(|(_, path)| path).collect();
        if !unnamed.is_empty() {
            let pointer = format!("Read when they apply: {}.", words::some_of(&unnamed, 6));
            self.add("docs", Some(words::clip(&pointer, 200)));
        } else if !docs.found.is_empty() {
            self.add("docs", Some("The project's own instructions sum up its docs.".into()));
        }
        if cache::load::<bool>(&space.root, ASKED).is_some() {
            return false;
        }
        let missing = docs.missing(source_files(space, head));
        let labels: Vec<_> = missing.iter().map(|kind| kind.label()).collect();
        let offer = format!(
            "No {} found. After the user's request, offer once to write them: piton guide docs",
            labels.join(", ")
        );
        self.add("missing docs", (!labels.is_empty()).then_some(offer))
    }
}

pub(crate) fn asked(space: &Workspace) {
    cache::save(&space.root, ASKED, &true);
}

fn source_files(space: &Workspace, head: Option<&str>) -> usize {
    let root = &space.root;
    if let Some((_, count)) =
        cache::load::<(String, usize)>(root, SIZE).filter(|(then, _)| Some(&**then) == head)
    {
        return count;
    }
    let files =
        if head.is_some() { listing::files(root.dir()).ok() } else { listing::few(root.dir()) };
    let count = files.unwrap_or_default().iter().filter(|file| files::is_behaviour(file)).count();
    if let Some(head) = head {
        cache::save(root, SIZE, &(head, count));
    }
    count
}
