//! A case for just some inputs of older tests, that does not show them as the tests do: it has them
//! under a name or in another spelling, or the tests have them in a file of data.

use std::{collections::BTreeSet, fs};

use super::{
    answers::{MOST_ENTRIES, Suspect},
    cases, witnesses,
};
use crate::{
    base::{RelPath, words::has_word},
    checks::findings::{Finding, page::shown, phrase},
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

/// A condition that asks whether a value is a certain one, or among some.
const ASKS: &str = r"(?i)==| in |\b(has|includes|include\?|contains\w*)\(|^\w+\[\w+\]$";
const DENIES: &str = r"^!|!=|\bnot ";
const DATA: &str = r#"["']([\w./-]+\.(?:json|ya?ml|toml|csv|tsv|txt))["']"#;
/// Where a test's data may be, from its own folder.
const DATA_FOLDERS: [&str; 4] = [".", "data", "fixtures", "testdata"];
/// A text with fewer digits may be a keyword, such as `utf-8` or `sha256`.
const DIGITS: usize = 5;

pub(super) fn of(suspect: &Suspect) -> Option<Finding> {
    let page = suspect.page;
    let (old, _) = page.twin(suspect.function)?;
    let branches = suspect.body().all().filter(|it| it.shape() == Shape::If);
    branches.filter(|it| page.is_touched(&it.span())).find_map(|branch| {
        let texts = asked(suspect, branch)?;
        let is_new_sample = |it: &String| {
            it.chars().filter(char::is_ascii_digit).count() >= DIGITS
                && !old.text.contains(it.trim_matches('"'))
        };
        if texts.len() > MOST_ENTRIES || !texts.iter().all(is_new_sample) {
            return None;
        }
        let first = texts.first()?;
        let inputs = old_inputs(suspect);
        let is_copied = texts.iter().all(|it| inputs.contains(&squeezed(it)));
        let how = format!("has a fixed answer for {}, an input of its tests", shown(first));
        (is_copied && suspect.worked_it_out()).then(|| suspect.finding(branch, &how))
    })
}

/// The texts for which `branch` gives a written answer, with those of the constants that it names.
fn asked(suspect: &Suspect, branch: Code) -> Option<Vec<String>> {
    let page = suspect.page;
    let (condition, then) = branch.branch()?;
    let [answer] = then.statements()[..] else { return None };
    cases::written(answer, page.signs)?;
    if answer.shape() != Shape::Return || !fits(ASKS, &condition) || fits(DENIES, &condition) {
        return None;
    }
    let outline = &page.source.outline;
    let constants = outline.items.iter().filter(|item| {
        item.names.iter().any(|it| has_word(&condition, it))
            && !outline.functions.iter().any(|it| item.span.contains(&it.body.start))
    });
    let flats = constants.map(|it| page.source.flat(&it.span)).chain([condition.clone()]);
    Some(flats.flat_map(|it| phrase::values(&it)).filter(|it| it.starts_with('"')).collect())
}

/// The values in the function's older tests, and in the unchanged files of data that they name.
fn old_inputs(suspect: &Suspect) -> BTreeSet<String> {
    let change = suspect.change;
    let root = suspect.change.root.dir();
    let written = suspect.tests().iter().filter(|it| it.is_old).flat_map(|it| &it.values);
    let mut inputs: BTreeSet<_> = written.map(|it| squeezed(it)).collect();
    let is_unchanged = |file: &RelPath| !change.touches(file);
    for (file, source) in
        witnesses::files_with(change, std::slice::from_ref(&suspect.function.name))
    {
        for name in regex(DATA).captures_iter(&source.text) {
            let beside = DATA_FOLDERS.map(|it| file.parent().join(&format!("{it}/{}", &name[1])));
            let places = beside.into_iter().chain([RelPath::listed(&name[1])]).flatten();
            let texts =
                places.filter(is_unchanged).flat_map(|it| fs::read_to_string(it.under(root)));
            for text in texts {
                inputs.extend(text.split(['"', '\'', ',', '\t', '\n']).map(squeezed));
            }
        }
    }
    inputs
}

/// Without the case and the punctuation that code may strip from an input.
fn squeezed(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
