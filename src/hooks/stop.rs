//! The agent is about to end its turn.

use super::Scene;
use crate::{
    base::{Result, parallel},
    checks::results::Standing,
    edits::{Tidier, When},
    host::{Decision, Stop, Verdict},
    knowledge::{rules::Signal, servers},
    plan::shelf::{LazyShelf, Shelf},
    snapshot::tree::Tree,
    state::{Workspace, acts::Act},
    stop::{self, Turn},
    workflow::{checkpoints, onward},
};

const MOST_TIDIED: usize = 30;

pub(super) fn handle(scene: &Scene, stop: Stop, verdict: &mut Verdict) -> Result<()> {
    let session = &scene.session;
    let root = scene.root()?;
    let prepare = || {
        let space = scene.enter(root.clone(), verdict);
        servers::report(session, verdict);
        checkpoints::at_stop(scene.event, &space, session);
        scene.tell_news(verdict);
        let lookout = scene.lookout(&space, verdict);
        (space, lookout, Turn::new(scene.event, session, stop))
    };
    // Git takes longest, so it starts first.
    let take = || (stop != Stop::Waiting).then(|| Tree::take(&root));
    let ((space, lookout, turn), now) = parallel::join(prepare, take);
    let lookout = lookout?;
    let Some(now) = now else { return lookout.renew_claims(&space) };
    let shelf = Shelf::when_needed(&space);
    let tree = now.as_ref().ok().cloned();
    check(scene, &turn, &space, &shelf, now, verdict)?;
    lookout.renew_claims(&space)?;
    for root in turn.other_projects(&space.root) {
        let space = scene.enter(root, verdict);
        scene.lookout(&space, verdict)?;
        let shelf = Shelf::when_needed(&space);
        check(scene, &turn, &space, &shelf, Tree::take(&space.root), verdict)?;
    }
    if stop == Stop::First {
        onward::remind_to_log(&space, &shelf, session, &turn.acts, verdict);
    }
    if verdict.decision == Decision::Proceed {
        onward::autopilot(&space, &shelf, tree.as_ref(), verdict)?;
    }
    match verdict.decision {
        Decision::Proceed => session.end_turn(),
        _ => session.record(&Act::SentBack),
    }
    Ok(())
}

fn check(
    scene: &Scene,
    turn: &Turn,
    space: &Workspace,
    shelf: &LazyShelf,
    now: Result<Tree>,
    verdict: &mut Verdict,
) -> Result<()> {
    let Some(mut work) = stop::look(turn, space, now, verdict) else { return Ok(()) };
    let mut tidier = Tidier::new(space, turn.session);
    let before = verdict.decision.clone();
    let is_sweep = work.uncommitted().nth(MOST_TIDIED).is_some();
    let when = if is_sweep { When::AfterSweep } else { When::AtStop };
    let due = || work.uncommitted().take(MOST_TIDIED);
    for (file, original) in due().zip(work.baseline.start.originals_of(&space.root, due())) {
        tidier.tidy(file, Some(&original), when)?;
    }
    let tidied = tidier.finish(verdict)?;
    // They are no reason for another turn.
    turn.session.keep_for_next_prompt(tidied.notes);
    if !turn.is_retry {
        for finding in tidied.findings {
            verdict.deny(finding);
        }
    }
    if !tidied.rewritten.is_empty() {
        work.look_again();
    }

    let report = if shelf.expects_red(&work.baseline.seen) { None } else { work.check()? };
    if let Some(report) = &report {
        work.reply(report, verdict)?;
    }
    let is_red = report.as_ref().and_then(|it| it.standing()) == Some(Standing::Red);
    let sent_back = verdict.decision != before;
    if sent_back && is_red && space.root.piton().is_dir() {
        for rule in scene.rules_on(Signal::Mistake) {
            verdict.deny(rule);
        }
    }
    let aligned = onward::align(turn.session, &work, verdict);
    work.close(report.as_ref(), sent_back);
    aligned
}
