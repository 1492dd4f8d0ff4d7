//! `name=value` and `"name": "value"`, wherever they stand in a text.

use std::ops::Range;

pub(crate) struct Pair<'t> {
    pub name: &'t str,
    pub value: Range<usize>,
}

const MOST_NAME_BYTES: usize = 80;
/// Past this, a text with no spaces would be read again from each of its colons.
const MOST_VALUE_BYTES: usize = 4096;

fn is_gap(byte: &&u8) -> bool {
    matches!(byte, b' ' | b'"' | b'\'' | b'\\')
}

fn is_in_value(byte: &&u8) -> bool {
    **byte > b' ' && !matches!(byte, b'"' | b'\'' | b'\\' | b',' | b';' | b'&' | b')' | b'}' | b'`')
}

/// Those whose value has at least `least` bytes.
pub(crate) fn of(text: &[u8], least: usize) -> impl Iterator<Item = Pair<'_>> {
    memchr::memchr2_iter(b'=', b':', text).filter_map(move |at| {
        let start = at + 1 + text[at + 1..].iter().take(4).take_while(is_gap).count();
        let length = text[start..].iter().take(MOST_VALUE_BYTES).take_while(is_in_value).count();
        if length < least {
            return None;
        }
        let end = at - text[..at].iter().rev().take(40).take_while(is_gap).count();
        let name = text[..end].iter().rev().take(MOST_NAME_BYTES);
        let name = name.take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)).count();
        let name = str::from_utf8(&text[end - name..end]).ok().filter(|it| !it.is_empty())?;
        Some(Pair { name, value: start..start + length })
    })
}
