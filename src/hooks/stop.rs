//! The agent is about to end its turn.

use serde::{Deserialize, Serialize};

use super::{Scene, onward, servers};
use crate::{
    base::{RelPath, Result, fs, root::Root},
    floor::Floor,
    host::{Decision, Stop, Verdict},
    plan::shelf::Shelf,
    state::{Workspace, baseline::Baseline, results::Standing, session::Act, tree::Tree},
    touch::{Tidier, When},
};

const SEEN: &str = "stop";
const MOST_PROJECTS: usize = 3;
const MOST_TIDIED: usize = 30;

/// The last stop that looked at a project.
#[derive(Serialize, Deserialize)]
struct Seen {
    tree: Tree,
    sent_back: bool,
}

pub fn handle(scene: &Scene, stop: Stop, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    servers::report(scene, verdict);
    if stop == Stop::Waiting {
        return scene.shelf(&space, verdict)?.renew_claims();
    }
    let (shelf, now) = Tree::take_during(&space.root, || scene.shelf(&space, verdict));
    let shelf = shelf?;
    shelf.renew_claims()?;
    let acts = scene.session.acts();
    let last_word = acts.iter().rfind(|(_, act)| matches!(act, Act::Prompted | Act::SentBack));
    let is_retry = stop == Stop::Again || last_word.is_some_and(|(_, act)| *act == Act::SentBack);
    let turn = Turn { scene, is_retry };
    if let Some(now) = now.clone() {
        turn.check(&space, &shelf, now, verdict)?;
    }
    for root in other_projects(&acts, &space.root) {
        let space = scene.enter(root, verdict);
        if let Some(now) = Tree::take(&space.root) {
            turn.check(&space, &scene.shelf(&space, verdict)?, now, verdict)?;
        }
    }
    if let Some(plan) =
        shelf.plans.first().filter(|_| stop == Stop::First && space.config.plans.remind_to_log)
    {
        let edit = |(at, act): &(_, Act)| {
            if let Act::Edited(path) = act { Some((*at, space.root.relative(path)?)) } else { None }
        };
        let edits: Vec<_> = acts.iter().filter_map(edit).collect();
        if let Some((reminder, _)) =
            plan.unlogged(&edits).filter(|(_, occasion)| scene.session.first_time(occasion))
        {
            verdict.deny(reminder);
        }
    }
    if verdict.decision == Decision::Proceed {
        onward::autopilot(&space, &shelf, now.as_ref(), verdict)?;
    }
    match verdict.decision {
        Decision::Proceed => scene.session.end_turn(),
        _ => scene.session.record(&Act::SentBack),
    }
    Ok(())
}

/// The submodules, worktrees and neighbours in which this turn edited files.
fn other_projects(acts: &[(jiff::Timestamp, Act)], own: &Root) -> Vec<Root> {
    let mut roots = Vec::new();
    for (_, act) in acts.iter().rev().take_while(|(_, act)| *act != Act::Stopped) {
        if let Act::Edited(path) = act
            && let Some(root) =
                Root::marked(path).filter(|root| root != own && !roots.contains(root))
            && roots.len() < MOST_PROJECTS
        {
            roots.push(root);
        }
    }
    roots
}

struct Turn<'s> {
    scene: &'s Scene<'s>,
    /// The agent was sent back, and the person has said nothing since.
    is_retry: bool,
}

impl Turn<'_> {
    fn check(
        &self,
        space: &Workspace,
        shelf: &Shelf,
        mut now: Tree,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let (session, root) = (&self.scene.session, &space.root);
        let seen: Option<Seen> = session.load_for(root, SEEN);
        let is_owed = self.is_retry && seen.as_ref().is_some_and(|seen| seen.sent_back);
        if !is_owed && seen.as_ref().is_some_and(|seen| seen.tree == now) {
            return Ok(());
        }
        let mut baseline = Baseline::of(session, root)?;
        let fresh = seen.as_ref().map_or(&baseline.tree, |seen| &seen.tree).differences(&now, root);
        let (theirs, ours): (Vec<_>, Vec<_>) =
            fresh.into_iter().partition(|file| self.predates_turn(root, file));
        if ours.is_empty() && !is_owed {
            if !theirs.is_empty() {
                Baseline::set(session, root, now.clone())?;
            }
            return session.save_for(root, SEEN, &Seen { tree: now, sent_back: false });
        }
        baseline.absorb(session, root, &now, &theirs)?;
        let changed = baseline.tree.differences(&now, root);

        // Reformatting what is committed would leave the tree dirty behind the agent's back.
        let (mut tidier, before) = (Tidier::new(space, session), verdict.decision.clone());
        let uncommitted =
            ours.iter().filter(|file| now.dirty.contains_key(*file) && changed.contains(file));
        uncommitted.take(MOST_TIDIED).try_for_each(|file| tidier.tidy(file, None, When::AtStop))?;
        let report = tidier.finish(verdict)?;
        // They are no reason for another turn.
        session.keep_for_next_prompt(report.notes)?;
        report
            .findings
            .into_iter()
            .filter(|_| !self.is_retry)
            .for_each(|findings| verdict.deny(findings));
        if !report.rewritten.is_empty() {
            now = Tree::take(root).unwrap_or(now);
        }

        if !changed.is_empty() && !shelf.expects_red(&changed) {
            Floor { space, session, baseline: &baseline, changed: &changed }
                .at_stop(now.clone(), verdict)?;
        }
        let sent_back = verdict.decision != before;
        let is_red = || Standing::of(root, || Some(now.clone())) == Some(Standing::Red);
        if sent_back && root.piton().is_dir() && is_red() {
            self.scene.rules_on("mistake").into_iter().for_each(|rule| verdict.deny(rule));
        }
        onward::align(self.scene, space, &baseline, &now, &ours, verdict)?;
        // The checks leave reports and lock files behind, which are nobody's change.
        let tree = Tree::take(root).unwrap_or(now);
        session.save_for(root, SEEN, &Seen { tree, sent_back })
    }

    /// What changed between two turns is the person's doing.
    fn predates_turn(&self, root: &Root, file: &RelPath) -> bool {
        let place = file.under(root.dir());
        let metadata = place.ancestors().find_map(|path| path.symlink_metadata().ok());
        metadata
            .zip(self.scene.session.turn_began())
            .is_some_and(|(it, began)| fs::changed_at(&it) < began)
    }
}
