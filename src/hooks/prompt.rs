//! A prompt was submitted.

use super::Scene;
use crate::{base::Result, guard, host::Verdict, plan::watch::Trigger};

pub fn handle(scene: &Scene, text: &str, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    if let Some(reason) =
        space.config.guard.secrets.then(|| guard::in_prompt(text, &scene.event.cwd)).flatten()
    {
        verdict.deny(reason);
        return Ok(());
    }
    scene.session.begin_turn();
    let shelf = scene.shelf(&space, verdict)?;
    shelf
        .rules_for(&[Trigger::Prompt(text)])
        .into_iter()
        .for_each(|rule| scene.remind(verdict, rule));
    shelf.renew_claims()
}
