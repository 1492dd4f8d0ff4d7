//! Ctrl-C and `kill`, for a command that has something left to say.

use std::{
    io,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};

static IS_PENDING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on the first signal only ends the commands that are running, each with an error. A
/// second one ends this process.
pub(crate) fn catch() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, IS_PENDING.clone())?;
        flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
        flag::register(signal, IS_PENDING.clone())?;
    }
    Ok(())
}

pub(crate) fn is_pending() -> bool {
    IS_PENDING.load(SeqCst)
}

/// Lets commands run again.
pub(crate) fn acknowledge() {
    IS_PENDING.store(false, SeqCst);
}

/// Ends this process by the signal that was caught, if any, so that a calling script stops too.
pub(crate) fn obey() {
    if let Ok(signal @ 1..) = i32::try_from(SIGNAL.load(SeqCst)) {
        let _ = low_level::emulate_default_handler(signal);
    }
}
