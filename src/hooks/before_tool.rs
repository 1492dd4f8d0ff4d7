//! Before a tool runs. The guards come first, so that nothing broken further on switches them off.

use super::Scene;
use crate::{
    base::{Result, words},
    guard,
    host::{Decision, Tool, Verdict},
    plan::watch,
    state::session::Act,
};

pub fn handle(scene: &Scene, tool: &Tool, verdict: &mut Verdict) -> Result<()> {
    let event = scene.event;
    verdict.decide(guard::check(tool, &event.cwd));
    let Ok(action) = scene.action(tool) else {
        verdict.decide(Decision::Ask(
            "Piton: this command is too long or too deeply nested to be checked.".into(),
        ));
        return Ok(());
    };
    if let Some((path, _)) = action.changes.iter().find(|(path, _)| watch::is_record(path)) {
        verdict.deny(format!(
            "Piton: {} holds a plan's records, which only `piton` writes. Use `piton log`, `piton task` or `piton plan abandon`.",
            path.display()
        ));
    }
    if let Some(objection) =
        action.calls.iter().find_map(|call| watch::call_objection(call, event.subagent.as_deref()))
    {
        verdict.deny(objection);
    }

    let space = scene.workspace_of(action.subject(), verdict)?;
    if !space.root.piton().is_dir() {
        return Ok(());
    }
    let shelf = scene.shelf(&space, verdict)?;
    let mut changed = action.changes.iter().filter_map(|(path, _)| space.root.relative(path));
    if let Some(objection) = changed.find_map(|path| shelf.edit_objection(&path)) {
        verdict.deny(objection);
    }
    if verdict.decision == Decision::Proceed {
        if event.host.hears_before_tool() {
            scene.give_rules(&space, &shelf, &action, verdict);
        }
        if let Tool::Shell(script) = tool {
            scene.session.record(&Act::Ran(words::cut(script, 1000)));
            action
                .changes
                .iter()
                .take(20)
                .for_each(|(path, _)| scene.session.record(&Act::Edited(path.clone())));
        }
    }
    Ok(())
}
