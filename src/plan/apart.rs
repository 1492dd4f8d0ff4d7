//! A task done in a git worktree of its own, and merged back.
//!
//! The worktree starts from the project as it is now, with a copy of the plan. What is recorded
//! there joins the plan's journal only once the work is merged and its gate is green.

use std::{
    fs as disk,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Plan,
    fold::Progress,
    gate::Watcher,
    home,
    id::TaskId,
    journal,
    status::Status,
    version::{Replacement, Version, merge_text, put, version},
};
use crate::{
    base::{
        Error, RelPath, Result,
        blob::BlobId,
        fs::{self, Mode},
        git::Git,
        root::{PITON, Root},
        scratch,
        test_output::Outcome,
        words, worktree,
    },
    state::{Workspace, caller::Caller, local},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Apart {
    /// The project's root inside the worktree.
    pub dir: PathBuf,
    /// The git tree of what it started from.
    base: String,
}

pub enum Merged {
    Whole,
    /// With the reason. The project is as it was, and the work is kept.
    Refused(String),
}

impl Apart {
    fn git(&self) -> Git {
        Git { root: self.dir.clone() }
    }

    /// Everything in the worktree as a git tree, committed or not.
    fn snapshot(git: &Git) -> Result<String> {
        git.run(&["add", "--all", "."])?;
        let tree = git.run(&["write-tree"])?.trim().to_owned();
        git.run(&["reset", "--quiet"]).map(|_| tree)
    }

    fn with_plan<T>(&self, parent: &Plan, look: impl FnOnce(Plan) -> Result<T>) -> Result<T> {
        let space = Workspace {
            root: Root::find(&self.dir)?,
            config: parent.space.config.clone(),
            caller: Caller::Script,
        };
        look(Plan::open(&space, &parent.id)?)
    }

    /// How far the task is by the worktree's own journal.
    pub fn progress(&self, parent: &Plan, task: &TaskId) -> Result<Progress> {
        self.with_plan(parent, |plan| Ok(plan.progress(task).clone()))
    }

    pub fn unblock(&self, parent: &Plan, task: &TaskId) -> Result<()> {
        self.with_plan(parent, |mut plan| plan.unblock(task))
    }

    /// The changed files that merge, and those that conflict.
    fn merged(&self, root: &Path) -> Result<(Vec<Replacement>, Vec<RelPath>)> {
        let git = self.git();
        let changed = git.paths(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--relative",
            &self.base,
            &Self::snapshot(&git)?,
        ])?;
        let (mut merged, mut conflicts) = (Vec::new(), Vec::new());
        for file in worktree::own_files(&self.dir, changed) {
            let (ours, theirs) = (version(&file.under(root)), version(&file.under(&self.dir)));
            let base =
                git.bytes(&["cat-file", "--filters", &format!("{}:./{file}", self.base)]).ok();
            let id = |version: &Version| version.as_ref().map(|it| BlobId::of(&it.0));
            let result = match (&ours, &base, &theirs) {
                _ if id(&ours) == base.as_deref().map(BlobId::of) || id(&ours) == id(&theirs) => {
                    Some(theirs.clone())
                }
                (Some((ours, _)), Some(base), Some((theirs, form))) => {
                    merge_text(&git, [ours, base, theirs]).map(|bytes| Some((bytes, *form)))
                }
                _ => None,
            };
            match result {
                Some(result) => merged.push((file, ours, result)),
                None => conflicts.push(file),
            }
        }
        Ok((merged, conflicts))
    }
}

