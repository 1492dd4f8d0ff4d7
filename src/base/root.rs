//! Where a project starts, and where the user's own files are.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::{Error, RelPath, Result, fs, git::Git};

/// The folder that holds Piton's files in a project.
pub(crate) const PITON: &str = ".piton";

/// A project's top folder, absolute and free of links.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    dir: PathBuf,
    is_read_only: bool,
}

impl Root {
    /// The nearest folder at or above `path` with a `.piton` or a `.git`, so that worktrees and
    /// submodules are projects of their own.
    pub fn marked(path: &Path) -> Option<Self> {
        let path = fs::resolve(path).ok()?;
        let root = path.ancestors().find(|dir| dir.join(PITON).is_dir() || Git::starts_at(dir))?;
        Some(Self::at(root.to_owned()))
    }

    /// The project that the folder `dir` is in, or else `dir` itself.
    pub fn find(dir: &Path) -> Result<Self> {
        Self::marked(dir).map_or_else(|| fs::resolve(dir).map(Self::at), Ok)
    }

    /// For a folder that is known to be a project's top.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir, is_read_only: false }
    }

    /// The same project, for a reader that must not even fill a cache or take a lock.
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn piton(&self) -> PathBuf {
        self.dir.join(PITON)
    }

    /// A place under `.piton/` to write to. A repository could hold a link that leads elsewhere.
    pub fn writable(&self, path: &str) -> Result<PathBuf> {
        fs::confine(&self.piton(), &RelPath::known(path))
    }

    /// `path` from this root, if it really is inside.
    pub fn relative(&self, path: &Path) -> Option<RelPath> {
        RelPath::between(&self.dir, &fs::resolve(path).ok()?)
    }
}

/// The user's settings and approvals.
pub(crate) fn config_dir() -> Result<PathBuf> {
    user_dir("XDG_CONFIG_HOME", ".config")
}

/// What the hooks remember of sessions.
pub(crate) fn state_dir() -> PathBuf {
    user_dir("XDG_STATE_HOME", ".local/state").unwrap_or_else(|_| env::temp_dir().join("piton"))
}

fn user_dir(variable: &str, usual: &str) -> Result<PathBuf> {
    let set = env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    let dir = set.or_else(|| Some(env::home_dir()?.join(usual)));
    Ok(dir
        .ok_or_else(|| Error::unusable("there is no home folder").help("set HOME"))?
        .join("piton"))
}
