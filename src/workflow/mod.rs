//! Steps of the work that take several features.

pub mod agent_model;
pub mod bookkeeping;
pub mod checkpoints;
pub mod commit;
pub mod export;
pub mod finish;
pub mod onward;
pub mod plan_mode;
pub mod secrets;
