//! Other engines: one question, or a whole plan with a fresh session for each task.
//!
//! Whether a task is done is read from its journal. What a session says counts for nothing.

pub(crate) mod ask;
pub(crate) mod caps;
mod commit;
pub(crate) mod conversation;
mod launch;
mod limit;
pub(crate) mod order;
mod run_loop;
pub(crate) mod session;
mod settle;
pub(crate) mod summary;

use std::time::Duration;

use caps::Caps;
use run_loop::RunLoop;
use session::Client;
use summary::Summary;

use crate::{
    base::{Error, Result, git::Git},
    plan::{Plan, id::PlanId, intent::Task},
    state::{Workspace, local},
};

pub(crate) struct Runner<'a> {
    pub space: &'a Workspace,
    pub plan: PlanId,
    pub client: Client,
    pub jobs: usize,
    pub caps: Caps,
    /// Whether each finished task is committed.
    pub commits: bool,
    /// What the project knows that bears on a task.
    pub knowledge: &'a dyn Fn(&Plan, &Task) -> Result<String>,
    pub screen: &'a dyn Screen,
}

/// Where a run is watched.
pub(crate) trait Screen {
    /// Something that has happened.
    fn tell(&self, line: String);

    /// How things stand now. Where that cannot be redrawn, it is worth repeating only `every` so often.
    fn show(&self, lines: Vec<String>, every: Duration);
}

impl Runner<'_> {
    /// An error only if the run could not begin. Whatever ends it later is in the summary.
    pub(crate) fn run(&self) -> Result<Summary> {
        self.caps.check(self.client.engine)?;
        if self.commits && Git::within(self.space.root.dir()).and_then(|it| it.head()).is_none() {
            return Err(Error::refused("--commit needs a git repository with a commit"));
        }
        let lock = local::open(&self.space.root, &self.file("lock"))?;
        lock.try_lock().map_err(|_| {
            Error::refused(format!("plan {} is already being run", self.plan))
                .help(format!("piton status {}", self.plan))
        })?;
        Ok(RunLoop::new(self).work())
    }

    fn file(&self, name: &str) -> String {
        format!("plans/{}/run/{name}", self.plan)
    }

    fn open(&self) -> Result<Plan<'_>> {
        Plan::open(self.space, &self.plan)
    }
}
