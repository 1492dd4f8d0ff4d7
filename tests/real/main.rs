//! The tests with real tools and clients. `scripts/test` installs those, and runs this.

mod adapter;
mod advice;
mod board;
mod branches;
mod copies;
mod edits;
mod gallery;
mod hosts;
mod network;
mod old_tests;
mod probes;
mod runners;
mod slow_suites;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the quick tests use the rest")]
mod support;
mod syntax;
mod tools;
mod verdicts;
mod walkthrough;

/// Node, Python, Go, make and the like.
const MORE_PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools/conda/bin");
