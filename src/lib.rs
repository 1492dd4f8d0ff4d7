//! The library behind `piton` and `build-targets`. `docs/architecture.md` is the map.

pub mod base;
pub mod board;
#[cfg(feature = "generator")]
pub mod bundle;
pub mod checks;
pub mod cli;
pub mod ecosystem;
pub mod edits;
pub mod guard;
pub mod hooks;
pub mod host;
pub mod knowledge;
pub mod mask;
pub mod overview;
pub mod plan;
pub mod queue;
pub mod runner;
pub mod setup;
pub mod snapshot;
pub mod state;
pub mod statusline;
pub mod stop;
pub mod workflow;
