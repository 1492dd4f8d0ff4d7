//! Shows that a gate can fail: green in a scratch copy, then red once the work is undone or broken.

use std::fmt;

use super::{Ran, Watcher};
use crate::{
    base::{RelPath, Result, log, process::End, words},
    checks::{
        change::Edit,
        executor,
        findings::{Finding, Kind},
    },
    ecosystem::{files, outcome::Outcome, steps},
    plan::{
        Plan,
        fact::{Fact, Place},
        fold::{Progress, Red},
        id::{GateId, TaskId},
        intent::Task,
        moments::Moment,
        work::Work,
    },
    snapshot::{baseline::Start, copy::Copy, store::Before, version::Contents},
    state::event::Stamp,
};

pub(crate) enum Verified {
    /// With the red run, and what was done to cause it.
    Proven(Box<Ran>, String),
    Inconclusive {
        why: String,
        advice: &'static str,
    },
}

const WRITE_A_TEST: &str = "Write a test that fails without the work, or give the gate a `break` \
                            command. A refactor or docs task can take `proof = \"green\"` \
                            instead; either change needs approval.";
const RUN_IT: &str = "The test that was red must be the one that runs and passes.";
const BY_HAND: &str =
    "Set the work aside yourself, record a red with `piton gate run`, and bring the work back.";

/// For the gate's tasks in progress, or else for all of them.
pub(crate) fn gate(plan: &mut Plan, id: &GateId, watcher: Watcher) -> Result<Verified> {
    plan.gate(id)?;
    let counts = |task: &&Task| !matches!(plan.progress(&task.id), Progress::Dropped { .. });
    let (doing, others): (Vec<_>, Vec<_>) = super::tasks_of(plan, id)
        .filter(counts)
        .partition(|task| *plan.progress(&task.id) == Progress::Doing);
    let tasks = if doing.is_empty() { others } else { doing };
    let works: Vec<_> =
        tasks.into_iter().map(|task| Work::of(plan, task)).collect::<Result<_>>()?;
    against(plan, id, &works, watcher)
}

/// For the changes in `works`.
pub(in crate::plan) fn against(
    plan: &mut Plan,
    id: &GateId,
    works: &[Work],
    watcher: Watcher,
) -> Result<Verified> {
    plan.refuse_if_over()?;
    let gate = plan.gate(id)?.clone();
    let root = plan.space.root.dir();
    gate.commands().try_for_each(|command| super::require_approval(plan, command).map(drop))?;
    let inconclusive = |why: String, advice| Ok(Verified::Inconclusive { why, advice });
    if gate.breaker.iter().any(|command| command.contains(&*root.to_string_lossy())) {
        return inconclusive(
            "`break` names the project's own folder".into(),
            "Use relative paths in it.",
        );
    }
    let undo = if gate.breaker.is_some() { Contents::new() } else { undo(plan, &gate.run, works) };
    if gate.breaker.is_none() && undo.is_empty() {
        return inconclusive(
            "there is no change to undo, other than to tests and the gate's own scripts".into(),
            WRITE_A_TEST,
        );
    }

    let draft = super::draft(plan, id, Place::Scratch)?;
    let copy = match Copy::of(&plan.space.root) {
        Ok(copy) => copy,
        Err(error) => {
            return inconclusive(
                format!("the project could not be copied: {}", error.brief()),
                BY_HAND,
            );
        }
    };
    let place = executor::Place::Copy(&copy);
    let whole = super::trial(plan, id, place, watcher)?;
    if whole.outcome() != Outcome::Green {
        return inconclusive(
            format!("it is not green in a copy of the project:\n{whole}"),
            BY_HAND,
        );
    }
    let how = if let Some(command) = &gate.breaker {
        let broke =
            super::execute(plan, &format!("{id} break"), command, place, gate.timeout, watcher)?;
        if broke.end != End::Exited(0) {
            return inconclusive(
                format!("`break` itself failed:\n{}", broke.tail(10)),
                "Correct it in plan.toml.",
            );
        }
        "with `break` applied".to_owned()
    } else {
        copy.put(&undo)?;
        format!("without the changes to {}", words::some_of(&undo.keys().collect::<Vec<_>>(), 4))
    };
    let mut broken = super::trial(plan, id, place, watcher)?;
    if !broken.outcome().is_red() {
        return inconclusive(
            format!("it is {} {how}, so it does not show the work", broken.outcome()),
            WRITE_A_TEST,
        );
    }
    let record = super::completed(plan, draft, &broken)?;
    let red = Red::of(&record, Stamp::of(&record));
    if let missing @ [_, ..] = &red.unanswered_by(plan.space, &whole.run)[..] {
        let missing = words::some_of(missing, 3);
        return inconclusive(
            format!(
                "it is red {how}, but what failed there did not run and pass with the work: {missing}"
            ),
            RUN_IT,
        );
    }
    broken.id = Some(plan.record(Fact::Ran(record))?);
    Ok(Verified::Proven(Box::new(broken), how))
}

