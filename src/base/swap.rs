//! Rewriting a file that somebody else may be writing too.

use std::{
    fs::{self as disk, File},
    io::{self, Read, Write},
    path::Path,
    thread,
    time::Duration,
};

use super::{
    Error, Result,
    fs::{self, Mode},
};

/// How long a program that has just opened a file is given to write to it.
const WRITES_WITHIN: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(crate) enum Swap {
    Done,
    /// The file no longer held what was read, and was left alone.
    Overtaken,
}

/// Puts `new` in the place of `old`, where `None` is no file. The file keeps its permissions.
pub(crate) fn text(path: &Path, old: Option<&str>, new: &str) -> Result<Swap> {
    let stage = || {
        let file = fs::stage(path.parent().unwrap_or(path), new.as_bytes(), Mode::Plain)?;
        if let Ok(present) = disk::metadata(path) {
            file.as_file().set_permissions(present.permissions())?;
        }
        file.as_file().sync_data().map(|()| file)
    };
    // Waiting for the disk comes first, so that only the rename follows the comparison.
    let staged = stage().map_err(Error::io("write", path))?;
    let replaced = File::open(path).ok();
    if fs::read_if_exists(path)?.as_deref() != old.map(str::as_bytes) {
        return Ok(Swap::Overtaken);
    }
    fs::put_in_place(staged, path).map_err(Error::io("write", path))?;
    // A write that began before the rename goes to the file that was replaced.
    let (Some(replaced), Some(old)) = (replaced, old) else { return Ok(Swap::Done) };
    thread::sleep(WRITES_WITHIN);
    let late = read_all(replaced).map_err(Error::io("read", path))?;
    match late.strip_prefix(old.as_bytes()) {
        Some([]) => Ok(Swap::Done),
        Some(added) => add(path, added).map(|()| Swap::Done),
        None => fs::rewrite(path, &late).map(|()| Swap::Overtaken),
    }
}

/// Adds `more` to a file that holds `old`. Unlike a swap, this can never undo another's write.
pub(crate) fn append(path: &Path, old: &str, more: &str) -> Result<Swap> {
    if fs::read_if_exists(path)?.as_deref() != Some(old.as_bytes()) {
        return Ok(Swap::Overtaken);
    }
    add(path, more.as_bytes()).map(|()| Swap::Done)
}

fn add(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = File::options().append(true).open(path)?;
        file.write_all(bytes)?;
        file.sync_data()
    };
    write().map_err(Error::io("write", path))
}

fn read_all(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| bytes)
}
