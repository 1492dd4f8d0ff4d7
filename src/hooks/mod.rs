//! One process per event: decode the payload, let that event's file compose the features, encode.

mod after_tool;
mod approval;
mod before_tool;
mod compaction;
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
    host::{Event, Host, Moment, Verdict},
};
use scene::Scene;

/// The host's answer to a payload, if there is anything to say. `name` is the event, for hosts
/// whose payloads leave it out.
pub fn answer(host: Host, name: Option<&str>, payload: &[u8]) -> Option<Value> {
    let mut verdict = Verdict::default();
    let payload = serde_json::from_str::<Value>(
        String::from_utf8_lossy(payload).trim_start_matches('\u{feff}'),
    );
    let name =
        name.or_else(|| Event::name_in(payload.as_ref().ok()?)).unwrap_or_default().to_owned();
    match payload.map(|payload| Event::decode(host, &name, &payload)) {
        Ok(Some(event)) => handle(&event, &mut verdict),
        Ok(None) => {}
        Err(cause) => verdict
            .tell_person(format!("Piton skipped a hook: the host's payload is not JSON: {cause}")),
    }
    log::debug(|| format!("{name} on {host:?}: {}", verdict.outline()));
    (verdict != Verdict::default()).then(|| host.wire().answer(&name, &verdict))
}

/// A fault of ours lets the work go on, keeps what was decided before it, and is told once.
fn handle(event: &Event, verdict: &mut Verdict) {
    let scene = Scene::of(event);
    let result = catch_unwind(AssertUnwindSafe(|| dispatch(&scene, verdict)));
    if let Err(error) = result.unwrap_or_else(|_| Err(Error::unusable("it crashed"))) {
        log::debug(|| format!("the hook failed: {}", error.brief()));
        scene
            .session
            .tell_once(verdict, format!("Piton skipped part of a hook: {}", error.brief()));
    }
}

fn dispatch(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    match &scene.event.moment {
        Moment::SessionStart(start) => session_start::handle(scene, *start, verdict),
        Moment::SessionEnd(end) => session_end::handle(scene, *end),
        Moment::SubagentStart => subagent_start::handle(scene, verdict),
        Moment::Prompt(text) => prompt::handle(scene, text, verdict),
        Moment::Approval { words, audience } => approval::handle(scene, words, *audience, verdict),
        Moment::BeforeTool(tool) => before_tool::handle(scene, tool, verdict),
        Moment::AfterTool(tool) => after_tool::handle(scene, tool, verdict),
        Moment::BeforeCompaction => compaction::handle(scene),
        Moment::Stop(stop) => stop::handle(scene, *stop, verdict),
    }
}
