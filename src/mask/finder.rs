//! Finds many short texts in a long one. It is built anew for each hook, so building must cost less
//! than an automaton would.

use std::ops::Range;

/// Every fourth place of the text is looked up by its four bytes, so a needle needs seven.
const STEP: usize = 4;
const LEAST_BYTES: usize = 2 * STEP - 1;
/// Of a hash: for the sieve, which most places do not pass, and for the table of anchors.
const SIEVE_BITS: u32 = 16;
const TABLE_BITS: u32 = 10;
/// A part of a needle counts from this length, if it is also half of the needle.
const LEAST_PART: usize = 12;

pub(super) struct Finder {
    bytes: Vec<u8>,
    /// Each needle's place in `bytes`, and the number of the value that it spells.
    needles: Vec<(Range<usize>, usize)>,
    sieve: Vec<u8>,
    /// By hash: one more than the place of the last anchor that has it.
    table: Vec<u32>,
    anchors: Vec<Anchor>,
}

/// Four bytes of a needle.
struct Anchor {
    /// In `bytes`.
    at: u32,
    /// As in `table`.
    next: u32,
}

pub(super) struct Match {
    pub range: Range<usize>,
    pub value: usize,
    pub is_whole: bool,
}

fn four_at(bytes: &[u8], at: usize) -> u32 {
    bytes[at..].first_chunk().map_or(0, |it| u32::from_le_bytes(*it))
}

fn hash(four: u32, bits: u32) -> usize {
    (four.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize
}

impl Finder {
    /// With room for that many needles and bytes.
    pub(super) fn new(needles: usize, bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            needles: Vec::with_capacity(needles),
            sieve: vec![0; 1 << (SIEVE_BITS - 3)],
            table: vec![0; 1 << TABLE_BITS],
            anchors: Vec::with_capacity(needles * (STEP + 1)),
        }
    }

    /// Adds what `spell` appends as a needle for `value`. Each of `ends` finds a part that has it.
    pub(super) fn add(&mut self, value: usize, ends: Ends, spell: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        spell(&mut self.bytes);
        let end = self.bytes.len();
        if end - start < LEAST_BYTES {
            return self.bytes.truncate(start);
        }
        let last = (ends == Ends::Both && end - start > LEAST_PART).then_some(end - LEAST_BYTES);
        for at in [start].into_iter().chain(last).flat_map(|first| first..first + STEP) {
            let four = four_at(&self.bytes, at);
            let bit = hash(four, SIEVE_BITS);
            let slot = hash(four, TABLE_BITS);
            self.sieve[bit / 8] |= 1 << (bit % 8);
            self.anchors.push(Anchor { at: at as u32, next: self.table[slot] });
            self.table[slot] = self.anchors.len() as u32;
        }
        self.needles.push((start..end, value));
    }

    pub(super) fn find(&self, text: &[u8]) -> Vec<Match> {
        let mut found = Vec::new();
        for (index, chunk) in text.as_chunks::<STEP>().0.iter().enumerate() {
            let four = u32::from_le_bytes(*chunk);
            let bit = hash(four, SIEVE_BITS);
            if self.sieve[bit / 8] & 1 << (bit % 8) == 0 {
                continue;
            }
            let mut next = self.table[hash(four, TABLE_BITS)];
            while let Some(anchor) = self.anchors.get((next as usize).wrapping_sub(1)) {
                if four_at(&self.bytes, anchor.at as usize) == four {
                    found.extend(self.grow(anchor.at as usize, text, index * STEP));
                }
                next = anchor.next;
            }
        }
        found
    }

    /// As far as the needle and the text agree, in both directions from `at`.
    fn grow(&self, anchor: usize, text: &[u8], at: usize) -> Option<Match> {
        let (needle, value) = &self.needles[self.needles.partition_point(|it| it.0.end <= anchor)];
        let (head, tail) = self.bytes[needle.clone()].split_at(anchor - needle.start);
        let before =
            head.iter().rev().zip(text[..at].iter().rev()).take_while(|it| it.0 == it.1).count();
        let after = tail.iter().zip(&text[at..]).take_while(|it| it.0 == it.1).count();
        let is_whole = before + after == needle.len();
        (is_whole || before + after >= LEAST_PART.max(needle.len() / 2)).then_some(Match {
            range: at - before..at + after,
            value: *value,
            is_whole,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Start,
    Both,
}
