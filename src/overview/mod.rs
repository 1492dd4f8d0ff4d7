//! What several features know, put together for a reader.

pub(crate) mod brief;
pub(crate) mod context;
pub(crate) mod doctor;
pub(crate) mod status;
