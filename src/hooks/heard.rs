//! Words that come by way of a tool or an agent, and that a plan records.

use super::Scene;
use crate::{
    base::{Result, log},
    host::{Heard, Verdict},
    plan::verdict::{self, Checker},
    workflow::plan_mode,
};

pub(super) fn handle(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    let Some(heard) = &scene.event.heard else { return Ok(()) };
    let space = scene.workspace(verdict)?;
    match heard {
        Heard::Plan(plan) => plan_mode::accepted(scene.event, &space, plan, verdict)?,
        Heard::Answer(text) if scene.lookout(&space, verdict)?.has_plans() => {
            scene.session.note_typed(text)?;
        }
        Heard::Answer(_) => {}
        Heard::Report { agent, message } => {
            let may_be_ours = agent.starts_with(scene.event.host.profile().agent_prefix);
            if may_be_ours
                && let Some(checker) = Checker::named(agent)
                && !verdict::record(&space, checker, message)?
            {
                log::debug(|| format!("{agent} gave no verdict, or no plan is under way"));
            }
        }
    }
    Ok(())
}
