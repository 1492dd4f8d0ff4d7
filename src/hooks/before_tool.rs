//! Before a tool runs.

use crate::{
    guard,
    host::{Event, Tool, Verdict},
};

pub fn handle(event: &Event, tool: &Tool) -> Verdict {
    guard::check(tool, &event.cwd)
}
