//! Before a tool runs. The guards need the last checkpoint, and come before all that can fail.

use super::Scene;
use crate::{
    base::Result,
    guard::{self, Action, Guard},
    host::{
        Decision, Event, Tool, Verdict,
        intake::{MOST_MEGABYTES, Missing},
    },
    knowledge::{map, rules::Signal},
    plan::watch,
    state::Workspace,
    workflow::{agent_model, bookkeeping, checkpoints, plan_mode, secrets},
};

pub(super) fn handle(scene: &Scene, tool: &Tool, verdict: &mut Verdict) -> Result<()> {
    let event = scene.event;
    if scene.missing != Missing::Nothing {
        verdict.decide(Decision::Ask(format!(
            "Piton: this call is over {MOST_MEGABYTES} MB, or has too many parts, to be checked."
        )));
    }
    let Ok(action) = scene.action(tool) else {
        verdict.decide(Decision::Ask(format!("Piton: {}", guard::UNCHECKED)));
        let space = scene.workspace(verdict)?;
        checkpoints::before(event, &space, tool, &Action::default());
        scene.announce(&space, tool, None);
        return Ok(());
    };
    let space = scene.workspace_of(action.subject(), verdict)?;
    checkpoints::before(event, &space, tool, &action);
    scene.tell_news(verdict);
    secrets::filter_shell(event, &space);
    let guard = Guard::new(&space, &scene.session, &event.cwd, scene.began);
    verdict.decide(guard.check(tool, &action));
    protect_records(event, &action, verdict);
    plan_mode::keep_for_session(event, &space, &action, verdict)?;

    let lookout = scene.lookout(&space, verdict)?;
    if lookout.bars_edits && !action.changes.is_empty() {
        let shelf = scene.shelf(&space, verdict)?;
        let mut changed = action.changed_in(&space.root);
        if let Some(objection) = changed.find_map(|path| shelf.edit_objection(&path)) {
            verdict.deny(objection);
        }
    }
    if verdict.decision == Decision::Proceed && event.host.hears_before_tool() {
        scene.give_rules(&space, &lookout, &action, verdict);
        if let Some(signal) = signal_of(&space, tool) {
            verdict.tell_model_all(scene.rules_on(signal));
        }
    }
    if let Tool::Agent(call) = tool
        && let Some(model) = agent_model::choose(&space, call)
    {
        verdict.run_agent_on(call, &model);
    }
    if let (Tool::Shell(script), [call]) = (tool, &action.calls[..])
        && call.is_piton(&[])
        && bookkeeping::needs_no_prompt(event, &space, script)
    {
        verdict.spare_prompt();
    }
    if !matches!(verdict.decision, Decision::Deny(_)) {
        scene.announce(&space, tool, Some(&action));
    }
    Ok(())
}

fn protect_records(event: &Event, action: &Action, verdict: &mut Verdict) {
    if let Some((path, _)) = action.changes.iter().find(|(path, _)| watch::is_record(path)) {
        verdict.deny(format!(
            "Piton: {} holds a plan's records, which only `piton` writes. Use `piton log`, `piton \
             task` or `piton plan abandon`.",
            path.display()
        ));
    }
    let subagent = event.subagent.as_deref();
    if let Some(objection) = action.calls.iter().find_map(|it| watch::call_objection(it, subagent))
    {
        verdict.deny(objection);
    }
}

fn signal_of(space: &Workspace, tool: &Tool) -> Option<Signal> {
    match tool {
        Tool::Agent(_) => Some(Signal::Delegating),
        Tool::Search { .. } if space.root.piton().join(map::FILE).exists() => {
            Some(Signal::Exploring)
        }
        _ => None,
    }
}
