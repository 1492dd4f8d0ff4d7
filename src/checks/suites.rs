//! The commands that check a project: those in its settings, or else those that can be found.

use std::collections::BTreeSet;

use super::run::Run;
use crate::{
    base::{RelPath, Result, root::Root},
    ecosystem::{
        files, listing,
        outcome::Outcome,
        suites::{self, Purpose, Suite},
    },
    snapshot::tree::Tree,
    state::Workspace,
};

/// For a change to `changed`, in the order in which they run.
pub(crate) fn for_change(space: &Workspace, changed: &[RelPath], now: &Tree) -> Vec<Suite> {
    let uncommitted: Vec<_> = now.dirty.keys().cloned().collect();
    let tests = set_by_hand(space)
        .unwrap_or_else(|| suites::tests(space.root.dir(), changed, &uncommitted));
    with_quality(space, tests, changed)
}

pub(crate) fn for_everything(space: &Workspace) -> Result<Vec<Suite>> {
    let tests = set_by_hand(space).map_or_else(|| suites::every_test(space.root.dir()), Ok)?;
    Ok(with_quality(space, tests, &[]))
}

fn set_by_hand(space: &Workspace) -> Option<Vec<Suite>> {
    let command = &space.config.stop.test;
    (!command.trim().is_empty()).then(|| vec![Suite::at_root(Purpose::Tests, command)])
}

fn with_quality(space: &Workspace, tests: Vec<Suite>, changed: &[RelPath]) -> Vec<Suite> {
    let dirs =
        changed.iter().map(RelPath::parent).chain(tests.iter().map(|suite| suite.dir.clone()));
    let quality = match &space.config.stop.quality[..] {
        [] => suites::quality(space.root.dir(), dirs),
        commands => commands.iter().map(|it| Suite::at_root(Purpose::Quality, it)).collect(),
    };
    [quality, tests].concat()
}

/// Those of `changed` that a test could depend on: all but prose that no code names.
pub(crate) fn bearing_on_tests(space: &Workspace, changed: &[RelPath]) -> Vec<RelPath> {
    let (inert, bearing): (Vec<_>, Vec<_>) =
        changed.iter().cloned().partition(|it| files::is_inert(it));
    if bearing.is_empty() { named_in_code(&space.root, inert) } else { bearing }
}

/// Those of `paths` whose name is in a string of some source file.
pub(crate) fn named_in_code(root: &Root, mut paths: Vec<RelPath>) -> Vec<RelPath> {
    let names: BTreeSet<_> = paths.iter().take(50).map(|file| file.name().to_owned()).collect();
    let mut lines = listing::search(root.dir(), &Vec::from_iter(names));
    lines.retain(|(file, line)| files::language_of(file).is_some() && line.contains(['"', '\'']));
    paths.retain(|file| lines.iter().any(|it| it.1.contains(file.name())));
    paths
}

/// A quality script need not run any test.
pub(crate) fn as_meant(suite: &Suite, mut run: Run) -> Run {
    if suite.purpose == Purpose::Quality && run.outcome() == Outcome::NoTests {
        run.tests.outcome = Outcome::Green;
    }
    run
}
