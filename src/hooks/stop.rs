//! The agent is about to end its turn.

use super::Scene;
use crate::{
    base::Result,
    host::{Stop, Verdict},
    state::session::Act,
};

pub fn handle(scene: &Scene, stop: Stop, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    let shelf = scene.shelf(&space, verdict)?;
    if let Some(plan) =
        shelf.plans.first().filter(|_| stop == Stop::First && space.config.plans.remind_to_log)
    {
        let edit = |(at, act)| {
            if let Act::Edited(path) = act { Some((at, space.root.relative(&path)?)) } else { None }
        };
        let edits: Vec<_> = scene.session.acts().into_iter().filter_map(edit).collect();
        if let Some((reminder, _)) =
            plan.unlogged(&edits).filter(|(_, occasion)| scene.session.first_time(occasion))
        {
            verdict.deny(reminder);
        }
    }
    shelf.renew_claims()
}
