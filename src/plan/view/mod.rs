//! Plans as text, for people and for models.

mod amendment;
pub mod brief;
mod graph;
mod judges;
pub mod next;
pub mod review;
pub mod sheet;
pub mod table;
pub mod task;
