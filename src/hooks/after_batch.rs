//! The tools of one step have run, and the model is about to be asked again.

use super::Scene;
use crate::{host::Verdict, workflow::secrets};

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) {
    scene.tell_news(verdict);
    secrets::halt_if_exposed(scene.event, &scene.session, verdict);
}
