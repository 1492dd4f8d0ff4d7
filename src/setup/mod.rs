//! Fitting Piton into a person's machine.

pub mod path;
