//! Takes secret values out of whatever is on its way to a model.

mod finder;
mod fixtures;
mod known;
mod spelling;
#[cfg(unix)]
pub(crate) mod stream;

use std::{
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

pub struct Masker {
    values: Vec<Value>,
    /// The values as they are.
    exact: Finder,
    spelt: Finder,
    fixtures: Fixtures,
}

/// A text with marks in it.
pub struct Masked {
    pub text: Vec<u8>,
    pub names: Vec<String>,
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
        let mut found = self.known_in(text);
        let mut keys: Vec<_> =
            shapes::keys(text).into_iter().filter(|it| it.is_real(text)).collect();
        // Such as a key that a cloud's client hands out, or the old one in a diff.
        for Pair { name, value } in pairs::of(text, LEAST_NAMED_BYTES) {
            if str::from_utf8(&text[value.clone()])
                .is_ok_and(|it| value::is_plainly_secret(name, it))
            {
                keys.push(shapes::Key { kind: name, range: value });
            }
        }
        keys.retain(|key| !found.iter().any(|(range, _)| *range == key.range));
        found
            .extend(self.fixtures.without(keys, text).into_iter().map(|key| (key.range, key.kind)));
        if found.is_empty() {
            return None;
        }
        found.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
        let (mut masked, mut done) =
            (Masked { text: Vec::with_capacity(text.len()), names: Vec::new() }, 0);
        for (range, name) in found {
            if range.start >= done {
                masked.text.extend(&text[done..range.start]);
                masked.text.extend(mark::of(name).bytes());
                masked.names.push(name.to_owned());
            }
            let hidden = &text[range.start.max(done)..range.end.max(done)];
            masked.text.extend(hidden.iter().filter(|it| **it == b'\n'));
            done = done.max(range.end);
        }
        masked.text.extend(&text[done..]);
        Some(masked)
    }

    /// Masks `text` where it stands, and returns the names of the secrets that it held.
    pub fn mask_in_place(&self, text: &mut String) -> Vec<String> {
        let Some(masked) = self.mask(text.as_bytes()) else { return Vec::new() };
        // A part of a value can end within a character.
        *text = String::from_utf8(masked.text)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into());
        masked.names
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
        for (it, range) in spelt.iter().zip(bare.sources(spelt.iter().map(|it| it.range.clone()))) {
            let (shown, value) = (&text[range.clone()], &self.values[it.value].text);
            // A part that is only words may be the public start of a key.
            let is_telling = it.is_whole
                || bare.bytes[it.range.clone()].iter().any(u8::is_ascii_digit)
                || value::is_random(&String::from_utf8_lossy(shown));
            found.extend((is_telling && !is_prose(shown, value)).then_some((range, it.value)));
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
    let spaces = |text: &[u8]| text.iter().filter(|it| **it == b' ').count();
    let added = spaces(shown).saturating_sub(spaces(value.as_bytes()));
    let is_recased =
        shown.eq_ignore_ascii_case(value.as_bytes()) && shown.iter().any(u8::is_ascii_lowercase);
    !value::is_random(value) && (is_recased || (1..value.len() / 3).contains(&added))
}
