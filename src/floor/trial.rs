//! Runs the suites of what changed, and tells new failures from those that the session found.

use super::{
    Fault, Floor,
    discover::{self, Runner, Suite},
    runs::{Runs, has_new_failure, summary},
};
use crate::{
    base::{Result, scratch::Scratch, test_output::Outcome, words},
    host::Verdict,
    state::{event::Stamp, results::Run},
};

/// What the suites showed.
#[derive(Default)]
pub struct Trial {
    pub outcomes: Vec<Outcome>,
    pub faults: Vec<Fault>,
    /// A summary of each green run.
    pub green: Vec<String>,
    pub untrusted: Vec<Suite>,
}

impl Floor<'_> {
    pub(super) fn try_suites(&self, runs: &mut Runs, verdict: &mut Verdict) -> Result<Trial> {
        let (mut trial, mut copy) = (Trial::default(), None);
        if !self.space.config.stop.check {
            return Ok(trial);
        }
        let trust = self.space.trust()?;
        for suite in discover::suites(self.space, self.changed) {
            if !trust.allows(&suite.line()) {
                trial.untrusted.push(suite);
                continue;
            }
            let ran = match runs.line_for(&suite, self.changed) {
                Some(line) => runs.live(&suite, &line, &|_, _| {})?.map(|run| (line, run)),
                None => None,
            };
            let Some((line, run)) = ran.filter(|(_, run)| run.outcome != Outcome::TimedOut) else {
                trial.outcomes.push(Outcome::TimedOut);
                self.session.tell_once(verdict, self.too_slow(&suite));
                continue;
            };
            trial.outcomes.push(run.outcome);
            if run.outcome == Outcome::Green {
                self.session.save_for(&self.space.root, &self.memory_of(&line), &run)?;
                trial.green.push(summary(&line, &run));
            } else if run.outcome.is_red()
                && has_new_failure(&run, &self.before(runs, &suite, &line, &mut copy)?)
            {
                let keys = run.failures.iter().cloned().chain([line.clone()]).collect();
                trial.faults.push(Fault { keys, headline: summary(&line, &run), detail: run.tail });
                if suite.runner == Runner::Quality {
                    break;
                }
            } else if self.session.first_time(&format!("{} {line}", run.outcome)) {
                verdict.tell_person(without_fault(&line, &run));
            }
        }
        Ok(trial)
    }

    fn too_slow(&self, suite: &Suite) -> String {
        format!(
            "Piton: `{}` does not fit into {} s. Where it can, Piton runs only the tests of what \
             changed; `piton check` runs all.",
            suite.line(),
            self.space.config.stop.seconds
        )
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
}

/// For the person, on a run that is not green and that the agent is not to blame for.
fn without_fault(line: &str, run: &Run) -> String {
    match run.outcome {
        Outcome::NoTests => format!("Piton: `{line}` ran no tests, so nothing was checked."),
        Outcome::Broken => format!(
            "Piton cannot run `{line}`: {} Install what it needs, or set `stop.test`.",
            words::clip(&run.tail, 200)
        ),
        _ => format!("Piton: `{line}` is red, as it was before this session. No failure is new."),
    }
}
