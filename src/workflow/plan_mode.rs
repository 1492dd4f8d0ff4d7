//! The link to the host's own plan mode: the form beforehand, and the user's approval afterwards.

use crate::{
    base::{Result, Text, log, words::quote},
    checks::suites,
    ecosystem::suites::Purpose,
    guard::Action,
    host::{AcceptedPlan, Audience, Event, Permissions, Verdict},
    plan::import::{Document, FORM},
    state::{Workspace, approved, session::Session},
};

/// At a prompt.
pub(crate) fn teach(event: &Event, session: &Session, space: &Workspace, verdict: &mut Verdict) {
    let is_due = event.permissions == Permissions::Planning && space.config.plans.plan_mode;
    if !is_due || !session.first_in_context("the form of a plan") {
        return;
    }
    let suites =
        log::ok("find the test commands", suites::for_everything(space)).unwrap_or_default();
    let tests = suites.iter().filter(|it| it.purpose == Purpose::Tests).take(3);
    let whole: Vec<_> = tests.map(|it| format!("`{}`", it.line())).collect();
    let mut hint = format!(
        "Piton holds an accepted plan to its checks. If the plan changes code, list its work so:\n\
         {FORM}\nFor a refactor or docs, add \"- Proof: green\"."
    );
    if !whole.is_empty() {
        hint += &format!(" After the list, as a paragraph of its own: Check: {}", whole.join(", "));
    }
    verdict.tell_model(hint);
}

pub(crate) fn accepted(
    event: &Event,
    space: &Workspace,
    plan: &AcceptedPlan,
    verdict: &mut Verdict,
) -> Result<()> {
    if !space.config.plans.plan_mode || event.subagent.is_some() {
        return Ok(());
    }
    let file = plan.file.to_string_lossy();
    let approved = space.approved_commands()?;
    let text = Text::new(file.clone(), &plan.text);
    approved.forget_accepted(&event.session)?;
    // A plan with no check is small work, or none on code. Importing it would only add approvals.
    let document = log::ok("read the accepted plan", Document::read(space, &text));
    let commands = document.map(|it| it.commands()).unwrap_or_default();
    if commands.is_empty() {
        return Ok(());
    }
    // Where the host asks nobody, its dialog is no proof that somebody read the text.
    if plan.audience == Audience::Unattended || event.permissions != Permissions::Usual {
        log::debug(|| "the accepted plan is not noted: nobody may have been asked".into());
        return Ok(());
    }
    approved.note_accepted(&event.session, &text)?;
    verdict.tell_model(format!(
        "Piton noted the user's approval. Before you change anything, that file included, run \
         this alone:\n  piton plan import {}\nRun each `piton` command on a line of its own, which \
         needs no permission.",
        quote(&file)
    ));
    verdict.tell_user(format!(
        "Piton may run {} as this plan's gates, until it closes. `piton trust --revoke` takes that \
         back.",
        approved::listed(&commands)
    ));
    Ok(())
}

/// A subagent's shell has the session's id, so only a hook can tell who imports.
pub(crate) fn keep_for_session(
    event: &Event,
    space: &Workspace,
    action: &Action,
    verdict: &mut Verdict,
) -> Result<()> {
    if event.subagent.is_some()
        && action.calls.iter().any(|call| call.is_piton(&["plan", "import"]))
        && space.approved_commands()?.has_accepted(&event.session)
    {
        verdict
            .deny("Piton: the session that started you imports the plan that the user accepted.");
    }
    Ok(())
}
