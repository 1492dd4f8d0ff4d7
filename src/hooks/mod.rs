//! One process per event: decode the payload, let that event's file compose the features, encode.

mod before_tool;
mod session_start;
mod subagent_start;

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::{
    base::{Error, Result},
    host::{Event, Host, Moment, Verdict},
};

/// The host's answer to a payload, if there is anything to say. `name` is the event, for hosts
/// whose payloads leave it out. A fault of ours lets the work go on and tells the person.
pub fn answer(host: Host, name: Option<&str>, payload: &[u8]) -> Option<Value> {
    let payload = serde_json::from_str::<Value>(&String::from_utf8_lossy(payload));
    let name = name.or_else(|| Event::name_in(payload.as_ref().ok()?)).unwrap_or_default();
    let handle = || match &payload {
        Ok(payload) => Event::decode(host, name, payload).map_or(Ok(Verdict::default()), dispatch),
        Err(cause) => Err(Error::unusable(format!("the host's payload is not JSON: {cause}"))),
    };
    let verdict = catch_unwind(AssertUnwindSafe(handle))
        .unwrap_or_else(|_| Err(Error::unusable("it crashed")))
        .unwrap_or_else(|error| {
            let mut verdict = Verdict::default();
            verdict.tell_person(format!("Piton skipped a hook: {}", error.finding.message));
            verdict
        });
    (verdict != Verdict::default()).then(|| host.wire().answer(name, &verdict))
}

fn dispatch(event: Event) -> Result<Verdict> {
    match &event.moment {
        Moment::SessionStart => session_start::handle(&event),
        Moment::SubagentStart => subagent_start::handle(&event),
        Moment::BeforeTool(tool) => Ok(before_tool::handle(&event, tool)),
    }
}
