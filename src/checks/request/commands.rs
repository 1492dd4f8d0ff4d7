//! The commands that a check runs, and whether they may run.

use crate::{
    base::{Error, RelPath, Result, root::Root},
    checks::{change::Change, suites},
    ecosystem::suites::{Purpose, Suite},
    snapshot::{copy::Copy, tree::Tree},
    state::{Workspace, approved::Approved},
};

/// The suites of what has changed, or all of them if that has no tests.
pub(super) fn present(space: &Workspace, changed: &[RelPath], now: &Tree) -> Result<Vec<Suite>> {
    let own = suites::for_change(space, changed, now);
    let has_tests = own.iter().any(|it| it.purpose == Purpose::Tests);
    if has_tests { Ok(own) } else { suites::for_everything(space) }
}

/// The same, as they were before the change. It leaves the old files in `copy`.
pub(super) fn former(
    space: &Workspace,
    change: &Change,
    changed: &[RelPath],
    copy: &Copy,
) -> Result<Vec<Suite>> {
    let edits = change.edits.iter();
    let old = edits.map(|it| (it.file.clone(), it.before.as_ref().map(|it| it.content.clone())));
    copy.put(&old.collect())?;
    let then = Workspace {
        root: Root::at(copy.dir.clone()).read_only(),
        config: space.config.clone(),
        caller: space.caller.clone(),
    };
    present(&then, changed, &Tree::take(&then.root)?)
}

pub(super) fn none() -> Error {
    Error::refused("found no test command").help("piton config stop.test \"<command>\"")
}

pub(super) fn allowed(space: &Workspace, suites: &[Suite]) -> Result<Vec<Approved>> {
    let approved = space.approved_commands()?;
    let mut allowed = Vec::new();
    let mut unapproved = Vec::new();
    for line in suites.iter().map(Suite::line) {
        match Approved::asked_for_by(&space.caller, &line).or_else(|| approved.vouch_for(&line)) {
            Some(command) => allowed.push(command),
            None => unapproved.push(line),
        }
    }
    if unapproved.is_empty() {
        return Ok(allowed);
    }
    Err(Error::refused("the user has not approved this project's checks").help(format!(
        "run them in your own shell, or tell the user: {}",
        approved.ask(&unapproved)
    )))
}
