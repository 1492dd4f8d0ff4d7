//! `.piton/local/`: locks, claims, logs and caches. It ignores itself, and deleting it loses no
//! record.

use std::{
    fs::{self as disk, File},
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::base::{
    Error, Result,
    fs::{self, Mode},
    root::Root,
};

/// The path of `name` for reading. It may not exist.
pub(crate) fn path(root: &Root, name: &str) -> PathBuf {
    root.piton().join("local").join(name)
}

/// The path of `name` for writing, with its folders made.
pub(crate) fn prepare(root: &Root, name: &str) -> Result<PathBuf> {
    if root.is_read_only() {
        return Err(Error::refused("the project is open for reading only"));
    }
    if !path(root, ".gitignore").exists() {
        fs::write(&root.writable("local/.gitignore")?, b"*\n", Mode::Plain)?;
    }
    let file = root.writable(&format!("local/{name}"))?;
    let dir = file.parent().unwrap_or(&file);
    disk::create_dir_all(dir).map_err(Error::io("create", dir))?;
    Ok(file)
}

/// `None` also when the file is damaged or from another version: all of these can be made again.
pub(crate) fn load<T: DeserializeOwned>(root: &Root, name: &str) -> Option<T> {
    serde_json::from_str(str::from_utf8(&fs::read_bounded(&path(root, name)).ok()?).ok()?).ok()
}

pub(crate) fn save(root: &Root, name: &str, value: &impl Serialize) -> Result<()> {
    fs::write(
        &prepare(root, name)?,
        &serde_json::to_vec(value).expect("keys are text"),
        Mode::Plain,
    )
}

/// Opens `name` for appending. A lock on it ends with the process, however that ends.
pub(crate) fn open(root: &Root, name: &str) -> Result<File> {
    let file = prepare(root, name)?;
    File::options()
        .create(true)
        .read(true)
        .append(true)
        .open(&file)
        .map_err(Error::io("write", &file))
}

/// The same for as long as this very `.piton/local/` exists, and different in any copy or clone.
pub(crate) fn birthplace(root: &Root) -> String {
    let created = disk::metadata(path(root, "")).and_then(|it| it.created()).ok();
    format!("{} {created:?}", root.dir().display())
}

/// Changes whenever a file or a folder's list of names does, and differs in any copy.
pub(crate) fn identity(path: &Path) -> Option<String> {
    let metadata = disk::metadata(path).ok()?;
    #[cfg(unix)]
    let inode = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let inode = metadata.created().ok();
    Some(format!("{} {:?} {inode:?}", env!("CARGO_PKG_VERSION"), metadata.modified().ok()?))
}
