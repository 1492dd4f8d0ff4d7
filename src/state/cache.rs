//! What can be worked out again about one project. It is kept under `.piton/local/` where there is
//! a `.piton/`, and otherwise in the user's folder.

use std::{
    fs as disk,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use super::local;
use crate::base::{
    Digest,
    fs::{self, Mode},
    log,
    root::{self, Root},
};

/// A name for the project's corners of the user's folder.
pub(crate) fn id_of(project: &Path) -> String {
    Digest::of(project.as_os_str().as_encoded_bytes()).to_string()[..20].to_owned()
}

fn user_dir(root: &Root) -> PathBuf {
    root::state_dir().join("projects").join(id_of(root.dir()))
}

pub(crate) fn load<T: DeserializeOwned>(root: &Root, name: &str) -> Option<T> {
    if root.piton().is_dir() {
        return local::load(root, name);
    }
    serde_json::from_slice(&disk::read(user_dir(root).join(name)).ok()?).ok()
}

/// A cache that cannot be written costs only time.
pub(crate) fn save(root: &Root, name: &str, value: &impl Serialize) {
    if root.piton().is_dir() || root.is_read_only() {
        log::ok("save a cache", local::save(root, name, value));
    } else if let (Ok(()), Ok(bytes)) =
        (fs::make_private(&user_dir(root)), serde_json::to_vec(value))
    {
        log::ok("save a cache", fs::write(&user_dir(root).join(name), &bytes, Mode::Plain));
    }
}
