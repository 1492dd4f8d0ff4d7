//! Plans, through the command line and the hooks.

mod approval;
mod ceremony;
mod durability;
mod ending;
mod evidence;
mod findings;
mod gates;
mod heard;
mod hooks;
mod importing;
mod lifecycle;
mod messages;
mod plan_mode;
mod prompts;
mod reading;
mod stored;
mod wide;

pub(crate) use crate::support::plans::*;
