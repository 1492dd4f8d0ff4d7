//! The before-tool hook's part in a read-only session: what the client's own limits miss ends here.

use serde_json::Value;

use super::Headless;
use crate::host::is_set;

pub(crate) const MARKER: &str = "PITON_READ_ONLY";

/// Whether this runs under a session that may write nothing into the project.
pub(crate) fn in_read_only_session() -> bool {
    is_set(MARKER)
}

/// Why the tool that `payload` announces must not run in a read-only session.
pub(crate) fn objection(headless: &Headless, payload: &Value) -> Option<String> {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    (in_read_only_session() && !headless.reading_tools.contains(&tool)).then(|| {
        format!(
            "Piton: this session is read-only, so it cannot use {tool}. Answer from what you can \
             read."
        )
    })
}
