//! The generator: load -> lint -> render per target -> one file tree -> write | check | package.

mod address;
pub(crate) mod bump;
pub(crate) mod config;
pub(crate) mod edit;
pub(crate) mod export;
pub(crate) mod gates;
pub(crate) mod goal;
pub(crate) mod hand_kept;
mod history;
pub(crate) mod lint;
pub(crate) mod load;
mod lock;
pub(crate) mod market;
pub(crate) mod outcome;
pub(crate) mod package;
mod paths;
pub(crate) mod project;
pub(crate) mod publish;
pub(crate) mod render;
mod scan;
mod schema;
pub(crate) mod site;
mod tree;
pub(crate) mod watch;
