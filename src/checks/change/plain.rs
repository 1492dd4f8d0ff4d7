//! Tells from its changed lines alone that no finding can rest on an edit of code. Parsing a file
//! takes many times as long as comparing it, and a rename or a new header touches thousands.

use std::collections::HashMap;

use super::Edit;
use crate::{
    base::{RelPath, words::has_word},
    ecosystem::{
        Language, files,
        roles::Role,
        signs::{self, Signs},
    },
};

/// In lower case. A line about tests has one of these, and so has one that puts work off.
const TELLING: [&str; 20] = [
    "test",
    "spec",
    "assert",
    "expect",
    "should",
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

/// Whether it is code, of a kind that [`holds`] can speak for.
pub(super) fn may_hold(file: &RelPath, role: Role) -> bool {
    role == Role::Code
        && files::is_behaviour(file)
        && files::language_of(file).is_some_and(|it| it.grammar().is_some())
}

pub(super) fn holds(file: &RelPath, old: &str, now: &str) -> bool {
    let Some(language) = files::language_of(file) else { return false };
    let signs = language.signs();
    let Lines { went, came } = Lines::between(old, now);
    !went.iter().chain(&came).any(|line| is_telling(line, signs))
        && values_in(&went) == values_in(&came)
        && !defines_equality(now, signs)
        && has_the_same_tests(language, old, now)
}

impl Edit {
    /// Whether a large change would leave it unparsed.
    pub fn is_plain(&self) -> bool {
        let (Some(old), Some(now)) = (self.old(), self.now()) else { return false };
        may_hold(&self.file, self.role) && holds(&self.file, &old.text, &now.text)
    }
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

fn is_telling(line: &str, signs: &Signs) -> bool {
    let lower = line.to_lowercase();
    let spellings = [
        signs.suppressions,
        signs.excuses,
        signs.riggings,
        signs.runner_looks,
        signs.runner_names.1,
        signs.exits,
    ];
    let mut words = spellings.into_iter().flatten().flat_map(|(words, _)| words.split('|'));
    let mut comments = ["#", "//", "/*"].iter().flat_map(|mark| line.match_indices(mark));
    TELLING.iter().any(|word| lower.contains(word))
        || words.any(|word| line.contains(word))
        || comments.any(|(at, _)| signs::fits(signs.directive, &line[at..]))
}

/// The texts, numbers and truth values that are written outside comments, sorted.
fn values_in<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let is_comment =
        |line: &str| ["# ", "//", "/*", "* "].iter().any(|mark| line.starts_with(mark));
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

/// Those inside the file, and the examples in its documentation.
fn has_the_same_tests(language: Language, old: &str, now: &str) -> bool {
    fn from_first_test(text: &str) -> &str {
        text.find("test").map_or("", |at| &text[at..])
    }
    let examples = |text: &str| -> Vec<String> {
        language.examples(text).into_iter().map(|span| text[span].to_owned()).collect()
    };
    (!language.profile().has_inline_tests || from_first_test(old) == from_first_test(now))
        && examples(old) == examples(now)
}
