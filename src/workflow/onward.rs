//! What keeps a session on course, besides checking the code: the recorded decisions, the log, and
//! autopilot.

use std::time::SystemTime;

use crate::{
    base::{RelPath, Result, root::PITON},
    ecosystem::files,
    host::{Event, Verdict},
    knowledge::decisions,
    overview::brief,
    plan::{
        fact::Phase,
        shelf::LazyShelf,
        view::next::{self, Actor},
        watch,
    },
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

/// Shows the decisions about those of `edited` that this context changes for the first time.
pub(crate) fn recall_decisions(
    event: &Event,
    space: &Workspace,
    session: &Session,
    edited: impl Iterator<Item = RelPath>,
    verdict: &mut Verdict,
) -> Result<()> {
    const MOST_FILES: usize = 20;
    if !space.config.stop.align {
        return Ok(());
    }
    let is_new =
        |what: &str| session.first_in_context(&format!("{:?} decided {what}", event.subagent));
    let files = edited.take(MOST_FILES).filter(|file| !file.is_within(PITON));
    let files: Vec<_> = files.filter(|file| is_new(file)).collect();
    if files.is_empty() {
        return Ok(());
    }
    let all = brief::decisions(space)?;
    for file in &files {
        let about = all.iter().rev().filter(|it| it.is_about(file)).map(|it| it.line());
        let lines: Vec<_> = about.filter(|line| is_new(line)).take(decisions::MOST_SHOWN).collect();
        if !lines.is_empty() {
            verdict
                .tell_model(format!("Piton: decisions that bear on {file}:\n{}", lines.join("\n")));
        }
    }
    Ok(())
}

/// Stops the agent once to show it the decisions that its latest changes may reverse.
pub(crate) fn align(session: &Session, work: &Work, verdict: &mut Verdict) -> Result<()> {
    let space = work.space;
    let now = &work.baseline.seen;
    let times: u8 = session.load(ALIGNED).unwrap_or(0);
    let files: Vec<_> = work.fresh.iter().filter(|file| !files::is_inert(file)).cloned().collect();
    let was_shown = || {
        cache::load::<Tree>(&space.root, ALIGNED)
            .is_some_and(|then| !then.has_other_code(now, space.root.dir()))
    };
    if !space.config.stop.align || files.is_empty() || times >= MOST_ALIGNMENTS || was_shown() {
        return Ok(());
    }
    if let Some(text) =
        decisions::at_stake(space, &work.baseline, &files, &brief::decisions(space)?)
    {
        session.save(ALIGNED, &(times + 1))?;
        cache::save(&space.root, ALIGNED, now);
        verdict.deny(text);
    }
    Ok(())
}

pub(crate) fn remind_to_log(
    space: &Workspace,
    shelf: &LazyShelf,
    session: &Session,
    acts: &Acts,
    verdict: &mut Verdict,
) {
    if !space.config.plans.remind_to_log || !acts.has_edited_this_turn() {
        return;
    }
    let Some(plan) = shelf.plans.first() else { return };
    let edit = |(at, act): &(SystemTime, Act)| {
        let Act::Edited(path) = act else { return None };
        Some(((*at).try_into().ok()?, space.root.relative(path)?))
    };
    let edits: Vec<_> = acts.iter().filter_map(edit).collect();
    if let Some((reminder, _)) =
        watch::unlogged(plan, &edits).filter(|(_, occasion)| session.first_time(occasion))
    {
        verdict.deny(reminder);
    }
}

pub(crate) fn autopilot(
    space: &Workspace,
    shelf: &LazyShelf,
    now: Option<&Tree>,
    verdict: &mut Verdict,
) -> Result<()> {
    let pilot = Autopilot::load(space);
    if !pilot.drives(space) {
        return Ok(());
    }
    let plan = shelf.plans.first().filter(|plan| plan.phase() >= Phase::Execute);
    let step =
        plan.map(|plan| next::of(plan, &plan.board())).filter(|next| next.actor == Actor::Agent);
    let step = step.map(|next| {
        format!("{next}\nIf a task needs the user, block it with `piton task block`, and stop.")
    });
    let state = Stamp::of(&now.map(|it| (&it.head, &it.dirty))).to_string();
    match pilot.steer(space, &Queue::open(space)?, step, &state)? {
        Course::Continue(work) => verdict.deny(work),
        Course::End(why) => verdict.tell_user(format!("Piton: autopilot has ended: {why}")),
    }
    Ok(())
}
