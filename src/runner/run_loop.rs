//! The loop of one run: start what may start, watch, and act on each session's end.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use super::{
    Runner,
    launch::Live,
    limit::Pause,
    order::{due, overlap},
    summary::{Stop, Summary},
};
use crate::{
    base::{Error, Result, process::interrupt, words},
    host::{Reply, Trouble},
    mask::Masker,
    plan::{id::TaskId, intent::Task, spent::Spent},
};

const TICK: Duration = Duration::from_millis(250);
const WHILE_AT_WORK: Duration = Duration::from_secs(30);
const WHILE_WAITING: Duration = Duration::from_mins(5);

type Ended = (TaskId, Result<Reply>);

pub(super) struct RunLoop<'a> {
    runner: &'a Runner<'a>,
    began: Instant,
    running: BTreeMap<TaskId, Live>,
    taken: BTreeSet<TaskId>,
    /// Those whose client has failed once in the middle of a session.
    forgiven: BTreeSet<TaskId>,
    pause: Pause,
    /// The allowances of the sessions that ended without saying what they had cost.
    unaccounted: f64,
    summary: Summary,
    sender: Sender<Ended>,
    ended: Receiver<Ended>,
}

impl<'a> RunLoop<'a> {
    pub(super) fn new(runner: &'a Runner<'a>) -> Self {
        let (sender, ended) = mpsc::channel();
        Self {
            runner,
            began: Instant::now(),
            running: BTreeMap::new(),
            taken: BTreeSet::new(),
            forgiven: BTreeSet::new(),
            pause: Pause::default(),
            unaccounted: 0.0,
            summary: Summary::default(),
            sender,
            ended,
        }
    }

    /// Once there is a cause to stop, nothing starts, and the sessions under way are seen out.
    pub(super) fn work(mut self) -> Summary {
        let mut last = self.runner.recover(&mut self.summary).map(ControlFlow::Continue);
        loop {
            if interrupt::is_pending() {
                self.summary.stop = Some(Stop::Interrupted);
            }
            match last {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => break,
                Err(error) => self.stop(Stop::Fault(error)),
            }
            last = self.step();
        }
        self.runner.screen.show(Vec::new(), Duration::ZERO);
        Summary { took: self.began.elapsed(), ..self.summary }
    }

    fn stop(&mut self, cause: Stop) {
        self.summary.stop.get_or_insert(cause);
    }

