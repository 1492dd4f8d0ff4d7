//! The user typed the approval.

use super::Scene;
use crate::{
    base::{Error, Result},
    host::{Audience, Verdict},
    plan::{
        Plan,
        approval::{self, Given},
        fact::ApprovedBy,
        id::PlanId,
        view::next,
    },
    workflow::checkpoints,
};

/// Whatever goes wrong stops the prompt, so that the model never takes it for an approval.
pub(super) fn handle(scene: &Scene, words: &str, audience: Audience, verdict: &mut Verdict) {
    if let Err(error) = approve(scene, words, audience, verdict) {
        let help =
            error.finding.help.as_ref().map_or_else(String::new, |help| format!("\nNext: {help}"));
        verdict.deny(format!("Piton approved nothing: {}.{help}", error.brief()));
    }
}

fn approve(scene: &Scene, words: &str, audience: Audience, verdict: &mut Verdict) -> Result<()> {
    if audience == Audience::Unattended {
        return Err(Error::refused("no user attends this session").help(
            "type it in an interactive session, or run `piton approve` at your own terminal",
        ));
    }
    let space = scene.workspace(verdict)?;
    // On most hosts no other hook sees this prompt.
    checkpoints::at_prompt(scene.event, &space, verdict);
    scene.session.begin_turn();
    let id: Option<PlanId> =
        words.split_whitespace().next().map(str::parse).transpose().map_err(Error::unusable)?;
    let Given { plan: id, shown } = approval::give(&space, id.as_ref(), ApprovedBy::Typed)?;
    verdict.tell_user(shown.as_str());
    let next = id
        .map(|id| Plan::open(&space, &id))
        .transpose()?
        .map(|plan| next::of(&plan, &plan.board()).to_string());
    verdict.tell_model(format!(
        "Piton recorded the user's approval. {}\n{}",
        shown.lines().last().unwrap_or_default(),
        next.unwrap_or_default()
    ));
    Ok(())
}
