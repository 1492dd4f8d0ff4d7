//! Plans as text, for people and for models.

pub mod brief;
mod graph;
mod judges;
mod look_here;
pub mod next;
pub mod review;
pub mod sheet;
pub mod table;
pub mod task;
