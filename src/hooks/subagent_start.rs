//! A subagent starts. It inherits nothing that the session was told.

use super::Scene;
use crate::{base::Result, host::Verdict, knowledge::rules};

pub fn handle(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    if let Some(rules) = rules::to_inject(scene.event.host)? {
        verdict.tell_model(rules);
    }
    let space = scene.workspace(verdict)?;
    if let Some(note) = scene.shelf(&space, verdict)?.subagent_note() {
        verdict.tell_model(note);
    }
    Ok(())
}
