//! A task done in a git worktree of its own, and merged back.
//!
//! The worktree starts from the project as it is now, with a copy of the plan. Nothing of it
//! reaches the project, records included, until the gate is green in a copy with the merge made.

use std::{collections::BTreeSet, fs::File, path::PathBuf};

use super::{
    Plan, archive,
    fact::{Fact, Needs},
    fold::Progress,
    gate::{self, Ran, Reuse, Watcher},
    home,
    id::TaskId,
    intent::Task,
    moments,
    status::Status,
    task,
};
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        root::{PITON, Root},
        words,
    },
    checks::executor::Place,
    ecosystem::outcome::Outcome,
    snapshot::{
        store,
        worktree::{Merge, Worktree},
    },
    state::{Workspace, caller::Caller, local, shared_file},
};

/// The gate runs again whenever an edit has changed what the merge would write.
const MOST_TRIALS: usize = 3;

pub(crate) enum Merged {
    /// With what else the user should know.
    Whole(Vec<String>),
    /// With the reason. The project is as it was, the work is kept, and the task waits for the user.
    Refused(String),
}

fn file_of(plan: &Plan, task: &TaskId, ending: &str) -> String {
    format!("{}/apart/{task}.{ending}", home(&plan.id))
}

pub(crate) fn of(plan: &Plan, task: &TaskId) -> Option<Worktree> {
    let root = &plan.space.root;
    local::load::<Worktree>(root, &file_of(plan, task, "json")).filter(|it| it.belongs_to(root))
}

/// Opens this plan as `worktree` has it.
pub(crate) fn open_in<T>(
    plan: &Plan,
    worktree: &Worktree,
    look: impl FnOnce(Plan) -> Result<T>,
) -> Result<T> {
    let root = Root::find(&worktree.dir)?;
    let space = Workspace { root, config: plan.space.config.clone(), caller: Caller::Script };
    look(Plan::open(&space, &plan.id)?)
}

/// The folder of the task's worktree. If it has none, the task is started and gets one.
pub(crate) fn start(plan: &mut Plan, task: &TaskId, watcher: Watcher) -> Result<PathBuf> {
    if let Some(worktree) = of(plan, task) {
        return Ok(worktree.dir);
    }
    if *plan.progress(task) != Progress::Doing {
        task::start(plan, task, watcher)?;
    }
    let root = &plan.space.root;
    let furnish = |worktree: &Worktree| {
        let own = Root::find(&worktree.dir)?;
        for folder in [&moments::folder(plan), store::LOCAL] {
            for name in fs::names_in(&local::path(root, folder))? {
                let file = format!("{folder}/{name}");
                let bytes = fs::read_if_exists(&local::path(root, &file))?.unwrap_or_default();
                fs::write(&local::prepare(&own, &file)?, &bytes, Mode::Plain)?;
            }
        }
        local::save(root, &file_of(plan, task, "json"), worktree)
    };
    let made = Worktree::make(root, task, furnish);
    made.map(|it| it.dir)
        .map_err(|error| error.help("do the tasks one at a time, without worktrees"))
}

fn require(plan: &Plan, task: &TaskId) -> Result<Worktree> {
    of(plan, task).ok_or_else(|| {
        Error::refused(format!("task {task} has no worktree"))
            .help(format!("piton task worktree {} {task}", plan.id))
    })
}

/// Safe to repeat after an interruption at any point.
pub(crate) fn merge_back(plan: &mut Plan, id: &TaskId, watcher: Watcher) -> Result<Merged> {
    merge_back_noting(plan, id, watcher, &|_| Ok(()))
}

/// `note` sees the merge just before it is made.
pub(crate) fn merge_back_noting(
    plan: &mut Plan,
    id: &TaskId,
    watcher: Watcher,
    note: &dyn Fn(&Merge) -> Result<()>,
) -> Result<Merged> {
    let root = &plan.space.root;
    let lock = local::open(root, "merge.lock")?;
    lock.lock().map_err(Error::io("lock", root.dir()))?;
    let worktree = require(plan, id)?;
    let task = plan.task(id)?.clone();
    gate::by_command(plan, task.gate.as_slice())?;
    let work_out = || Merge::of(&worktree, root, &task.files, archive::has_moved);
    let mut merge = work_out()?;
    for _ in 0..MOST_TRIALS {
        if let Some(why) = objection_to(plan, &merge, &task, watcher)? {
            return refuse_merge(plan, &merge, id, &why);
        }
        let shared_files = shared_file::lock_projects(root)?;
        let tried = std::mem::replace(&mut merge, work_out()?);
        if obstacle(&merge).is_none() && merge.has_the_code_of(&tried) {
            note(&merge)?;
            let mut notes = take_in(plan, &merge, id)?;
            drop(shared_files);
            notes.extend(rerun_if_stale(plan, id, watcher)?.iter().map(Ran::summary));
            return Ok(Merged::Whole(notes));
        }
    }
    let why = obstacle(&merge).unwrap_or_else(|| "Its files keep changing.".into());
    refuse_merge(plan, &merge, id, &why)
}

