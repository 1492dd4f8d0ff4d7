//! Takes secret values out of whatever is on its way to a model.

mod finder;
mod fixtures;
mod known;
mod spelling;
#[cfg(unix)]
pub(crate) mod stream;

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
    ops::Range,
    path::{Path, PathBuf},
};

use crate::{
    base::{
        root::Root,
        secret::{
            Value, mark,
            pairs::{self, Pair},
            shapes, value,
        },
        text,
    },
    snapshot::corner::Corner,
};
use finder::{Ends, Finder};
use fixtures::Fixtures;
use spelling::Bare;

/// Goes with a context's first mark.
pub(crate) const NOTE: &str = "Piton has put marks of the form [piton-masked:…] in place of secret values. \
                        The files and variables still hold the real ones. Never write a mark into \
                        a file or a command. Edit around it, with old and new text that leave it \
                        out, and have programs read the variable.";

/// Of a value that only its name in the output gives away.
const LEAST_NAMED_BYTES: usize = 16;
/// A long text is searched in windows, so that memory does not grow with what is found in it.
const WINDOW_BYTES: usize = 256 << 10;
/// Seen on either side of a window, so that a secret on its edge is seen whole.
const MARGIN_BYTES: usize = 20 << 10;
const MOST_NAMES: usize = 1000;

pub struct Masker {
    values: Vec<Value>,
    /// The values as they are.
    exact: Finder,
    spelt: Finder,
    fixtures: Fixtures,
}

/// A text with marks in it.
#[derive(Default)]
pub struct Masked {
    pub text: Vec<u8>,
    pub names: BTreeSet<String>,
}

impl Masked {
    /// Goes on from byte `done` of `text`, with a mark for `secret`. Returns how far it has come.
    fn hide(&mut self, text: &[u8], done: usize, secret: Range<usize>, name: &str) -> usize {
        if self.text.is_empty() {
            self.text.reserve(text.len() + 100);
        }
        if secret.start >= done {
            self.text.extend(&text[done..secret.start]);
            self.text.extend(mark::of(name).bytes());
            if self.names.len() < MOST_NAMES {
                self.names.insert(name.to_owned());
            }
        }
        let end = secret.end.max(done);
        self.text.extend(text[secret.start.max(done)..end].iter().filter(|it| **it == b'\n'));
        end
    }
}

impl Masker {
    pub fn of(root: &Root) -> Self {
        Self::learn(&Corner::of(root), root.dir(), &[])
    }

    /// A command, fit to be stored. Most have no word that could be a secret.
    pub fn on_record(root: &Root, script: &str) -> String {
        let is_plain = |word: &str| {
            word.len() < value::LEAST_CHARS
                || word.bytes().all(|it| it.is_ascii_lowercase() || b"-_./".contains(&it))
        };
        let mut script = script.to_owned();
        if !script.split([' ', '\n', '"', '\'']).all(is_plain) {
            Self::of(root).mask_in_place(&mut script);
        }
        script
    }

    /// For the output of a call in `cwd` that named the files `named`.
    pub fn learn(corner: &Corner, cwd: &Path, named: &[PathBuf]) -> Self {
        let values = known::values(corner, cwd, named);
        let mut exact = Finder::new(values.len(), 0);
        for (number, value) in values.iter().enumerate() {
            exact.add(number, Ends::Start, |out| out.extend(value.text.as_bytes()));
        }
        let spelt = spelling::finder_of(&values);
        Self { values, exact, spelt, fixtures: Fixtures::of(corner.top()) }
    }

    /// `None` if `text` holds no secret. Its lines keep their numbers.
    pub fn mask(&self, text: &[u8]) -> Option<Masked> {
        if text.len() < value::LEAST_CHARS {
            return None;
        }
        // A dump spells a byte with about five.
        let longest = self.values.iter().map(|it| it.text.len()).max().unwrap_or(0);
        let margin = MARGIN_BYTES + 8 * longest;
        let mut masked = Masked::default();
        let mut done = 0;
        for start in (0..text.len()).step_by(WINDOW_BYTES) {
            let seen = start.saturating_sub(margin)..text.len().min(start + WINDOW_BYTES + margin);
            for (range, name) in self.secrets_in(&text[seen.clone()]) {
                let range = seen.start + range.start..seen.start + range.end;
                // One that starts in a margin is another window's, unless it overlaps a hidden one.
                let is_own = (start..start + WINDOW_BYTES).contains(&range.start);
                if is_own || range.start < done {
                    done = masked.hide(text, done, range, name);
                }
            }
        }
        if masked.names.is_empty() {
            return None;
        }
        masked.text.extend(&text[done..]);
        Some(masked)
    }

