//! What a project's files were, what has changed since and by whom, and copies to try things in.

mod author;
pub mod baseline;
pub mod copy;
pub mod disk;
mod mirror;
mod moves;
mod repository;
pub mod routes;
pub mod store;
pub mod tree;
pub mod version;
pub mod worktree;

use std::time::Duration;

use crate::base::{fs, log, root};

/// Removes, at most once a day, the contents and copies that have not been used for long.
pub fn sweep() {
    let mark = root::state_dir().join("swept");
    if !mark.exists() || fs::is_older(&mark, Duration::from_secs(24 * 3600)) {
        log::ok("note the sweep", fs::write(&mark, b"", fs::Mode::Plain));
        store::sweep();
        copy::sweep();
    }
}
