//! The generator: load -> lint -> render per target -> one file tree -> write | check | package.

mod address;
pub(crate) mod bump;
pub(crate) mod config;
pub(crate) mod export;
pub(crate) mod gates;
pub(crate) mod hand_kept;
pub(crate) mod lint;
pub(crate) mod load;
mod lock;
mod market;
pub(crate) mod package;
pub(crate) mod project;
pub(crate) mod publish;
pub(crate) mod render;
mod scan;
mod schema;
pub(crate) mod site;
pub(crate) mod tree;
pub(crate) mod watch;

pub(crate) use market::{Build, Market};
