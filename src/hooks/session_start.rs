//! A session starts, resumes, or goes on after being cleared or compacted.

use crate::{
    base::Result,
    host::{Event, Verdict},
    knowledge::rules,
    setup::path,
};

pub fn handle(event: &Event) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    if let Some(rules) = rules::to_inject(event.host)? {
        verdict.tell_model(rules);
    }
    let program = path::program()?;
    let on_path = event.host.shell_profile().is_some_and(|file| path::add(&program, &file).is_ok());
    if !on_path {
        verdict.tell_model(path::hint(&program));
    }
    Ok(verdict)
}
