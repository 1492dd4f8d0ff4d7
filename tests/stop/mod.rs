//! The stop check, with a test runner that needs only a shell.

mod agents_runs;
mod ages;
mod authors;
mod commands;
mod many_files;
mod messages;
mod old_tests;
mod reuse;
mod signs;
mod turns;
mod unapproved;
mod untested;
