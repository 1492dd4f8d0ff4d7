//! One commit for each finished task, with its files and its plan's records and nothing else.

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Runner, summary::Summary};
use crate::{
    base::{
        Error, Result, fs,
        git::Git,
        git_status::Kind,
        log,
        process::{self, End, interrupt},
        root::PITON,
        secret, words,
    },
    plan::{Plan, id::TaskId, status::Status},
    snapshot::worktree::Merge,
    state::local,
};

/// For the project's own hooks, which may run its tests.
const PATIENCE: Duration = Duration::from_mins(10);

/// The files that a task's merge writes, from the top of the repository. It stands on the disk
/// until the commit is made, so a later run makes one that was cut short.
type Owed = BTreeMap<String, Found>;

/// A file just before the merge.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Found {
    Committed,
    WithOtherWork,
}

impl Runner<'_> {
    fn debt_of(&self, id: &TaskId) -> String {
        self.file(&format!("{id}.commit.json"))
    }

    /// `None` in a run that makes no commits.
    fn repository_to_commit_in(&self) -> Option<Git> {
        if self.commits { Git::enclosing(self.space.root.dir()) } else { None }
    }

    pub(super) fn note_for_commit(&self, id: &TaskId, merge: &Merge) -> Result<()> {
        let Some(git) = self.repository_to_commit_in() else { return Ok(()) };
        let root = &self.space.root;
        let dirty = uncommitted(&git)?;
        let mut owed: Owed = local::load(root, &self.debt_of(id)).unwrap_or_default();
        for file in merge.files() {
            let is_dirty = dirty.contains_key(&**file);
            let found = if is_dirty { Found::WithOtherWork } else { Found::Committed };
            owed.entry(file.to_string()).or_insert(found);
        }
        local::save(root, &self.debt_of(id), &owed)
    }

    /// Makes the commit that is owed for the task, if any. One that fails stops nothing.
    pub(super) fn commit(&self, id: &TaskId, summary: &mut Summary) -> Result<()> {
        let root = &self.space.root;
        let name = self.debt_of(id);
        let Some(git) = self.repository_to_commit_in() else { return Ok(()) };
        let Some(owed) = local::load::<Owed>(root, &name) else { return Ok(()) };
        match commit(&git, &self.open()?, id, &owed) {
            Err(error) if interrupt::is_pending() => return Err(error),
            Err(error) => {
                self.screen.tell(format!("{id}: not committed: {}", error.brief()));
                summary.uncommitted.push(id.clone());
            }
            Ok(()) => self.screen.tell(format!("{id}: committed")),
        }
        fs::remove(&local::path(root, &name))
    }
}

fn uncommitted(git: &Git) -> Result<BTreeMap<String, Kind>> {
    let entries = git.status_with(&["--untracked-files=all"])?.entries;
    Ok(entries.into_iter().map(|it| (it.path, it.kind)).collect())
}

fn commit(git: &Git, plan: &Plan, id: &TaskId, owed: &Owed) -> Result<()> {
    let task = plan.task(id)?;
    let piton = plan.space.root.dir().join(PITON);
    let is_under = |file: &str, folder| git.root.join(file).starts_with(folder);
    let is_shared = |file: &&String| owed[*file] == Found::WithOtherWork && !is_under(file, &piton);
    let shared: Vec<_> = owed.keys().filter(is_shared).collect();
    if !shared.is_empty() {
        let files = words::some_of(&shared, 5);
        return Err(Error::refused(format!("there was other uncommitted work in {files}")));
    }
    if plan.status(task) == Status::Stale {
        return Err(Error::refused("its files have changed since it was done"));
    }
    let mut files = uncommitted(git)?;
    let records = piton.join("plans").join(&*plan.id);
    let is_own = |file: &str| owed.get(file) == Some(&Found::Committed);
    // So it is when a run was killed just after its commit.
    if !owed.keys().any(|file| files.contains_key(file)) {
        return Ok(());
    }
    files.retain(|file, _| is_own(file) || is_under(file, &records));
    let new: Vec<_> = files.iter().filter(|it| *it.1 == Kind::Untracked).map(|it| it.0).collect();
    if let Some(file) = new.iter().find(|file| secret::at(&git.root.join(file)).is_some()) {
        return Err(Error::refused(format!("{file} is a secret file that git does not ignore")));
    }
    let subject = words::one_line(&task.title);
    let trailer = format!("Piton-Task: {}/{id}", plan.id);
    // `--only` leaves the rest of the index alone, and takes only files that git has heard of.
    let commit = ["commit", "--quiet", "--only", "--message", &subject, "--message", &trailer];
    let all: Vec<_> = files.keys().collect();
    let made = on_files(git, &["add", "--intent-to-add"], &new)
        .and_then(|()| on_files(git, &commit, &all));
    if made.is_err() {
        log::ok("unstage", on_files(git, &["reset", "--quiet"], &new));
    }
    made
}

/// With no files it does nothing, where git would take them all.
fn on_files(git: &Git, arguments: &[&str], files: &[&String]) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let mut command = git.command();
    command.args(arguments).args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
    let list: String = files.iter().map(|file| format!("{file}\0")).collect();
    let (_, finished) =
        process::filter(command, &list, PATIENCE).map_err(Error::io("run git in", &git.root))?;
    match finished.end {
        End::Exited(0) => Ok(()),
        _ => Err(Error::refused(format!("`git {}` failed: {}", arguments[0], finished.tail(6)))),
    }
}
