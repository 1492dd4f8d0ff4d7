//! All that has changed while a plan ran, whichever task it was for.

use std::collections::BTreeSet;

use super::{
    Plan,
    fact::{Examination, Fact},
    fold::Progress,
    moments::Moment,
    work::Work,
};
use crate::{
    base::{RelPath, Result, blob, git::Git},
    ecosystem::{
        files,
        roles::{self, Role},
    },
    snapshot::{baseline::Start, present},
    state::event::Stamp,
};

/// The files that finished tasks vouch for.
pub(super) fn recorded_files<'p>(plan: &'p Plan) -> BTreeSet<&'p RelPath> {
    let files = plan.state().tasks.values().filter_map(|task| match &task.progress {
        Progress::Done { vouched, .. } => Some(vouched.files.keys()),
        _ => None,
    });
    files.flatten().collect()
}

/// Where the work began, for the files that were changed here: what a pull brought is not the
/// plan's. `None` before any task has started.
pub(crate) fn beginning(plan: &Plan) -> Result<Option<Start>> {
    let begun = |id| plan.task(id).ok().filter(|task| *plan.progress(&task.id) != Progress::Todo);
    let first = plan.state().first_started.as_ref().and_then(begun);
    let Some(first) = first.or_else(|| plan.state().tasks.keys().find_map(begun)) else {
        return Ok(None);
    };
    let root = &plan.space.root;
    let work = Work::of(plan, first)?;
    let mut own: BTreeSet<_> = plan.present.tree()?.dirty.keys().cloned().collect();
    own.extend(recorded_files(plan).into_iter().cloned());
    let base = work.start(&|_| false).head;
    if let (Some(git), Some(base)) = (Git::within(root.dir()), &base) {
        own.extend(committed_here(&git, base));
    }
    let is_own = |file: &RelPath| own.contains(file);
    let approved = Moment::Approval.as_start(plan, &is_own)?.filter(|it| it.head == base);
    Ok(Some(approved.unwrap_or_else(|| work.start(&is_own))))
}

/// Changes when any code, test or setting of the plan's work does. Once the plan is over, it
/// stays as it was then.
pub(super) fn code_stamp(plan: &Plan) -> Result<Stamp> {
    if plan.state().life.is_over()
        && let Some(last) = last_examination(plan)?
    {
        return Ok(last.code);
    }
    let mut changed: BTreeSet<_> = beginning(plan)?.iter().flat_map(Start::files).collect();
    // A run's own leavings, such as a report, are no work.
    changed.retain(|file| {
        let is_named = plan.intent.tasks.iter().any(|task| task.covers(file));
        !files::is_inert(file)
            && (is_named || files::language_of(file).is_some() || roles::of(file) != Role::Code)
    });
    Ok(Stamp::of(&blob::hash_all(plan.space.root.dir(), changed.iter())))
}

/// The changed files that no task named when it was approved. A task that names none may change
/// any.
pub(super) fn unplanned(plan: &Plan, start: &Start) -> Vec<RelPath> {
    let mut tasks = plan.intent.tasks.clone();
    for task in &mut tasks {
        if let Some(approved) = plan.state().approved.tasks.get(&task.id) {
            task.files.clone_from(&approved.1);
        }
    }
    let is_planned = |file: &RelPath| {
        tasks.iter().any(|task| match plan.progress(&task.id) {
            Progress::Dropped { .. } => false,
            _ if !task.files.is_empty() => task.covers(file),
            Progress::Done { vouched, .. } => {
                vouched.files.contains_key(file)
                    || vouched.rest.as_ref().is_some_and(|rest| present::covers(&rest.paths, file))
            }
            progress => *progress != Progress::Todo,
        })
    };
    start.files().into_iter().filter(|file| !is_planned(file)).collect()
}

/// From the latest attempt to close it.
pub(crate) fn last_examination(plan: &Plan) -> Result<Option<Examination>> {
    if !plan.state().was_examined {
        return Ok(None);
    }
    Ok(plan.history()?.events.into_iter().rev().find_map(|event| match event.fact {
        Fact::Examined(it) => Some(it),
        _ => None,
    }))
}

/// The files in this user's own commits since `base`.
fn committed_here(git: &Git, base: &str) -> Vec<RelPath> {
    let identity = git.run(&["var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
    let address = identity.split(['<', '>']).nth(1).map(|it| format!("<{it}>")).unwrap_or_default();
    let author = format!("--author={address}");
    let range = format!("{base}..HEAD");
    let own = ["log", "--first-parent", "--no-merges", "--fixed-strings", &author];
    let names = ["--format=", "--name-only", "--no-renames", "--relative", "-z", &range, "--"];
    let paths = git.paths(&[&own[..], &names].concat()).unwrap_or_default();
    paths.iter().filter_map(|path| RelPath::listed(path.trim_start_matches('\n'))).collect()
}
