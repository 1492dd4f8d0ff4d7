//! The commands that a check runs, and whether they may run.

use crate::{
    base::{Error, RelPath, Result, root::Root},
    checks::{change::Change, suites},
    ecosystem::suites::{Purpose, Suite},
    snapshot::{copy::Copy, tree::Tree},
    state::{Workspace, trust::Trusted},
};

/// The suites of what has changed, or all of them if that has no tests.
pub fn present(space: &Workspace, changed: &[RelPath], now: &Tree) -> Result<Vec<Suite>> {
    let own = suites::for_change(space, changed, now);
    let has_tests = own.iter().any(|it| it.purpose == Purpose::Tests);
    if has_tests { Ok(own) } else { suites::for_everything(space) }
}

/// The same, as they were before the change. It leaves the old files in `copy`.
pub fn former(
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

pub fn none() -> Error {
    Error::refused("found no test command").help("piton config stop.test \"<command>\"")
}

pub fn trusted(space: &Workspace, suites: &[Suite]) -> Result<Vec<Trusted>> {
    let (trust, mut trusted, mut untrusted) = (space.trust()?, Vec::new(), Vec::new());
    for line in suites.iter().map(Suite::line) {
        match Trusted::asked_for_by(&space.caller, &line).or_else(|| trust.vouch_for(&line)) {
            Some(command) => trusted.push(command),
            None => untrusted.push(line),
        }
    }
    if untrusted.is_empty() {
        return Ok(trusted);
    }
    Err(Error::refused("the person has not trusted this project's checks")
        .help(format!("run them in your own shell, or tell the person: {}", trust.ask(&untrusted))))
}
