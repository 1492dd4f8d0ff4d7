//! Running a project's commands, and what their results say of a change.

pub(crate) mod change;
pub(crate) mod compare;
pub(crate) mod executor;
pub(crate) mod findings;
mod probes;
pub(crate) mod request;
pub(crate) mod results;
pub(crate) mod run;
pub(crate) mod stillness;
pub(crate) mod suites;
