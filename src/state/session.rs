//! What the hooks remember of one session. It is kept in the user's folder, never in a project.
//!
//! Hooks of one session run side by side, so most of it is marker files and appended lines.

use std::{
    fs::{self as disk, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    base::{
        Digest, Result,
        fs::{self, Mode},
        root,
    },
    host::SessionId,
};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);

#[derive(Debug)]
pub struct Session {
    dir: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Act {
    Edited(PathBuf),
    Ran(String),
}

impl Session {
    pub fn open(id: &SessionId) -> Self {
        let all = root::state_dir().unwrap_or_else(|_| std::env::temp_dir().join("piton"));
        Self { dir: all.join("sessions").join(id.to_string()) }
    }

    /// True the first time that it is asked for `key` in this session. False when that cannot be
    /// remembered, because silence is better than a loop.
    pub fn first_time(&self, key: &str) -> bool {
        self.mark("once", key)
    }

    /// Like [`Session::first_time`], and true again after a compaction.
    pub fn first_in_context(&self, key: &str) -> bool {
        self.mark("context", key)
    }

    pub fn forget_context(&self) {
        let _ = disk::remove_dir_all(self.dir.join("context"));
    }

    fn mark(&self, folder: &str, key: &str) -> bool {
        self.create(
            &format!("{folder}/{}", Digest::of(key)),
            File::options().write(true).create_new(true),
        )
        .is_ok()
    }

    fn create(&self, name: &str, options: &disk::OpenOptions) -> io::Result<File> {
        let file = self.dir.join(name);
        match options.open(&file) {
            Err(error) if fs::is_absent(&error) => {
                self.make_folder(&file).and_then(|()| options.open(&file))
            }
            other => other,
        }
    }

    /// Commands and paths are nobody else's business.
    fn make_folder(&self, file: &Path) -> io::Result<()> {
        let mut builder = disk::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(file.parent().unwrap_or(&self.dir))
    }

    pub fn record(&self, act: &Act) {
        let Ok(line) = serde_json::to_string(&(Timestamp::now(), act)) else { return };
        let log = self.create("acts.jsonl", File::options().append(true).create(true));
        let _ = log.and_then(|mut log| log.write_all(format!("{line}\n").as_bytes()));
    }

    /// Oldest first.
    pub fn acts(&self) -> Vec<(Timestamp, Act)> {
        let log = disk::read_to_string(self.dir.join("acts.jsonl")).unwrap_or_default();
        log.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&disk::read(self.dir.join(name)).ok()?).ok()
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let file = self.dir.join(name);
        let _ = self.make_folder(&file);
        fs::write(&file, &serde_json::to_vec(value).expect("keys are text"), Mode::Plain)
    }

    /// Removes what other sessions left long ago.
    pub fn sweep(&self) {
        let others = self.dir.parent().and_then(|all| disk::read_dir(all).ok());
        for other in others.into_iter().flatten().flatten().filter(|other| other.path() != self.dir)
        {
            let age = other
                .metadata()
                .and_then(|it| it.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = disk::remove_dir_all(other.path());
            }
        }
    }
}
