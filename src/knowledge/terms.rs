//! The words of a text that say what it is about.

use std::collections::BTreeSet;

use crate::base::words::is_listed;

const COMMON: &str = "the and for with that this from into are was were has have had its our your \
                      you when then than them they will should must can all any add use make fix \
                      new please a an is of to in it on or as at be by we";

/// In lower case and without a plural ending. `parseDate` and `parse_date` both give `parse` and
/// `date`.
pub(super) fn of(text: &str) -> BTreeSet<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut was_lower = false;
    for c in text.chars() {
        if was_lower && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        was_lower = c.is_lowercase();
    }
    let words = spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !is_listed(COMMON, word));
    words
        .map(|word| word.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(word).to_owned())
        .collect()
}

/// Whether only spacing, a closing stop or the capitals of plain words tell the two apart.
pub(super) fn say_the_same(a: &str, b: &str) -> bool {
    spelling(a).eq(spelling(b))
}

fn spelling(text: &str) -> impl Iterator<Item = String> {
    let sentence = text.trim_end().strip_suffix(['.', '!']);
    let text = sentence.filter(|it| it.ends_with(char::is_alphanumeric)).unwrap_or(text);
    text.split_whitespace().map(|word| {
        // In `-V` and `userID` the case has a meaning.
        let has_hump =
            word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        let is_plain = word.chars().all(char::is_alphabetic) && !has_hump;
        if is_plain { word.to_lowercase() } else { word.to_owned() }
    })
}

/// Whether two texts have at least half of their terms in common.
pub(super) fn are_alike(a: &BTreeSet<String>, b: &BTreeSet<String>) -> bool {
    !a.is_empty() && 2 * a.intersection(b).count() >= a.len().max(b.len())
}

pub(super) fn shared(a: &BTreeSet<String>, b: &BTreeSet<String>) -> usize {
    a.intersection(b).filter(|word| word.len() > 2).count()
}
