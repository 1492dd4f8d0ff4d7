//! What a project's files were, what has changed since and by whom, and copies to try things in.

mod author;
pub(crate) mod baseline;
mod blobs;
pub(crate) mod checkpoint;
pub(crate) mod copy;
pub(crate) mod corner;
pub(crate) mod disk;
mod mirror;
mod moves;
pub(crate) mod present;
mod repository;
pub(crate) mod routes;
pub(crate) mod secret_files;
mod seed;
pub(crate) mod store;
pub(crate) mod sweep;
pub(crate) mod tree;
pub(crate) mod version;
pub(crate) mod worktree;
