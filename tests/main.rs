//! The tests that need only Rust, git and a shell. They are one program, so the library is linked
//! once. `real/` has the others.

mod abilities;
mod architecture;
mod board;
mod branches;
mod checkpoints;
mod copies;
mod copilot_and_qwen;
mod docs;
mod engines;
mod formatting;
mod generator;
mod git;
mod guard;
mod help;
mod hooks;
mod hosts;
mod knowledge;
mod launcher;
mod masking;
mod merging;
mod opencode;
mod payloads;
mod plans;
mod queue;
mod readers;
mod readme;
mod reports;
mod setup;
mod statusline;
mod stop;
#[expect(dead_code, reason = "the tests with real tools use the rest")]
mod support;
mod syntax;
mod text;
mod unattended;

/// These tests get no programs but git and the system's own.
const MORE_PROGRAMS: &str = "";
