//! The generator: load -> lint -> render per target -> one file tree -> write | check | package.

pub mod bump;
pub mod config;
pub mod export;
pub mod gates;
pub mod hand_kept;
pub mod lint;
pub mod load;
mod lock;
mod market;
pub mod package;
pub mod project;
pub mod publish;
pub mod render;
mod scan;
mod schema;
pub mod site;
pub mod tree;
pub mod watch;

pub use market::{Build, Market};
