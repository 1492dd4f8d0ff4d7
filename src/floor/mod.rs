//! The verification floor: what must hold before a session that changed code may stop.

pub mod advice;
pub mod check;
mod demands;
pub mod discover;
mod narrow;
mod reply;
mod runs;
mod trial;
mod weakening;

use std::{collections::BTreeSet, time::Duration};

use crate::{
    base::{RelPath, Result, words},
    host::Verdict,
    state::{
        Workspace,
        baseline::Baseline,
        results::Standing,
        session::{Act, Session},
        tree::Tree,
    },
};
use demands::Demands;
use runs::Runs;

/// A suite and its baseline must both fit into the time that hosts give the hook.
const MOST_SECONDS: u64 = 240;

pub struct Floor<'a> {
    pub space: &'a Workspace,
    pub session: &'a Session,
    pub baseline: &'a Baseline,
    /// All that the session has changed.
    pub changed: &'a [RelPath],
}

/// Something that sends the agent back.
struct Fault {
    /// What tells it from other faults.
    keys: BTreeSet<String>,
    headline: String,
    detail: String,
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
        let Demands { weakened, untested } = Demands::of(self.space, self.baseline, self.changed);
        if !weakened.is_empty() {
            let losses = words::some_of(&weakened, 5);
            let notice = format!(
                "Piton: the tests demand less than before, so this is not green: {losses}."
            );
            self.session.tell_once(verdict, notice);
        }
        let doubts = weakened.len() + untested.len() + trial.untrusted.len();
        let standing = Standing::judge(&trial.outcomes, doubts);
        trial.faults.extend(untested);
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
}
