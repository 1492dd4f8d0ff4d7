//! A session starts, resumes, or goes on after being cleared or compacted.

use super::{Scene, compaction};
use crate::{
    base::Result,
    host::{Start, Verdict},
    knowledge::rules,
    plan::{fold::Life, shelf},
    setup::path,
    state::{
        baseline::Baseline,
        claim::{Claims, Grip},
        tree::Tree,
    },
};

pub fn handle(scene: &Scene, start: Start, verdict: &mut Verdict) -> Result<()> {
    let host = scene.event.host;
    if let Some(rules) = rules::to_inject(host)? {
        verdict.tell_model(rules);
    }
    let program = path::program()?;
    if host.shell_profile().is_none_or(|file| path::add(&program, &file).is_err()) {
        verdict.tell_model(path::hint(&program));
    }
    match start {
        Start::Fresh => scene.session.sweep(),
        Start::Cleared | Start::Compacted => scene.session.forget_context(),
        Start::Resumed => {}
    }

    let space = scene.workspace(verdict)?;
    if let Some(tree) = (start != Start::Compacted).then(|| Tree::take(&space.root)).flatten() {
        Baseline::set(&scene.session, &space.root, tree)?;
    }
    for id in shelf::live_ids(&space)?.iter().filter(|_| start == Start::Cleared) {
        Claims { space: &space, plan: id }.inherit()?;
    }
    let shelf = scene.shelf(&space, verdict)?;
    if let Some(plan) = shelf.plans.first().filter(|plan| plan.state().life == Life::Active) {
        // The brief names a rival, and is as useful where no claim can be written.
        let _ = plan.claims().take(Grip::Briefed);
    }
    let note = compaction::pointer(scene, &space).filter(|_| start == Start::Compacted);
    shelf.brief().into_iter().chain(note).for_each(|text| verdict.tell_model(text));
    Ok(())
}
