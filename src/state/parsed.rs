//! Questions about a project's source files, which earlier answers make quicker.

use crate::{base::root::Root, ecosystem::sources::Sources, state::cache};

const PARSED: &str = "parsed.json";

/// Runs `ask` with what has been parsed of this project before, and keeps what it parses.
pub(crate) fn with_memo<T>(
    root: &Root,
    mut sources: Sources,
    ask: impl FnOnce(&Sources) -> T,
) -> T {
    sources.memo = cache::load(root, PARSED).unwrap_or_default();
    let answer = ask(&sources);
    if sources.memo.has_learned() {
        cache::save(root, PARSED, &sources.memo);
    }
    answer
}
