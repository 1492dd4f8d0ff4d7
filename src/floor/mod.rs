//! The verification floor: what must hold before a session that changed code may stop.

pub mod advice;
pub mod check;
pub mod discover;
mod narrow;
mod runs;
mod weakening;

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    base::{RelPath, Result, language, relations, scratch::Scratch, test_output::Outcome, words},
    host::Verdict,
    state::{
        Workspace,
        baseline::Baseline,
        event::Stamp,
        history,
        results::{Run, Standing},
        session::{Act, Session},
        tree::Tree,
    },
};
use discover::{Runner, Suite};
use runs::{Runs, summary};

const MEMORY: &str = "floor";
/// A suite and its baseline must both fit into the time that hosts give the hook.
const MOST_SECONDS: u64 = 240;

pub struct Floor<'a> {
    pub space: &'a Workspace,
    pub session: &'a Session,
    pub baseline: &'a Baseline,
    /// All that the session has changed.
    pub changed: &'a [RelPath],
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Memory {
    /// Since the last stop that found nothing wrong.
    blocks: u32,
    /// What was still wrong when the blocks ran out.
    conceded: BTreeSet<String>,
}

/// Something that sends the agent back.
struct Fault {
    /// What tells it from other faults.
    keys: BTreeSet<String>,
    headline: String,
    detail: String,
}

/// What the suites showed.
#[derive(Default)]
struct Trial {
    faults: Vec<Fault>,
    green: Vec<String>,
    untrusted: Vec<Suite>,
    is_red: bool,
    is_incomplete: bool,
}

