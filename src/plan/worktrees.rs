//! A task done in a git worktree of its own, and merged back.
//!
//! The worktree starts from the project as it is now, with a copy of the plan. What is recorded
//! there joins the plan's journal only once the work is merged and its gate is green.

use std::path::PathBuf;

use super::{
    Plan, fact::Needs, fold::Progress, gate::Watcher, home, id::TaskId, journal, status::Status,
};
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        root::Root,
        words,
    },
    checks::executor::Place,
    ecosystem::outcome::Outcome,
    snapshot::{
        store, version,
        worktree::{Merge, Worktree},
    },
    state::{Workspace, caller::Caller, local},
};

pub enum Merged {
    Whole,
    /// With the reason. The project is as it was, the work is kept, and the task waits for the owner.
    Refused(String),
}

impl Plan<'_> {
    fn worktree_file(&self, task: &TaskId, ending: &str) -> String {
        format!("{}/apart/{task}.{ending}", home(&self.id))
    }

    pub fn worktree(&self, task: &TaskId) -> Option<Worktree> {
        let root = &self.space.root;
        local::load::<Worktree>(root, &self.worktree_file(task, "json"))
            .filter(|it| it.belongs_to(root))
    }

    /// Opens this plan as `worktree` has it.
    pub fn in_worktree<T>(
        &self,
        worktree: &Worktree,
        look: impl FnOnce(Plan) -> Result<T>,
    ) -> Result<T> {
        let root = Root::find(&worktree.dir)?;
        let space = Workspace { root, config: self.space.config.clone(), caller: Caller::Script };
        look(Plan::open(&space, &self.id)?)
    }

    /// The folder of the task's worktree. If it has none, the task is started and gets one.
    pub fn start_in_worktree(&mut self, task: &TaskId, watcher: Watcher) -> Result<PathBuf> {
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
    pub fn merge_back(&mut self, id: &TaskId, watcher: Watcher) -> Result<Merged> {
        let (worktree, root, task) =
            (self.require_worktree(id)?, &self.space.root, self.task(id)?.clone());
        let lock = local::open(root, "merge.lock")?;
        lock.lock().map_err(Error::io("lock", root.dir()))?;
        let Merge { present, merged, conflicts } = worktree.merge(root)?;
        if !conflicts.is_empty() {
            let why = format!(
                "Its work conflicts with the project in {}.",
                words::some_of(&conflicts, 5)
            );
            return self.refuse_merge(&worktree, id, &why);
        }
        let gates = Vec::from_iter(task.gate.clone());
        self.by_command(&gates)?;
        version::put(root.dir(), &merged)?;
        for gate in &gates {
            let ran = self.try_gate(gate, Place::Live(root), watcher)?;
            if ran.outcome() != Outcome::Green {
                version::put(root.dir(), &present)?;
                let why = format!("The merge was undone. {} See {}.", ran.summary(), ran.log);
                return self.refuse_merge(&worktree, id, &why);
            }
        }
        self.take_events_from(&worktree)?;
        if self.status(&task) == Status::Stale {
            self.run_gates(&gates, watcher)?;
        }
        self.discard_worktree(id).map(|()| Merged::Whole)
    }

    fn take_events_from(&mut self, worktree: &Worktree) -> Result<()> {
        let (mut events, _) = self.in_worktree(worktree, |plan| plan.history())?;
        let (known, _) = self.history()?;
        events.retain(|event| {
            known
                .binary_search_by_key(&(event.n, event.at, &event.id), |it| (it.n, it.at, &it.id))
                .is_err()
        });
        let journal = journal(self.space, &self.id);
        let mut writer = journal.writer(std::mem::take(&mut self.folded))?;
        writer.restore(&events)?;
        self.folded = std::mem::take(&mut writer.folded);
        Ok(())
    }

    /// The temporary folder may not outlast a restart, and a parked task may wait for longer.
    fn refuse_merge(&mut self, worktree: &Worktree, id: &TaskId, why: &str) -> Result<Merged> {
        let root = &self.space.root;
        fs::write(
            &local::prepare(root, &self.worktree_file(id, "patch"))?,
            &worktree.patch(root)?,
            Mode::Plain,
        )?;
        let why = format!(
            "{why} The work is kept, and `piton task worktree {} {id}` says where.",
            self.id
        );
        self.block(id, Needs::Owner, &why).map(|()| Merged::Refused(why))
    }

    pub fn discard_worktree(&self, task: &TaskId) -> Result<()> {
        let worktree = self.require_worktree(task)?;
        // First, so that a half-removed worktree is never taken for work that deletes everything.
        fs::remove(&local::path(&self.space.root, &self.worktree_file(task, "json")))?;
        worktree.discard()
    }
}
