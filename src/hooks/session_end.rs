//! A session ends.

use super::Scene;
use crate::{
    base::Result,
    host::{End, Verdict},
    plan::shelf,
    queue::autopilot::{Autopilot, Phase},
    state::{acts::Act, claim::Claims},
};

pub(super) fn handle(scene: &Scene, end: End) -> Result<()> {
    if scene.session.is_known() {
        scene.session.record(&Act::Closed);
    }
    let space = scene.workspace(&mut Verdict::default())?;
    for id in shelf::live_ids(&space)? {
        let claims = Claims { space: &space, plan: &id };
        match end {
            End::Cleared => claims.pass_on()?,
            End::ForGood if claims.own().is_some() => claims.release(),
            End::ForGood => {}
        }
    }
    let phase = if end == End::Cleared { Phase::Running } else { Phase::Paused };
    Autopilot::load(&space).let_go(&space, phase)
}
