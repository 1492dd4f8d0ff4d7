//! The model is about to be asked, and gets what earlier hooks had no way to tell it.

use super::Scene;
use crate::{base::Result, host::Verdict};

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    scene.tell_news(verdict);
    scene.session.take_notes().into_iter().for_each(|note| verdict.tell_model(note));
    Ok(())
}
