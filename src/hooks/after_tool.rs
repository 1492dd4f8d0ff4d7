//! After a tool has run.

use super::Scene;
use crate::{
    base::Result,
    host::{Tool, Verdict},
    state::session::Act,
};

pub fn handle(scene: &Scene, tool: &Tool, verdict: &mut Verdict) -> Result<()> {
    let action = scene.action(tool).unwrap_or_default();
    if matches!(tool, Tool::Write { .. }) {
        action
            .changes
            .iter()
            .for_each(|(path, _)| scene.session.record(&Act::Edited(path.clone())));
    }
    if !scene.event.host.hears_before_tool() {
        let space = scene.workspace_of(action.subject(), verdict)?;
        let shelf = scene.shelf(&space, verdict)?;
        scene.give_rules(&space, &shelf, &action, verdict);
    }
    Ok(())
}
