//! Running gates, and recording what they showed.

pub(super) mod reds;
pub(crate) mod verify;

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
    id::GateId,
    intent::{Proof, Task},
    moments::Moment,
    scope::{Drift, Scope},
    terms,
    work::{self, Work},
};
use crate::{
    base::{Error, Result, blob, process::Finished, words},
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

pub(super) fn require_approval(plan: &Plan, command: &str) -> Result<Approved> {
    if let Some(approved) = plan.approved_commands()?.vouch_for(command) {
        return Ok(approved);
    }
    let id = &plan.id;
    let command = words::printable(command);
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
    plan: &Plan,
    label: &str,
    line: &str,
    place: executor::Place,
    seconds: Option<u64>,
    watcher: Watcher,
    start: fn(&Job) -> Result<T>,
) -> Result<(T, String)> {
    let command = require_approval(plan, line)?;
    let root = &plan.space.root;
    let name = format!("{}/logs/{}.log", home(&plan.id), label.replace(' ', "-"));
    // A run beside this one keeps its own file.
    let _ = std::fs::remove_file(local::prepare(root, &name)?);
    let job = Job {
        command: &command,
        place,
        timeout: Duration::from_secs(seconds.unwrap_or(plan.space.config.plans.gate_timeout)),
        log: Some(&local::open(root, &name)?),
        progress: &|took, line| watcher(label, took, line),
    };
    let result = start(&job);
    if matches!(place, executor::Place::Live(_)) {
        plan.present.forget();
    }
    Ok((result?, format!(".piton/local/{name}")))
}

/// For a command of the plan that is no gate.
pub(super) fn execute(
    plan: &Plan,
    label: &str,
    line: &str,
    place: executor::Place,
    seconds: Option<u64>,
    watcher: Watcher,
) -> Result<Finished> {
    with_job(plan, label, line, place, seconds, watcher, |job| job.run_plain()).map(|it| it.0)
}

/// Runs the gate `id`, and records nothing in the journal.
pub(super) fn trial(
    plan: &Plan,
    id: &GateId,
    place: executor::Place,
    watcher: Watcher,
) -> Result<Ran> {
    let gate = plan.gate(id)?;
    let label = match place {
        executor::Place::Live(_) => id.to_string(),
        executor::Place::Copy(_) => format!("{id} in a copy"),
    };
    let (run, log) =
        with_job(plan, &label, &gate.run, place, gate.timeout, watcher, |job| job.run())?;
    Ok(Ran { gates: vec![id.clone()], run, log, id: None })
}

/// `ids` in groups that share a command.
pub(super) fn by_command(plan: &Plan, ids: &[GateId]) -> Result<Vec<Vec<GateId>>> {
    let mut groups: BTreeMap<&str, Vec<GateId>> = BTreeMap::new();
    for id in ids {
        groups.entry(&plan.gate(id)?.run).or_default().push(id.clone());
    }
    groups.keys().try_for_each(|command| require_approval(plan, command).map(drop))?;
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort();
    Ok(groups)
}

/// Runs each distinct command once in the live tree, and records it for each of its gates.
pub(crate) fn run(
    plan: &mut Plan,
    ids: &[GateId],
    reuse: Reuse,
    watcher: Watcher,
) -> Result<Vec<Ran>> {
    plan.refuse_if_over()?;
    let mut runs = Vec::new();
    for gates in by_command(plan, ids)? {
        // Taken first, so that an edit during the run is not vouched for.
        let drafts =
            gates.iter().map(|id| draft(plan, id, Place::Live)).collect::<Result<Vec<_>>>()?;
        let line = &plan.gate(&gates[0])?.run;
        let known = if reuse == Reuse::Green { green_already(plan, line) } else { None };
        let mut ran = match known {
            Some(run) => Ran { gates: Vec::new(), run, log: String::new(), id: None },
            None => trial(plan, &gates[0], executor::Place::Live(&plan.space.root), watcher)?,
        };
        for draft in drafts {
            ran.id = Some(plan.record(Fact::Ran(completed(plan, draft, &ran)?))?);
        }
        if ran.outcome().is_red() {
            let tasks = gates.iter().flat_map(|id| tasks_of(plan, id));
            for task in tasks.filter(|task| plan.progress(&task.id).is_open()) {
                Moment::Red(&task.id).note(plan)?;
            }
        }
        runs.push(Ran { gates, ..ran });
    }
    Ok(runs)
}

/// A run can depend on more than files, such as a server. So it stands only for a while, and
/// only until the session runs a command that could change such things.
pub(super) fn green_already(plan: &Plan, command: &str) -> Option<checks::run::Run> {
    const A_WHILE: Duration = Duration::from_mins(30);
    let root = &plan.space.root;
    let session = plan.space.caller.session();
    let last_command = session.and_then(|id| Session::open(id).acts().last_with(Effect::Any));
    let since = last_command.into_iter().fold(SystemTime::now() - A_WHILE, SystemTime::max);
    let results = Results::load(root);
    if results.latest(command)?.outcome() != Outcome::Green {
        return None;
    }
    let uncommitted: Vec<_> = plan.present.tree().ok()?.dirty.keys().cloned().collect();
    results.still_true(root, command, since, &uncommitted)
}

/// Whether a task in progress has yet to see the gate `id` red.
pub(crate) fn wants_red(plan: &Plan, id: &GateId) -> bool {
    let proven_by_red = tasks_of(plan, id).filter(|task| task.proof == Proof::Red);
    let mut states = proven_by_red.filter_map(|task| plan.state().tasks.get(&task.id));
    states.any(|it| it.progress == Progress::Doing && !it.seen_red)
}

fn tasks_of<'p>(plan: &'p Plan, gate: &'p GateId) -> impl Iterator<Item = &'p Task> {
    plan.intent.tasks.iter().filter(move |task| task.gate.as_ref() == Some(gate))
}

/// A run's record, with the files as they are now and the outcome still open.
fn draft(plan: &Plan, id: &GateId, place: Place) -> Result<Run> {
    let gate = plan.gate(id)?;
    let root = plan.space.root.dir();
    let mut touched = BTreeSet::new();
    let mut code = BTreeMap::new();
    for task in tasks_of(plan, id).filter(|task| plan.progress(&task.id).is_open()) {
        if *plan.progress(&task.id) == Progress::Todo {
            touched.extend(Scope::of(plan, task, &BTreeSet::new())?.files);
            continue;
        }
        let work = Work::of(plan, task)?;
        let sources = work.scope.files.iter().filter(|path| !files::is_test(path));
        code.insert(task.id.clone(), Stamp::of(&blob::hash_all(root, sources)));
        touched.extend(work.scope.files);
    }
    if tasks_of(plan, id).any(|task| *plan.progress(&task.id) == Progress::Todo) {
        let head = plan.present.tree()?.head.clone();
        touched.extend(work::differing(plan, head)?);
    }
    let mut run = Run {
        gate: id.clone(),
        command: Stamp::of(&gate.run),
        place,
        outcome: Outcome::Broken,
        tests: None,
        milliseconds: 0,
        failed: Vec::new(),
        failure: None,
        probe: reds::take(root, &gate.run, &touched),
        code,
        refreshed: BTreeMap::new(),
        rests: BTreeMap::new(),
    };
    if terms::gate_is_approved(plan, id, gate) {
        add_stale_tasks(plan, &mut run)?;
    }
    Ok(run)
}

/// Those that a green `run` would make done again, with their changed files.
fn add_stale_tasks(plan: &Plan, run: &mut Run) -> Result<()> {
    for task in tasks_of(plan, &run.gate) {
        let Progress::Done { command: Some(command), vouched } = plan.progress(&task.id) else {
            continue;
        };
        let drift = Drift::of(plan, vouched)?;
        if *command != run.command || !drift.is_empty() {
            run.refreshed.insert(task.id.clone(), drift.files);
            run.rests.extend(drift.rest.map(|rest| (task.id.clone(), rest)));
        }
    }
    Ok(())
}

/// The draft `run`, with what `ran` showed.
fn completed(plan: &Plan, mut run: Run, ran: &Ran) -> Result<Run> {
    run.outcome = ran.outcome();
    run.tests = ran.run.tests.counts;
    run.milliseconds = ran.run.took.unwrap_or_default().as_millis().try_into().unwrap_or(u64::MAX);
    if run.outcome != Outcome::Green {
        run.refreshed.clear();
        run.rests.clear();
    }
    if run.outcome.is_red() {
        run.failed = Red::names(plan.space, &ran.run);
        run.failure = ran.failure_line().map(|it| words::clip(&plan.space.for_record(it), 160));
        reds::narrow(
            &mut run.probe,
            plan.space.root.dir(),
            &plan.gate(&run.gate)?.run,
            &run.failed,
        );
    } else {
        run.probe.clear();
    }
    Ok(run)
}

/// The outcome of the gate's last run in the live tree, unless its command has changed since.
pub(crate) fn last_outcome(plan: &Plan, id: &GateId) -> Option<Outcome> {
    let (outcome, command) = plan.state().gates.get(id)?.last.as_ref()?;
    (*command == Stamp::of(&plan.intent.gates.get(id)?.run)).then_some(*outcome)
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
