//! A subagent starts. It inherits nothing that the session was told.

use crate::{
    base::Result,
    host::{Event, Verdict},
    knowledge::rules,
};

pub fn handle(event: &Event) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    if let Some(rules) = rules::to_inject(event.host)? {
        verdict.tell_model(rules);
    }
    Ok(verdict)
}
