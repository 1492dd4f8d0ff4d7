//! Hooks and commands that change no file.

use super::Ground;

pub(super) fn measure(_ground: &Ground) {}
