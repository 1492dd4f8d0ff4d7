//! The agent is about to end its turn.

use super::Scene;
use crate::{
    base::Result,
    checks::results::Standing,
    edits::{Tidier, When},
    host::{Decision, Stop, Verdict},
    knowledge::{rules::Signal, servers},
    plan::shelf::Shelf,
    snapshot::tree::Tree,
    state::{Workspace, acts::Act},
    stop::{self, Turn},
    workflow::{checkpoints, onward},
};

const MOST_TIDIED: usize = 30;

pub(super) fn handle(scene: &Scene, stop: Stop, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    let session = &scene.session;
    servers::report(session, verdict);
    checkpoints::at_stop(scene.event, &space, session);
    scene.tell_news(verdict);
    if stop == Stop::Waiting {
        return scene.shelf(&space, verdict)?.renew_claims();
    }
    let (shelf, now) = Tree::take_during(&space.root, || scene.shelf(&space, verdict));
    let shelf = shelf?;
    let turn = Turn::new(scene.event, session, stop);
    let tree = now.as_ref().ok().cloned();
    check(scene, &turn, &space, &shelf, now, verdict)?;
    shelf.renew_claims()?;
    for root in turn.other_projects(&space.root) {
        let space = scene.enter(root, verdict);
        let shelf = scene.shelf(&space, verdict)?;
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
    shelf: &Shelf,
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
