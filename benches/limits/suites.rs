//! How long a stop waits for a slow suite.

pub(super) fn measure() {}
