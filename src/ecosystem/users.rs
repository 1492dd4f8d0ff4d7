//! The files that use a file, directly or through those that pass its names on.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::{
    files::{self, language_of},
    imports::{self, Address, Links, is_entry_point},
    listing,
    syntax::{Import, Item, ItemKind, Outline, Source, Token, TokenKind},
};
use crate::base::{RelPath, blob, words::has_word};

/// How many files that pass names on are followed.
const MOST_FOLLOWED: usize = 6;
/// Of the names that one of them passes on.
const MOST_NAMES: usize = 100;

type Names = BTreeSet<String>;

/// For each file that has one of `words`, its lines that do.
pub(super) type Mentions = BTreeMap<RelPath, Vec<String>>;

pub(super) fn mentions(root: &Path, words: &[String]) -> Mentions {
    let mut found = Mentions::new();
    for (file, line) in listing::search(root, words) {
        if words.iter().any(|word| has_word(&line, word)) {
            found.entry(file).or_default().push(line);
        }
    }
    found
}

/// A file that others import, and which of its names are asked about.
struct Target {
    address: Address,
    links: &'static Links,
    /// `None` for all.
    names: Option<Names>,
}

/// The files that use `file`. Tests are left out, but for those that reach it through another.
/// `named` holds the mentions of its [`imports::module_name`].
pub(super) fn of(root: &Path, file: &RelPath, named: &Mentions) -> BTreeSet<RelPath> {
    let mut targets = vec![Target::new(root, file, None)];
    let mut users = BTreeSet::new();
    for next in 0..=MOST_FOLLOWED {
        let Some(target) = targets.get(next) else { break };
        let is_known = next == 0 && target.address.word == imports::module_name(file);
        let searched = (!is_known).then(|| mentions(root, &target.words()));
        let mut passing = Vec::new();
        for (user, lines) in searched.as_ref().unwrap_or(named) {
            let is_other = user != file && *user != target.address.file;
            let is_wanted =
                language_of(user) == language_of(file) && (next > 0 || !files::is_test(user));
            if is_other
                && is_wanted
                && let Some(passed) = target.use_by(root, user, lines)
            {
                users.insert(user.clone());
                let is_new = targets.iter().all(|it| it.address.file != *user);
                if is_new && !passed.is_empty() && !files::is_test(user) {
                    passing.push(Target::new(root, user, Some(passed)));
                }
            }
        }
        targets.extend(passing);
    }
    users
}

fn text_of(root: &Path, file: &RelPath) -> String {
    String::from_utf8_lossy(&blob::content(&file.under(root)).unwrap_or_default()).into_owned()
}

impl Target {
    fn new(root: &Path, file: &RelPath, names: Option<Names>) -> Self {
        let links = imports::links_of(file).unwrap_or(&Links::NONE);
        Self { address: (links.address)(root, file), links, names }
    }

    fn words(&self) -> Vec<String> {
        let names = self.names.iter().flatten().take(MOST_NAMES);
        names.chain([&self.address.word]).cloned().collect()
    }

    /// If `user` uses it, the names that `user` passes on. `lines` are its mentions there.
    fn use_by(&self, root: &Path, user: &RelPath, lines: &[String]) -> Option<Names> {
        let text = text_of(root, user);
        let head = imports::head(user, &text);
        let is_in_head = self.words().iter().any(|it| has_word(head, it));
        let outline = if is_in_head { imports::read(user, &text) } else { Outline::default() };
        let links = if imports::links_of(user).is_some() { self.links } else { &Links::NONE };
        let mut is_used = false;
        let mut passed = Names::new();
        for import in &outline.imports {
            if outline.is_inline_test(import.span.start)
                || !(links.leads_to)(import, user, &self.address)
            {
                continue;
            }
            let taken = self.taken_by(import);
            let is_named = |name: &String| lines.iter().any(|line| has_word(line, name));
            let is_whole = self.is_taken_whole(import);
            is_used |= self.names.is_none() || taken.iter().any(|it| !is_whole || is_named(it));
            if import.is_passed_on || is_entry_point(user) {
                let taken =
                    if is_whole && self.names.is_none() { self.own_names(root) } else { taken };
                is_used |= import.is_passed_on && !taken.is_empty();
                if !taken.is_empty() {
                    passed.extend(renamed(&outline, import));
                }
                passed.extend(taken);
            }
        }
        (is_used || self.is_named_by(user, &text, lines)).then_some(passed)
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

    fn own_names(&self, root: &Path) -> Names {
        let file = &self.address.file;
        let outline = Source::parse(file, text_of(root, file).as_bytes()).map(|it| it.outline);
        let outline = outline.unwrap_or_default();
        let own = outline
            .items
            .iter()
            .filter(|it| it.kind != ItemKind::Import && !outline.is_inline_test(it.span.start));
        own.flat_map(|it| it.names.clone())
            .filter(|it| !it.starts_with('_') && it != "default")
            .collect()
    }

    /// In its code, and with no import.
    fn is_named_by(&self, user: &RelPath, text: &str, lines: &[String]) -> bool {
        let is_asked = |line: &&String| {
            self.names.as_ref().is_none_or(|all| all.iter().any(|it| has_word(line, it)))
        };
        let names = |line: &str| (self.links.names)(line, user, &self.address);
        if !lines.iter().filter(is_asked).any(|it| names(it)) {
            return false;
        }
        let Some(source) = Source::parse(user, text.as_bytes()) else { return false };
        text.match_indices(&self.address.word).any(|(at, word)| {
            let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
            names(text[start..].lines().next().unwrap_or_default())
                && !source.outline.is_inline_test(at)
                && source.tokens(&(at..at + word.len()))
                    == [Token { kind: TokenKind::Name, text: word }]
        })
    }
}

/// The names of its own that the statement of `import` gives to what it takes.
fn renamed<'o>(outline: &'o Outline, import: &'o Import) -> impl Iterator<Item = String> + 'o {
    let statement = outline.items.iter().filter(|it| it.span.contains(&import.span.start));
    let is_taken = |name: &String| outline.imports.iter().any(|it| it.names.contains(name));
    let is_import = |item: &&Item| item.kind == ItemKind::Import || import.is_passed_on;
    statement.filter(is_import).flat_map(|it| &it.names).filter(move |it| !is_taken(it)).cloned()
}
