//! The ways in which ordinary commands spell a value.
//!
//! Line breaks, quoting, escapes, colours, letter case and a dump's margins are taken out of both the
//! value and the output. What that cannot undo, such as base64, is applied to the value.

use std::ops::Range;

use super::finder::{Ends, Finder};
use crate::base::secret::Value;

const PIECE_BYTES: usize = 512;
const DROPPED: u8 = 0;
/// It starts something longer.
const SPECIAL: u8 = 1;

const FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut at = 0;
    while at < 256 {
        table[at] = match at as u8 {
            b'\n' | b'\x1b' | b'\\' | b'%' | b'&' => SPECIAL,
            0..=b' ' | b'"' | b'\'' => DROPPED,
            // As in the base64 for addresses.
            b'-' => b'+',
            b'_' => b'/',
            byte => byte.to_ascii_lowercase(),
        };
        at += 1;
    }
    table
};

const HEX: &[u8] = b"0123456789abcdef";
const BASE32: &[u8] = b"abcdefghijklmnopqrstuvwxyz234567";
const BASE64: &[u8] = b"abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz0123456789+/";

/// A finder for each spelling of `values`, as it would stand in a [`Bare`] text.
pub(super) fn finder_of(values: &[Value]) -> Finder {
    let bytes: usize = values.iter().map(|it| it.text.len()).sum();
    let mut finder = Finder::new(values.len() * 13, bytes * 20);
    for (number, value) in values.iter().enumerate() {
        add_all(&mut finder, number, &value.text);
    }
    finder
}

fn add_all(finder: &mut Finder, number: usize, text: &str) {
    let value = text.as_bytes();
    let reversed = text.chars().rev().collect::<String>();
    finder.add(number, Ends::Both, |out| out.extend(Bare::of(value).bytes));
    finder.add(number, Ends::Start, |out| out.extend(Bare::of(reversed.as_bytes()).bytes));
    // The value can start at any place of an encoding's group of bytes.
    for (digits, group) in [(HEX, 1), (BASE32, 5), (BASE64, 3)] {
        for offset in 0..group {
            finder.add(number, Ends::Start, |out| encode(value, offset, digits, out));
        }
    }
    // `hexdump` and `od -x` swap each two bytes.
    for pairs in [value, value.get(1..).unwrap_or_default()].map(|it| it.as_chunks::<2>().0) {
        let swapped: Vec<_> = pairs.iter().flat_map(|[first, second]| [*second, *first]).collect();
        finder.add(number, Ends::Start, |out| encode(&swapped, 0, HEX, out));
    }
}

/// The digits that depend on `bytes` alone, when `offset` other bytes come before them.
fn encode(bytes: &[u8], offset: usize, digits: &[u8], out: &mut Vec<u8>) {
    let width = digits.len().trailing_zeros() as usize;
    // The bits that share a digit with the bytes before are passed over.
    let mut passed_over = (width - offset * 8 % width) % width;
    let mut bits = 0_usize;
    let mut count = 0;
    for byte in bytes {
        bits = bits << 8 | usize::from(*byte);
        count += 8 - std::mem::take(&mut passed_over);
        while count >= width {
            count -= width;
            out.push(digits[bits >> count & (digits.len() - 1)]);
        }
    }
}

/// A text without what only lays it out or quotes it.
pub(super) struct Bare<'t> {
    text: &'t [u8],
    pub bytes: Vec<u8>,
    /// Where each piece starts, in `bytes` and in `text`. A piece is some whole lines.
    pieces: Vec<(usize, Range<usize>)>,
}

impl<'t> Bare<'t> {
    pub(super) fn of(text: &'t [u8]) -> Self {
        let mut bytes = vec![0; text.len() + 1];
        let mut length = 0;
        let mut pieces = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let line_end =
                text.get(start + PIECE_BYTES..).and_then(|rest| memchr::memchr(b'\n', rest));
            let end = line_end.map_or(text.len(), |at| start + PIECE_BYTES + at + 1);
            pieces.push((length, start..end));
            let room = &mut bytes[length..];
            let mut used = 0;
            // With no branch for the bytes that are dropped, which come too irregularly to be
            // foreseen.
            scan(&text[start..end], |byte, _| {
                room[used] = byte;
                used += usize::from(byte != DROPPED);
            });
            start = end;
            length += used;
        }
        bytes.truncate(length);
        Self { text, bytes, pieces }
    }

    /// The part of the text that shows each of `ranges` of the bytes.
    pub(super) fn sources(&self, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut wanted: Vec<_> = ranges.iter().flat_map(|it| [it.start, it.end - 1]).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let mut sources = Vec::with_capacity(wanted.len());
        while let Some(next) = wanted.get(sources.len()) {
            let (first, piece) = &self.pieces[self.pieces.partition_point(|it| it.0 <= *next) - 1];
            let mut at = *first;
            scan(&self.text[piece.clone()], |byte, source| {
                if byte != DROPPED {
                    if wanted.get(sources.len()) == Some(&at) {
                        sources.push(piece.start + source.start..piece.start + source.end);
                    }
                    at += 1;
                }
            });
        }
        let source = |at: usize| &sources[wanted.partition_point(|it| *it < at)];
        ranges.iter().map(|range| source(range.start).start..source(range.end - 1).end).collect()
    }
}

