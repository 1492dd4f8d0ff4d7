//! The tests of a `find`, put to one entry.

use std::{fs::Metadata, path::Path, time::SystemTime};

use globset::GlobMatcher;
use regex_lite::Regex;

use crate::base::fs;

/// In the order of `and` and `or`: the least of two, and the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    No,
    Maybe,
    Yes,
}

pub(super) enum Test {
    Fixed(Truth),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    Name(GlobMatcher),
    Path(GlobMatcher),
    Regex(Regex),
    Type(String),
    /// The type of what a link leads to.
    TargetType(String),
    Empty,
    /// As in `-size +1M` and `-mtime -2`, with the unit in bytes or seconds.
    Size(Amount),
    Age(Amount),
    Newer(SystemTime),
    Prune,
    Print,
}

pub(super) struct Amount {
    sign: std::cmp::Ordering,
    count: u64,
    unit: u64,
}

/// One entry on its way through the expression.
pub(super) struct Visit<'v> {
    pub shown: &'v str,
    pub path: &'v Path,
    pub metadata: &'v Metadata,
    pub is_printed: bool,
    pub is_pruned: bool,
}

impl Amount {
    pub(super) fn parse(text: &str, usual_unit: u64) -> Option<Self> {
        let sign = i8::from(text.starts_with('+')).cmp(&i8::from(text.starts_with('-')));
        let digits = text.trim_start_matches(['+', '-']).trim_end_matches(['c', 'k', 'M', 'G']);
        let unit = match text.chars().last()? {
            'c' => 1,
            'k' => 1 << 10,
            'M' => 1 << 20,
            'G' => 1 << 30,
            _ => usual_unit,
        };
        Some(Self { sign, count: digits.parse().ok()?, unit })
    }
}

fn letter_of(metadata: &Metadata) -> char {
    match metadata.file_type() {
        kind if kind.is_symlink() => 'l',
        kind if kind.is_dir() => 'd',
        kind if kind.is_file() => 'f',
        _ => 's',
    }
}

impl Test {
    /// `reached` says whether the tests before this one let the entry through.
    pub(super) fn apply(&self, visit: &mut Visit, reached: Truth) -> Truth {
        let opposite = |truth| [Truth::Yes, Truth::Maybe, Truth::No][truth as usize];
        let (metadata, modified) = (visit.metadata, || visit.metadata.modified().ok());
        let holds = match self {
            _ if reached == Truth::No => return Truth::No,
            Self::Fixed(truth) => return *truth,
            Self::Not(test) => return opposite(test.apply(visit, reached)),
            Self::All(tests) => {
                let step =
                    |so_far: Truth, test: &Self| so_far.min(test.apply(visit, reached.min(so_far)));
                return tests.iter().fold(Truth::Yes, step);
            }
            Self::Any(tests) => {
                let step = |so_far: Truth, test: &Self| {
                    so_far.max(test.apply(visit, reached.min(opposite(so_far))))
                };
                return tests.iter().fold(Truth::No, step);
            }
            Self::Name(glob) => glob
                .is_match(visit.shown.trim_end_matches('/').rsplit('/').next().unwrap_or_default()),
            Self::Path(glob) => glob.is_match(visit.shown),
            Self::Regex(regex) => regex.is_match(visit.shown),
            Self::Type(letters) => letters.contains(letter_of(metadata)),
            Self::TargetType(letters) => {
                letters.contains(visit.path.metadata().map_or('l', |it| letter_of(&it)))
            }
            Self::Empty if metadata.is_dir() => {
                fs::names_in(visit.path).is_ok_and(|it| it.is_empty())
            }
            Self::Empty => metadata.len() == 0,
            Self::Size(it) => metadata.len().div_ceil(it.unit).cmp(&it.count) == it.sign,
            Self::Age(it) => {
                let age = modified().and_then(|time| time.elapsed().ok()).unwrap_or_default();
                (age.as_secs() / it.unit).cmp(&it.count) == it.sign
            }
            Self::Newer(time) => modified() > Some(*time),
            Self::Prune => {
                visit.is_pruned |= reached == Truth::Yes;
                true
            }
            Self::Print => {
                visit.is_printed = true;
                true
            }
        };
        if holds { Truth::Yes } else { Truth::No }
    }
}
