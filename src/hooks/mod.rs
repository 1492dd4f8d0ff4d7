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

use std::{
    io::Read,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use serde_json::Value;

use crate::{
    base::{Error, Result, log, parallel},
    guard,
    host::{
        self, Decision, Event, Host, Moment, Output, Registrar, Verdict,
        intake::{self, Payload},
    },
    workflow::{checkpoints, secrets},
};
use scene::Scene;

/// A host gives up on a hook before a tool after ten seconds, and lets the call through.
const PATIENCE: Duration = Duration::from_millis(4500);
/// A shorter command has too few calls to outlast the guard's own deadline by much.
const WATCHED_BYTES: usize = 1000;

/// Hands `say` the host's answer to the payload in `input`, if there is anything to say. `name` is the
/// event, for hosts whose payloads leave it out. The hooks that Piton gives an engine always name it.
pub(crate) fn answer(host: Host, name: Option<&str>, input: impl Read, say: impl Fn(Value) + Sync) {
    let payload = intake::read(input);
    let registrar = if name.is_some() { Registrar::Runner } else { Registrar::Plugin };
    let name = name.or_else(|| Event::name_in(&payload.as_ref().ok()?.value));
    let name = name.unwrap_or_default().to_owned();
    let reply = |verdict: &Verdict| {
        log::debug(|| format!("{name} on {host:?}: {}", verdict.outline()));
        if *verdict != Verdict::default() {
            let client = host.client();
            let lines = client.aside(verdict).into_iter().chain([client.answer(&name, verdict)]);
            lines.filter(|it| !it.is_null()).for_each(&say);
        }
    };
    let mut verdict = Verdict::default();
    match payload {
        Ok(payload) if !host::is_hooks_turn(host, registrar, &name, &payload.value) => {}
        Ok(Payload { value, missing }) => {
            if let Some(reason) = host::engine_objection(host, &name, &value) {
                verdict.deny(reason);
            } else if let Some(event) = Event::decode(host, &name, &value) {
                let output = Output::decode(host, &name, value);
                let scene = Scene::of(&event, missing);
                in_time(&event, &reply, || handle(&scene, output, &mut verdict));
            }
        }
        Err(cause) => verdict
            .tell_user(format!("Piton skipped a hook: the host's payload is not JSON: {cause}")),
    }
    let owed = verdict.owes_checkpoint.take();
    reply(&verdict);
    if let Some(top) = owed {
        checkpoints::leave_to_taker(&top);
    }
}

/// Does `work`. If that is to judge a long command and takes too long, the user is asked instead.
fn in_time(event: &Event, reply: &(impl Fn(&Verdict) + Sync), work: impl FnOnce()) {
    let is_watched = matches!(&event.moment, Moment::BeforeTool(tool)
        if tool.script().is_some_and(|it| it.len() >= WATCHED_BYTES));
    if !is_watched {
        return work();
    }
    let (working, done) = mpsc::channel::<()>();
    let watch = move || {
        if done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            let mut verdict = Verdict::default();
            verdict.decide(Decision::Ask(format!("Piton: {}", guard::UNCHECKED)));
            reply(&verdict);
            std::process::exit(0);
        }
    };
    parallel::join(watch, move || {
        work();
        drop(working);
    });
}

/// A fault of ours lets the work go on, keeps what was decided before it, and is told once.
fn handle(scene: &Scene, output: Option<Output>, verdict: &mut Verdict) {
    let event = scene.event;
    let result = catch_unwind(AssertUnwindSafe(|| dispatch(scene, output, verdict)));
    if let Err(error) = result.unwrap_or_else(|_| Err(Error::unusable("it crashed"))) {
        log::debug(|| format!("the hook failed: {}", error.brief()));
        let notice = format!("Piton skipped part of a hook: {}", error.brief());
        scene.session.tell_once(verdict, notice);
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
        Moment::SessionStart(start) => session_start::handle(scene, *start, verdict)?,
        Moment::SessionEnd(end) => session_end::handle(scene, *end)?,
        Moment::SubagentStart => subagent_start::handle(scene, verdict)?,
        Moment::SubagentStop => heard::handle(scene, verdict)?,
        Moment::Prompt(text) => {
            prompt::handle(scene, text, verdict)?;
            compaction::brief_again(scene, verdict)?;
        }
        Moment::Approval { words, audience } => approval::handle(scene, words, *audience, verdict),
        Moment::BeforeTool(tool) => before_tool::handle(scene, tool, verdict)?,
        Moment::AfterTool(tool) => {
            after_tool::handle(scene, tool, output, verdict)?;
            heard::handle(scene, verdict)?;
            compaction::brief_again(scene, verdict)?;
        }
        Moment::AfterBatch => after_batch::handle(scene, verdict),
        Moment::BeforeModel => before_model::handle(scene, verdict),
        Moment::BeforeCompaction => compaction::handle(scene)?,
        Moment::Stop(stop) => stop::handle(scene, *stop, verdict)?,
    }
    Ok(())
}
