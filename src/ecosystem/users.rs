//! The files that use a file, directly or through those that pass its names on.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    files::{self, language_of},
    imports::{self, Address, Links, is_entry_point},
    memo::Question,
    sources::{File, Sources},
    syntax::{Import, Item, ItemKind, Outline, Source, Token, TokenKind},
};
use crate::base::{
    RelPath, parallel,
    words::{has_word, stands_alone},
};

/// How many files that pass names on are followed.
const MOST_FOLLOWED: usize = 6;
/// Of the names that one of them passes on.
const MOST_NAMES: usize = 100;

type Names = BTreeSet<String>;

/// A file that others import, and which of its names are asked about.
struct Target<'a> {
    sources: &'a Sources<'a>,
    address: Address,
    links: &'static Links,
    /// `None` for all.
    names: Option<Names>,
    /// A file that uses it has one of these.
    words: Vec<String>,
}

/// An import that is not only for tests.
#[derive(Serialize, Deserialize)]
struct Taking {
    import: Import,
    /// The names of its own that the statement gives to what it takes.
    renamed: Vec<String>,
}

/// The files that use `file`. Tests are left out, but for those that reach it through another.
pub(super) fn of(sources: &Sources, file: &RelPath) -> BTreeSet<RelPath> {
    let language = language_of(file);
    let mut targets = vec![Target::new(sources, file, None)];
    let mut users = BTreeSet::new();
    let mut searched = 0;
    for next in 0..=MOST_FOLLOWED {
        let Some(target) = targets.get(next) else { break };
        if next == searched {
            let waiting = targets.iter().take(MOST_FOLLOWED + 1).skip(next);
            sources.search_for(&waiting.flat_map(|it| it.words.clone()).collect::<Vec<_>>());
            searched = targets.len();
        }
        let mut candidates = sources.with_any(&target.words);
        candidates.retain(|it| {
            let is_other = it.path != *file && it.path != target.address.file;
            is_other && it.language == language && (next > 0 || !files::is_test(&it.path))
        });
        let uses = parallel::filter_map(&candidates, 8, |it| Some((&it.path, target.use_by(it)?)));
        for (user, passed) in uses {
            users.insert(user.clone());
            let passes_on = !passed.is_empty() && !files::is_test(user);
            let has_room = targets.len() <= MOST_FOLLOWED;
            if passes_on && has_room && targets.iter().all(|it| it.address.file != *user) {
                targets.push(Target::new(sources, user, Some(passed)));
            }
        }
    }
    users
}

impl<'a> Target<'a> {
    fn new(sources: &'a Sources, file: &RelPath, names: Option<Names>) -> Self {
        let links = imports::links_of(file).unwrap_or(&Links::NONE);
        let address = (links.address)(sources.root(), file);
        let words =
            names.iter().flatten().take(MOST_NAMES).chain([&address.word]).cloned().collect();
        Self { sources, address, links, names, words }
    }

    /// If `user` uses it, the names that `user` passes on.
    fn use_by(&self, user: &File) -> Option<Names> {
        let text = self.sources.text(user);
        let user = &user.path;
        let links = if imports::links_of(user).is_some() { self.links } else { &Links::NONE };
        let mut is_used = false;
        let mut passed = Names::new();
        for Taking { import, renamed } in self.takings(user, &text) {
            if !(links.leads_to)(&import, user, &self.address) {
                continue;
            }
            let mut taken = self.taken_by(&import);
            let is_whole = self.is_taken_whole(&import);
            is_used |=
                self.names.is_none() || taken.iter().any(|it| !is_whole || has_word(&text, it));
            if !import.is_passed_on && !is_entry_point(user) {
                continue;
            }
            if is_whole && self.names.is_none() {
                taken = self.own_names();
            }
            if !taken.is_empty() {
                is_used |= import.is_passed_on;
                passed.extend(taken.into_iter().chain(renamed));
            }
        }
        (is_used || self.is_named_by(user, &text)).then_some(passed)
    }

    /// The imports of `user`, unless its text shows that none is of this target.
    fn takings(&self, user: &RelPath, text: &str) -> Vec<Taking> {
        let head = imports::head(user, text);
        if !self.words.iter().any(|it| has_word(head, it)) {
            return Vec::new();
        }
        self.sources.memo.answer(&Question::Imports, user, head, || {
            let outline = imports::read(user, text);
            let live = outline.imports.iter().filter(|it| !outline.is_inline_test(it.span.start));
            live.map(|it| Taking { import: it.clone(), renamed: renamed(&outline, it) }).collect()
        })
    }

    fn is_taken_whole(&self, import: &Import) -> bool {
        import.names.is_empty()
            || import.names.contains(&self.address.word) && !self.has(&self.address.word)
    }

    fn has(&self, name: &String) -> bool {
        self.names.as_ref().is_some_and(|all| all.contains(name))
    }

    /// Of the names asked about, those that `import` brings.
    fn taken_by(&self, import: &Import) -> Names {
        match &self.names {
            Some(all) if self.is_taken_whole(import) => all.clone(),
            Some(_) => import.names.iter().filter(|it| self.has(it)).cloned().collect(),
            None => import.names.iter().cloned().collect(),
        }
    }

    fn own_names(&self) -> Names {
        let file = &self.address.file;
        let text = self.sources.text_at(file);
        self.sources.memo.answer(&Question::OwnNames, file, &text, || {
            let outline = Source::parse(file, text.as_bytes()).map(|it| it.outline);
            let outline = outline.unwrap_or_default();
            let is_own =
                |it: &&Item| it.kind != ItemKind::Import && !outline.is_inline_test(it.span.start);
            let names = outline.items.iter().filter(is_own).flat_map(|it| it.names.clone());
            names.filter(|it| !it.starts_with('_') && it != "default").collect()
        })
    }

    /// In its code, and with no import.
    fn is_named_by(&self, user: &RelPath, text: &str) -> bool {
        let word = &*self.address.word;
        let names = |at: usize| (self.links.names)(line_around(text, at), user, &self.address);
        let places = |word| {
            let all = memchr::memmem::find_iter(text.as_bytes(), word);
            all.filter(move |&at| stands_alone(text, at..at + str::len(word)))
        };
        let is_asked = match &self.names {
            Some(all) => all.iter().any(|name| places(name).any(names)),
            None => places(word).any(names),
        };
        is_asked
            && self.sources.memo.answer(&Question::Names(&self.address), user, text, || {
                let Some(source) = Source::parse(user, text.as_bytes()) else { return false };
                let name = [Token { kind: TokenKind::Name, text: word }];
                text.match_indices(word).any(|(at, _)| {
                    names(at)
                        && !source.outline.is_inline_test(at)
                        && source.tokens(&(at..at + word.len())) == name
                })
            })
    }
}

fn line_around(text: &str, at: usize) -> &str {
    let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
    text[start..].lines().next().unwrap_or_default()
}

fn renamed(outline: &Outline, import: &Import) -> Vec<String> {
    let is_its_statement = |item: &&Item| {
        item.span.contains(&import.span.start)
            && (item.kind == ItemKind::Import || import.is_passed_on)
    };
    let is_taken = |name: &String| outline.imports.iter().any(|it| it.names.contains(name));
    let bound = outline.items.iter().filter(is_its_statement).flat_map(|it| &it.names);
    bound.filter(|it| !is_taken(it)).cloned().collect()
}
