//! File names with a backslash, a control character or bytes that are not UTF-8. As text, each such
//! byte is a character for private use, so that the name can be stored, shown and turned back.

use std::{borrow::Cow, path::Path};

const FIRST: u32 = 0x10_ff00;

fn is_odd(c: char) -> bool {
    c == '\\' || c.is_control()
}

fn stand_ins(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().filter_map(|byte| char::from_u32(FIRST + u32::from(*byte)))
}

/// With stand-ins only for what is not UTF-8.
pub(crate) fn text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(stand_ins(chunk.invalid()));
    }
    text
}

/// With stand-ins for the other odd characters.
pub(crate) fn tamed(text: &str) -> Cow<'_, str> {
    if !text.contains(is_odd) {
        return text.into();
    }
    let tame = |c: char| {
        if is_odd(c) { stand_ins(c.to_string().as_bytes()).collect() } else { c.to_string() }
    };
    text.chars().map(tame).collect()
}

/// Only odd bytes come back, so no text turns into a `/` or a `..`.
#[cfg(unix)]
pub(crate) fn path(text: &str) -> Cow<'_, Path> {
    use std::{ffi::OsString, os::unix::ffi::OsStringExt};
    if text.is_ascii() {
        return Path::new(text).into();
    }
    let mut bytes = Vec::new();
    for c in text.chars() {
        let byte = u32::from(c).checked_sub(FIRST).map(|it| it as u8);
        match byte.filter(|it| !it.is_ascii() || is_odd(char::from(*it))) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
pub(crate) fn path(text: &str) -> Cow<'_, Path> {
    Path::new(text).into()
}
