//! Running a project's commands, and what their results say of a change.

pub mod change;
pub mod compare;
pub mod executor;
pub mod findings;
pub mod probes;
pub mod request;
pub mod results;
pub mod run;
pub mod suites;
