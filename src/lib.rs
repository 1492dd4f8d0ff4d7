//! The library behind `piton` and `build-targets`. `docs/architecture.md` is the map.

mod base;
mod board;
#[cfg(feature = "generator")]
mod bundle;
mod checks;
mod cli;
mod ecosystem;
mod edits;
mod guard;
mod hooks;
mod host;
mod knowledge;
mod mask;
mod overview;
mod plan;
mod queue;
mod runner;
mod setup;
mod snapshot;
mod state;
mod statusline;
mod stop;
#[doc(hidden)]
pub mod testing;
mod workflow;

#[cfg(feature = "generator")]
pub use cli::build_targets::main as build_targets;
pub use cli::piton::main as piton;
