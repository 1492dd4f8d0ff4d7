//! One side of a changed file, and which of the things seen on such sides a change brought in.

use std::collections::HashMap;

use memchr::memmem;

use super::{Finding, Kind};
use crate::{
    base::words,
    checks::change::{Change, Edit},
    ecosystem::{
        files,
        roles::{self, Role},
        signs::{self, Signs, Spellings},
        syntax::{Code, Function, Shape, Source, Span},
    },
};

/// How far from one of its words a spelling may reach.
const MOST_LEVELS: usize = 7;
const MOST_PLACES: usize = 2000;
const MOST_BYTES: usize = 600;

pub(super) struct Page<'c> {
    pub edit: &'c Edit,
    pub source: &'c Source,
    /// The same file on the other side of the change.
    pub other: Option<&'c Source>,
    pub signs: &'static Signs,
    /// Whether the file is part of what the project does, as against how that is built and tested.
    pub is_product: bool,
    /// How many more times each line is here than there.
    surplus: HashMap<&'c str, isize>,
}

/// Something that is a finding, unless it was there before.
pub(super) struct Sighting {
    /// Its sort. One that went from a file makes up for one of the same sort that came.
    pub sort: String,
    /// What tells it from others of its sort, wherever it moves.
    pub detail: String,
    pub finding: Finding,
}

type Seen<'c> = (&'c Edit, Sighting);

/// Both sides of all changed source files.
pub(super) struct Pages<'c> {
    pub change: &'c Change<'c>,
    pub old: Vec<Page<'c>>,
    pub now: Vec<Page<'c>>,
}

pub(super) fn trimmed(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim()
}

/// Code or a setting, as it is shown inside a sentence.
pub(super) fn shown(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("`{}`", words::clip(words.trim_end_matches(';'), 80).replace('`', "'"))
}

impl<'c> Pages<'c> {
    pub(super) fn of(change: &'c Change, is_read: fn(&Edit) -> bool) -> Self {
        let edits = || change.edits.iter().filter(|it| is_read(it) && !files::is_foreign(&it.file));
        Self {
            change,
            old: edits().filter_map(|it| Page::of(it, it.old()?, it.now())).collect(),
            now: edits().filter_map(|it| Page::of(it, it.now()?, it.old())).collect(),
        }
    }

    /// What `look` sees now, and did not see before, in the same place or another.
    pub(super) fn brought_in(&self, look: impl Fn(&Page) -> Vec<Sighting>) -> Vec<Finding> {
        let seen = |pages: &[Page<'c>]| {
            let on = |page: &Page<'c>| {
                let edit = page.edit;
                look(page).into_iter().map(move |it| (edit, it))
            };
            pages.iter().flat_map(on).collect::<Vec<_>>()
        };
        let mut now = seen(&self.now);
        let mut old = if now.is_empty() { Vec::new() } else { seen(&self.old) };

        let pairings: [fn(&Seen, &Seen) -> bool; 4] = [
            |old, now| old.0.file == now.0.file && old.1.detail == now.1.detail,
            |old, now| old.1.detail == now.1.detail,
            |old, now| old.0.file == now.0.file,
            |old, now| old.0.after.is_none() || now.0.before.is_none(),
        ];
        for pairs in pairings {
            now.retain(|now| {
                let at = old.iter().position(|old| old.1.sort == now.1.sort && pairs(old, now));
                at.map(|at| old.remove(at)).is_none()
            });
        }
        now.into_iter().map(|(_, it)| it.finding).collect()
    }
}

impl<'c> Page<'c> {
    fn of(edit: &'c Edit, source: &'c Source, other: Option<&'c Source>) -> Option<Self> {
        if files::is_generated(&source.text) {
            return None;
        }
        let mut surplus = HashMap::new();
        for (side, step) in [(Some(source), 1), (other, -1)] {
            for line in side.iter().flat_map(|it| it.text.lines()) {
                *surplus.entry(trimmed(line)).or_default() += step;
            }
        }
        let is_product = roles::is_product(&edit.file, edit.role);
        Some(Self { edit, source, other, signs: signs::of(&edit.file), is_product, surplus })
    }

