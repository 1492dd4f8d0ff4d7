//! A subagent starts. It inherits nothing that the session was told.

use super::Scene;
use crate::{
    base::Result,
    host::Verdict,
    knowledge::{brief::Brief, docs::Docs, rules},
};

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    if let Some(rules) = rules::to_inject(scene.event.host, &Docs::of(space.root.dir()))? {
        verdict.tell_model(rules);
    }
    if let Some(note) = scene.shelf(&space, verdict)?.subagent_note() {
        verdict.tell_model(note);
    }
    let mut brief = Brief::default();
    brief.add_languages(&space);
    brief.add_memory(&space, "")?;
    brief.parts.into_iter().for_each(|part| verdict.tell_model(part.text));
    Ok(())
}
