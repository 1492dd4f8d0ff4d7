//! A task done in a git worktree of its own, and merged back.
//!
//! The worktree starts from the project as it is now, with a copy of the plan. Nothing of it
//! reaches the project, records included, until the gate is green in a copy with the merge made.

use std::{collections::BTreeSet, fs::File, path::PathBuf};

use super::{
    Plan, archive,
    fact::{Fact, Needs},
    fold::Progress,
    gate::{Ran, Reuse, Watcher},
    home,
    id::TaskId,
    intent::Task,
    status::Status,
};
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        root::{PITON, Root},
        words,
    },
    checks::executor::Place,
    ecosystem::outcome::Outcome,
    snapshot::{
        store,
        worktree::{Merge, Worktree},
    },
    state::{Workspace, caller::Caller, local, shared_file},
};

/// The gate runs again whenever an edit has changed what the merge would write.
const MOST_TRIALS: usize = 3;

pub(crate) enum Merged {
    /// With what else the user should know.
    Whole(Vec<String>),
    /// With the reason. The project is as it was, the work is kept, and the task waits for the user.
    Refused(String),
}

impl Plan<'_> {
    fn worktree_file(&self, task: &TaskId, ending: &str) -> String {
        format!("{}/apart/{task}.{ending}", home(&self.id))
    }

    pub(crate) fn worktree(&self, task: &TaskId) -> Option<Worktree> {
        let root = &self.space.root;
        local::load::<Worktree>(root, &self.worktree_file(task, "json"))
            .filter(|it| it.belongs_to(root))
    }

    /// Opens this plan as `worktree` has it.
    pub(crate) fn in_worktree<T>(
        &self,
        worktree: &Worktree,
        look: impl FnOnce(Plan) -> Result<T>,
    ) -> Result<T> {
        let root = Root::find(&worktree.dir)?;
        let space = Workspace { root, config: self.space.config.clone(), caller: Caller::Script };
        look(Plan::open(&space, &self.id)?)
    }

    /// The folder of the task's worktree. If it has none, the task is started and gets one.
    pub(crate) fn start_in_worktree(&mut self, task: &TaskId, watcher: Watcher) -> Result<PathBuf> {
        if let Some(worktree) = self.worktree(task) {
            return Ok(worktree.dir);
        }
        if *self.progress(task) != Progress::Doing {
            self.start(task, watcher)?;
        }
        let root = &self.space.root;
        let furnish = |worktree: &Worktree| {
            let own = Root::find(&worktree.dir)?;
            for folder in [&self.starts_folder(), store::LOCAL] {
                for name in fs::names_in(&local::path(root, folder))? {
                    let file = format!("{folder}/{name}");
                    let bytes = fs::read_if_exists(&local::path(root, &file))?.unwrap_or_default();
                    fs::write(&local::prepare(&own, &file)?, &bytes, Mode::Plain)?;
                }
            }
            local::save(root, &self.worktree_file(task, "json"), worktree)
        };
        let made = Worktree::make(root, task, furnish);
        made.map(|it| it.dir)
            .map_err(|error| error.help("do the tasks one at a time, without worktrees"))
    }

    fn require_worktree(&self, task: &TaskId) -> Result<Worktree> {
        self.worktree(task).ok_or_else(|| {
            Error::refused(format!("task {task} has no worktree"))
                .help(format!("piton task worktree {} {task}", self.id))
        })
    }

    /// Safe to repeat after an interruption at any point.
    pub(crate) fn merge_back(&mut self, id: &TaskId, watcher: Watcher) -> Result<Merged> {
        self.merge_back_noting(id, watcher, &|_| Ok(()))
    }

    /// `note` sees the merge just before it is made.
    pub(crate) fn merge_back_noting(
        &mut self,
        id: &TaskId,
        watcher: Watcher,
        note: &dyn Fn(&Merge) -> Result<()>,
    ) -> Result<Merged> {
        let root = &self.space.root;
        let lock = local::open(root, "merge.lock")?;
        lock.lock().map_err(Error::io("lock", root.dir()))?;
        let (worktree, task) = (self.require_worktree(id)?, self.task(id)?.clone());
        self.by_command(task.gate.as_slice())?;
        let work_out = || Merge::of(&worktree, root, &task.files, archive::has_moved);
        let mut merge = work_out()?;
        for _ in 0..MOST_TRIALS {
            if let Some(why) = self.objection_to(&merge, &task, watcher)? {
                return self.refuse_merge(&merge, id, &why);
            }
            let shared_files = shared_file::lock_projects(root)?;
            let tried = std::mem::replace(&mut merge, work_out()?);
            if obstacle(&merge).is_none() && merge.has_the_code_of(&tried) {
                note(&merge)?;
                let mut notes = self.take_in(&merge, id)?;
                drop(shared_files);
                notes.extend(self.rerun_if_stale(id, watcher)?.iter().map(Ran::summary));
                return Ok(Merged::Whole(notes));
            }
        }
        let why = obstacle(&merge).unwrap_or_else(|| "Its files keep changing.".into());
        self.refuse_merge(&merge, id, &why)
    }

    fn objection_to(&self, merge: &Merge, task: &Task, watcher: Watcher) -> Result<Option<String>> {
        let (None, Some(gate)) = (obstacle(merge), &task.gate) else { return Ok(obstacle(merge)) };
        let copy = merge.in_a_copy(&self.space.root)?;
        let ran = self.try_gate(gate, Place::Copy(&copy), watcher)?;
        let why = format!(
            "Nothing was merged, after a trial in a copy: {} See {}.",
            ran.summary(),
            ran.log
        );
        Ok((ran.outcome() != Outcome::Green).then_some(why))
    }

    /// Makes the merge and removes the worktree. Returns where things went that could not simply
    /// take their place.
    fn take_in(&mut self, merge: &Merge, id: &TaskId) -> Result<Vec<String>> {
        let (root, mut notes) = (&self.space.root, Vec::new());
        // A task can have one worktree after another.
        let run = format!("{id}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        if !merge.left_out.is_empty() {
            let folder = format!("{}/apart/{run}", home(&self.id));
            merge.set_aside(&local::prepare(root, &folder)?)?;
            notes.push(format!(
                "Kept in {PITON}/local/{folder} and not merged, as they are ignored and very large \
                 or differ from the project's: {}.",
                words::some_of(&merge.left_out, 5)
            ));
        }
        let refs = format!("refs/piton/{run}/");
        if let submodules @ [_, ..] = &merge.keep_commits(&refs)?[..] {
            let submodules = words::some_of(submodules, 5);
            notes.push(format!("Its commits in {submodules} are kept there, under {refs}"));
        }
        let journals = lock_journals(root, merge)?;
        merge.apply()?;
        drop(journals);
        *self = Plan::open(self.space, &self.id)?;
        if !notes.is_empty() && !self.state().life.is_over() {
            let what = format!("Merged task {id}. {}", notes.join(" "));
            self.record(Fact::Logged {
                task: None,
                what: self.space.for_record(&what),
                next: None,
            })?;
        }
        self.discard_worktree(id).map(|()| notes)
    }

    /// A task that was closed in its worktree is stale if the merge joined its files with other
    /// edits. Returns the runs that were not green.
    fn rerun_if_stale(&mut self, id: &TaskId, watcher: Watcher) -> Result<Vec<Ran>> {
        let stale = self.task(id).ok().filter(|task| self.status(task) == Status::Stale);
        let Some(gate) = stale.and_then(|task| task.gate.clone()) else { return Ok(Vec::new()) };
        let mut runs = self.run_gates(&[gate], Reuse::Green, watcher)?;
        runs.retain(|ran| ran.outcome() != Outcome::Green);
        Ok(runs)
    }

    /// The temporary folder may not outlast a restart, and a parked task may wait for longer.
    fn refuse_merge(&mut self, merge: &Merge, id: &TaskId, why: &str) -> Result<Merged> {
        let patch = local::prepare(&self.space.root, &self.worktree_file(id, "patch"))?;
        fs::write_private(&patch, &merge.patch()?)?;
        let why = format!(
            "{why} The work is kept, and `piton task worktree {} {id}` says where.",
            self.id
        );
        self.block(id, Needs::User, &why).map(|()| Merged::Refused(why))
    }

    pub(crate) fn discard_worktree(&self, task: &TaskId) -> Result<()> {
        let worktree = self.require_worktree(task)?;
        // First, so that a half-removed worktree is never taken for work that deletes everything.
        fs::remove(&local::path(&self.space.root, &self.worktree_file(task, "json")))?;
        worktree.discard()
    }
}

fn obstacle(merge: &Merge) -> Option<String> {
    if !merge.conflicts.is_empty() {
        let files = words::some_of(&merge.conflicts, 5);
        return Some(format!("Its work conflicts with the project in {files}."));
    }
    let strays = words::some_of(merge.strays(), 5);
    (!strays.is_empty()).then(|| {
        format!("A merge would lose what must first be moved out of its worktree: {strays}.")
    })
}

/// A journal's writer would otherwise cache a state that lacks the events which arrive meanwhile.
fn lock_journals(root: &Root, merge: &Merge) -> Result<Vec<File>> {
    let homes = merge.files().filter_map(|file| {
        Some(file.rsplit_once(&format!("{PITON}/"))?.1.rsplit_once("/journal/")?.0)
    });
    let lock = |home: &str| {
        let lock = local::open(root, &format!("{home}/lock"))?;
        lock.lock().map_err(Error::io("lock", root.dir())).map(|()| lock)
    };
    BTreeSet::from_iter(homes).into_iter().map(lock).collect()
}
