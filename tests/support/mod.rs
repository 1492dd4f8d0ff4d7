//! The one way to make a fixture: a scratch project with a scratch home and an empty environment.

pub(crate) mod lifeline;
mod output;
pub(crate) mod payload;
pub(crate) mod plans;
mod project;
pub(crate) mod session;
pub(crate) mod slow_suites;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::Path;

pub(crate) use output::Output;
use piton::testing::base::{fs, process};
pub(crate) use project::Project;

pub(crate) const PITON: &str = env!("CARGO_BIN_EXE_piton");
pub(crate) const BUILD_TARGETS: &str = env!("CARGO_BIN_EXE_build-targets");

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub(crate) fn markdown(header: &str, body: &str) -> String {
    format!("---\n{header}\n---\n{body}")
}

/// The first `name` on the PATH that the tests were started with.
pub(crate) fn which(name: &str) -> std::path::PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).find_map(|dir| process::in_folder(&dir, name));
    found.unwrap_or_else(|| panic!("the tests need `{name}` on PATH"))
}

/// It holds on Windows, which has no such bits.
#[track_caller]
pub(crate) fn assert_mode(path: impl AsRef<Path>, wanted: u32) {
    let (path, bits) = (path.as_ref(), fs::permission_bits(&path.as_ref().metadata().unwrap()));
    assert_eq!(bits, cfg!(unix).then_some(wanted), "{}", path.display());
}

/// Holds a committed file against what the code gives. `UPDATE=1` rewrites the file instead.
pub(crate) fn assert_generated(path: &str, wanted: &str) {
    let file = repository().join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&file, wanted).unwrap();
    }
    let committed = std::fs::read_to_string(&file).unwrap_or_default();
    assert!(committed == wanted, "{path} is out of date; run `UPDATE=1 scripts/test`");
}