#[expect(clippy::inline_always, reason = "every byte of every output passes through `put`")]
#[inline(always)]
fn scan(text: &[u8], mut put: impl FnMut(u8, Range<usize>)) {
    let mut at = 0;
    let mut starts_line = true;
    while at < text.len() {
        if starts_line && text[at] == b'0' {
            let (data, end) = dump_line(&text[at..]);
            // The column of text shows each of these bytes again.
            (at + data.start..at + data.end)
                .for_each(|digit| put(fold(text[digit]), digit..at + end));
            at += end;
        }
        for &byte in &text[at..] {
            let folded = FOLDED[usize::from(byte)];
            if folded == SPECIAL {
                break;
            }
            put(folded, at..at + 1);
            at += 1;
        }
        starts_line = text.get(at).is_none_or(|it| *it == b'\n');
        let (meant, length) = if starts_line { ([0; 4], 1) } else { escape(&text[at..]) };
        meant
            .into_iter()
            .take_while(|it| *it != 0)
            .for_each(|byte| put(fold(byte), at..at + length));
        at += length;
    }
}

fn fold(byte: u8) -> u8 {
    match FOLDED[usize::from(byte)] {
        SPECIAL if b"%&".contains(&byte) => byte,
        SPECIAL => DROPPED,
        folded => folded,
    }
}

/// The bytes that the start of `text` stands for, and how many spell them. A zero is no byte.
fn escape(text: &[u8]) -> ([u8; 4], usize) {
    let one = |byte: u8, length| ([byte, 0, 0, 0], length);
    let code = |digits| u32::from_str_radix(str::from_utf8(text.get(digits)?).ok()?, 16).ok();
    let names =
        [("&amp;", b'&'), ("&lt;", b'<'), ("&gt;", b'>'), ("&quot;", b'"'), ("&#39;", b'\'')];
    let found = match text {
        [b'\x1b', b'[', rest @ ..] => {
            rest.iter().take(20).position(u8::is_ascii_alphabetic).map(|at| one(0, at + 3))
        }
        [b'\\', b'n' | b'r' | b't', ..] => Some(one(0, 2)),
        [b'\\', b'u', ..] => code(2..6).and_then(char::from_u32).map(|meant| {
            let mut bytes = [0; 4];
            meant.encode_utf8(&mut bytes);
            (bytes, 6)
        }),
        [b'\\', b'x', ..] => code(2..4).map(|it| one(it as u8, 4)),
        [b'%', ..] => code(1..3).map(|it| one(it as u8, 3)),
        [b'&', ..] => names
            .iter()
            .find(|it| text.starts_with(it.0.as_bytes()))
            .map(|it| one(it.1, it.0.len())),
        _ => None,
    };
    found.unwrap_or(one(text[0], 1))
}

/// For a line of `xxd`, `hexdump` or `od` at the start of `text`: its digits, if a column of text
/// follows them, and where to go on. That is after the offset, or after the column.
fn dump_line(text: &[u8]) -> (Range<usize>, usize) {
    let offset = text.iter().take_while(|it| it.is_ascii_hexdigit()).count();
    let (data, gap): (_, &[u8]) = match text.get(offset) {
        Some(b':') if offset >= 6 => (offset + 1, b"  "),
        Some(b' ') if offset >= 6 => (offset, b"  |"),
        _ => return (0..0, 0),
    };
    let line = &text[..memchr::memchr(b'\n', text).unwrap_or(text.len())];
    let margin = memchr::memmem::find(&line[data..], gap).map(|it| data + it);
    let is_hex = |end: &usize| {
        let mut groups = line[data..*end].split(|it| *it == b' ').filter(|it| !it.is_empty());
        groups.all(|it| it.len() % 2 == 0 && it.iter().all(u8::is_ascii_hexdigit))
    };
    margin.filter(|it| *it > data).filter(is_hex).map_or((0..0, data), |it| (data..it, line.len()))
}
