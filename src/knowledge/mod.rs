//! What Piton tells the model: its rules, and what it knows of the project.

pub mod brief;
pub mod context_file;
pub mod decisions;
pub mod docs;
pub mod export;
pub mod guide;
pub mod map;
pub mod memory;
pub mod package;
pub mod probe;
pub mod rules;
pub mod servers;
mod terms;
pub mod warnings;
