//! The record of what did not fit a host.

use serde::Serialize;

use crate::host::Target;

/// Something of the source that a host got in another form, or not at all.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Gap {
    pub target: Target,
    pub what: String,
    pub item: String,
}
