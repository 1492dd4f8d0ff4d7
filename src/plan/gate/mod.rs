//! Running gates, and recording what they showed.

mod probe;
mod verify;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    time::{Duration, SystemTime},
};

pub(crate) use verify::Verified;

use super::{
    Plan,
    fact::{Fact, Place, Run},
    fold::{Progress, Red},
    home,
    id::{GateId, TaskId},
    intent::{Gate, Proof, Task},
    work::Moment,
};
use crate::{
    base::{
        Error, Result,
        blob::{self, Hashes},
        git::Git,
        process::Finished,
        words,
    },
    checks::{
        self,
        executor::{self, Job},
        results::Results,
    },
    ecosystem::{files, outcome::Outcome},
    host,
    state::{acts::Effect, approved::Approved, event::Stamp, local, session::Session},
};

/// Told now and then which gate runs, for how long, and its last line of output.
pub(crate) type Watcher<'w> = &'w dyn Fn(&str, Duration, &str);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    /// Someone has asked for just this run.
    Never,
    /// A green run on the project as it is now stands.
    Green,
}

/// One run of one command.
#[derive(Debug, Clone)]
pub(crate) struct Ran {
    /// The gates that share the command.
    pub gates: Vec<GateId>,
    pub run: checks::run::Run,
    /// The whole output, from the project's root.
    pub log: String,
    /// The event of the last of `gates`. `None` for a run that was not recorded.
    pub id: Option<Stamp>,
}

