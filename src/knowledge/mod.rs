//! What Piton tells the model: its rules, and what it knows of the project.

pub(crate) mod brief;
pub(crate) mod context_file;
pub(crate) mod decisions;
pub(crate) mod docs;
pub(crate) mod export;
pub(crate) mod guide;
pub(crate) mod map;
pub(crate) mod memory;
pub(crate) mod package;
mod probe;
mod ranking;
pub(crate) mod rules;
pub(crate) mod servers;
mod terms;
pub(crate) mod warnings;
