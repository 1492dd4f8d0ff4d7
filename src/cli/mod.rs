//! Arguments in, text out. The work is done further down.

#[cfg(feature = "generator")]
pub mod build_targets;
mod output;
pub mod piton;
