//! Fitting Piton into a user's machine and projects, and taking it out again.

pub(crate) mod change;
pub(crate) mod doctor;
pub(crate) mod git_hooks;
pub(crate) mod init;
pub(crate) mod install;
pub(crate) mod path;
