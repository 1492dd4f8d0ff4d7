//! Tests that a change deleted, skipped or weakened.

use crate::{
    base::{RelPath, root::Root, words},
    ecosystem::{
        cases::{self, Case},
        files,
    },
    snapshot::{baseline::Start, store::Before},
};

/// What a change did to the tests.
#[derive(Debug, Default)]
pub struct Effect {
    /// One line for each loss.
    pub losses: Vec<String>,
    pub adds_assertions: bool,
}

/// Whether more than comments and blank lines differ in the source file.
pub fn changes_code(root: &Root, start: &Start, file: &RelPath) -> bool {
    let Before::Known(before) = start.original(root, file) else { return true };
    let now = std::fs::read(file.under(root.dir())).unwrap_or_default();
    let [before, now] = [&before.bytes, &now].map(|it| String::from_utf8_lossy(it));
    !cases::code_lines(&before).eq(cases::code_lines(&now))
}

pub fn effect(root: &Root, start: &Start) -> Effect {
    let (mut old, mut new, mut losses) = (Vec::new(), Vec::new(), Vec::new());
    let bears_on_tests = |file: &&RelPath| {
        files::language_of(file)
            .is_some_and(|it| it.profile().has_inline_tests || files::is_test(file))
    };
    for file in start.originals.keys().filter(bears_on_tests).take(300) {
        let (before, now) =
            (start.original(root, file), std::fs::read(file.under(root.dir())).unwrap_or_default());
        let before = before.bytes().unwrap_or_default();
        old.extend(cases::cases(file, before).into_iter().map(|case| (file, case)));
        new.extend(cases::cases(file, &now).into_iter().map(|case| (file, case)));
    }
    let sum = |cases: &[(&RelPath, Case)]| {
        cases.iter().filter(|it| !it.1.is_skipped).map(|it| it.1.assertions).sum::<usize>()
    };
    // New rows in a table add to a test without adding an assertion.
    let size = |cases: &[(&RelPath, Case)]| cases.iter().map(|it| it.1.lines).sum::<usize>();
    let adds_assertions = sum(&new) > sum(&old) || sum(&new) > 0 && size(&new) > size(&old);
    // Pair each old test with itself, then with one of its name that moved, then with a renamed
    // one.
    type Pairing = fn(&(&RelPath, Case), &(&RelPath, Case)) -> bool;
    let pairings: [Pairing; 4] = [
        |old, new| old == new,
        |old, new| old.0 == new.0 && old.1.name == new.1.name,
        |old, new| old.1.name == new.1.name && !old.1.name.is_empty(),
        |old, new| loss(&old.1, &new.1).is_none(),
    ];
    let name = |(file, case): &(&RelPath, Case)| match &*case.name {
        "" => file.to_string(),
        name => format!("`{}` in {file}", words::clip(name, 60)),
    };
    for pairs in pairings {
        old.retain(|then| {
            let Some(at) = new.iter().position(|now| pairs(then, now)) else { return true };
            losses.extend(
                loss(&then.1, &new.swap_remove(at).1).map(|how| format!("{} {how}", name(then))),
            );
            false
        });
    }
    losses.extend(
        old.iter().filter(|it| !it.1.is_skipped).map(|then| format!("{} was deleted", name(then))),
    );
    Effect { losses, adds_assertions }
}

fn loss(then: &Case, now: &Case) -> Option<&'static str> {
    if then.is_skipped {
        None
    } else if now.is_skipped {
        Some("is now skipped")
    } else {
        (now.assertions < then.assertions || now.exact < then.exact).then_some("was weakened")
    }
}
