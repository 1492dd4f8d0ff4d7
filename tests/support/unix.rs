//! What a fixture needs on Linux and macOS. `windows.rs` has the same functions.

use std::{
    fs,
    os::{
        fd::{FromRawFd, OwnedFd},
        unix::fs::{PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
    ptr::null_mut,
};

/// Scripts that give macOS what the tests know from GNU's programs.
const LIKE_GNU: [(&str, &str); 2] = [
    ("sed", r#"[ "$1" != -i ] || { shift; set -- -i '' "$@"; }; exec /usr/bin/sed "$@""#),
    ("sha256sum", r#"exec shasum -a 256 "$@""#),
];

pub(super) fn system_programs() -> Vec<PathBuf> {
    vec!["/usr/bin".into(), "/bin".into()]
}

pub(super) fn furnish(bin: &Path) {
    for (name, script) in LIKE_GNU.iter().filter(|_| cfg!(target_os = "macos")) {
        fs::write(bin.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

pub(super) fn set_home(command: &mut Command, home: &Path) {
    command.env("HOME", home).env("TMPDIR", home.join("tmp"));
}

pub(super) fn link_program(program: &Path, at: &Path) {
    symlink(program, at).unwrap();
}

/// The system reads a script's first line itself.
pub(super) fn make_startable(_script: &Path) {}

/// A terminal to read from, which is open for as long as the first value lives.
pub(super) fn terminal() -> (impl Sized, Stdio) {
    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: `openpty` fills both descriptors, and each then gets one owner.
    unsafe {
        let made =
            libc::openpty(&raw mut keyboard, &raw mut terminal, null_mut(), null_mut(), null_mut());
        assert_eq!(made, 0);
        (OwnedFd::from_raw_fd(keyboard), OwnedFd::from_raw_fd(terminal).into())
    }
}
