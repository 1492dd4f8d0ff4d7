//! The regression gate, and the ratchet: changed files that need a test.

use std::collections::HashMap;

use super::{Finding, Kind};
use crate::{
    base::RelPath,
    checks::change::{Change, Edit, Side, code_lines},
    ecosystem::{files, real_tests, relations::Relations, roles::Role, sources::Sources},
    state::{Workspace, history},
};

const MOST: usize = 5;

pub(super) fn of(space: &Workspace, change: &Change) -> Vec<Finding> {
    let root = &space.root;
    let on = &space.config.stop;
    let edited = change.edits.iter().map(|it| &it.file);
    let sources: Vec<_> =
        edited.chain(&change.plain).filter(|it| files::is_behaviour(it)).collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let head = if on.regression { change.start.head.as_deref() } else { None };
    let fixed = history::most_fixed(root, head);
    let fragile: HashMap<_, _> =
        fixed.iter().filter(|it| it.is_fragile()).map(|it| (&it.file, it)).collect();
    let with_reason = |file| match fragile.get(file) {
        Some(it) => {
            Some((file, format!("{} of its last {} commits were fixes", it.fixes, it.commits)))
        }
        None => on.ratchet.then(|| (file, "`stop.ratchet` is on".to_owned())),
    };
    let due = sources.into_iter().filter_map(with_reason);
    let due = due.filter(|(file, _)| file.under(root.dir()).exists());
    let mut due = due.filter(|(file, _)| has_other_code(change, file)).peekable();
    if due.peek().is_none() || adds_to_tests(change) {
        return Vec::new();
    }
    let project = Sources::of(root.dir());
    let untested = due.filter(|(file, _)| !Relations::of(&project, file).has_test());
    let finding = |(file, why)| {
        Finding::new(Kind::Untested, format!("{file} needs a test: {why}")).at(file, None)
    };
    untested.map(finding).take(MOST).collect()
}

fn has_other_code(change: &Change, file: &RelPath) -> bool {
    let differs = |edit: &Edit| {
        edit.before.is_none() || code(edit.before.as_ref()) != code(edit.after.as_ref())
    };
    if let Some(edit) = change.edits.iter().find(|it| it.file == *file) {
        return differs(edit);
    }
    let before = change.start.original(change.root, file);
    Edit::since(change.root, file, before).as_ref().is_some_and(differs)
}

/// New rows in a table add to a test as new assertions do.
fn adds_to_tests(change: &Change) -> bool {
    let before: usize = change.edits.iter().map(|it| size_of_tests(it, it.before.as_ref())).sum();
    let after: usize = change.edits.iter().map(|it| size_of_tests(it, it.after.as_ref())).sum();
    after > before
}

fn size_of_tests(edit: &Edit, side: Option<&Side>) -> usize {
    match side.and_then(|it| it.source.as_ref()) {
        Some(source)
            if edit.role == Role::Tests && real_tests::is_in_parsed(&edit.file, source) =>
        {
            code(side).len()
        }
        Some(source) => {
            let tests = source.outline.tests.iter();
            let tests = tests.filter(|it| !it.is_skipped && !it.assertions.is_empty());
            tests.map(|it| source.tokens(&it.span).len()).sum()
        }
        None if files::is_named_for_tests(&edit.file) => code(side).len(),
        None => 0,
    }
}

/// Its tokens or, without a grammar, its lines that are no comments.
fn code(side: Option<&Side>) -> Vec<String> {
    let Some(Side { content, source }) = side else { return Vec::new() };
    if let Some(source) = source {
        return source.tokens(&source.whole()).into_iter().map(|it| it.text.to_owned()).collect();
    }
    let text = String::from_utf8_lossy(&content.bytes);
    code_lines(&text).map(|line| line.trim().to_owned()).collect()
}
