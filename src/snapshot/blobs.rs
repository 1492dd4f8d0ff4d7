//! The folder of kept contents: private, each content once, and within the user's limits.

use std::{
    collections::HashMap,
    fs::{self as disk, File},
    path::PathBuf,
    time::SystemTime,
};

use crate::{
    base::{
        Error, Result,
        blob::BlobId,
        fs::{self, Mode},
        log, root,
    },
    state::config::Checkpoints,
};

/// A file of this ending names the content for an id that is not its exact hash.
const ALIAS: &str = "as";
/// The bytes in use, as far as writers have added them up since the last clearing.
const USED: &str = "blobs.size";
const LOCK: &str = "blobs.lock";

pub(super) fn dir() -> PathBuf {
    root::state_dir().join("blobs")
}

fn place(id: &BlobId) -> PathBuf {
    dir().join(id.as_str())
}

fn lock() -> Result<File> {
    let file = root::state_dir().join(LOCK);
    let open = || {
        fs::make_private(&dir())?;
        File::options().append(true).read(true).create(true).open(&file)
    };
    open().map_err(Error::io("write", &file))
}

/// While one is open nothing is cleared away, so its owner has time to note what it needs.
pub(super) struct Writer {
    _lock: File,
    added: u64,
}

impl Writer {
    pub(super) fn open() -> Result<Self> {
        let lock = lock()?;
        lock.lock_shared().map_err(Error::io("lock", &dir()))?;
        Ok(Self { _lock: lock, added: 0 })
    }

    #[expect(clippy::unused_self, reason = "the answer holds only while the lock does")]
    pub(super) fn has(&self, id: &BlobId) -> bool {
        place(id).exists() || place(id).with_extension(ALIAS).exists()
    }

    /// Returns the exact id, or `None` if there is no room.
    pub(super) fn add(&mut self, bytes: &[u8], limits: &Checkpoints) -> Result<Option<BlobId>> {
        let id = BlobId::exact(bytes);
        let size = bytes.len() as u64;
        if place(&id).metadata().is_ok_and(|it| it.len() == size) {
            return Ok(Some(id));
        }
        let used = used() + self.added;
        if used + size > capacity(used, limits) {
            return Ok(None);
        }
        fs::write_private(&place(&id), bytes)?;
        self.added += size;
        Ok(Some(id))
    }

    /// Makes the content `exact` readable as `id` too.
    #[expect(clippy::unused_self, reason = "it needs the lock")]
    pub(super) fn alias(&self, id: &BlobId, exact: &BlobId) -> Result<()> {
        if id == exact {
            return Ok(());
        }
        fs::write_private(&place(id).with_extension(ALIAS), exact.as_str().as_bytes())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if self.added > 0 {
            note_used(used() + self.added);
        }
    }
}

fn used() -> u64 {
    let noted = disk::read_to_string(root::state_dir().join(USED));
    noted.ok().and_then(|it| it.parse().ok()).unwrap_or(0)
}

fn note_used(bytes: u64) {
    let file = root::state_dir().join(USED);
    log::ok("note the store's size", fs::write(&file, bytes.to_string().as_bytes(), Mode::Plain));
}

/// How large the store may be, of which it now has `used`.
#[cfg(unix)]
fn capacity(used: u64, limits: &Checkpoints) -> u64 {
    let space = rustix::fs::statvfs(dir())
        .map_or(u64::MAX, |it| room(it.f_bavail * it.f_frsize + used, it.f_blocks * it.f_frsize));
    space.min(limits.total_bytes())
}

#[cfg(not(unix))]
fn capacity(_used: u64, limits: &Checkpoints) -> u64 {
    limits.total_bytes()
}

/// Of the `free` bytes on a `disk`. A twentieth of a small one stays free, and 1 GB of any other.
#[cfg(unix)]
fn room(free: u64, disk: u64) -> u64 {
    free.saturating_sub((disk / 20).min(1 << 30))
}

/// Whether `more` bytes might not fit.
pub(super) fn is_tight(more: u64, limits: &Checkpoints) -> bool {
    let used = used();
    used > 0 && used + more > capacity(used, limits)
}

/// The content with this exact id, unless it is gone or damaged.
pub(super) fn exact(id: &BlobId) -> Option<Vec<u8>> {
    disk::read(place(id)).ok().filter(|bytes| BlobId::exact(bytes) == *id)
}

/// The content that a tree knows by this id.
pub(super) fn read(id: &BlobId) -> Option<Vec<u8>> {
    let alias = disk::read_to_string(place(id).with_extension(ALIAS));
    disk::read(alias.map_or_else(|_| place(id), |exact| dir().join(exact))).ok()
}

/// Why a content is kept. The greater need is the last to go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// A file had it until then.
    Until(SystemTime),
    /// A file had it at the project's last checkpoint, which was then.
    Present(SystemTime),
}

pub(super) type Needs = HashMap<String, Need>;

pub(super) fn add_need(needs: &mut Needs, id: String, need: Need) {
    needs.entry(id).and_modify(|it| *it = need.max(*it)).or_insert(need);
}

/// Removes what `needs` does not list, and then past versions until `more` bytes fit. A present one
/// goes only while the store is over its limit. It gives way to a writer.
pub(super) fn clear(needs: impl FnOnce() -> Needs, more: u64, limits: &Checkpoints) -> Result<()> {
    let lock = lock()?;
    lock.try_lock().map_err(|_| Error::refused("the store is being written to"))?;
    let mut needs = needs();
    let names = fs::names_in(&dir())?;
    let (aliases, contents): (Vec<_>, Vec<_>) = names.iter().partition(|it| it.ends_with(ALIAS));
    let mut targets = Vec::new();
    for alias in aliases {
        let need = alias.split('.').next().and_then(|id| needs.get(id).copied());
        let target = disk::read_to_string(dir().join(alias)).ok().zip(need);
        if let Some((exact, need)) = &target {
            add_need(&mut needs, exact.clone(), *need);
        }
        targets.push((alias, target));
    }
    let size = |name: &String| dir().join(name).metadata().map_or(0, |it| it.len());
    let mut contents: Vec<_> =
        contents.into_iter().map(|it| (needs.get(it), size(it), it)).collect();
    contents.sort();
    let mut used: u64 = contents.iter().map(|it| it.1).sum();
    let most = capacity(used, limits);
    for (need, size, name) in contents {
        match need {
            Some(Need::Until(_)) if used + more <= most => break,
            Some(Need::Present(_)) if used <= most => break,
            _ => fs::remove(&dir().join(name))?,
        }
        used -= size;
    }
    for (alias, target) in targets {
        if !target.is_some_and(|(exact, _)| dir().join(exact).exists()) {
            fs::remove(&dir().join(alias))?;
        }
    }
    note_used(used);
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::room;

    #[test]
    fn a_large_disk_that_is_nearly_full_still_has_room() {
        const GB: u64 = 1 << 30;
        assert_eq!(room(11 * GB, 1000 * GB), 10 * GB);
        assert_eq!(room(GB / 2, 10 * GB), 0);
    }
}
