//! Shows that a long command is alive.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    time::Duration,
};

use crate::{
    base::{redact, words},
    cli::output::say,
    plan::gate::Watcher,
    workflow::finish::Finisher,
};

/// Where lines cannot be redrawn, each one costs the reader.
const EVERY: Duration = Duration::from_secs(10);

/// Runs `work` with a watcher: one redrawn line at a terminal, and a line now and then elsewhere.
pub(super) fn watching<T>(work: impl FnOnce(Watcher) -> T) -> T {
    let is_terminal = io::stderr().is_terminal();
    let shown = Cell::new(Duration::ZERO);
    let result = work(&|label, took, line| {
        if is_terminal || took.abs_diff(shown.get()) >= EVERY {
            shown.set(took);
            let text = words::clip(
                &format!("{label}, {} s: {}", took.as_secs(), redact::secrets(line)),
                78,
            );
            let _ = if is_terminal {
                write!(io::stderr(), "\r\x1b[K{text}")
            } else {
                writeln!(io::stderr(), "{text}")
            };
        }
    });
    if is_terminal && !shown.get().is_zero() {
        let _ = write!(io::stderr(), "\r\x1b[K");
    }
    result
}

/// The same, for the steps that format before they run a gate.
pub(super) fn finishing<T>(work: impl FnOnce(Finisher) -> T) -> T {
    watching(|watcher| work(Finisher { watcher, tell: &say }))
}
