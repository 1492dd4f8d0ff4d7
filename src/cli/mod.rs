//! Arguments in, text out. The work is done further down.

#[cfg(feature = "generator")]
pub(crate) mod build_targets;
mod output;
pub(crate) mod piton;
