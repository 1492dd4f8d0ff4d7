//! The tests of a `find`, put to one entry.

use std::{
    fs::{FileType, Metadata},
    path::{Path, PathBuf},
    time::SystemTime,
};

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
    pub cwd: &'v Path,
    pub kind: FileType,
    pub is_printed: bool,
    pub is_pruned: bool,
}

impl Visit<'_> {
    pub(super) fn path(&self) -> PathBuf {
        self.cwd.join(self.shown)
    }

    /// Most searches go by names alone, and never ask.
    fn metadata(&self) -> Option<Metadata> {
        self.path().symlink_metadata().ok()
    }

    fn bytes(&self) -> u64 {
        self.metadata().map_or(0, |it| it.len())
    }

    fn modified(&self) -> Option<SystemTime> {
        self.metadata()?.modified().ok()
    }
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

fn letter_of(kind: FileType) -> char {
    match kind {
        _ if kind.is_symlink() => 'l',
        _ if kind.is_dir() => 'd',
        _ if kind.is_file() => 'f',
        _ => 's',
    }
}

impl Test {
    /// `reached` says whether the tests before this one let the entry through.
    pub(super) fn apply(&self, visit: &mut Visit, reached: Truth) -> Truth {
        let opposite = |truth| [Truth::Yes, Truth::Maybe, Truth::No][truth as usize];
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
            Self::Type(letters) => letters.contains(letter_of(visit.kind)),
            Self::TargetType(letters) => letters
                .contains(visit.path().metadata().map_or('l', |it| letter_of(it.file_type()))),
            Self::Empty if visit.kind.is_dir() => {
                fs::names_in(&visit.path()).is_ok_and(|it| it.is_empty())
            }
            Self::Empty => visit.bytes() == 0,
            Self::Size(it) => visit.bytes().div_ceil(it.unit).cmp(&it.count) == it.sign,
            Self::Age(it) => {
                let age = visit.modified().and_then(|time| time.elapsed().ok()).unwrap_or_default();
                (age.as_secs() / it.unit).cmp(&it.count) == it.sign
            }
            Self::Newer(time) => visit.modified() > Some(*time),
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