impl Plan<'_> {
    pub(super) fn require_approval(&self, command: &str) -> Result<Approved> {
        if let Some(approved) = self.approved_commands()?.vouch_for(command) {
            return Ok(approved);
        }
        let (id, command) = (&self.id, words::printable(command));
        Err(Error::refused(format!(
            "the user has not approved this command in this repository: {command}"
        ))
        .help(format!(
            "run `piton plan propose {id}` and show them; they type `{}`",
            host::how_to_approve(id)
        )))
    }

    /// Hands `start` the job for `line`, if that is approved. Also returns where its output is.
    fn with_job<T>(
        &self,
        label: &str,
        line: &str,
        place: executor::Place,
        seconds: Option<u64>,
        watcher: Watcher,
        start: fn(&Job) -> Result<T>,
    ) -> Result<(T, String)> {
        let (command, root) = (self.require_approval(line)?, &self.space.root);
        let name = format!("{}/logs/{}.log", home(&self.id), label.replace(' ', "-"));
        // A run beside this one keeps its own file.
        let _ = std::fs::remove_file(local::prepare(root, &name)?);
        let job = Job {
            command: &command,
            place,
            timeout: Duration::from_secs(seconds.unwrap_or(self.space.config.plans.gate_timeout)),
            log: Some(&local::open(root, &name)?),
            progress: &|took, line| watcher(label, took, line),
        };
        Ok((start(&job)?, format!(".piton/local/{name}")))
    }

    /// For a command of the plan that is no gate.
    pub(super) fn execute(
        &self,
        label: &str,
        line: &str,
        place: executor::Place,
        seconds: Option<u64>,
        watcher: Watcher,
    ) -> Result<Finished> {
        self.with_job(label, line, place, seconds, watcher, |job| job.run_plain()).map(|it| it.0)
    }

    /// Runs the gate `id`, and records nothing in the journal.
    pub(super) fn try_gate(
        &self,
        id: &GateId,
        place: executor::Place,
        watcher: Watcher,
    ) -> Result<Ran> {
        let gate = self.gate(id)?;
        let label = match place {
            executor::Place::Live(_) => id.to_string(),
            executor::Place::Copy(_) => format!("{id} in a copy"),
        };
        let (run, log) =
            self.with_job(&label, &gate.run, place, gate.timeout, watcher, |job| job.run())?;
        Ok(Ran { gates: vec![id.clone()], run, log, id: None })
    }

    /// `ids` in groups that share a command.
    pub(super) fn by_command(&self, ids: &[GateId]) -> Result<Vec<Vec<GateId>>> {
        let mut groups: BTreeMap<&str, Vec<GateId>> = BTreeMap::new();
        for id in ids {
            groups.entry(&self.gate(id)?.run).or_default().push(id.clone());
        }
        groups.keys().try_for_each(|command| self.require_approval(command).map(drop))?;
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        Ok(groups)
    }

    /// Runs each distinct command once in the live tree, and records it for each of its gates.
    pub(crate) fn run_gates(
        &mut self,
        ids: &[GateId],
        reuse: Reuse,
        watcher: Watcher,
    ) -> Result<Vec<Ran>> {
        self.refuse_if_over()?;
        let mut runs = Vec::new();
        for gates in self.by_command(ids)? {
            // Taken first, so that an edit during the run is not vouched for.
            let drafts =
                gates.iter().map(|id| self.draft(id, Place::Live)).collect::<Result<Vec<_>>>()?;
            let line = &self.gate(&gates[0])?.run;
            let mut ran = match (reuse == Reuse::Green).then(|| self.green_already(line)).flatten()
            {
                Some(run) => Ran { gates: Vec::new(), run, log: String::new(), id: None },
                None => {
                    self.try_gate(&gates[0], executor::Place::Live(&self.space.root), watcher)?
                }
            };
            for draft in drafts {
                ran.id = Some(self.record(Fact::Ran(self.completed(draft, &ran)?))?);
            }
            let open = gates
                .iter()
                .flat_map(|id| self.tasks_of(id))
                .filter(|it| self.progress(&it.id).is_open());
            open.filter(|_| ran.outcome().is_red())
                .try_for_each(|task| self.note_moment(Moment::Red(&task.id)))?;
            runs.push(Ran { gates, ..ran });
        }
        Ok(runs)
    }

    /// A run can depend on more than files, such as a server. So it stands only for a while, and
    /// only until the session runs a command that could change such things.
    pub(super) fn green_already(&self, command: &str) -> Option<checks::run::Run> {
        const A_WHILE: Duration = Duration::from_mins(30);
        let (root, session) = (&self.space.root, self.space.caller.session());
        let last_command = session.and_then(|id| Session::open(id).acts().last_with(Effect::Any));
        let since = last_command.into_iter().fold(SystemTime::now() - A_WHILE, SystemTime::max);
        Results::load(root)
            .still_true(root, command, since, &[])
            .filter(|run| run.outcome() == Outcome::Green)
    }

    /// Whether a task in progress has yet to see the gate `id` red.
    pub(crate) fn wants_red(&self, id: &GateId) -> bool {
        let proven_by_red = self.tasks_of(id).filter(|task| task.proof == Proof::Red);
        let mut states = proven_by_red.filter_map(|task| self.state().tasks.get(&task.id));
        states.any(|it| it.progress == Progress::Doing && !it.seen_red)
    }

    fn tasks_of<'p>(&'p self, gate: &'p GateId) -> impl Iterator<Item = &'p Task> {
        self.intent.tasks.iter().filter(move |task| task.gate.as_ref() == Some(gate))
    }

    /// A run's record, with the files as they are now and the outcome still open.
    fn draft(&self, id: &GateId, place: Place) -> Result<Run> {
        let (gate, root) = (self.gate(id)?, self.space.root.dir());
        let (mut touched, mut code) = (BTreeSet::new(), BTreeMap::new());
        for task in self.tasks_of(id).filter(|task| self.progress(&task.id).is_open()) {
            if *self.progress(&task.id) == Progress::Todo {
                touched.extend(self.declared(task)?);
                continue;
            }
            let work = self.work(task)?;
            let sources = work.files().filter(|path| !files::is_test(path));
            code.insert(task.id.clone(), Stamp::of(&blob::hash_all(root, sources)));
            touched.extend(work.files().cloned());
        }
        if self.tasks_of(id).any(|task| *self.progress(&task.id) == Progress::Todo) {
            let head = Git::within(root).and_then(|git| git.head());
            touched.extend(self.differing(head)?);
        }
        Ok(Run {
            gate: id.clone(),
            command: Stamp::of(&gate.run),
            place,
            outcome: Outcome::Broken,
            tests: None,
            milliseconds: 0,
            failed: Vec::new(),
            failure: None,
            probe: probe::take(root, &gate.run, &touched),
            code,
            refreshed: self.refreshable(id, gate),
        })
    }

    /// The stale tasks that a green run of this gate would make done again, with their changed
    /// files.
    fn refreshable(&self, id: &GateId, gate: &Gate) -> BTreeMap<TaskId, Hashes> {
        let command = Stamp::of(&gate.run);
        let stale = |task: &Task| {
            let Progress::Done { command: Some(then), files } = self.progress(&task.id) else {
                return None;
            };
            let drifted = self.drifted(files);
            (*then != command || !drifted.is_empty()).then(|| (task.id.clone(), drifted))
        };
        if self.gate_is_approved(id, gate) {
            self.tasks_of(id).filter_map(stale).collect()
        } else {
            BTreeMap::new()
        }
    }

    /// The draft `run`, with what `ran` showed.
    fn completed(&self, mut run: Run, ran: &Ran) -> Result<Run> {
        (run.outcome, run.tests) = (ran.outcome(), ran.run.tests.counts);
        run.milliseconds =
            ran.run.took.unwrap_or_default().as_millis().try_into().unwrap_or(u64::MAX);
        run.refreshed.retain(|_, _| run.outcome == Outcome::Green);
        if run.outcome.is_red() {
            run.failed = Red::names(self.space, &ran.run);
            run.failure = ran.failure_line().map(|it| words::clip(&self.space.for_record(it), 160));
            probe::narrow(
                &mut run.probe,
                self.space.root.dir(),
                &self.gate(&run.gate)?.run,
                &run.failed,
            );
        } else {
            run.probe.clear();
        }
        Ok(run)
    }

    /// The outcome of the gate's last run in the live tree, unless its command has changed since.
    pub(crate) fn last_outcome(&self, id: &GateId) -> Option<Outcome> {
        let (outcome, command) = self.state().gates.get(id)?.last.as_ref()?;
        (*command == Stamp::of(&self.intent.gates.get(id)?.run)).then_some(*outcome)
    }
}

