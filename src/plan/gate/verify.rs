//! Shows that a gate can fail: green in a scratch copy, then red once the work is undone or broken.

use std::{collections::BTreeMap, fmt, path::Path};

use super::{Ran, Watcher, probe};
use crate::{
    base::{
        RelPath, Result,
        blob::{self, BlobId},
        process::End,
        scratch::Scratch,
        test_files,
        test_output::Outcome,
        words,
    },
    plan::{Plan, fact::Place, fold::Progress, id::GateId, intent::Task, work::Work},
    state::copies::Before,
};

/// Files with what they should hold. `None` removes one.
type Undo = BTreeMap<RelPath, Option<Vec<u8>>>;

pub enum Verified {
    /// With the red run, and what was done to cause it.
    Proven(Ran, String),
    Inconclusive {
        why: String,
        advice: &'static str,
    },
}

const WRITE_A_TEST: &str = "Write a test that fails without the work, or give the gate a `break` \
                            command. A refactor or docs task can take `proof = \"green\"` \
                            instead; either change needs approval.";
const BY_HAND: &str =
    "Set the work aside yourself, record a red with `piton gate run`, and bring the work back.";

impl Plan<'_> {
    /// For the gate's tasks in progress, or else for all of them.
    pub fn verify_gate(&mut self, id: &GateId, watcher: Watcher) -> Result<Verified> {
        self.gate(id)?;
        let counts = |task: &&Task| !matches!(self.progress(&task.id), Progress::Dropped { .. });
        let (doing, others): (Vec<_>, Vec<_>) = self
            .tasks_of(id)
            .filter(counts)
            .partition(|task| *self.progress(&task.id) == Progress::Doing);
        let works =
            if doing.is_empty() { others } else { doing }.into_iter().map(|task| self.work(task));
        self.verify(id, &works.collect::<Result<Vec<_>>>()?, watcher)
    }

    pub(in crate::plan) fn verify(
        &mut self,
        id: &GateId,
        works: &[Work],
        watcher: Watcher,
    ) -> Result<Verified> {
        self.refuse_if_over()?;
        let (gate, root) = (self.gate(id)?.clone(), self.space.root.dir());
        gate.commands().try_for_each(|command| self.require_trust(command))?;
        let inconclusive = |why: String, advice| Ok(Verified::Inconclusive { why, advice });
        if gate.breaker.iter().any(|command| command.contains(&*root.to_string_lossy())) {
            return inconclusive(
                "`break` names the project's own folder".into(),
                "Use relative paths in it.",
            );
        }
        let undo = if gate.breaker.is_some() { Undo::new() } else { self.undo(&gate.run, works) };
        if gate.breaker.is_none() && undo.is_empty() {
            return inconclusive(
                "there is no change to undo, other than to tests and the gate's own scripts".into(),
                WRITE_A_TEST,
            );
        }

        let (draft, scratch) = (self.draft(id, Place::Scratch)?, Scratch::of(root)?);
        let whole = self.try_gate(id, &scratch.dir, watcher)?;
        if whole.outcome != Outcome::Green {
            return inconclusive(
                format!("it is not green in a copy that lacks the ignored files:\n{whole}"),
                BY_HAND,
            );
        }
        let how = match &gate.breaker {
            Some(command) => {
                let (broke, _) = self.execute(
                    &format!("{id} break"),
                    command,
                    &scratch.dir,
                    gate.timeout,
                    watcher,
                )?;
                if broke.end != End::Exited(0) {
                    return inconclusive(
                        format!("`break` itself failed:\n{}", broke.tail(10)),
                        "Correct it in plan.toml.",
                    );
                }
                "with `break` applied".to_owned()
            }
            None => {
                undo.iter().try_for_each(|(path, bytes)| scratch.put(path, bytes.as_deref()))?;
                format!(
                    "without the changes to {}",
                    words::some_of(&undo.keys().collect::<Vec<_>>(), 4)
                )
            }
        };
        let mut broken = self.try_gate(id, &scratch.dir, watcher)?;
        if !broken.outcome.is_red() {
            return inconclusive(
                format!("it is {} {how}, so it does not show the work", broken.outcome),
                WRITE_A_TEST,
            );
        }
        broken.id = Some(self.record_run(draft, &broken)?);
        Ok(Verified::Proven(broken, how))
    }

    /// What takes back the changes to everything but tests and the gate's scripts.
    fn undo(&self, command: &str, works: &[Work]) -> Undo {
        let root = self.space.root.dir();
        let scripts = probe::scripts(root, command);
        let collect = |files: fn(&Work) -> &std::collections::BTreeSet<RelPath>,
                       before: fn(&Self, &Work, &RelPath) -> Before| {
            let mut undo = Undo::new();
            // In reverse, so that the earliest task's view of a file stands.
            for work in works.iter().rev() {
                let is_code =
                    |path: &&RelPath| !test_files::is_test(path) && !scripts.contains(*path);
                for path in files(work).iter().filter(is_code) {
                    undo.extend(
                        earlier(root, path, before(self, work, path))
                            .map(|bytes| (path.clone(), bytes)),
                    );
                }
            }
            undo
        };
        let undo = collect(|work| &work.changed, Self::before);
        // The code may have been written before the task was started.
        if undo.is_empty() { collect(|work| &work.declared, Self::committed) } else { undo }
    }
}

/// A file's old code with its present inline tests. `None` if that is what it holds now.
fn earlier(root: &Path, path: &RelPath, before: Before) -> Option<Option<Vec<u8>>> {
    let now = blob::content(&path.under(root));
    let mut then = match before {
        Before::Unknown => return None,
        Before::Absent => None,
        Before::Bytes(bytes) => Some(bytes),
    };
    if let Some((_, tests)) = now.as_deref().and_then(|now| test_files::split_inline(path, now)) {
        let old = then.unwrap_or_default();
        let code =
            test_files::split_inline(path, &old).map_or(&old[..], |(code, _)| code.as_bytes());
        then = Some([code, tests.as_bytes()].concat());
    }
    (then.as_deref().map(BlobId::of) != now.as_deref().map(BlobId::of)).then_some(then)
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proven(red, how) => {
                write!(f, "in a scratch copy it was green, then {} {how}", red.outcome)
            }
            Self::Inconclusive { why, advice } => write!(f, "inconclusive: {why}\n{advice}"),
        }
    }
}