impl Floor<'_> {
    pub fn at_stop(&self, now: Tree, verdict: &mut Verdict) -> Result<()> {
        let (root, on) = (&self.space.root, &self.space.config.stop);
        let last_command =
            self.session.acts().into_iter().rfind(|(_, act)| matches!(act, Act::Ran(_)));
        let mut runs = Runs::new(
            self.space,
            now,
            Duration::from_secs(on.seconds.min(MOST_SECONDS)),
            last_command.map_or_else(Default::default, |it| it.0),
        );
        let mut trial = self.try_suites(&mut runs, verdict)?;
        let effect = weakening::effect(root, self.baseline, self.changed);
        let is_weakened = on.weakened && !effect.losses.is_empty();
        if is_weakened {
            let losses = words::some_of(&effect.losses, 5);
            self.tell_once(
                verdict,
                format!(
                    "Piton: the tests demand less than before, so this is not green: {losses}."
                ),
            );
        }
        if !effect.adds_assertions {
            trial.faults.extend(untested(self.space, self.baseline, self.changed));
        }
        let standing = match () {
            () if trial.is_red => Standing::Red,
            () if is_weakened || trial.is_incomplete || !trial.faults.is_empty() => {
                Standing::Unproven
            }
            () => Standing::Green,
        };
        if standing != Standing::Green || !trial.green.is_empty() {
            standing.save(root, &runs.tree);
        }
        self.send_back(&trial.faults, verdict)?;
        self.hand_over(&trial.untrusted, verdict)?;
        if standing == Standing::Green && !trial.green.is_empty() {
            verdict.tell_person(format!("Piton ✓ {}.", trial.green.join("; ")));
            self.advise(verdict)?;
        }
        Ok(())
    }

    fn tell_once(&self, verdict: &mut Verdict, notice: String) {
        if self.session.first_time(&notice) {
            verdict.tell_person(notice);
        }
    }

    fn try_suites(&self, runs: &mut Runs, verdict: &mut Verdict) -> Result<Trial> {
        let (trust, seconds) = (self.space.trust()?, self.space.config.stop.seconds);
        let (mut trial, mut copy) = (Trial::default(), None);
        let suites = if self.space.config.stop.check {
            discover::suites(self.space, self.changed)
        } else {
            Vec::new()
        };
        for suite in suites {
            let whole = suite.line();
            if !trust.allows(&whole) {
                trial.is_incomplete = true;
                trial.untrusted.push(suite);
                continue;
            }
            let fault_key = format!("cannot run {whole}");
            let line = runs.line_for(&suite, self.changed);
            let run = line
                .as_ref()
                .map(|line| runs.live(&suite, line, &|_, _| {}))
                .transpose()?
                .flatten();
            let (line, outcome) = (
                line.unwrap_or_else(|| whole.clone()),
                run.as_ref().map_or(Outcome::TimedOut, |it| it.outcome),
            );
            trial.is_incomplete |= outcome != Outcome::Green;
            match (outcome, run) {
                (Outcome::Green, Some(run)) => {
                    self.session.save_for(&self.space.root, &self.memory_of(&line), &run)?;
                    trial.green.push(summary(&line, &run));
                }
                (Outcome::Red | Outcome::WeakRed, Some(run)) => {
                    trial.is_red = true;
                    if runs::has_new_failure(&run, &self.before(runs, &suite, &line, &mut copy)?) {
                        let keys = run.failures.iter().cloned().chain([line.clone()]).collect();
                        trial.faults.push(Fault { keys, headline: summary(&line, &run), detail: run.tail });
                        if suite.runner == Runner::Quality {
                            break;
                        }
                    } else {
                        self.tell_once(verdict, format!("Piton: `{line}` is red, as it was before this session. No failure is new."));
                    }
                }
                (Outcome::NoTests, _) => self.tell_once(verdict, format!("Piton: `{line}` ran no tests, so nothing was checked.")),
                (Outcome::Broken, Some(run)) if self.session.first_time(&fault_key) => verdict.tell_person(format!(
                    "Piton cannot run `{line}`: {} Install what it needs, or set `stop.test`.",
                    words::clip(&run.tail, 200)
                )),
                (Outcome::Broken, _) => {}
                _ => self.tell_once(verdict, format!(
                    "Piton: `{whole}` does not fit into {seconds} s. Where it can, Piton runs only the tests of what changed; `piton check` runs all."
                )),
            }
        }
        Ok(trial)
    }

    fn memory_of(&self, line: &str) -> String {
        format!("{line} since {}", Stamp::of(&self.baseline.tree))
    }

    /// How `line` last came out without a new failure. At first that is a run on the baseline.
    fn before(
        &self,
        runs: &Runs,
        suite: &Suite,
        line: &str,
        copy: &mut Option<Scratch>,
    ) -> Result<Run> {
        let (root, name) = (&self.space.root, self.memory_of(line));
        if let Some(run) = self.session.load_for(root, &name) {
            return Ok(run);
        }
        let run = match runs.known(line, &self.baseline.tree) {
            Some(run) => run,
            None => {
                let scratch = copy
                    .take()
                    .map_or_else(|| self.baseline.restore_copy(root, self.changed), Ok)?;
                runs.execute(suite, line, &copy.insert(scratch).dir, &|_, _| {})?
            }
        };
        self.session.save_for(root, &name, &run)?;
        Ok(run)
    }

    fn send_back(&self, faults: &[Fault], verdict: &mut Verdict) -> Result<()> {
        let (root, most) = (&self.space.root, self.space.config.stop.blocks);
        let mut memory: Memory = self.session.load_for(root, MEMORY).unwrap_or_default();
        let keys: BTreeSet<_> =
            faults.iter().flat_map(|fault| fault.keys.iter().cloned()).collect();
        if faults.is_empty() {
            memory = Memory::default();
        } else if memory.blocks < most && !keys.is_subset(&memory.conceded) {
            memory.blocks += 1;
            // Saved first: a count that cannot be kept would send the agent back for ever.
            self.session.save_for(root, MEMORY, &memory)?;
            let described = faults
                .iter()
                .map(|it| format!("{}.\n{}", it.headline, it.detail))
                .collect::<Vec<_>>();
            verdict.deny(format!(
                "Piton: {}\n\nMend the cause, and weaken no test. If it cannot be mended, say so plainly. ({} of {most})",
                described.join("\n\n"),
                memory.blocks
            ));
        } else {
            let headlines: Vec<_> = faults.iter().map(|it| it.headline.as_str()).collect();
            verdict.tell_person(format!(
                "Piton ✗ still red, and the work is not done: {}.",
                headlines.join("; ")
            ));
            memory.blocks = 0;
            memory.conceded.extend(keys);
        }
        self.session.save_for(root, MEMORY, &memory)
    }

    /// Asks the agent, once, to run in its own shell what Piton may not.
    fn hand_over(&self, suites: &[Suite], verdict: &mut Verdict) -> Result<()> {
        let acts = self.session.acts();
        let since_edit = || {
            acts.iter().rev().take_while(|(_, act)| !matches!(act, Act::Edited(_) | Act::Prompted))
        };
        let was_run = |suite: &&Suite| {
            since_edit().any(|(_, act)| matches!(act, Act::Ran(it) if it.contains(suite.command())))
        };
        let is_first = |kind: &str, line: &String| {
            self.session.first_time(&format!("{kind} {} {line}", self.space.root.dir().display()))
        };
        let unasked: Vec<_> =
            suites.iter().map(Suite::line).filter(|line| is_first("untrusted", line)).collect();
        if !unasked.is_empty() {
            verdict.tell_person(self.space.trust()?.ask(&unasked));
        }
        let due = suites
            .iter()
            .filter(|it| !was_run(it))
            .map(Suite::line)
            .filter(|line| is_first("handed", line));
        let due: Vec<_> = due.map(|line| format!("\n  {}", words::printable(&line))).collect();
        if !due.is_empty() {
            verdict.deny(format!(
                "Piton: you changed code. Before you stop, run this in {}, and mend what your change broke:{}",
                self.space.root.dir().display(),
                due.concat()
            ));
        }
        Ok(())
    }
}

/// The regression gate, and the ratchet.
fn untested(space: &Workspace, baseline: &Baseline, changed: &[RelPath]) -> Vec<Fault> {
    let (root, on) = (&space.root, &space.config.stop);
    let sources: Vec<_> = changed
        .iter()
        .filter(|it| language::is_behaviour(it) && it.under(root.dir()).is_file())
        .collect();
    let head = baseline.tree.head.as_deref().filter(|_| on.regression && !sources.is_empty());
    let fixed = history::most_fixed(root, head);
    let fault = |file: &RelPath| {
        let why = match fixed.iter().find(|it| it.file == *file && it.is_fragile()) {
            Some(it) => format!("{} of its last {} commits were fixes", it.fixes, it.commits),
            None => on.ratchet.then(|| "`stop.ratchet` is on".to_owned())?,
        };
        relations::tests_of(root.dir(), file).is_empty().then(|| Fault {
                keys: [format!("untested {file}")].into(),
                headline: format!("{file} needs a test: {why}"),
                detail: "Write one that fails without your change. A test without an assertion does not count.".into(),
            })
    };
    sources.into_iter().filter_map(fault).take(5).collect()
}
