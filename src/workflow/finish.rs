//! Closing a task or a plan. Its files are formatted first, so that the evidence is for the code
//! that stays.

use crate::{
    base::{RelPath, Result},
    edits::Tidier,
    host::SessionId,
    plan::{
        Closed, Plan,
        checklist::Report,
        gate::{Ran, Watcher},
        id::TaskId,
        lifecycle::Ending,
    },
    snapshot::store::Before,
    state::{Workspace, session::Session},
};

pub fn task(plan: &mut Plan, id: &TaskId, report: &Report, watcher: Watcher) -> Result<Closed> {
    settle(plan.space, &plan.changes_of(id)?)?;
    plan.finish(id, report, watcher)
}

pub fn plan(plan: &mut Plan, watcher: Watcher) -> Result<(Vec<Ran>, Ending)> {
    settle(plan.space, &plan.changes_since_done()?)?;
    plan.close(watcher)
}

fn settle(space: &Workspace, changes: &[(RelPath, Before)]) -> Result<()> {
    let Some(id) = space.caller.session().cloned().or_else(|| SessionId::new("no-session")) else {
        return Ok(());
    };
    let session = Session::open(&id);
    let mut tidier = Tidier::new(space, &session);
    changes.iter().try_for_each(|(file, before)| tidier.settle(file, before))
}