/// A finding if the gate is green without the work, so that its red was for another reason.
pub(in crate::plan) fn green_when_undone(
    plan: &Plan,
    id: &GateId,
    task: &TaskId,
    work: &Work,
    watcher: Watcher,
) -> Result<Option<Finding>> {
    let gate = plan.gate(id)?;
    if gate.breaker.is_some() {
        return Ok(None);
    }
    let undo = undo(plan, &gate.run, std::slice::from_ref(work));
    let Some(file) = undo.keys().find(|it| files::is_behaviour(it)) else { return Ok(None) };
    let is_same = |red: Start| {
        let undone = undo.values().map(|it| it.clone().map_or(Before::Absent, Before::Known));
        red.originals.keys().eq(undo.keys())
            && undone.eq(red.originals_of(&plan.space.root, undo.keys()))
    };
    // The usual red was seen with just these files.
    let counts = |file: &RelPath| !files::is_inert(file) || undo.contains_key(file);
    if Moment::Red(task).as_start(plan, &counts)?.is_some_and(is_same) {
        return Ok(None);
    }
    let Some(copy) = log::ok("copy the project", Copy::of(&plan.space.root)) else {
        return Ok(None);
    };
    copy.put(&undo)?;
    let ran = super::trial(plan, id, executor::Place::Copy(&copy), watcher)?;
    let files = words::some_of(&undo.keys().collect::<Vec<_>>(), 4);
    let text = format!("gate {id} stays green without the changes to {files}");
    Ok((ran.outcome() == Outcome::Green).then(|| Finding::new(Kind::NotHeld, text).at(file, None)))
}

/// What takes back the changes to everything but tests and the gate's scripts.
fn undo(plan: &Plan, command: &str, works: &[Work]) -> Contents {
    let root = &plan.space.root;
    let scripts = steps::scripts(root.dir(), command);
    let is_work = |path: &RelPath| !files::is_test(path) && !scripts.contains(path);
    let collect = |originals: &dyn Fn(&Work) -> Vec<(RelPath, Before)>| {
        let mut undo = Contents::new();
        // In reverse, so that the earliest task's view of a file stands.
        for (path, before) in works.iter().rev().flat_map(originals) {
            if is_work(&path)
                && let Some(old) = Edit::since(root, &path, before).and_then(|it| it.old_code())
            {
                undo.insert(path, old.0);
            }
        }
        undo
    };
    let undo = collect(&|work| work.all_before(root, work.changed.iter().filter(|it| is_work(it))));
    // The code may have been written before the task was started.
    if undo.is_empty() { collect(&|work| work.before_its_start(root)) } else { undo }
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proven(red, how) => {
                write!(f, "in a scratch copy it was green, then {} {how}", red.outcome())
            }
            Self::Inconclusive { why, advice } => write!(f, "inconclusive: {why}\n{advice}"),
        }
    }
}