    /// Breaks when there is nothing more to do.
    fn step(&mut self) -> Result<ControlFlow<()>> {
        // First, since one of them may have met a limit.
        if let Ok(ended) = self.ended.try_recv() {
            return self.conclude(ended).map(ControlFlow::Continue);
        }
        match self.next()? {
            Some(task) => self.take(task)?,
            None if self.running.is_empty() => return Ok(ControlFlow::Break(())),
            None => self.watch()?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn next(&self) -> Result<Option<Task>> {
        if self.summary.stop.is_some() || self.running.len() >= self.runner.jobs {
            return Ok(None);
        }
        let has_room = self.runner.caps.tasks.is_none_or(|most| self.taken.len() < most);
        let is_free = |task: &&Task| {
            (has_room || self.taken.contains(&task.id))
                && self.running.values().all(|it| it.task.id != task.id && !overlap(&it.task, task))
        };
        Ok(due(&self.runner.open()?).find(is_free).cloned())
    }

    fn take(&mut self, task: Task) -> Result<()> {
        let runner = self.runner;
        let caps = &self.runner.caps;
        let time_left = caps.time.map(|it| it.saturating_sub(self.began.elapsed()));
        if let Some(cap) = caps.reached(self.began.elapsed(), self.summary.spent, self.unaccounted)
        {
            self.stop(Stop::Cap(cap));
            return Ok(());
        }
        if let Some(wait) = self.pause.left() {
            if time_left.is_some_and(|left| left <= wait) {
                self.stop(Stop::Cap("The limit outlasts the time that is left".into()));
                return Ok(());
            }
            return self.watch();
        }
        let promised = self.running.values().filter_map(|it| it.allowance).sum::<f64>();
        let places = runner.jobs - self.running.len();
        let allowance = caps.share(self.summary.spent, promised + self.unaccounted, places);
        if allowance.is_some_and(|it| it <= 0.0) {
            return self.watch();
        }
        self.taken.insert(task.id.clone());
        if runner.needs_no_session(&task, &mut self.summary)? {
            return Ok(());
        }
        let (live, session) = runner.launch(task, allowance, time_left)?;
        let sender = self.sender.clone();
        let id = live.task.id.clone();
        self.running.insert(id.clone(), live);
        // If this process ends first, the session's process group ends with it.
        thread::spawn(move || sender.send((id, session())).is_ok());
        Ok(())
    }

    /// Until a session or the pause ends.
    fn watch(&mut self) -> Result<()> {
        let engine = self.runner.client.engine;
        let was_paused = self.pause.left().is_some();
        let masker = Masker::of(&self.runner.space.root);
        loop {
            let mut lines: Vec<_> =
                self.running.values_mut().map(|live| live.line(engine, &masker)).collect();
            if let Some(wait) = self.pause.left()
                && self.summary.stop.is_none()
            {
                lines.push(format!("Waiting for {engine}: {} left", words::span(wait)));
            }
            let every = if self.running.is_empty() { WHILE_WAITING } else { WHILE_AT_WORK };
            self.runner.screen.show(lines, every);
            if let Ok(ended) = self.ended.recv_timeout(TICK) {
                return self.conclude(ended);
            }
            let is_idle = self.running.is_empty() && (!was_paused || interrupt::is_pending());
            if is_idle || was_paused && self.pause.left().is_none() {
                return Ok(());
            }
        }
    }

    fn conclude(&mut self, (id, reply): Ended) -> Result<()> {
        let runner = self.runner;
        let live = self.running.remove(&id).expect("it was started");
        let reply = match reply {
            Err(_) if interrupt::is_pending() => runner.client.engine.read(&live.printed()),
            reply => reply.inspect_err(|_| runner.forget_session(&id))?,
        };
        let spent = Spent::new(live.began.elapsed(), reply.dollars, reply.tokens);
        self.summary.sessions += 1;
        self.summary.spent = self.summary.spent + spent;
        if reply.dollars.is_none() && reply.last_call.is_some() {
            self.unaccounted += live.allowance.unwrap_or_default();
        }
        runner.screen.tell(format!("{id}: the session ended ({spent})"));
        runner.record_session(&id, runner.client.engine, spent)?;
        if interrupt::is_pending() {
            return Ok(());
        }
        let is_excused = self.heed(&reply, &live);
        if runner.settle(&id, &mut self.summary)? || is_excused {
            return Ok(());
        }
        runner.count_failure(&id, &reply, &mut self.summary)
    }

    /// Waits or stops if the session failed for a cause outside its task. Returns whether it did.
    fn heed(&mut self, reply: &Reply, live: &Live) -> bool {
        let runner = self.runner;
        let engine = self.runner.client.engine;
        if reply.last_call.is_some() {
            self.pause.note_progress();
        }
        let Some(error) = &reply.error else { return false };
        let fault = match reply.trouble {
            Some(Trouble::Limit(end)) => match self.pause.begin(end) {
                Some(until) => {
                    runner.screen.tell(format!("{engine} is at a limit: {error}"));
                    runner.screen.tell(format!("No session starts {until}."));
                    return true;
                }
                None => {
                    Error::refused(format!("{engine} has been at a limit for too long: {error}"))
                }
            },
            Some(Trouble::AllowanceSpent) if live.allowance.is_some() => {
                self.stop(Stop::Cap("A session has spent its share of --max-dollars".into()));
                return true;
            }
            _ if runner.caps.time.is_some_and(|most| self.began.elapsed() >= most) => return true,
            _ => match runner.client.fault(reply) {
                Some(fault) => fault,
                None if reply.last_call.is_some() => return self.forgive(live, error),
                None => Error::unusable(format!("{engine} failed before it did any work: {error}"))
                    .help(format!("see .piton/local/{}", runner.log_of(&live.task.id))),
            },
        };
        self.stop(Stop::Fault(fault));
        true
    }

    /// The next session tells whether it is the task or the engine that is at fault.
    fn forgive(&mut self, live: &Live, error: &str) -> bool {
        let id = &live.task.id;
        let is_forgiven = live.began.elapsed() < live.timeout && self.forgiven.insert(id.clone());
        if is_forgiven {
            self.runner
                .screen
                .tell(format!("{id}: the client failed, which costs no attempt: {error}"));
        }
        is_forgiven
    }
}
