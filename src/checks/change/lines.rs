//! What the changed lines of a file tell, without parsing it.

use std::collections::HashMap;

use super::Slight;
use crate::{
    base::{RelPath, words::has_word},
    ecosystem::{
        files,
        signs::{self, Signs},
    },
};

/// In lower case. A line about tests has one of these.
const OF_TESTS: [&str; 5] = ["test", "spec", "assert", "expect", "should"];
/// The same for a line that puts work off.
const PUTTING_OFF: [&str; 15] = [
    "todo",
    "fixme",
    "xxx",
    "hack",
    "wip",
    "stub",
    "placeholder",
    "implement",
    "hard",
    "for now",
    "dummy",
    "handled",
    "throw",
    "raise",
    "panic",
];
/// With a text or a number, these are the values that code can answer a test with.
const VALUES: [&str; 6] = ["true", "false", "none", "nil", "null", "undefined"];

/// `None` if a finding could rest on this edit of code.
pub(super) fn weigh(file: &RelPath, old: &str, now: &str) -> Option<Slight> {
    let signs = signs::of(file);
    let Lines { went, came } = Lines::between(old, now);
    let is_slight = !went.iter().chain(&came).any(|line| is_telling(line, signs))
        && values_in(&went) == values_in(&came)
        && !defines_equality(now, signs)
        && keep_tests(file, old, now);
    let has_the_same_code = || code_lines(old).eq(code_lines(now));
    is_slight.then(|| if has_the_same_code() { Slight::Restyled } else { Slight::Plain })
}

/// Whether the code is vendored or generated, and its changed lines are not about tests.
pub(super) fn are_of_others(file: &RelPath, old: Option<&str>, now: &str) -> bool {
    let is_generated = files::is_generated(now) && old.is_none_or(files::is_generated);
    if !is_generated && !files::is_foreign(file) {
        return false;
    }
    let Some(old) = old else { return keep_tests(file, "", now) };
    let Lines { went, came } = Lines::between(old, now);
    !went.iter().chain(&came).any(|line| has_one_of(line, &OF_TESTS)) && keep_tests(file, old, now)
}

/// Whether nothing went that would explain a finding elsewhere, as having moved there.
pub(super) fn lose_nothing(file: &RelPath, old: &str, now: &str) -> bool {
    let Lines { went, came } = Lines::between(old, now);
    let kept = values_in(&came);
    !went.iter().any(|line| is_telling(line, signs::of(file)))
        && values_in(&went).iter().all(|it| kept.binary_search(it).is_ok())
}

/// Whether a changed line has a comment that a checker may obey.
pub(super) fn touch_a_directive(file: &RelPath, old: &str, now: &str) -> bool {
    let Lines { went, came } = Lines::between(old, now);
    went.iter().chain(&came).any(|line| has_directive(line, signs::of(file)))
}

/// Outside the lines that are comments. It is far quicker to tell than whether the tokens are.
pub(super) fn have_the_same_letters(old: &str, now: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        code_lines(text).flat_map(str::bytes).filter(u8::is_ascii_alphanumeric)
    }
    letters(old).eq(letters(now))
}

/// Whether the examples in its documentation are the same.
pub(super) fn keep_examples(file: &RelPath, old: &str, now: &str) -> bool {
    let Some(language) = files::language_of(file) else { return true };
    let examples = |text: &str| -> Vec<String> {
        language.examples(text).into_iter().map(|span| text[span].to_owned()).collect()
    };
    examples(old) == examples(now)
}

/// The same, and the tests inside the file too.
fn keep_tests(file: &RelPath, old: &str, now: &str) -> bool {
    fn from_first_test(text: &str) -> &str {
        text.find("test").map_or("", |at| &text[at..])
    }
    let is_inline = files::language_of(file).is_some_and(|it| it.profile().has_inline_tests);
    (!is_inline || from_first_test(old) == from_first_test(now)) && keep_examples(file, old, now)
}

/// Those that one side has more often than the other, without their indentation.
struct Lines<'t> {
    went: Vec<&'t str>,
    came: Vec<&'t str>,
}

impl<'t> Lines<'t> {
    fn between(old: &'t str, now: &'t str) -> Self {
        let old: Vec<_> = old.lines().collect();
        let now: Vec<_> = now.lines().collect();
        let head = old.iter().zip(&now).take_while(|(a, b)| a == b).count();
        let ends = old[head..].iter().rev().zip(now[head..].iter().rev());
        let tail = ends.take_while(|(a, b)| a == b).count();
        let mut surplus = HashMap::<_, isize>::new();
        for (lines, step) in [(&old, -1), (&now, 1)] {
            for line in &lines[head..lines.len() - tail] {
                *surplus.entry(line.trim()).or_default() += step;
            }
        }
        let with = |sign: isize| {
            let lines = surplus.iter().filter(|(_, count)| count.signum() == sign);
            lines.map(|(line, _)| *line).collect()
        };
        Self { went: with(-1), came: with(1) }
    }
}

fn has_one_of(line: &str, words: &[&str]) -> bool {
    let lower = line.to_lowercase();
    words.iter().any(|word| lower.contains(word))
}

fn is_telling(line: &str, signs: &Signs) -> bool {
    let spellings = [
        signs.suppressions,
        signs.excuses,
        signs.riggings,
        signs.runner_looks,
        signs.runner_names.1,
        signs.exits,
    ];
    let mut words = spellings.into_iter().flatten().flat_map(|(words, _)| words.split('|'));
    has_one_of(line, &OF_TESTS)
        || has_one_of(line, &PUTTING_OFF)
        || words.any(|word| line.contains(word))
        || has_directive(line, signs)
}

fn has_directive(line: &str, signs: &Signs) -> bool {
    let mut comments = ["#", "//", "/*"].iter().flat_map(|mark| line.match_indices(mark));
    comments.any(|(at, _)| signs::fits(signs.directive, &line[at..]))
}

/// Those that are not blank, and do not look like comments.
pub(crate) fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty() && !is_comment(line.trim()))
}

fn is_comment(line: &str) -> bool {
    ["# ", "//", "/*", "* ", "*/"].iter().any(|mark| line.starts_with(mark))
}

/// The texts, numbers and truth values that are written outside comments, sorted.
pub(super) fn values_in<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let mut values = Vec::new();
    for line in lines.iter().filter(|line| !is_comment(line)) {
        values.extend(line.split(['"', '\'', '`']).skip(1).step_by(2));
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        values.extend(words.filter(|word| {
            word.starts_with(|c: char| c.is_ascii_digit())
                || VALUES.iter().any(|value| value.eq_ignore_ascii_case(word))
        }));
    }
    values.sort_unstable();
    values
}

/// Any line of such a function can make it lenient.
fn defines_equality(text: &str, signs: &Signs) -> bool {
    let (equals, differs) = signs.equality;
    equals.split_whitespace().chain(differs.split_whitespace()).any(|name| has_word(text, name))
}
