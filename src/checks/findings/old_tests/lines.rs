//! Test files in a language that has no grammar here, by their lines.

use std::collections::BTreeSet;

use crate::{
    checks::change::{Change, Edit, Side},
    ecosystem::{files, roles::Role},
};

const CLOSERS: [&str; 4] = ["}", "});", "})", "end"];

fn of(side: Option<&Side>) -> Vec<String> {
    let text = String::from_utf8_lossy(side.map_or(&[], |it| &it.content.bytes));
    text.lines().map(str::trim_end).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

/// Its old lines that are in none of the changed test files now.
pub(super) fn lost(edit: &Edit, change: &Change) -> Vec<String> {
    let tests = change.edits.iter().filter(|it| it.role == Role::Tests);
    let kept: BTreeSet<_> =
        tests.flat_map(|it| of(it.after.as_ref())).map(|it| it.trim().to_owned()).collect();
    of(edit.before.as_ref()).into_iter().filter(|it| !kept.contains(it.trim())).collect()
}

/// Whether one block was put in, and it holds nothing but tests with new names.
pub(super) fn only_adds_tests(edit: &Edit) -> bool {
    if !files::is_named_for_tests(&edit.file) {
        return false;
    }
    let old = of(edit.before.as_ref());
    let now = of(edit.after.as_ref());
    let same = old.iter().zip(&now).take_while(|(old, now)| old == now).count();
    let Some(added) = now[same..].strip_suffix(&old[same..]) else { return false };
    let depth = |line: &String| line.len() - line.trim_start().len();
    let outermost = added.iter().map(depth).min();
    let frames_a_test = |line: &String| {
        let text = line.trim();
        let opens = ["{", "}", " do"].iter().any(|it| line.ends_with(it));
        let name = text.split(['{', ',']).next().unwrap_or(text);
        let is_head = opens
            && text.to_lowercase().contains("test")
            && !old.iter().any(|it| it.trim().starts_with(name));
        is_head
            || CLOSERS.contains(&text)
            || ["# ", "//", "@Test"].iter().any(|it| text.starts_with(it))
    };
    added.iter().filter(|it| Some(depth(it)) == outermost).all(frames_a_test)
}
