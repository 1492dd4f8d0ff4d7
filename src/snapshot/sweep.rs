//! Removes what is kept, once it is old, has lost its project, or needs to make room.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use super::{
    blobs::{self, Need, Needs},
    checkpoint::history::History,
    copy,
    corner::{self, Corner},
};
use crate::{
    base::{Error, Result, fs, log, root, scratch},
    state::config::Checkpoints,
};

/// Does its work once a day, or when a project has been deleted.
pub(crate) fn when_due(limits: &Checkpoints) {
    let mark = root::state_dir().join("swept");
    let is_due = !mark.exists() || fs::is_older(&mark, Duration::from_hours(24));
    if is_due || Corner::all().iter().any(is_abandoned) {
        log::ok("note the sweep", fs::write(&mark, b"", fs::Mode::Plain));
        make_room(0, limits);
        // So that each file is looked at again, which found no room or has lost its copy.
        for corner in Corner::all() {
            log::ok("forget what is kept", fs::remove(&corner.path(corner::PRESENT)));
        }
        copy::sweep();
    }
}

/// A project that an agent's call took away is the very thing to keep.
fn is_abandoned(corner: &Corner) -> bool {
    !corner.top().exists() && !History::load(corner).ends_in_a_loss()
}

pub(super) fn make_room(bytes: u64, limits: &Checkpoints) {
    log::ok("clear the store", blobs::clear(|| needs(limits), bytes, limits));
}

fn needs(limits: &Checkpoints) -> Needs {
    let age = Duration::from_secs(limits.days.saturating_mul(24 * 3600));
    let oldest = SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH);
    let mut needs = Needs::new();
    for corner in Corner::all() {
        if is_abandoned(&corner) {
            corner.remove();
            continue;
        }
        let mut history = History::load(&corner);
        log::ok("forget old checkpoints", history.forget_before(oldest));
        let mut own = history.needs();
        own.extend(corner.held().into_iter().map(|(id, time)| (id, Need::Until(time))));
        if history.entries().is_empty() && own.is_empty() && fs::is_older(&corner.path(""), age) {
            corner.remove();
        }
        for (id, need) in own {
            blobs::add_need(&mut needs, id, need);
        }
    }
    needs
}

/// The folders that hold copies of the user's files.
pub(crate) fn folders() -> Vec<PathBuf> {
    let has_any = |dir: &PathBuf| dir.read_dir().is_ok_and(|mut all| all.next().is_some());
    [corner::shelf(), blobs::dir(), copy::shelf()].into_iter().filter(has_any).collect()
}

pub(crate) fn remove_all() -> Result<()> {
    folders().iter().try_for_each(|dir| scratch::remove(dir).map_err(Error::io("remove", dir)))
}
