//! Tasks over the whole project, and a stop after thousands of changes.

use super::Ground;

pub(super) fn measure(_ground: &Ground) {}
