//! One file as a worktree or the project has it: reading it, putting it in place, and merging two.

use std::{fs as disk, path::Path};

use crate::base::{
    Error, RelPath, Result, blob,
    fs::{self, Mode},
    git::Git,
};

/// A file's content and kind. `None` if it does not exist.
pub type Version = Option<(Vec<u8>, Form)>;

/// A file, as the project has it and as it would be merged.
pub type Replacement = (RelPath, Version, Version);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    File(Mode),
    Link,
}

pub fn version(path: &Path) -> Version {
    let metadata = path.symlink_metadata().ok()?;
    let form = if metadata.is_symlink() {
        Form::Link
    } else {
        Form::File(Mode::of(&metadata).unwrap_or(Mode::Plain))
    };
    Some((blob::content(path)?, form))
}

pub fn put(root: &Path, file: &RelPath, version: &Version) -> Result<()> {
    let path = fs::confine(root, &file.parent())?.join(file.name());
    match version {
        Some((bytes, Form::File(mode))) => fs::write(&path, bytes, *mode),
        _ => {
            fs::remove(&path)?;
            let link = |(target, _): &(Vec<u8>, _)| {
                fs::link(Path::new(&*String::from_utf8_lossy(target)), &path)
            };
            version.iter().try_for_each(link).map_err(Error::io("link", &path))
        }
    }
}

/// Git's three-way merge of one file. `None` on a conflict.
pub fn merge_text(git: &Git, [ours, base, theirs]: [&[u8]; 3]) -> Option<Vec<u8>> {
    let dir = tempfile::tempdir().ok()?;
    let mut command = git.command();
    command.args(["merge-file", "--stdout", "--quiet"]);
    for (name, bytes) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        disk::write(dir.path().join(name), bytes).ok()?;
        command.arg(dir.path().join(name));
    }
    command.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
