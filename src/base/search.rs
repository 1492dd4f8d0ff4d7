//! Finds which of some short texts a long one has.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;

/// Up to this many, a pass for each is quicker than one through an automaton.
const FEW: usize = 32;

pub(crate) enum Searcher {
    Few(Vec<Finder<'static>>),
    Many(AhoCorasick),
}

impl Searcher {
    pub(crate) fn new(wanted: &[impl AsRef<[u8]>]) -> Self {
        if wanted.len() > FEW
            && let Ok(automaton) = AhoCorasick::new(wanted)
        {
            return Self::Many(automaton);
        }
        Self::Few(wanted.iter().map(|it| Finder::new(it).into_owned()).collect())
    }

    /// The positions, among the wanted texts, of those that `text` has in a place that `counts`.
    pub(crate) fn found_in(&self, text: &str, counts: impl Fn(Range<usize>) -> bool) -> Vec<usize> {
        match self {
            Self::Few(finders) => {
                let is_found = |finder: &Finder| {
                    let length = finder.needle().len();
                    finder.find_iter(text.as_bytes()).any(|at| counts(at..at + length))
                };
                (0..finders.len()).filter(|at| is_found(&finders[*at])).collect()
            }
            Self::Many(automaton) => {
                let places = automaton.find_overlapping_iter(text).filter(|it| counts(it.range()));
                let mut found: Vec<_> = places.map(|it| it.pattern().as_usize()).collect();
                found.sort_unstable();
                found.dedup();
                found
            }
        }
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Few(finders) => finders.iter().any(|it| it.find(text.as_bytes()).is_some()),
            Self::Many(automaton) => automaton.is_match(text),
        }
    }
}
