//! Plans, through the command line and the hooks.

mod ceremony;
mod consent;
mod durability;
mod ending;
mod evidence;
mod findings;
mod gates;
mod hooks;
mod lifecycle;
mod reading;
mod stored;

pub use crate::support::plans::*;
