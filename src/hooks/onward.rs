//! The last steps of a stop that found nothing wrong: the recorded decisions, then autopilot.

use super::{Scene, briefing};
use crate::{
    base::{RelPath, Result},
    host::Verdict,
    knowledge::decisions,
    plan::{fact::Phase, shelf::Shelf, view::next::Actor},
    queue::{
        Queue,
        autopilot::{Autopilot, Course},
    },
    state::{Workspace, baseline::Baseline, cache, event::Stamp, tree::Tree},
};

const ALIGNED: &str = "aligned.json";
const MOST_ALIGNMENTS: u8 = 2;

/// Stops the agent once to show it the decisions that `files` touch on.
pub fn align(
    scene: &Scene,
    space: &Workspace,
    baseline: &Baseline,
    now: &Tree,
    files: &[RelPath],
    verdict: &mut Verdict,
) -> Result<()> {
    let times: u8 = scene.session.load(ALIGNED).unwrap_or(0);
    let was_shown = || {
        cache::load::<Tree>(&space.root, ALIGNED)
            .is_some_and(|then| then.differences(now, &space.root).is_empty())
    };
    if !space.config.stop.align || files.is_empty() || times >= MOST_ALIGNMENTS || was_shown() {
        return Ok(());
    }
    if let Some(text) = decisions::touched(space, baseline, files, &briefing::decisions(space)?) {
        scene.session.save(ALIGNED, &(times + 1))?;
        cache::save(&space.root, ALIGNED, now);
        verdict.deny(text);
    }
    Ok(())
}

pub fn autopilot(
    space: &Workspace,
    shelf: &Shelf,
    now: Option<&Tree>,
    verdict: &mut Verdict,
) -> Result<()> {
    let pilot = Autopilot::load(space);
    if !pilot.drives(space) {
        return Ok(());
    }
    let plan = shelf.plans.first().filter(|plan| plan.phase() >= Phase::Execute);
    let step = plan.map(|plan| plan.next(&plan.board())).filter(|next| next.actor == Actor::Agent);
    let step = step.map(|next| {
        format!("{next}\nIf a task needs the owner, block it with `piton task block`, and stop.")
    });
    match pilot.steer(space, &Queue::open(space)?, step, &Stamp::of(&now).to_string())? {
        Course::Continue(work) => verdict.deny(work),
        Course::End(why) => verdict.tell_person(format!("Piton: autopilot has ended: {why}")),
    }
    Ok(())
}
