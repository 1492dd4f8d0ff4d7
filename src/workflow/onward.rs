//! What a stop does besides checking the code: the recorded decisions, the log, and autopilot.

use std::time::SystemTime;

use crate::{
    base::Result,
    ecosystem::files,
    host::Verdict,
    knowledge::decisions,
    overview::brief,
    plan::{fact::Phase, shelf::Shelf, view::next::Actor},
    queue::{
        Queue,
        autopilot::{Autopilot, Course},
    },
    snapshot::tree::Tree,
    state::{
        Workspace,
        acts::{Act, Acts},
        cache,
        event::Stamp,
        session::Session,
    },
    stop::Work,
};

const ALIGNED: &str = "aligned.json";
const MOST_ALIGNMENTS: u8 = 2;

/// Stops the agent once to show it the decisions that its latest changes touch on.
pub fn align(session: &Session, work: &Work, verdict: &mut Verdict) -> Result<()> {
    let (space, now) = (work.space, &work.baseline.seen);
    let times: u8 = session.load(ALIGNED).unwrap_or(0);
    let files: Vec<_> = work.fresh.iter().filter(|file| !files::is_inert(file)).cloned().collect();
    let was_shown = || {
        cache::load::<Tree>(&space.root, ALIGNED)
            .is_some_and(|then| !then.has_other_code(now, space.root.dir()))
    };
    if !space.config.stop.align || files.is_empty() || times >= MOST_ALIGNMENTS || was_shown() {
        return Ok(());
    }
    if let Some(text) = decisions::touched(space, &work.baseline, &files, &brief::decisions(space)?)
    {
        session.save(ALIGNED, &(times + 1))?;
        cache::save(&space.root, ALIGNED, now);
        verdict.deny(text);
    }
    Ok(())
}

pub fn remind_to_log(
    space: &Workspace,
    shelf: &Shelf,
    session: &Session,
    acts: &Acts,
    verdict: &mut Verdict,
) {
    let Some(plan) = shelf.plans.first().filter(|_| space.config.plans.remind_to_log) else {
        return;
    };
    let edit = |(at, act): &(SystemTime, Act)| {
        if let Act::Edited(path) = act {
            Some(((*at).try_into().ok()?, space.root.relative(path)?))
        } else {
            None
        }
    };
    let edits: Vec<_> = acts.iter().filter_map(edit).collect();
    if let Some((reminder, _)) =
        plan.unlogged(&edits).filter(|(_, occasion)| session.first_time(occasion))
    {
        verdict.deny(reminder);
    }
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
    match pilot.steer(
        space,
        &Queue::open(space)?,
        step,
        &Stamp::of(&now.map(|it| (&it.head, &it.dirty))).to_string(),
    )? {
        Course::Continue(work) => verdict.deny(work),
        Course::End(why) => verdict.tell_person(format!("Piton: autopilot has ended: {why}")),
    }
    Ok(())
}
