//! The model is about to be asked, and gets what earlier hooks had no way to tell it.

use super::Scene;
use crate::host::Verdict;

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) {
    scene.tell_news(verdict);
    verdict.tell_model_all(scene.session.take_notes());
}
