//! Steps of the work that take several features.

pub mod finish;
pub mod onward;
