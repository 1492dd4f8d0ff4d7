//! After a tool has run.

use super::Scene;
use crate::{
    base::{Result, shell::Change},
    edits::{Tidier, When},
    guard::Action,
    host::{
        Output, Tool, Verdict,
        intake::{LEFT_OUT, Missing},
    },
    snapshot::store::Before,
    state::{Workspace, acts::Act},
    stop::witness,
    workflow::{checkpoints, onward, secrets},
};

/// Masking comes first, so that nothing broken further on lets a secret through.
pub(super) fn handle(
    scene: &Scene,
    tool: &Tool,
    output: Option<Output>,
    verdict: &mut Verdict,
) -> Result<()> {
    let event = scene.event;
    let session = &scene.session;
    let action = scene.action(tool).unwrap_or_default();
    let space = scene.workspace_of(action.subject(), verdict)?;
    scene.tell_news(verdict);
    if let Some(mut output) = output {
        let names = secrets::mask_output(event, &space, &action.named(), &mut output);
        if let Some(script) = tool.script() {
            witness::note(&space, session, script, &action.calls, &event.cwd, output.printed());
        }
        let is_whole = match scene.missing {
            Missing::Nothing => true,
            Missing::Texts => output.texts().iter().all(|it| *it != LEFT_OUT),
            Missing::Parts => false,
        };
        if is_whole || !space.config.guard.secrets {
            secrets::hand_back(event, session, output, names, verdict);
        } else {
            secrets::hand_back_part(event, session, output, verdict);
        }
    }
    let mut tidied = Ok(());
    match tool {
        Tool::Write { before, .. } => {
            tidied = tidy(
                scene,
                &space,
                &action,
                before.as_deref().filter(|it| *it != LEFT_OUT),
                verdict,
            );
            for (path, _) in &action.changes {
                session.record(&Act::Edited(path.clone()));
            }
        }
        Tool::Shell(_) | Tool::PowerShell(_) | Tool::Opaque { .. } => {
            session.record(&Act::Finished);
        }
        _ => {}
    }
    checkpoints::after(event, &space, tool, &action, verdict);
    tidied?;
    if !event.host.hears_before_tool() {
        scene.give_rules(&space, &scene.lookout(&space, verdict)?, &action, verdict);
    }
    onward::recall_decisions(event, &space, session, action.changed_in(&space.root), verdict)
}

fn tidy(
    scene: &Scene,
    space: &Workspace,
    action: &Action,
    before: Option<&str>,
    verdict: &mut Verdict,
) -> Result<()> {
    let mut tidier = Tidier::new(space, &scene.session);
    let written = action.changes.iter().filter(|(_, change)| *change == Change::Write);
    for file in written.filter_map(|(path, _)| space.root.relative(path)) {
        tidier.tidy(&file, before.map(Before::of_text).as_ref(), When::AfterEdit)?;
    }
    let report = tidier.finish(verdict)?;
    let formatted = report
        .rewritten
        .iter()
        .map(|file| format!("Piton formatted {file}. Read it again before you edit those lines."));
    verdict.tell_model_all(formatted.chain(report.findings).chain(report.notes));
    Ok(())
}
