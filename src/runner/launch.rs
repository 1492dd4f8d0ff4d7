//! One task's session: its prompt, its start, and the record of it.

use std::{
    fs::File,
    thread,
    time::{Duration, Instant, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Runner, session::Job};
use crate::{
    base::{Error, Result, fs, log, process, redact, shipped, words},
    host::{Access, Engine, Reply},
    mask::Masker,
    plan::{
        Plan,
        id::TaskId,
        intent::Task,
        spent::{self, Spent},
        task,
        view::{self, next},
        worktrees,
    },
    state::local,
};

/// A session under way.
pub(super) struct Live {
    pub task: Task,
    pub began: Instant,
    pub timeout: Duration,
    /// The dollars that it may spend.
    pub allowance: Option<f64>,
    log: File,
    /// The log's length when `doing` was read from it.
    seen: u64,
    doing: String,
}

/// Stands on the disk until the session is in the journal.
#[derive(Serialize, Deserialize)]
struct Unrecorded {
    engine: Engine,
    began: SystemTime,
}

impl Live {
    pub(super) fn printed(&self) -> String {
        process::tail_of(&self.log, process::KEPT_BYTES).unwrap_or_default()
    }

    /// What it is doing now.
    pub(super) fn line(&mut self, engine: Engine, masker: &Masker) -> String {
        let length = self.log.metadata().map_or(0, |it| it.len());
        if std::mem::replace(&mut self.seen, length) != length {
            let recent = process::tail_of(&self.log, 256 << 10).unwrap_or_default();
            if let Some(mut call) = engine.read(&recent).last_call {
                masker.mask_in_place(&mut call);
                self.doing = words::clip(&redact::secrets(&call), 100);
            }
        }
        format!("{} ({}): {}", self.task.id, words::span(self.began.elapsed()), self.doing)
    }
}

impl Runner<'_> {
    /// Starts the task. Returns its session, to be run on another thread.
    pub(super) fn launch(
        &self,
        task: Task,
        allowance: Option<f64>,
        time_left: Option<Duration>,
    ) -> Result<(Live, impl FnOnce() -> Result<Reply> + use<>)> {
        let mut plan = self.open()?;
        let id = &task.id;
        let root = &self.space.root;
        let context = task::start(&mut plan, id, &|_, _, _| {})?;
        // Only a worktree tells a task's changes from those that the user makes meanwhile.
        let dir = if self.jobs > 1 || self.commits || worktrees::of(&plan, id).is_some() {
            worktrees::start(&mut plan, id, &|_, _, _| {})?
        } else {
            root.dir().to_owned()
        };
        let prompt = self.prompt(&plan, &task, context)?;
        let client = self.client.clone();
        let config = &self.space.config;
        let model = if client.has_own_model() {
            None
        } else {
            config.models.for_effort(client.engine, task.effort.as_deref()).map(str::to_owned)
        };
        let timeout = Duration::from_secs(config.engines.task_minutes.saturating_mul(60))
            .min(time_left.unwrap_or(Duration::MAX));

        let path = local::prepare(root, &self.log_of(id))?;
        fs::remove(&path)?;
        let log = local::open(root, &self.log_of(id))?;
        // The client inherits the lock, so it lasts as long as the client does. On Windows it would
        // keep the client from writing, and there a client never outlasts its run.
        if cfg!(unix) {
            log::ok("lock a log", log.try_lock());
        }
        let reader = File::open(&path).map_err(Error::io("read", &path))?;
        let note = Unrecorded { engine: client.engine, began: SystemTime::now() };
        local::save(root, &self.note_of(id), &note)?;
        let named = model.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        self.screen.tell(format!("{id}: started on {}{named} in {}", client.engine, dir.display()));

        let session = move || {
            let job = Job {
                prompt: &prompt,
                dir: &dir,
                access: Access::AsConfigured,
                model: model.as_deref(),
                allowance,
                timeout,
                log: &log,
            };
            client.work(&job, &|_, _| {})
        };
        let began = Instant::now();
        let doing = "starting".to_owned();
        Ok((Live { task, began, timeout, allowance, log: reader, seen: 0, doing }, session))
    }

    /// `context` is what the task's own steps gave.
    fn prompt(&self, plan: &Plan, task: &Task, context: String) -> Result<String> {
        let guide = shipped::find(shipped::GUIDES, "worker");
        let mut parts = Vec::from_iter(guide.map(|it| it.body().trim().to_owned()));
        parts.extend(view::task::assignment(plan, task, &(self.knowledge)(plan, task)?)?);
        parts.extend([
            context,
            view::task::closing_terms(plan, task),
            next::in_task(plan, task).to_string(),
        ]);
        parts.push(format!("Close it with:\n  {}", next::done_command(plan, task, &[])));
        parts.retain(|part| !part.is_empty());
        Ok(parts.join("\n\n"))
    }

    pub(super) fn log_of(&self, id: &TaskId) -> String {
        self.file(&format!("{id}.log"))
    }

    fn note_of(&self, id: &TaskId) -> String {
        self.file(&format!("{id}.session.json"))
    }

    pub(super) fn forget_session(&self, id: &TaskId) {
        log::ok("forget a session", fs::remove(&local::path(&self.space.root, &self.note_of(id))));
    }

    pub(super) fn record_session(&self, id: &TaskId, engine: Engine, spent: Spent) -> Result<()> {
        // First, so that no money is ever counted twice.
        self.forget_session(id);
        spent::note_session(&mut self.open()?, id, engine.name(), spent)
    }

    /// Sees out a session whose run was killed, and records it from its log.
    pub(super) fn record_orphan(&self, id: &TaskId) -> Result<()> {
        let root = &self.space.root;
        let Some(note) = local::load::<Unrecorded>(root, &self.note_of(id)) else { return Ok(()) };
        let log = local::open(root, &self.log_of(id))?;
        // Its client was given a second to end.
        for _ in 0..50 {
            if log.try_lock().is_ok() {
                break;
            }
            thread::sleep(Duration::from_millis(100));
        }
        let last_word = log.metadata().and_then(|it| it.modified()).unwrap_or(note.began);
        let took = last_word.duration_since(note.began).unwrap_or_default();
        let printed = process::tail_of(&log, process::KEPT_BYTES).unwrap_or_default();
        let reply = note.engine.read(&printed);
        self.record_session(id, note.engine, Spent::new(took, reply.dollars, reply.tokens))
    }
}
