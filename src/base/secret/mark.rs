//! What stands in for a secret's value in the conversation.

use std::collections::HashSet;

use memchr::memmem;

const START: &str = "[piton-masked:";
const MOST_NAME_BYTES: usize = 60;

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// The mark for the variable `name`.
pub fn of(name: &str) -> String {
    let name = name.bytes().filter(|it| is_in_name(*it)).take(MOST_NAME_BYTES).map(char::from);
    let name: String = name.collect();
    format!("{START}{}]", if name.is_empty() { "key" } else { &name })
}

/// Each mark in `text`.
pub(crate) fn all(text: &[u8]) -> impl Iterator<Item = &str> {
    memmem::find_iter(text, START).filter_map(|start| {
        let name = text[start + START.len()..].iter().take_while(|it| is_in_name(**it)).count();
        let mark = text.get(start..=start + START.len() + name)?;
        if name > 0 && mark.ends_with(b"]") { str::from_utf8(mark).ok() } else { None }
    })
}

/// A mark that `text` has, and that what `before` gives does not.
pub(crate) fn added(text: &[u8], before: impl FnOnce() -> Vec<u8>) -> Option<&str> {
    all(text).next()?;
    let before = before();
    let old: HashSet<_> = all(&before).collect();
    all(text).find(|mark| !old.contains(mark))
}
