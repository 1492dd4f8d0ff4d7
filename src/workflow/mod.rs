//! Steps of the work that take several features.

pub mod checkpoints;
pub mod commit;
pub mod export;
pub mod finish;
pub mod onward;
pub mod secrets;
