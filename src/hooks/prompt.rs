//! A prompt was submitted.

use super::Scene;
use crate::{
    base::{Result, words},
    guard,
    host::{
        Verdict,
        intake::{MOST_MEGABYTES, Missing},
    },
    knowledge::{memory, servers},
    plan::watch::Trigger,
    state::Workspace,
    workflow::{checkpoints, plan_mode},
};

/// Of what earlier hooks kept for this prompt.
const MOST_NOTES: usize = 6;
/// Far more than is kept of it, so that no key is cut in two before it is redacted.
const MOST_NOTED: usize = 20_000;

pub(super) fn handle(scene: &Scene, text: &str, verdict: &mut Verdict) -> Result<()> {
    let space = scene.workspace(verdict)?;
    if let Some(reason) = objection(scene, &space, text) {
        verdict.deny(reason);
        return Ok(());
    }
    scene.tell_news(verdict);
    checkpoints::at_prompt(scene.event, &space, verdict);
    scene.session.begin_turn();
    verdict.tell_model_all(scene.session.take_notes().into_iter().take(MOST_NOTES));
    servers::report(&scene.session, verdict);
    for lesson in memory::lessons_for(&space, text, 2, 2).unwrap_or_default() {
        scene.remind(verdict, format!("A lesson from an earlier mistake:\n{}", lesson.line()));
    }
    plan_mode::teach(scene.event, &scene.session, &space, verdict);
    let lookout = scene.lookout(&space, verdict)?;
    // A host's own notices come this way too, in tags.
    if lookout.has_plans() && !text.trim_start().starts_with('<') {
        scene.session.note_typed(&words::cut(text, MOST_NOTED))?;
    }
    for rule in lookout.rules_for(&[Trigger::Prompt(text)]) {
        scene.remind(verdict, rule);
    }
    lookout.renew_claims(&space)
}

fn objection(scene: &Scene, space: &Workspace, prompt: &str) -> Option<String> {
    if !space.config.guard.secrets {
        return None;
    }
    if scene.missing != Missing::Nothing {
        return Some(format!(
            "Piton: this prompt is over {MOST_MEGABYTES} MB, and cannot be checked. Put the text \
             into a file, and name that."
        ));
    }
    guard::in_prompt(prompt, &scene.event.cwd)
}
