//! What failed in a run, named so that two runs can be compared.

use std::{collections::BTreeSet, path::Path};

const MOST: usize = 500;

/// What stands before and after a failed test's name, in cargo, pytest, unittest, go, jest, vitest
/// and node:test.
const NAMED: [(&str, &str); 10] = [
    ("test ", " ... FAILED"),
    ("FAILED ", " - "),
    ("ERROR ", " - "),
    ("FAIL: ", "\n"),
    ("ERROR: ", "\n"),
    ("--- FAIL: ", " ("),
    ("● ", "\n"),
    ("FAIL  ", "\n"),
    ("not ok ", " # "),
    ("✖ ", " ("),
];
const HEADINGS: [&str; 3] = ["Console", "failing tests:", "(failures="];

/// `dir` is where the run took place.
pub fn named_in(output: &str, dir: &Path) -> BTreeSet<String> {
    let output = output.replace(&*dir.to_string_lossy(), "");
    let lines = || output.lines().map(str::trim);
    let tests: BTreeSet<_> = lines().filter_map(failed_test).take(MOST).collect();
    if !tests.is_empty() {
        return tests;
    }
    // Compilers and scripts. Line numbers and times change without meaning anything, so a repeated
    // message is told apart by its count.
    let mut messages = BTreeSet::new();
    let complains =
        |line: &&str| ["error", "fail"].iter().any(|word| line.to_lowercase().contains(word));
    for line in lines().filter(complains).filter(|line| !line.starts_with("npm ")).take(MOST) {
        let mut message: String = line.chars().filter(|c| !c.is_ascii_digit()).take(200).collect();
        while !messages.insert(message.clone()) {
            message.push('\'');
        }
    }
    messages
}

fn failed_test(line: &str) -> Option<String> {
    let (rest, end) =
        NAMED.iter().find_map(|(start, end)| Some((line.strip_prefix(start)?, *end)))?;
    let name = match rest.rsplit_once(end).filter(|_| end == " (").or_else(|| rest.split_once(end))
    {
        Some((name, _)) => name,
        None if end.ends_with("FAILED") => return None,
        None => rest,
    };
    // TAP numbers its tests.
    let name = name
        .split_once(" - ")
        .filter(|(number, _)| number.parse::<u32>().is_ok())
        .map_or(name, |it| it.1);
    let is_count = name.contains(" problem") && name.starts_with(|c: char| c.is_ascii_digit());
    (!is_count && !HEADINGS.iter().any(|it| name.starts_with(it))).then(|| name.to_owned())
}
