//! Reads a hook's payload, of any size, in bounded memory. What does not fit is left out, and the
//! hook is told so.

use std::io::{BufRead, BufReader, Read};

use serde_json::Value;

use crate::base::text;

/// Of text, in all.
pub(crate) const MOST_MEGABYTES: usize = 12;
const MOST_BYTES: usize = MOST_MEGABYTES << 20;
const MOST_VALUES: usize = 50_000;
const MOST_DEPTH: usize = 100;
/// Past the limits, a payload still keeps its shape, its names and its paths within these.
const SPARE_BYTES: usize = 1 << 20;
const SPARE_VALUES: usize = 5000;
const SHORT_TEXT_BYTES: usize = 4096;
const FEW_MEMBERS: usize = 50;
/// A payload up to this size is given to the parser as it is.
const SMALL_BYTES: usize = 256 << 10;

/// In place of a text that does not fit.
pub(crate) const LEFT_OUT: &str =
    "[Piton left this text out: it is too large to check for secrets. Ask for a smaller part.]";

pub(crate) struct Payload {
    pub value: Value,
    pub missing: Missing,
}

/// In rising order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Missing {
    #[default]
    Nothing,
    /// Each of them reads [`LEFT_OUT`].
    Texts,
    /// Lists or tables end early.
    Parts,
}

/// After a failed read, what did arrive counts as a broken payload.
pub(crate) fn read(mut input: impl Read) -> serde_json::Result<Payload> {
    // Room that is never written to costs nothing, and growing would.
    let mut start = Vec::with_capacity(120 << 10);
    let _ = input.by_ref().take(SMALL_BYTES as u64).read_to_end(&mut start);
    if start.len() < SMALL_BYTES
        && let Ok(text) = str::from_utf8(&start)
        && let Ok(value) = serde_json::from_str(text)
    {
        return Ok(Payload { value, missing: Missing::Nothing });
    }
    let mut abridger = Abridger::default();
    abridger.copy(&mut BufReader::with_capacity(64 << 10, start.chain(input)));
    let Abridger { mut kept, missing, .. } = abridger;
    mend_surrogates(&mut kept);
    let text = text::lossy(kept);
    Ok(Payload { value: serde_json::from_str(text.trim_start_matches('\u{feff}'))?, missing })
}

/// Copies JSON as it comes in. The parser would hold each text whole, and refuse a deep value.
#[derive(Default)]
struct Abridger {
    kept: Vec<u8>,
    missing: Missing,
    values: usize,
    /// The lists and tables that have begun, outermost first.
    open: Vec<Container>,
    /// How many brackets are open in the part that is being left out.
    skipped_depth: usize,
}

struct Container {
    is_table: bool,
    members: usize,
}

impl Abridger {
    fn copy(&mut self, input: &mut impl BufRead) {
        while let Some(byte) = next_byte(input) {
            match byte {
                b'"' => self.copy_text(input),
                _ if self.skipped_depth > 0 => self.skip(byte),
                b'[' | b'{' => self.begin(byte),
                b']' | b'}' => self.end(byte),
                b',' if self.has_room_for_member() => self.add_member(),
                b',' => self.skip_rest(),
                _ if byte.is_ascii_whitespace() => {}
                // It is no JSON, and the parser will say so.
                _ if self.kept.len() > MOST_BYTES + 2 * SPARE_BYTES => return,
                _ => self.kept.push(byte),
            }
        }
    }

    fn begin(&mut self, bracket: u8) {
        self.kept.push(bracket);
        self.values += 1;
        self.open.push(Container { is_table: bracket == b'{', members: 1 });
        if self.open.len() > MOST_DEPTH {
            self.skip_rest();
        }
    }

    fn end(&mut self, bracket: u8) {
        self.kept.push(bracket);
        self.open.pop();
    }

    fn add_member(&mut self) {
        self.kept.push(b',');
        self.values += 1;
        if let Some(container) = self.open.last_mut() {
            container.members += 1;
        }
    }

    fn has_room_for_member(&self) -> bool {
        let is_within = |bytes, values| self.kept.len() <= bytes && self.values <= values;
        let is_small_table =
            self.open.last().is_some_and(|it| it.is_table && it.members < FEW_MEMBERS);
        let has_spare = is_within(MOST_BYTES + SPARE_BYTES, MOST_VALUES + SPARE_VALUES);
        is_within(MOST_BYTES, MOST_VALUES) || is_small_table && (has_spare || self.open.len() == 1)
    }

    /// Up to the end of the innermost list or table.
    fn skip_rest(&mut self) {
        self.missing = Missing::Parts;
        self.skipped_depth = 1;
    }

    fn skip(&mut self, byte: u8) {
        match byte {
            b'[' | b'{' => self.skipped_depth += 1,
            b']' | b'}' => self.skipped_depth -= 1,
            _ => {}
        }
        if self.skipped_depth == 0 {
            self.end(byte);
        }
    }

    /// From after its opening quote.
    fn copy_text(&mut self, input: &mut impl BufRead) {
        if self.skipped_depth > 0 {
            return read_text(input, |_| {});
        }
        self.kept.push(b'"');
        let start = self.kept.len();
        let room = MOST_BYTES.saturating_sub(start).max(SHORT_TEXT_BYTES);
        let mut length = 0;
        read_text(input, |piece| {
            length += piece.len();
            if length <= room {
                self.kept.extend(piece);
            }
        });
        if length > room {
            self.kept.truncate(start);
            self.kept.extend(LEFT_OUT.as_bytes());
            self.missing = self.missing.max(Missing::Texts);
        }
        self.kept.push(b'"');
    }
}

fn next_byte(input: &mut impl BufRead) -> Option<u8> {
    let byte = *input.fill_buf().ok()?.first()?;
    input.consume(1);
    Some(byte)
}

/// Hands `take` all that comes before the closing quote.
fn read_text(input: &mut impl BufRead, mut take: impl FnMut(&[u8])) {
    while let Ok(buffer @ [_, ..]) = input.fill_buf() {
        let length = memchr::memchr2(b'"', b'\\', buffer).unwrap_or(buffer.len());
        take(&buffer[..length]);
        let stop = buffer.get(length).copied();
        input.consume(length + usize::from(stop.is_some()));
        match stop {
            Some(b'"') => return,
            Some(backslash) => take(&[backslash, next_byte(input).unwrap_or_default()]),
            None => {}
        }
    }
}

/// A host written in JavaScript can cut a text within a character, and the parser refuses the half.
fn mend_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(gap) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += gap;
        match (unit_at(json, at), unit_at(json, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => at += 6,
            (Some(0xd800..=0xdfff), _) => json[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => {}
        }
        at += 2;
    }
}
