//! What a project's files were, what has changed since and by whom, and copies to try things in.

mod author;
pub mod baseline;
mod blobs;
pub mod checkpoint;
pub mod copy;
pub mod corner;
pub mod disk;
mod mirror;
mod moves;
mod repository;
pub mod routes;
pub mod secret_files;
mod seed;
pub mod store;
pub mod sweep;
pub mod tree;
pub mod version;
pub mod worktree;
