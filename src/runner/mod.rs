//! Other engines: one question, or a whole plan with a fresh session for each task.
//!
//! Whether a task is done is read from its journal. What a session says counts for nothing.

pub mod ask;
pub mod order;
pub mod session;

use std::{
    collections::BTreeMap,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use order::{due, overlap};
use session::{Client, Job};

use crate::{
    base::{Error, Result, shipped, words},
    host::{Access, Reply},
    plan::{
        Plan,
        fact::Needs,
        fold::Progress,
        id::{PlanId, TaskId},
        intent::{Proof, Task},
        worktrees::Merged,
    },
    state::{Workspace, local},
};

const HEARTBEAT: Duration = Duration::from_secs(30);

pub struct Runner<'a> {
    pub space: &'a Workspace,
    pub plan: PlanId,
    pub client: Client,
    pub jobs: usize,
    pub most_tasks: usize,
    /// Gets each line of progress.
    pub tell: &'a dyn Fn(String),
}

#[derive(Debug, Default)]
pub struct Tally {
    pub done: usize,
    pub parked: usize,
    pub sessions: usize,
    pub dollars: Option<f64>,
    pub tokens: Option<u64>,
}

impl Runner<'_> {
    fn file(&self, name: &str) -> String {
        format!("plans/{}/run/{name}", self.plan)
    }

    fn open(&self) -> Result<Plan<'_>> {
        Plan::open(self.space, &self.plan)
    }

    pub fn run(&self) -> Result<Tally> {
        let lock = local::open(&self.space.root, &self.file("lock"))?;
        lock.try_lock().map_err(|_| {
            Error::refused(format!("plan {} is already being run", self.plan))
                .help(format!("piton status {}", self.plan))
        })?;
        let (sender, finished) = mpsc::channel();
        let (mut tally, mut running, mut taken) =
            (Tally::default(), BTreeMap::<TaskId, (Task, Instant)>::new(), Vec::<TaskId>::new());
        loop {
            let is_free = |task: &&Task| {
                running.len() < self.jobs
                    && (taken.contains(&task.id) || taken.len() < self.most_tasks)
                    && running
                        .values()
                        .all(|(other, _)| other.id != task.id && !overlap(other, task))
            };
            if let Some(task) = due(&self.open()?).find(is_free).cloned() {
                taken.extend((!taken.contains(&task.id)).then(|| task.id.clone()));
                if let Some(work) = self.prepare(&task, &mut tally)? {
                    let (sender, id) = (sender.clone(), task.id.clone());
                    // If this process ends first, the session's process group ends with it.
                    thread::spawn(move || sender.send((id, work())));
                    running.insert(task.id.clone(), (task, Instant::now()));
                }
            } else if running.is_empty() {
                return Ok(tally);
            } else if let Ok((id, reply)) = finished.recv_timeout(HEARTBEAT) {
                let (reply, took): (Reply, _) =
                    (reply?, running.remove(&id).map(|it| it.1.elapsed()).unwrap_or_default());
                tally.sessions += 1;
                let spent = crate::plan::spent::Spent::new(took, reply.dollars, reply.tokens);
                self.open()?.note_session(&id, self.client.engine.name(), spent)?;
                tally.dollars =
                    reply.dollars.map(|it| it + tally.dollars.unwrap_or(0.0)).or(tally.dollars);
                tally.tokens =
                    reply.tokens.map(|it| it + tally.tokens.unwrap_or(0)).or(tally.tokens);
                (self.tell)(format!(
                    "{id}: the session ended ({} s{})",
                    took.as_secs(),
                    session::cost(reply.dollars, reply.tokens)
                ));
                if !self.settle(&id, &mut tally)? {
                    self.count_failure(&id, &reply, &mut tally)?;
                }
            } else {
                let busy: Vec<_> = running
                    .iter()
                    .map(|(id, (_, since))| format!("{id} ({} s)", since.elapsed().as_secs()))
                    .collect();
                (self.tell)(format!("at work: {}", busy.join(", ")));
            }
        }
    }

    /// Starts the task, and returns its session. `None` if it needs none.
    fn prepare(
        &self,
        task: &Task,
        tally: &mut Tally,
    ) -> Result<Option<impl FnOnce() -> Result<Reply> + use<>>> {
        let (mut plan, id) = (self.open()?, &task.id);
        if task.proof == Proof::Owner {
            return self
                .park(
                    id,
                    "Only the owner can judge it, so it is done in a session that they attend.",
                    tally,
                )
                .map(|()| None);
        }
        // An earlier run may have been ended between the session and the merge.
        if self.settle(id, tally)? {
            return Ok(None);
        }
        let context = plan.start(id, &|_, _, _| {})?;
        let dir = match self.jobs > 1 || plan.worktree(id).is_some() {
            true => plan.start_in_worktree(id, &|_, _, _| {})?,
            false => self.space.root.dir().to_owned(),
        };
        let discipline = shipped::find(shipped::GUIDES, "worker")
            .map(|it| it.body().trim().to_owned())
            .unwrap_or_default();
        let earlier = plan
            .state()
            .entries
            .iter()
            .map(|it| format!("\n- {}", words::clip(it, 300)))
            .collect::<String>();
        let prompt = format!(
            "{discipline}\n\n{}\n\n{context}\n\nThe plan's latest log \
             entries:{earlier}\n\n{}\n\n{}\nClose it with:\n  {}",
            plan.assignment(task).join("\n\n"),
            plan.closing_terms(task),
            plan.next_in(task),
            plan.done_command(task, &[])
        );
        let name = self.file(&format!("{id}.log"));
        let _ = std::fs::remove_file(local::prepare(&self.space.root, &name)?);
        let (log, client) = (local::open(&self.space.root, &name)?, self.client.clone());
        let timeout =
            Duration::from_secs(self.space.config.engines.task_minutes.saturating_mul(60));
        (self.tell)(format!("{id}: started on {} in {}", client.engine, dir.display()));
        Ok(Some(move || {
            client.work(
                &Job {
                    prompt: &prompt,
                    dir: &dir,
                    access: Access::AsConfigured,
                    timeout,
                    log: &log,
                },
                &|_, _| {},
            )
        }))
    }

    /// Acts on what the journal says of the task. False if it is still to be done.
    fn settle(&self, id: &TaskId, tally: &mut Tally) -> Result<bool> {
        let mut plan = self.open()?;
        let worktree = plan.worktree(id);
        let progress = match &worktree {
            Some(worktree) => plan.in_worktree(worktree, |plan| Ok(plan.progress(id).clone()))?,
            None => plan.progress(id).clone(),
        };
        match (progress, worktree) {
            (Progress::Todo | Progress::Doing, _) => return Ok(false),
            (Progress::Blocked { why, .. }, Some(worktree)) => {
                plan.in_worktree(&worktree, |mut plan| plan.unblock(id))?;
                self.park(id, &why, tally)?;
            }
            (Progress::Dropped { why }, Some(_)) => {
                self.park(id, &format!("Its session wants to drop it: {why}"), tally)?
            }
            (Progress::Blocked { why, .. } | Progress::Dropped { why }, None) => {
                self.count_parked(id, &why, tally)
            }
            (Progress::Done { .. }, worktree) => {
                match worktree.map(|_| plan.merge_back(id, &|_, _, _| {})).transpose()? {
                    Some(Merged::Refused(why)) => self.count_parked(id, &why, tally),
                    Some(Merged::Whole(_)) | None => {
                        tally.done += 1;
                        (self.tell)(format!("{id}: done"));
                    }
                }
            }
        }
        Ok(true)
    }

    fn count_failure(&self, id: &TaskId, reply: &Reply, tally: &mut Tally) -> Result<()> {
        let (root, name) = (&self.space.root, self.file(&format!("{id}.json")));
        let failures = local::load::<u32>(root, &name).unwrap_or(0) + 1;
        let cause = match &reply.error {
            _ if reply.was_denied => format!(
                " {} refused it a tool; see `engines.arguments` in the settings.",
                self.client.engine
            ),
            Some(error) => format!(" The last one failed: {error}"),
            None => String::new(),
        };
        if failures < self.space.config.engines.attempts {
            (self.tell)(format!("{id}: not closed, so it gets another session.{cause}"));
            return local::save(root, &name, &failures);
        }
        let log = self.file(&format!("{id}.log"));
        self.park(
            id,
            &format!(
                "{} did not close it.{cause} See .piton/local/{log}",
                words::count(failures as usize, "session")
            ),
            tally,
        )?;
        local::save(root, &name, &0)
    }

    fn park(&self, id: &TaskId, why: &str, tally: &mut Tally) -> Result<()> {
        self.open()?.block(id, Needs::Owner, why)?;
        self.count_parked(id, why, tally);
        Ok(())
    }

    fn count_parked(&self, id: &TaskId, why: &str, tally: &mut Tally) {
        tally.parked += 1;
        (self.tell)(format!("{id}: parked: {}", words::clip(why, 500)));
    }
}
