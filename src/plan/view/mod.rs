//! Plans as text, for people and for models.

pub(super) mod amendment;
pub(crate) mod brief;
mod graph;
mod judges;
pub(crate) mod next;
pub(crate) mod review;
pub(crate) mod sheet;
pub(crate) mod table;
pub(crate) mod task;
