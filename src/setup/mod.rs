//! Fitting Piton into a person's machine and projects, and taking it out again.

pub mod change;
pub mod doctor;
pub mod git_hooks;
pub mod init;
pub mod install;
pub mod path;