fn objection_to(
    plan: &Plan,
    merge: &Merge,
    task: &Task,
    watcher: Watcher,
) -> Result<Option<String>> {
    let (None, Some(gate)) = (obstacle(merge), &task.gate) else { return Ok(obstacle(merge)) };
    let copy = merge.in_a_copy(&plan.space.root)?;
    let ran = gate::trial(plan, gate, Place::Copy(&copy), watcher)?;
    let why =
        format!("Nothing was merged, after a trial in a copy: {} See {}.", ran.summary(), ran.log);
    Ok((ran.outcome() != Outcome::Green).then_some(why))
}

/// Makes the merge and removes the worktree. Returns where things went that could not simply
/// take their place.
fn take_in(plan: &mut Plan, merge: &Merge, id: &TaskId) -> Result<Vec<String>> {
    let root = &plan.space.root;
    let mut notes = Vec::new();
    // A task can have one worktree after another.
    let run = format!("{id}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    if !merge.left_out.is_empty() {
        let folder = format!("{}/apart/{run}", home(&plan.id));
        merge.set_aside(&local::prepare(root, &folder)?)?;
        notes.push(format!(
            "Kept in {PITON}/local/{folder} and not merged, as they are ignored and very large \
             or differ from the project's: {}.",
            words::some_of(&merge.left_out, 5)
        ));
    }
    let refs = format!("refs/piton/{run}/");
    if let submodules @ [_, ..] = &merge.keep_commits(&refs)?[..] {
        let submodules = words::some_of(submodules, 5);
        notes.push(format!("Its commits in {submodules} are kept there, under {refs}"));
    }
    let journals = lock_journals(root, merge)?;
    merge.apply()?;
    drop(journals);
    *plan = Plan::open(plan.space, &plan.id)?;
    if !notes.is_empty() && !plan.state().life.is_over() {
        let what = format!("Merged task {id}. {}", notes.join(" "));
        plan.record(Fact::Logged { task: None, what: plan.space.for_record(&what), next: None })?;
    }
    discard(plan, id).map(|()| notes)
}

/// A task that was closed in its worktree is stale if the merge joined its files with other
/// edits. Returns the runs that were not green.
fn rerun_if_stale(plan: &mut Plan, id: &TaskId, watcher: Watcher) -> Result<Vec<Ran>> {
    let stale = plan.task(id).ok().filter(|task| plan.status(task) == Status::Stale);
    let Some(gate) = stale.and_then(|task| task.gate.clone()) else { return Ok(Vec::new()) };
    let mut runs = gate::run(plan, &[gate], Reuse::Green, watcher)?;
    runs.retain(|ran| ran.outcome() != Outcome::Green);
    Ok(runs)
}

/// The temporary folder may not outlast a restart, and a parked task may wait for longer.
fn refuse_merge(plan: &mut Plan, merge: &Merge, id: &TaskId, why: &str) -> Result<Merged> {
    let patch = local::prepare(&plan.space.root, &file_of(plan, id, "patch"))?;
    fs::write_private(&patch, &merge.patch()?)?;
    let why =
        format!("{why} The work is kept, and `piton task worktree {} {id}` says where.", plan.id);
    task::block(plan, id, Needs::User, &why).map(|()| Merged::Refused(why))
}

pub(crate) fn discard(plan: &Plan, task: &TaskId) -> Result<()> {
    let worktree = require(plan, task)?;
    // First, so that a half-removed worktree is never taken for work that deletes everything.
    fs::remove(&local::path(&plan.space.root, &file_of(plan, task, "json")))?;
    worktree.discard()
}

fn obstacle(merge: &Merge) -> Option<String> {
    if !merge.conflicts.is_empty() {
        let files = words::some_of(&merge.conflicts, 5);
        return Some(format!("Its work conflicts with the project in {files}."));
    }
    let strays = words::some_of(merge.strays(), 5);
    (!strays.is_empty()).then(|| {
        format!("A merge would lose what must first be moved out of its worktree: {strays}.")
    })
}

/// A journal's writer would otherwise cache a state that lacks the events which arrive meanwhile.
fn lock_journals(root: &Root, merge: &Merge) -> Result<Vec<File>> {
    let homes = merge.files().filter_map(|file| {
        Some(file.rsplit_once(&format!("{PITON}/"))?.1.rsplit_once("/journal/")?.0)
    });
    let lock = |home: &str| {
        let lock = local::open(root, &format!("{home}/lock"))?;
        lock.lock().map_err(Error::io("lock", root.dir())).map(|()| lock)
    };
    homes.collect::<BTreeSet<_>>().into_iter().map(lock).collect()
}
