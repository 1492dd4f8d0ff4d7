//! One process per event: decode the payload, let that event's file compose the features, encode.

mod after_batch;
mod after_tool;
mod approval;
mod before_model;
mod before_tool;
mod compaction;
mod heard;
mod prompt;
mod scene;
mod session_end;
mod session_start;
mod stop;
mod subagent_start;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::{
    base::{Error, Result, log},
    host::{self, Event, Host, Moment, Output, Registrar, Verdict},
    workflow::{checkpoints, secrets},
};
use scene::Scene;

/// Hands `say` the host's answer to a payload, if there is anything to say. `name` is the event, for hosts
/// whose payloads leave it out. The hooks that Piton gives an engine always name it.
pub(crate) fn answer(host: Host, name: Option<&str>, payload: Vec<u8>, say: impl Fn(Value)) {
    let mut verdict = Verdict::default();
    let payload = parse(payload);
    let registrar = if name.is_some() { Registrar::Runner } else { Registrar::Plugin };
    let name =
        name.or_else(|| Event::name_in(payload.as_ref().ok()?)).unwrap_or_default().to_owned();
    match payload {
        Ok(payload) if !host::is_hooks_turn(host, registrar, &name, &payload) => {}
        Ok(payload) => {
            if let Some(reason) = host::engine_objection(host, &name, &payload) {
                verdict.deny(reason);
            } else if let Some(event) = Event::decode(host, &name, &payload) {
                handle(&event, Output::decode(host, &name, payload), &mut verdict);
            }
        }
        Err(cause) => verdict
            .tell_user(format!("Piton skipped a hook: the host's payload is not JSON: {cause}")),
    }
    log::debug(|| format!("{name} on {host:?}: {}", verdict.outline()));
    let owed = verdict.owes_checkpoint.take();
    if verdict != Verdict::default() {
        host.client().aside(&verdict).into_iter().for_each(&say);
        let answer = host.client().answer(&name, &verdict);
        if !answer.is_null() {
            say(answer);
        }
    }
    if let Some(top) = owed {
        checkpoints::leave_to_taker(&top);
    }
}

/// The lossy reading takes ten times as long.
fn parse(payload: Vec<u8>) -> serde_json::Result<Value> {
    let text = String::from_utf8(payload)
        .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned());
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

/// A fault of ours lets the work go on, keeps what was decided before it, and is told once.
fn handle(event: &Event, output: Option<Output>, verdict: &mut Verdict) {
    let scene = Scene::of(event);
    let result = catch_unwind(AssertUnwindSafe(|| dispatch(&scene, output, verdict)));
    if let Err(error) = result.unwrap_or_else(|_| Err(Error::unusable("it crashed"))) {
        log::debug(|| format!("the hook failed: {}", error.brief()));
        scene
            .session
            .tell_once(verdict, format!("Piton skipped part of a hook: {}", error.brief()));
    }
    if !matches!(event.moment, Moment::BeforeTool(_))
        && !verdict.for_model().is_empty()
        && let Ok(space) = scene.workspace(verdict)
    {
        secrets::mask_verdict(&space, verdict);
    }
    if matches!(event.moment, Moment::AfterTool(_)) && !event.host.reaches_model(&event.moment) {
        scene.session.keep_for_next_prompt(verdict.take_context());
    }
}

fn dispatch(scene: &Scene, output: Option<Output>, verdict: &mut Verdict) -> Result<()> {
    match &scene.event.moment {
        Moment::SessionStart(start) => session_start::handle(scene, *start, verdict),
        Moment::SessionEnd(end) => session_end::handle(scene, *end),
        Moment::SubagentStart => subagent_start::handle(scene, verdict),
        Moment::SubagentStop => heard::handle(scene, verdict),
        Moment::Prompt(text) => {
            prompt::handle(scene, text, verdict)?;
            compaction::brief_again(scene, verdict)
        }
        Moment::Approval { words, audience } => approval::handle(scene, words, *audience, verdict),
        Moment::BeforeTool(tool) => before_tool::handle(scene, tool, verdict),
        Moment::AfterTool(tool) => {
            after_tool::handle(scene, tool, output, verdict)?;
            heard::handle(scene, verdict)?;
            compaction::brief_again(scene, verdict)
        }
        Moment::AfterBatch => after_batch::handle(scene, verdict),
        Moment::BeforeModel => before_model::handle(scene, verdict),
        Moment::BeforeCompaction => compaction::handle(scene),
        Moment::Stop(stop) => stop::handle(scene, *stop, verdict),
    }
}
