//! Which files a piece of work is most likely about.

use std::{cmp::Reverse, ops::Range};

use super::terms;
use crate::{
    base::{RelPath, parallel, pattern, search::Searcher, secret, words},
    ecosystem::{
        files,
        sources::{self, File, Sources},
    },
};

/// They have to fit a [`WordSet`].
const MOST_WORDS: usize = 40;
/// A larger file has most words by chance.
const MOST_BYTES: usize = 256 << 10;
/// How much more a word counts in a path than in a text.
const PATH_WEIGHT: u32 = 4;
/// How much less a file counts in one of these folders.
const ASIDE_FACTOR: u32 = 4;
const ASIDE: &str = "doc docs example examples vendor third_party";

pub(super) struct Ranked<'s> {
    pub file: &'s RelPath,
    /// Those of the topic that it holds.
    pub words: Vec<String>,
}

/// Some of the topic's words, by their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct WordSet(u64);

struct Weighed<'s> {
    file: &'s RelPath,
    is_named: bool,
    in_path: WordSet,
    in_text: WordSet,
}

struct Topic {
    words: Vec<String>,
    searcher: Searcher,
}

/// The `most` that are most relevant to `topic`, in that order. `named` are the files, folders or
/// globs that the work is known to change.
pub(super) fn best<'s>(
    sources: &'s Sources,
    topic: &str,
    named: &[RelPath],
    most: usize,
) -> Vec<Ranked<'s>> {
    let typed: Vec<_> = topic.split_whitespace().collect();
    let topic = Topic::of(topic);
    let weigh = |file: &'s File| {
        let path = &file.path;
        let is_named = named.iter().any(|it| pattern::covers(it, path)) || typed.contains(&&**path);
        let is_source = file.language.is_some() && files::is_behaviour(path);
        if !is_source && !is_named {
            return None;
        }
        let is_secret = !is_source && secret::at(&path.under(sources.root())).is_some();
        let text = if is_secret { "".into() } else { sources.text(file) };
        let in_text = if text.len() <= MOST_BYTES { topic.find(&text) } else { WordSet::default() };
        Some(Weighed { file: path, is_named, in_path: topic.find(path), in_text })
    };
    let mut all = parallel::filter_map(sources.files(), sources::BATCH, weigh);
    let rarities: Vec<_> = (0..topic.words.len()).map(|word| rarity(&all, word)).collect();
    all.retain(|it| it.is_named || (0..rarities.len()).any(|word| it.weight(word) > 0));
    all.sort_by_cached_key(|it| Reverse((it.is_named, it.score(&rarities))));
    let ranked = |it: &Weighed<'s>| {
        let held = topic.words.iter().enumerate().filter(|(word, _)| it.weight(*word) > 0);
        Ranked { file: it.file, words: held.map(|(_, word)| word.clone()).collect() }
    };
    all.iter().take(most).map(ranked).collect()
}

/// An integer logarithm, since any other would have every hook load the system's maths library.
fn rarity(all: &[Weighed], word: usize) -> u32 {
    let holders = all.iter().filter(|it| it.weight(word) > 0).count();
    (2 * all.len().max(1) / holders.max(1)).ilog2()
}

impl Topic {
    fn of(text: &str) -> Self {
        let all = terms::of(&words::cut(text, 4000));
        let words: Vec<_> = all.into_iter().filter(|it| it.len() > 2).take(MOST_WORDS).collect();
        Self { searcher: Searcher::new(&words), words }
    }

    /// A short word counts only at the start of another.
    fn find(&self, text: &str) -> WordSet {
        let is_ascii = self.words.iter().all(|it| it.is_ascii());
        let text = if is_ascii { text.to_ascii_lowercase() } else { text.to_lowercase() };
        let counts = |place: Range<usize>| {
            place.len() > 4 || !text[..place.start].ends_with(char::is_alphabetic)
        };
        WordSet(self.searcher.found_in(&text, counts).iter().map(|word| 1 << word).sum())
    }
}

impl WordSet {
    fn has(self, word: usize) -> bool {
        self.0 & 1 << word != 0
    }
}

impl Weighed<'_> {
    fn weight(&self, word: usize) -> u32 {
        if self.in_path.has(word) { PATH_WEIGHT } else { u32::from(self.in_text.has(word)) }
    }

    fn score(&self, rarities: &[u32]) -> u32 {
        let sum: u32 = rarities.iter().enumerate().map(|(word, it)| self.weight(word) * it).sum();
        let is_aside = self.file.split('/').any(|name| words::is_listed(ASIDE, name));
        if is_aside { sum } else { sum * ASIDE_FACTOR }
    }
}
