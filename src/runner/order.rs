//! Which tasks may run now, and which of them side by side.

use crate::{
    base::pattern,
    plan::{
        Plan,
        fold::{Life, Progress},
        intent::{Proof, Task},
        terms,
    },
};

/// Tasks that name no files could touch any.
pub(super) fn overlap(a: &Task, b: &Task) -> bool {
    let fixed = |entry: &'_ str| entry.split(['*', '?', '{']).next().unwrap_or_default().to_owned();
    let meet = |a: &str, b: &str| {
        if pattern::is_glob(a) && pattern::is_glob(b) {
            fixed(a).starts_with(&fixed(b))
        } else {
            a.is_empty() || pattern::covers(a, b) || pattern::is_glob(a) && fixed(a).starts_with(b)
        }
    };
    a.files.is_empty()
        || b.files.is_empty()
        || a.files.iter().any(|a| b.files.iter().any(|b| meet(a, b) || meet(b, a)))
}

/// What a session could take now: first what an earlier run left in progress.
pub(super) fn due<'p>(plan: &'p Plan) -> impl Iterator<Item = &'p Task> {
    let is_resumable = |task: &&Task| {
        *plan.progress(&task.id) == Progress::Doing && terms::objection(plan, task).is_none()
    };
    let is_active = plan.state().life == Life::Active;
    let tasks = plan.intent.tasks.iter().filter(is_resumable).chain(plan.ready());
    is_active.then_some(tasks).into_iter().flatten()
}

/// The tasks in the order of a run in which each succeeds, in groups that would run side by side.
pub(crate) fn rehearse<'p>(plan: &'p Plan, jobs: usize, most_tasks: usize) -> Vec<Vec<&'p Task>> {
    let may_run = |task: &&Task| {
        matches!(plan.progress(&task.id), Progress::Todo | Progress::Doing)
            && task.proof != Proof::User
            && terms::objection(plan, task).is_none()
    };
    let mut left: Vec<_> = plan.intent.tasks.iter().filter(may_run).collect();
    let mut waves: Vec<Vec<&Task>> = Vec::new();
    loop {
        let mut wave = Vec::<&Task>::new();
        let taken = waves.concat();
        left.retain(|task| {
            let is_free =
                plan.waits_for(task).iter().all(|id| taken.iter().any(|it| &*it.id == *id));
            let fits = is_free
                && wave.len() < jobs.min(most_tasks - taken.len())
                && !wave.iter().any(|it| overlap(it, task));
            if fits {
                wave.push(task);
            }
            !fits
        });
        if wave.is_empty() {
            return waves;
        }
        waves.push(wave);
    }
}
