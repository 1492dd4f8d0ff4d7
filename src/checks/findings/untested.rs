//! The regression gate, and the ratchet: changed files that need a test.

use super::{Finding, Kind};
use crate::{
    checks::change::{Change, Edit, Side},
    ecosystem::{files, real_tests, relations::Relations, roles::Role},
    state::{Workspace, history},
};

const MOST: usize = 5;

pub(super) fn of(space: &Workspace, change: &Change) -> Vec<Finding> {
    let (root, on) = (&space.root, &space.config.stop);
    let is_source = |it: &&Edit| files::is_behaviour(&it.file) && it.after.is_some();
    let sources = Vec::from_iter(change.edits.iter().filter(is_source));
    if sources.is_empty() || adds_to_tests(change) {
        return Vec::new();
    }
    let fixed = history::most_fixed(root, change.start.head.as_deref().filter(|_| on.regression));
    let finding = |Edit { file, before, after, .. }: &Edit| {
        let why = match fixed.iter().find(|it| it.file == *file && it.is_fragile()) {
            Some(it) => format!("{} of its last {} commits were fixes", it.fixes, it.commits),
            None => on.ratchet.then(|| "`stop.ratchet` is on".to_owned())?,
        };
        let is_untested = (before.is_none() || code(before) != code(after))
            && !Relations::of(root.dir(), file).has_test();
        let text = format!("{file} needs a test: {why}");
        is_untested.then(|| Finding::new(Kind::Untested, text).at(file, None))
    };
    sources.into_iter().filter_map(finding).take(MOST).collect()
}

/// New rows in a table add to a test as new assertions do.
fn adds_to_tests(change: &Change) -> bool {
    let size =
        |edit: &Edit, side: &Option<Side>| match side.as_ref().and_then(|it| it.source.as_ref()) {
            Some(source)
                if edit.role == Role::Tests
                    && real_tests::is_in(&edit.file, source.text.as_bytes()) =>
            {
                code(side).len()
            }
            Some(source) => {
                let tests = source
                    .outline
                    .tests
                    .iter()
                    .filter(|it| !it.is_skipped && !it.assertions.is_empty());
                tests.map(|it| source.tokens(&it.span).len()).sum()
            }
            None if files::is_named_for_tests(&edit.file) => code(side).len(),
            None => 0,
        };
    let sizes = change.edits.iter().map(|it| (size(it, &it.before), size(it, &it.after)));
    let (before, after) = sizes.fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    after > before
}

/// Its tokens or, without a grammar, its lines that are no comments.
fn code(side: &Option<Side>) -> Vec<String> {
    let Some(Side { content, source }) = side else { return Vec::new() };
    if let Some(source) = source {
        return source.tokens(&source.whole()).into_iter().map(|it| it.text.to_owned()).collect();
    }
    let is_code = |line: &&str| {
        !line.is_empty() && !["# ", "//", "/*", "* ", "*/"].iter().any(|it| line.starts_with(it))
    };
    String::from_utf8_lossy(&content.bytes)
        .lines()
        .map(str::trim)
        .filter(is_code)
        .map(str::to_owned)
        .collect()
}
