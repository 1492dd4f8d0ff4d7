//! Hooks ask for a checkpoint and go on. A process of its own takes it.
//!
//! A request is a line in one file, which the taker renames and removes when it is done. So a
//! checkpoint is owed for as long as either file has a line, also after a `kill -9`.

use std::{
    fs::{self as disk, File},
    io::{self, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{LOCK, Taker, history};
use crate::{
    base::{Error, Result, fs, log},
    host::SessionId,
    snapshot::corner::Corner,
};

const ASKED: &str = "asked";
const TAKING: &str = "taking";
const PATIENCE: Duration = Duration::from_secs(2);
/// Long enough for a taker that has been started to have its lock.
const START_TIME: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Request {
    pub session: SessionId,
    pub cwd: PathBuf,
    pub cause: Cause,
}

/// What came before a checkpoint. Each call holds how a list shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// Or any other time when the user may have saved a file.
    Prompt,
    /// A call that changes files only in part.
    Edit(String),
    Call(String),
}

/// Somebody still has to start a taker.
pub(crate) fn ask(corner: &Corner, request: &Request) -> Result<()> {
    let line = serde_json::to_string(request).map_err(io::Error::other);
    let mut asked = corner.open(ASKED)?;
    let written = line.and_then(|line| asked.write_all(format!("{line}\n").as_bytes()));
    written.map_err(Error::io("ask for a checkpoint of", corner.top()))
}

/// A taker that is at work looks for requests again when it is done.
pub(crate) fn has_taker(corner: &Corner) -> bool {
    File::open(corner.path(LOCK)).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

/// Starts a taker, unless there is one.
pub(crate) fn start(corner: &Corner) -> io::Result<()> {
    if has_taker(corner) {
        return Ok(());
    }
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("checkpoint").arg(corner.top());
    // A host waits for whoever holds the hook's pipes, and may end the hook's group.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

pub(crate) fn is_owed(corner: &Corner) -> bool {
    corner.path(ASKED).metadata().is_ok_and(|it| it.len() > 0) || corner.path(TAKING).exists()
}

/// Waits for the checkpoints that are owed, and takes up one whose taker was killed. Its patience
/// runs from `began`.
pub(crate) fn wait(corner: &Corner, began: Instant) {
    let mut next_start = began.elapsed() + START_TIME;
    while is_owed(corner) && began.elapsed() < PATIENCE {
        if began.elapsed() > next_start {
            log::ok("start a checkpoint", start(corner));
            next_start += START_TIME;
        }
        thread::sleep(Duration::from_micros(300));
    }
}

/// Whether the project has no checkpoint, or none since one of `places` in it was saved.
pub(crate) fn is_behind<'p>(corner: &Corner, places: impl Iterator<Item = &'p Path>) -> bool {
    let Some(looked) = history::last_look(corner) else { return true };
    let is_newer =
        |place: &Path| place.symlink_metadata().is_ok_and(|it| fs::changed_at(&it) > looked);
    places.filter(|place| place.starts_with(corner.top())).any(is_newer)
}

/// Whether the user has had time to save a file since the last checkpoint.
pub(crate) fn is_stale(corner: &Corner) -> bool {
    fs::is_older(&corner.path(history::LOOKED), Duration::from_secs(1))
}

/// So that no call waits for a checkpoint that cannot be taken.
pub(crate) fn give_up(corner: &Corner) {
    for name in [ASKED, TAKING] {
        log::ok("drop a request", fs::remove(&corner.path(name)));
    }
}

impl Taker<'_> {
    /// Hands the requests that are waiting to `serve`, after which they count as met.
    pub(crate) fn serve(&self, serve: impl FnOnce(&[Request])) -> Result<()> {
        let taking = self.corner.path(TAKING);
        if !is_owed(self.corner) {
            return Ok(());
        }
        if !taking.exists() {
            disk::rename(self.corner.path(ASKED), &taking).map_err(Error::io("write", &taking))?;
            // So that the next hook need not make the file.
            self.corner.open(ASKED)?;
        }
        let lines = disk::read_to_string(&taking).unwrap_or_default();
        let requests: Vec<_> =
            lines.lines().filter_map(|it| serde_json::from_str(it).ok()).collect();
        // A crash would come again, and each call would wait for it.
        let _ = catch_unwind(AssertUnwindSafe(|| serve(&requests)));
        fs::remove(&taking)
    }
}
