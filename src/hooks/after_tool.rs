//! After a tool has run.

use super::Scene;
use crate::{
    base::{Result, shell::Change},
    edits::{Tidier, When},
    host::{Tool, Verdict},
    snapshot::store::Before,
    state::acts::Act,
    stop::witness,
};

pub fn handle(scene: &Scene, tool: &Tool, verdict: &mut Verdict) -> Result<()> {
    let action = scene.action(tool).unwrap_or_default();
    let space = scene.workspace_of(action.subject(), verdict)?;
    if let Tool::Shell(script) = tool {
        scene.session.record(&Act::Finished);
        witness::note(&space, &scene.session, script, &action.calls, scene.event);
    }
    if let Tool::Write { before, .. } = tool {
        let mut tidier = Tidier::new(&space, &scene.session);
        for (path, change) in &action.changes {
            scene.session.record(&Act::Edited(path.clone()));
            if let Some(file) = space.root.relative(path).filter(|_| *change == Change::Write) {
                tidier.tidy(
                    &file,
                    before.as_deref().map(Before::of_text).as_ref(),
                    When::AfterEdit,
                )?;
            }
        }
        let report = tidier.finish(verdict)?;
        let formatted = report.rewritten.iter().map(|file| {
            format!("Piton formatted {file}. Read it again before you edit those lines.")
        });
        formatted
            .chain(report.findings)
            .chain(report.notes)
            .for_each(|text| verdict.tell_model(text));
    }
    if !scene.event.host.hears_before_tool() {
        scene.give_rules(&space, &scene.lookout(&space, verdict)?, &action, verdict);
    }
    Ok(())
}