    /// Masks `text` where it stands, and returns the names of the secrets that it held.
    pub fn mask_in_place(&self, text: &mut String) -> BTreeSet<String> {
        let Some(masked) = self.mask(text.as_bytes()) else { return BTreeSet::new() };
        // A part of a value can end within a character.
        *text = text::lossy(masked.text);
        masked.names
    }

    /// Each with its name, by their starts, and the longest first.
    fn secrets_in<'t>(&'t self, text: &'t [u8]) -> Vec<(Range<usize>, &'t str)> {
        let mut found = self.known_in(text);
        let mut keys = shapes::keys(text);
        keys.retain(|it| it.is_real(text));
        // Such as a key that a cloud's client hands out, or the old one in a diff.
        for Pair { name, value } in pairs::of(text, LEAST_NAMED_BYTES) {
            if value::is_plainly_secret(name, &text[value.clone()]) {
                keys.push(shapes::Key { kind: name, range: value });
            }
        }
        if !keys.is_empty() {
            let known: HashSet<_> = found.iter().map(|(range, _)| range.clone()).collect();
            keys.retain(|key| !known.contains(&key.range));
            let keys = self.fixtures.without(keys, text);
            found.extend(keys.into_iter().map(|key| (key.range, key.kind)));
        }
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        found
    }

    fn known_in(&self, text: &[u8]) -> Vec<(Range<usize>, &str)> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let mut exact = self.exact.find(text);
        exact.retain(|it| it.is_whole);
        let mut found: Vec<_> = exact.into_iter().map(|it| (it.range, it.value)).collect();
        let bare = Bare::of(text);
        let spelt = self.spelt.find(&bare.bytes);
        let ranges: Vec<_> = spelt.iter().map(|it| it.range.clone()).collect();
        for (it, range) in spelt.iter().zip(bare.sources(&ranges)) {
            let shown = &text[range.clone()];
            let value = &self.values[it.value].text;
            // A part that is only words may be the public start of a key.
            let is_telling = it.is_whole
                || bare.bytes[it.range.clone()].iter().any(u8::is_ascii_digit)
                || value::is_random(&String::from_utf8_lossy(shown));
            if is_telling && !is_prose(shown, value) {
                found.push((range, it.value));
            }
        }
        // `myapp_dev` is not in `myapp_development`. A value that is more than words counts anywhere.
        found.retain(|(range, number)| {
            let value = &self.values[*number].text;
            let goes_on =
                text.get(range.end).is_some_and(|it| it.is_ascii_alphabetic() || *it == b'_');
            !goes_on
                || text[range.clone()] != *value.as_bytes()
                || value.contains(|c: char| c.is_ascii_digit())
                || value::is_random(value)
        });
        found.into_iter().map(|(range, number)| (range, &*self.values[number].name)).collect()
    }

    /// How many bytes at the end of an unfinished `line` could turn out to start a secret.
    pub fn undecided(&self, line: &[u8]) -> usize {
        let word = line.iter().rev().take_while(|it| shapes::is_in_key(**it)).count();
        let dots = line[line.len() - word..].iter().take_while(|it| !it.is_ascii_alphanumeric());
        let begun = |value: &Value| {
            let value = value.text.as_bytes();
            (1..value.len()).rfind(|length| line.ends_with(&value[..*length]))
        };
        self.values.iter().filter_map(begun).fold(word - dots.count(), usize::max)
    }
}

/// Whether `shown` only has the same words as `value`, as `Client Secret` has those of
/// `clientsecret`. A dump has a space for every few bytes.
fn is_prose(shown: &[u8], value: &str) -> bool {
    let spaces = |text: &[u8]| memchr::memchr_iter(b' ', text).count();
    let added = spaces(shown).saturating_sub(spaces(value.as_bytes()));
    let is_recased =
        shown.eq_ignore_ascii_case(value.as_bytes()) && shown.iter().any(u8::is_ascii_lowercase);
    !value::is_random(value) && (is_recased || (1..value.len() / 3).contains(&added))
}
