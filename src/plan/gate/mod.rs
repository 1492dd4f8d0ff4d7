//! Running gates, and recording what they showed.

mod probe;
mod verify;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::Path,
    time::Duration,
};

pub(super) use probe::scripts;
pub use verify::Verified;

use super::{
    Plan,
    fact::{Fact, Place, Run},
    fold::Progress,
    home,
    id::{GateId, TaskId},
    intent::{Gate, Task},
};
use crate::{
    base::{
        Error, Result,
        blob::{self, Hashes},
        git::Git,
        process::{self, Finished},
        test_files,
        test_output::{self, Counts, Outcome},
        words,
    },
    host,
    state::{
        event::Stamp,
        local,
        results::{self, Results},
        tree::Tree,
    },
};

const TAIL_LINES: usize = 25;

/// Told now and then which gate runs, for how long, and its last line of output.
pub type Watcher<'w> = &'w dyn Fn(&str, Duration, &str);

/// One run of one command.
#[derive(Debug, Clone)]
pub struct Ran {
    /// The gates that share the command.
    pub gates: Vec<GateId>,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub took: Duration,
    pub tail: String,
    /// The whole output, from the project's root.
    pub log: String,
    /// The event of the last of `gates`. `None` for a run that was not recorded.
    pub id: Option<Stamp>,
}

impl Plan<'_> {
    pub(super) fn require_trust(&self, command: &str) -> Result<()> {
        if self.space.trust()?.allows(command) {
            return Ok(());
        }
        let (id, command) = (&self.id, words::printable(command));
        Err(Error::refused(format!(
            "the person has not approved this command in this repository: {command}"
        ))
        .help(format!(
            "run `piton plan propose {id}` and show them; they type `{}`",
            host::how_to_approve(id)
        )))
    }

    /// Every command of a plan starts here, and only if it is trusted.
    pub(super) fn execute(
        &self,
        label: &str,
        line: &str,
        dir: &Path,
        seconds: Option<u64>,
        watcher: Watcher,
    ) -> Result<(Finished, String)> {
        self.require_trust(line)?;
        let (root, name) =
            (&self.space.root, format!("{}/logs/{}.log", home(&self.id), label.replace(' ', "-")));
        // A run beside this one keeps its own file.
        let _ = std::fs::remove_file(local::prepare(root, &name)?);
        let log = local::open(root, &name)?;
        let mut command = process::shell(line);
        command.current_dir(dir);
        if dir != root.dir() {
            // Cargo goes by file times, and would later take what was built here for the live code.
            command.env("CARGO_TARGET_DIR", dir.join("target"));
        }
        let timeout = Duration::from_secs(seconds.unwrap_or(self.space.config.plans.gate_timeout));
        let finished =
            process::run(command, &log, timeout, &|took, line| watcher(label, took, line));
        Ok((finished.map_err(Error::io("run sh in", dir))?, format!(".piton/local/{name}")))
    }

    /// Runs the gate `id` in `dir`, and records nothing.
    pub(super) fn try_gate(&self, id: &GateId, dir: &Path, watcher: Watcher) -> Result<Ran> {
        let gate = self.gate(id)?;
        let label =
            if dir == self.space.root.dir() { id.to_string() } else { format!("{id} in a copy") };
        let root = &self.space.root;
        let tree = (dir == root.dir()).then(|| Tree::take(root)).flatten();
        let (finished, log) = self.execute(&label, &gate.run, dir, gate.timeout, watcher)?;
        // The stop check need not run the same command again.
        tree.map(|tree| Results::record(root, &gate.run, tree, &results::Run::of(&finished, dir)));
        let (outcome, tests) = test_output::judge(&finished);
        Ok(Ran {
            gates: vec![id.clone()],
            outcome,
            tests,
            took: finished.took,
            tail: finished.tail_from_failure(TAIL_LINES),
            log,
            id: None,
        })
    }

    /// `ids` in groups that share a command.
    pub(super) fn by_command(&self, ids: &[GateId]) -> Result<Vec<Vec<GateId>>> {
        let mut groups: BTreeMap<&str, Vec<GateId>> = BTreeMap::new();
        for id in ids {
            groups.entry(&self.gate(id)?.run).or_default().push(id.clone());
        }
        groups.keys().try_for_each(|command| self.require_trust(command))?;
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort();
        Ok(groups)
    }

    /// Runs each distinct command once in the live tree, and records it for each of its gates.
    pub fn run_gates(&mut self, ids: &[GateId], watcher: Watcher) -> Result<Vec<Ran>> {
        self.refuse_if_over()?;
        let mut runs = Vec::new();
        for gates in self.by_command(ids)? {
            // Taken first, so that an edit during the run is not vouched for.
            let drafts =
                gates.iter().map(|id| self.draft(id, Place::Live)).collect::<Result<Vec<_>>>()?;
            let mut ran = self.try_gate(&gates[0], self.space.root.dir(), watcher)?;
            for draft in drafts {
                ran.id = Some(self.record_run(draft, &ran)?);
            }
            runs.push(Ran { gates, ..ran });
        }
        Ok(runs)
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
            let sources = work.files().filter(|path| !test_files::is_test(path));
            code.insert(task.id.clone(), Stamp::of(&blob::hash_all(root, sources)));
            touched.extend(work.files().cloned());
        }
        if self.tasks_of(id).any(|task| *self.progress(&task.id) == Progress::Todo) {
            let head = Git::within(root).and_then(|git| git.head());
            touched.extend(self.differing(head.as_deref())?);
        }
        Ok(Run {
            gate: id.clone(),
            command: Stamp::of(&gate.run),
            place,
            outcome: Outcome::Broken,
            tests: None,
            milliseconds: 0,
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

    fn record_run(&mut self, mut run: Run, ran: &Ran) -> Result<Stamp> {
        (run.outcome, run.tests) = (ran.outcome, ran.tests);
        run.milliseconds = ran.took.as_millis().try_into().unwrap_or(u64::MAX);
        run.probe.retain(|_, _| ran.outcome.is_red());
        run.refreshed.retain(|_, _| ran.outcome == Outcome::Green);
        self.record(Fact::Ran(run))
    }

    /// The outcome of the gate's last run in the live tree, unless its command has changed since.
    pub fn last_outcome(&self, id: &GateId) -> Option<Outcome> {
        let (outcome, command) = self.state().gates.get(id)?.last.as_ref()?;
        (*command == Stamp::of(&self.intent.gates.get(id)?.run)).then_some(*outcome)
    }
}

impl Ran {
    /// One line: the gates, the outcome and the figures.
    pub fn summary(&self) -> String {
        let outcome = test_output::describe(self.outcome, self.tests, self.took);
        format!("Gate {} is {outcome}.", words::some_of(&self.gates, 4))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.tail.lines().collect();
        let shown = if self.outcome == Outcome::Green {
            &lines[lines.len().saturating_sub(3)..]
        } else {
            &lines[..]
        };
        shown.iter().try_for_each(|line| writeln!(f, "  | {line}"))?;
        write!(f, "{}", self.summary())?;
        if self.outcome == Outcome::Green {
            Ok(())
        } else {
            write!(f, " Full output: {}", self.log)
        }
    }
}
