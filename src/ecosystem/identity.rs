//! From the identity that a runner gives a test to the test in its file.

use super::{files, report::STEP, syntax::Test};
use crate::base::{rel_path::stem_and_ending, words::has_word};

/// What follows a test's name in the identity of one of its rows or parts.
const VARIANTS: [&str; 7] = ["[", "/", " (", "(", "::", " #", STEP];

/// The file that an identity starts with, as those of JavaScript and Ruby do, and the rest of it.
pub(crate) fn split_file(id: &str) -> (Option<&str>, &str) {
    let parts = id
        .split_once(STEP)
        .filter(|(file, _)| files::is_test(file) && files::language_of(file).is_some());
    parts.map_or((None, id), |(file, rest)| (Some(file), rest))
}

/// A test's name as its file has it.
pub(crate) fn own_name(id: &str) -> &str {
    if let (Some(_), within) = split_file(id) {
        return within.rsplit(STEP).next().unwrap_or(within);
    }
    let last = id.rsplit(STEP).next().unwrap_or(id).split(['[', '(']).next().unwrap_or(id).trim();
    if last.contains(' ') {
        return last;
    }
    let test = last.split('/').next().unwrap_or(last);
    test.rsplit(['.', ':', '#']).next().unwrap_or(test)
}

/// Whether `id` is a row, a part or a member of `whole`.
pub(crate) fn is_part_of(id: &str, whole: &str) -> bool {
    let rest = id.strip_prefix(whole).unwrap_or_default();
    rest.starts_with('.') || VARIANTS.iter().any(|it| rest.starts_with(it))
}

/// The higher, the more of `test` in `file` is in `id`. `None` if it names another test.
pub(crate) fn fit(id: &str, file: &str, test: &Test) -> Option<usize> {
    // The rest of such a title is filled in when it runs.
    let name = test.name.split(['%', '$']).next().filter(|it| !it.trim().is_empty())?;
    let is_at = |at: &usize| {
        let before = &id[..*at];
        let rest = &id[at + name.len()..];
        let ends =
            name != test.name || rest.is_empty() || VARIANTS.iter().any(|it| rest.starts_with(it));
        ends && (before.is_empty() || before.ends_with(['.', ':', '#', '/', ' ']))
    };
    let at = id.match_indices(name).map(|it| it.0).filter(is_at).last()?;
    let place = &id[..at];
    let stem = stem_and_ending(file).0;
    let groups = test.groups.iter().filter(|it| place.contains(*it)).count();
    Some(name.len() * 100 + groups * 2 + usize::from(has_word(place, stem)) * 3)
}
