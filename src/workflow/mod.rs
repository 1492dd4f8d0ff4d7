//! Steps of the work that take several features.

pub(crate) mod agent_model;
pub(crate) mod bookkeeping;
pub(crate) mod checkpoints;
pub(crate) mod commit;
pub(crate) mod export;
pub(crate) mod finish;
pub(crate) mod onward;
pub(crate) mod plan_mode;
pub(crate) mod secrets;
