//! `name=value` and `"name": "value"`, wherever they stand in a text.

use std::ops::Range;

pub(crate) struct Pair<'t> {
    pub name: &'t str,
    pub value: Range<usize>,
}

const MOST_NAME_BYTES: usize = 80;
const MOST_VALUE_BYTES: usize = 4096;
/// Past this many colons, a text with no spaces is read again only from those near its end.
const MOST_NESTED: usize = 16;
const SHORT_VALUE_BYTES: usize = 200;

fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'"' | b'\'' | b'\\')
}

fn is_in_value(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'\'' | b'\\' | b',' | b';' | b'&' | b')' | b'}' | b'`')
}

/// Those whose value has at least `least` bytes.
pub(crate) fn of(text: &[u8], least: usize) -> impl Iterator<Item = Pair<'_>> {
    // Values that start within one another have the same end.
    let mut value_end = 0;
    let mut nested = 0;
    memchr::memchr2_iter(b'=', b':', text).filter_map(move |at| {
        let start = at + 1 + text[at + 1..].iter().take(4).take_while(|it| is_gap(**it)).count();
        if start < value_end {
            nested += 1;
        } else {
            nested = 0;
            value_end = start + text[start..].iter().take_while(|it| is_in_value(**it)).count();
        }
        let length = (value_end - start).min(MOST_VALUE_BYTES);
        if length < least || nested > MOST_NESTED && length > SHORT_VALUE_BYTES {
            return None;
        }
        let end = at - text[..at].iter().rev().take(40).take_while(|it| is_gap(**it)).count();
        let name = text[..end].iter().rev().take(MOST_NAME_BYTES);
        let name = name.take_while(|it| it.is_ascii_alphanumeric() || b"_-".contains(it)).count();
        let name = str::from_utf8(&text[end - name..end]).ok().filter(|it| !it.is_empty())?;
        Some(Pair { name, value: start..start + length })
    })
}