impl Plan<'_> {
    fn apart_file(&self, task: &TaskId) -> String {
        format!("{}/apart/{task}.json", home(&self.id))
    }

    /// The task's worktree, if it has one. Only git's own list of worktrees can vouch for a path.
    pub fn apart(&self, task: &TaskId) -> Option<Apart> {
        let own = Git::enclosing(self.space.root.dir())?;
        let is_ours = |apart: &Apart| {
            Git::enclosing(&apart.dir)
                .is_some_and(|git| git.root != own.root && git.common_dir() == own.common_dir())
        };
        local::load(&self.space.root, &self.apart_file(task)).filter(is_ours)
    }

    /// Makes the worktree of a task that has been started.
    pub fn set_apart(&self, task: &TaskId) -> Result<Apart> {
        let root = self.space.root.dir();
        let no_git = || {
            Error::refused("a worktree needs a git repository with a commit")
                .help("do the tasks one at a time")
        };
        let git = Git::within(root).filter(|git| git.head().is_some()).ok_or_else(no_git)?;
        let made = tempfile::Builder::new()
            .prefix(&format!("piton-{task}-"))
            .tempdir()
            .map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let top = fs::resolve(made.path())?;
        git.run(&[
            "-c",
            "core.hooksPath=/dev/null",
            "worktree",
            "add",
            "--quiet",
            "--detach",
            &top.to_string_lossy(),
        ])
        .map_err(|error| {
            error
                .help("where git cannot be written to, as in a sandbox, do the tasks one at a time")
        })?;
        let dir = top.join(git.run(&["rev-parse", "--show-prefix"])?.trim_end());
        let (plan, kept) =
            (format!("{PITON}/{}", home(&self.id)), format!("{PITON}/local/{}", home(&self.id)));
        let records = [plan, format!("{kept}/starts"), format!("{kept}/blobs")]
            .into_iter()
            .flat_map(|folder| worktree::every_file(root, &folder));
        let others = ["config.toml", "memory.md", "lessons.md", "local/.gitignore"]
            .map(|name| format!("{PITON}/{name}"));
        for file in git
            .changed_since(Some("HEAD"))?
            .into_iter()
            .chain(records)
            .chain(others)
            .filter_map(|path| RelPath::new(&path))
        {
            put(&dir, &file, &version(&file.under(root)))?;
        }
        scratch::link_packages(root, &dir, &worktree::own_files(root, git.files()?))?;
        let apart = Apart { base: Apart::snapshot(&Git { root: dir.clone() })?, dir };
        local::save(&self.space.root, &self.apart_file(task), &apart)?;
        let _ = made.keep();
        Ok(apart)
    }

    fn require_apart(&self, task: &TaskId) -> Result<Apart> {
        self.apart(task).ok_or_else(|| {
            Error::refused(format!("task {task} has no worktree"))
                .help(format!("piton task worktree {} {task}", self.id))
        })
    }

    /// Safe to repeat after an interruption at any point.
    pub fn merge_back(&mut self, id: &TaskId, watcher: Watcher) -> Result<Merged> {
        let (apart, root, task) =
            (self.require_apart(id)?, self.space.root.dir(), self.task(id)?.clone());
        let lock = local::open(&self.space.root, "merge.lock")?;
        lock.lock().map_err(Error::io("lock", root))?;
        let kept =
            format!("The work is kept, and `piton task worktree {} {id}` says where.", self.id);
        let (files, conflicts) = apart.merged(root)?;
        if !conflicts.is_empty() {
            return self.refuse_merge(
                &apart,
                id,
                format!(
                    "Its work conflicts with the project in {}. {kept}",
                    words::some_of(&conflicts, 5)
                ),
            );
        }
        let gates = Vec::from_iter(task.gate.clone());
        self.by_command(&gates)?;
        files.iter().try_for_each(|(file, _, merged)| put(root, file, merged))?;
        let runs = gates
            .iter()
            .map(|gate| self.try_gate(gate, root, watcher))
            .collect::<Result<Vec<_>>>()?;
        if let Some(ran) = runs.iter().find(|ran| ran.outcome != Outcome::Green) {
            files.iter().try_for_each(|(file, ours, _)| put(root, file, ours))?;
            return self.refuse_merge(
                &apart,
                id,
                format!("The merge was undone. {} See {}. {kept}", ran.summary(), ran.log),
            );
        }
        let (events, _) = apart.with_plan(self, |plan| plan.history())?;
        let (known, _) = self.history()?;
        let new: Vec<_> = events
            .into_iter()
            .filter(|event| {
                known
                    .binary_search_by_key(&(event.n, event.at, &event.id), |it| {
                        (it.n, it.at, &it.id)
                    })
                    .is_err()
            })
            .collect();
        let journal = journal(self.space, &self.id);
        let mut writer = journal.writer(std::mem::take(&mut self.folded))?;
        writer.restore(&new)?;
        self.folded = std::mem::take(&mut writer.folded);
        drop(writer);
        if self.status(&task) == Status::Stale {
            self.run_gates(&gates, watcher)?;
        }
        self.discard_apart(id).map(|()| Merged::Whole)
    }

    /// The temporary folder may not outlast a restart, and a parked task may wait for longer.
    fn refuse_merge(&self, apart: &Apart, id: &TaskId, why: String) -> Result<Merged> {
        let git = apart.git();
        let patch =
            git.bytes(&["diff-tree", "-p", "--binary", &apart.base, &Apart::snapshot(&git)?])?;
        let file =
            local::prepare(&self.space.root, &format!("{}/apart/{id}.patch", home(&self.id)))?;
        fs::write(&file, &patch, Mode::Plain).map(|()| Merged::Refused(why))
    }

    pub fn discard_apart(&self, task: &TaskId) -> Result<()> {
        let top =
            Git::enclosing(&self.require_apart(task)?.dir).map(|git| git.root).unwrap_or_default();
        // First, so that a half-removed worktree is never taken for work that deletes everything.
        let _ = disk::remove_file(local::path(&self.space.root, &self.apart_file(task)));
        Git { root: self.space.root.dir().to_owned() }
            .run(&["worktree", "remove", "--force", &top.to_string_lossy()])
            .map(drop)
    }
}
