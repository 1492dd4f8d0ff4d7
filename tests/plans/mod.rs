//! Plans, through the command line and the hooks.

mod consent;
mod durability;
mod evidence;
mod findings;
mod gates;
mod hooks;
mod lifecycle;
mod reading;
mod stored;

pub use crate::support::plans::*;
