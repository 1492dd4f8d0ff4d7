//! The part that a file plays when a project is checked: it is tested, or it does the testing.

use super::files;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Source files, and whatever else they may read. Some hold inline tests.
    Code,
    /// Tests, and their helpers, snapshots and fixtures.
    Tests,
    /// Manifests, recipes, and the settings of runners and checkers.
    Settings,
    Inert,
}

pub fn of(path: &str) -> Role {
    if files::is_test(path) {
        Role::Tests
    } else if files::settings_of(path).is_some() {
        Role::Settings
    } else if files::is_inert(path) {
        Role::Inert
    } else {
        Role::Code
    }
}