impl Ran {
    pub(crate) fn outcome(&self) -> Outcome {
        self.run.outcome()
    }

    /// The runner's first message, or else the first line of the output that tells of a failure.
    fn failure_line(&self) -> Option<&str> {
        let messages = self.run.tests.failures.values().map(|it| it.message.trim());
        let tells = |line: &&str| {
            ["fail", "error", "assert", "expect"].iter().any(|it| line.to_lowercase().contains(it))
        };
        messages.filter(|it| !it.is_empty()).chain(self.run.tail.lines().filter(tells)).next()
    }

    /// For a red that was wanted: why each test failed is enough, where the runner says that.
    pub(crate) fn in_short(&self) -> String {
        let failed = self.run.failed_tests(|_| true);
        let lacks_cause = self.run.tests.failures.values().any(|it| it.message.is_empty());
        if failed.is_empty() || lacks_cause || !self.outcome().is_red() {
            return self.to_string();
        }
        format!("  | {}\n{} Full output: {}", failed.join("\n  | "), self.summary(), self.log)
    }

    /// One line: the gates, the outcome and the figures.
    pub(crate) fn summary(&self) -> String {
        format!("Gate {} is {}.", words::some_of(&self.gates, 4), self.run.describe())
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.run.tail.lines().collect();
        let shown = if self.outcome() == Outcome::Green {
            &lines[lines.len().saturating_sub(3)..]
        } else {
            &lines[..]
        };
        shown.iter().try_for_each(|line| writeln!(f, "  | {line}"))?;
        write!(f, "{}", self.summary())?;
        if self.outcome() == Outcome::Green {
            Ok(())
        } else {
            write!(f, " Full output: {}", self.log)
        }
    }
}
