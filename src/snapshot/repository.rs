//! A repository for a copy, so that git answers there as it does live. It borrows the objects, and
//! writes only to itself.

use std::{fs as disk, io, path::Path};

use crate::base::{
    Error, Result,
    fs::{self, Mode},
    git::Git,
    scratch,
};

/// What a repository's worktrees share, and what each has for itself.
const SHARED: [&str; 6] = ["config", "packed-refs", "shallow", "refs", "reftable", "info"];
const OWN: [&str; 4] = ["index", "sharedindex.", "config.worktree", "info"];

pub(super) fn copy(live: &Path, copy: &Path) -> Result<()> {
    let git = Git { root: live.to_owned() };
    let dir = copy.join(".git");
    let fill = || {
        scratch::remove(&dir)?;
        disk::create_dir_all(dir.join("refs"))?;
        SHARED
            .iter()
            .try_for_each(|name| copy_all(&git.common_dir().join(name), &dir.join(name)))?;
        copy_all(&git.own_dir().join("HEAD"), &dir.join("HEAD"))
    };
    fill().map_err(Error::io("copy the repository to", &dir))?;
    let objects = git.common_dir().join("objects");
    fs::write(
        &dir.join("objects/info/alternates"),
        objects.as_os_str().as_encoded_bytes(),
        Mode::Plain,
    )?;
    copy_own(&git, &dir)
}

/// Gives the git folder `dir` the index of `live`, and with it what is staged and what is sparse.
pub(super) fn copy_own(live: &Git, dir: &Path) -> Result<()> {
    let own = live.own_dir();
    for name in fs::names_in(&own)? {
        if OWN.iter().any(|it| name == *it || it.ends_with('.') && name.starts_with(it)) {
            copy_all(&own.join(&name), &dir.join(&name))
                .map_err(Error::io("copy", &own.join(name)))?;
        }
    }
    // These would lead back to the live files.
    for file in ["config", "config.worktree"].map(|name| dir.join(name)) {
        let text = disk::read_to_string(&file).unwrap_or_default();
        for (key, setting) in [("core.worktree", "worktree ="), ("core.bare", "bare = true")] {
            if text.contains(setting) {
                live.run(&["config", "--file", &file.to_string_lossy(), "--unset-all", key])?;
            }
        }
    }
    Ok(())
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return disk::copy(from, to).map(drop);
    }
    let Ok(mut children) = disk::read_dir(from) else { return Ok(()) };
    disk::create_dir_all(to)?;
    children
        .try_for_each(|child| child.and_then(|it| copy_all(&it.path(), &to.join(it.file_name()))))
}
