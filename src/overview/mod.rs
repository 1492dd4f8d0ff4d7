//! What several features know, put together for a reader.

pub mod brief;
pub mod context;
pub mod doctor;
pub mod status;
