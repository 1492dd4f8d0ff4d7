//! What plans have to say about an agent's actions. The hooks call these.

use std::path::Path;

use jiff::Timestamp;

use super::{
    Plan,
    fold::{Life, Progress},
    gate,
    intent::{Proof, Rule, Task},
    shelf::Shelf,
    terms, work,
};
use crate::{
    base::{RelPath, pattern, root::PITON, shell::Call, words},
    ecosystem::{files, outcome::Outcome},
    snapshot::tree::Tree,
};

/// Something that a plan's rule may apply to.
pub(crate) enum Trigger<'t> {
    File(&'t RelPath),
    Command(&'t Call),
    Prompt(&'t str),
}

impl Rule {
    pub fn applies_to(&self, file: &RelPath) -> bool {
        self.meets(&Trigger::File(file))
    }

    pub(super) fn meets(&self, trigger: &Trigger) -> bool {
        match trigger {
            // As in .gitignore, a glob without a folder matches at any depth.
            Trigger::File(path) => self
                .paths
                .iter()
                .map(|glob| glob.trim_start_matches("./").trim_end_matches('/'))
                .any(|glob| {
                    pattern::covers(glob, path)
                        || !glob.contains('/') && pattern::covers(glob, path.name())
                }),
            Trigger::Command(call) => self.commands.iter().any(|command| {
                let mut wanted = command.trim_end_matches('*').split_whitespace();
                let mut args = call.args().iter();
                // In order, but not side by side: `git push` is also in `git -C app push`.
                wanted
                    .next()
                    .is_some_and(|program| program.rsplit('/').next() == Some(call.program()))
                    && wanted.all(|word| args.any(|arg| arg.text == word))
            }),
            Trigger::Prompt(prompt) => {
                let prompt = prompt.to_lowercase();
                self.prompts.iter().any(|phrase| prompt.contains(&phrase.to_lowercase()))
            }
        }
    }
}

impl Shelf<'_> {
    /// Whether a task in progress is at the step where its test is meant to fail.
    pub(crate) fn expects_red(&self, now: &Tree) -> bool {
        let mut active = self.plans.iter().filter(|plan| plan.state().life == Life::Active);
        active.any(|plan| plan.intent.tasks.iter().any(|task| expects_red(plan, task, now)))
    }

    /// Why `path` may not be changed now. A task that may go on outranks one that may not.
    pub(crate) fn edit_objection(&self, path: &RelPath) -> Option<String> {
        if path.is_within(PITON) {
            return None;
        }
        let mut objection = None;
        for plan in &self.plans {
            let is_open = |task: &&Task| plan.progress(&task.id).is_open();
            for task in plan.intent.tasks.iter().filter(|task| task.covers(path)).filter(is_open) {
                let (why, help) = match plan.state().life {
                    Life::Paused => (
                        "the plan is paused".to_owned(),
                        format!("If the user wants to go on: piton plan resume {}", plan.id),
                    ),
                    _ => (
                        terms::objection(plan, task)?,
                        format!("Next: {}", terms::how_to_get_approval(plan)),
                    ),
                };
                objection.get_or_insert(format!(
                    "Piton: {path} belongs to task {} of plan {}, and {why}. {help}",
                    task.id, plan.id
                ));
            }
        }
        objection
    }
}

fn expects_red(plan: &Plan, task: &Task, now: &Tree) -> bool {
    let is_under_way = matches!(
        plan.progress(&task.id),
        Progress::Doing | Progress::Blocked { started: true, .. }
    );
    if !is_under_way || task.proof != Proof::Red {
        return false;
    }
    let last = task.gate.as_ref().and_then(|gate| gate::last_outcome(plan, gate));
    if last.is_some_and(Outcome::is_red) {
        return true;
    }
    let changed = work::changed_until(plan, task, now);
    changed.iter().any(|file| files::is_test(file))
        && changed.iter().all(|file| files::is_test(file) || files::is_inert(file))
}

/// A reminder, if a task is in progress and files were edited after the last entry. The second
/// value is the same for the whole plan.
pub(crate) fn unlogged(plan: &Plan, edits: &[(Timestamp, RelPath)]) -> Option<(String, String)> {
    let state = plan.state();
    let id = &plan.id;
    if state.life != Life::Active {
        return None;
    }
    let (task, _) = state.tasks.iter().find(|(_, task)| task.progress == Progress::Doing)?;
    let mut files: Vec<_> = edits
        .iter()
        .filter(|(at, path)| Some(*at) > state.logged_at && !path.is_within(PITON))
        .map(|it| &it.1)
        .collect();
    files.sort();
    files.dedup();
    let reminder = format!(
        "Piton: you changed {} and logged nothing since. So that the next session can go on, \
         run:\npiton log {id} --task {task} --what \"...\" --next \"...\"",
        words::some_of(&files, 3)
    );
    (!files.is_empty()).then(|| (reminder, format!("unlogged {id}")))
}

/// Whether changing `path` would change a journal or an archive, or remove one with its folder.
pub(crate) fn is_record(path: &Path) -> bool {
    let names: Vec<_> = path.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
    let Some(at) = names.iter().rposition(|name| name == PITON) else { return false };
    match names[at + 1..].iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["plans", _, "journal", ..] | ["queue" | "archive", ..] => true,
        [] | ["plans"] | ["plans", _] => path.is_dir(),
        _ => false,
    }
}

/// Why an agent may not make this call.
pub(crate) fn call_objection(call: &Call, subagent: Option<&str>) -> Option<&'static str> {
    const CLOSING: [&[&str]; 6] = [
        &["task", "merge"],
        &["task", "done"],
        &["task", "override"],
        &["task", "drop"],
        &["plan", "close"],
        &["plan", "abandon"],
    ];
    if call.has(&["--help", "-h"]) {
        None
    } else if call.is_piton(&["approve"])
        || call.is_piton(&["plan", "approve"])
        || call.is_piton(&["hook"])
    {
        Some(
            "Piton: only the user approves, and only the host calls hooks. Show them \
             what waits, and ask them to type the approval.",
        )
    } else if subagent.is_some() && CLOSING.iter().any(|words| call.is_piton(words)) {
        Some(
            "Piton: a subagent does not close tasks. Report what you did and saw; the session \
             that holds the plan closes it.",
        )
    } else {
        None
    }
}
