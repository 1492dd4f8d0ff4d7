//! A private folder that goes when we are done with it, also if this process is killed.

use std::{
    env, fs as disk,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Child,
};

use super::{Error, Result, fs, log, root};

pub(crate) struct Scratch {
    dir: PathBuf,
    /// A shell that removes the folder if its pipe from us closes without a word.
    sweeper: Option<Child>,
    is_kept: bool,
}

impl Scratch {
    /// In the temporary folder, or else in the user's state folder.
    pub(crate) fn new(prefix: &str) -> Result<Self> {
        let make_in = |parent: &Path| {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            builder.prefix(prefix).tempdir_in(parent)
        };
        let made =
            make_in(&env::temp_dir()).or_else(|cause| make_in(&root::state_dir()).or(Err(cause)));
        Self::at(&made.map_err(Error::io("make a folder in", &env::temp_dir()))?.keep())
    }

    /// Makes the folder, or takes over the one that is there.
    pub(crate) fn at(dir: &Path) -> Result<Self> {
        fs::make_private(dir).map_err(Error::io("create", dir))?;
        let dir = fs::resolve(dir)?;
        Ok(Self { sweeper: log::ok("start a sweeper", sweeper(&dir)), dir, is_kept: false })
    }

    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder stays, unless this process is killed before this is dropped.
    pub(crate) fn keep(&mut self) {
        self.is_kept = true;
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.is_kept {
            log::ok("remove a scratch folder", remove(&self.dir));
        }
        if let Some(mut sweeper) = self.sweeper.take() {
            let _ = sweeper.stdin.take().map(|mut pipe| pipe.write_all(b"done\n"));
            let _ = sweeper.wait();
        }
    }
}

/// Removes a file or a folder, also one that a tool has made read-only. None there is no fault.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if fs::is_absent(&error) => Ok(()),
        Ok(it) if it.is_dir() => disk::remove_dir_all(path).or_else(|_| {
            #[cfg(unix)]
            disk::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            disk::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
            disk::remove_dir(path)
        }),
        _ => fs::unlink(path),
    }
}

#[cfg(unix)]
fn sweeper(dir: &Path) -> io::Result<Child> {
    use std::{
        os::unix::process::CommandExt,
        process::{Command, Stdio},
    };
    // What was running in the folder has a second to end, and may write until then.
    const SCRIPT: &str = r#"trap '' INT TERM HUP; read -r word && exit; gone=$1.gone$$; mv "$1" "$gone"
        rm -rf "$gone" && exit; sleep 2; chmod -R u+rwx "$gone"; rm -rf "$gone""#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", SCRIPT, "sh"]).arg(dir).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

#[cfg(not(unix))]
fn sweeper(_: &Path) -> io::Result<Child> {
    Err(io::ErrorKind::Unsupported.into())
}