    /// Whether the other side lacks this text.
    pub(super) fn differs(&self, span: &Span) -> bool {
        let text = self.source.text[span.clone()].as_bytes();
        self.other.is_none_or(|it| memmem::find(it.text.as_bytes(), text).is_none())
    }

    /// The whole lines that `span` lies on.
    pub(super) fn lines(&self, span: &Span) -> &'c str {
        let text = &self.source.text;
        let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at);
        &text[start..end]
    }

    /// Whether one of its lines stands more or less often on the other side.
    pub(super) fn is_touched(&self, span: &Span) -> bool {
        self.lines(span).lines().any(|line| self.surplus.get(trimmed(line)) != Some(&0))
    }

    pub(super) fn is_in_tests(&self, span: &Span) -> bool {
        let outline = &self.source.outline;
        let mut tests = outline.inline_tests.iter().chain(outline.tests.iter().map(|it| &it.span));
        self.edit.role == Role::Tests || tests.any(|it| it.contains(&span.start))
    }

    pub(super) fn is_in_product(&self, span: &Span) -> bool {
        self.is_product && !self.is_in_tests(span)
    }

    pub(super) fn changed_functions(&self) -> impl Iterator<Item = &'c Function> {
        self.source.outline.functions.iter().filter(|it| self.differs(&it.span))
    }

    /// The same function on the other side.
    pub(super) fn twin(&self, function: &Function) -> Option<(&'c Source, &'c Function)> {
        let mut functions = self.other?.outline.functions.iter();
        let twin = functions.find(|it| it.name == function.name && it.parents == function.parents);
        self.other.zip(twin)
    }

    pub(super) fn function_at(&self, span: &Span) -> Option<&'c Function> {
        self.source.outline.functions.iter().find(|it| it.span.contains(&span.start))
    }

    pub(super) fn touched_comments(&self) -> impl Iterator<Item = Code<'c>> {
        let all = self.source.code(&self.source.whole()).all();
        all.filter(|it| it.shape() == Shape::Comment && self.is_touched(&it.span()))
    }

    /// Each piece of code on a touched line that is spelt in one of these ways.
    pub(super) fn spelt(&self, spellings: Spellings) -> Vec<Code<'c>> {
        let mut found = Vec::new();
        for (words, pattern) in spellings {
            let places = words.split('|').flat_map(|word| self.source.text.match_indices(word));
            let places = places.map(|(at, word)| at..at + word.len()).take(MOST_PLACES);
            for place in places.filter(|it| self.is_touched(it)) {
                let around = self.source.code(&place).outwards().take(MOST_LEVELS);
                let mut around = around
                    .take_while(|it| it.shape() != Shape::Comment && it.span().len() < MOST_BYTES);
                found.extend(around.find(|it| signs::fits(pattern, &it.flat())));
            }
        }
        found.sort_by_key(|it| it.span().start);
        found.dedup_by(|later, earlier| earlier.holds(*later));
        found
    }

    /// `sort` and `text` for what is at `code`, under the name of the test or function around it.
    pub(super) fn sighting(&self, kind: Kind, code: Code, sort: &str, text: String) -> Sighting {
        let span = code.span();
        let test = self.source.outline.tests.iter().find(|it| it.span.contains(&span.start));
        let name = test.map(|it| &it.name).or_else(|| self.function_at(&span).map(|it| &it.name));
        let finding = Finding::new(kind, text).at(&self.edit.file, Some(code.line()));
        Sighting {
            sort: sort.to_owned(),
            detail: format!("{} {}", name.map_or("", |it| it), code.flat()),
            finding: Finding { name: name.cloned(), ..finding },
        }
    }
}
