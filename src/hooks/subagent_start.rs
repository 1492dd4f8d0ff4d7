//! A subagent starts. It inherits nothing that the session was told.

use super::Scene;
use crate::{
    base::Result,
    host::Verdict,
    knowledge::{brief::Brief, docs::Docs, rules},
};

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    verdict.tell_model_all(rules::to_inject(scene.event.host, &Docs::of(space.root.dir()))?);
    let shelf = scene.shelf(&space, verdict)?;
    verdict.tell_model_all(shelf.subagent_note());
    let mut brief = Brief::default();
    brief.add_languages(&space);
    brief.add_memory(&space, "")?;
    verdict.tell_model_all(brief.into_texts());
    Ok(())
}
