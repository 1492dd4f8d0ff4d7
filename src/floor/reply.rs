//! Sending the agent back, a bounded number of times.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Fault, Floor, discover::Suite};
use crate::{
    base::{Result, words},
    host::Verdict,
    state::session::Act,
};

const MEMORY: &str = "floor";

#[derive(Debug, Default, Serialize, Deserialize)]
struct Memory {
    /// Since the last stop that found nothing wrong.
    blocks: u32,
    /// What was still wrong when the blocks ran out.
    conceded: BTreeSet<String>,
}

impl Floor<'_> {
    pub(super) fn send_back(&self, faults: &[Fault], verdict: &mut Verdict) -> Result<()> {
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
                "Piton: {}\n\nMend the cause, and weaken no test. If it cannot be mended, say so \
                 plainly. ({} of {most})",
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
    pub(super) fn hand_over(&self, suites: &[Suite], verdict: &mut Verdict) -> Result<()> {
        let acts = self.session.acts();
        let since_edit = || {
            acts.iter().rev().take_while(|(_, act)| !matches!(act, Act::Edited(_) | Act::Prompted))
        };
        let was_run = |suite: &&Suite| {
            since_edit().any(|(_, act)| matches!(act, Act::Ran(it) if it.contains(suite.command())))
        };
        let is_first = |line: &String| {
            self.session.first_time(&format!("handed {} {line}", self.space.root.dir().display()))
        };
        self.session.ask_for_trust(
            self.space,
            suites.iter().map(Suite::line).collect(),
            verdict,
        )?;
        let due = suites.iter().filter(|it| !was_run(it)).map(Suite::line).filter(is_first);
        let due: Vec<_> = due.map(|line| format!("\n  {}", words::printable(&line))).collect();
        if !due.is_empty() {
            verdict.deny(format!(
                "Piton: you changed code. Before you stop, run this in {}, and mend what your \
                 change broke:{}",
                self.space.root.dir().display(),
                due.concat()
            ));
        }
        Ok(())
    }
}
