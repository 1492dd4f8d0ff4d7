//! What a fixture needs on Windows, with Git's shell. `unix.rs` has the same functions.

use std::{
    env,
    fs::{self, File},
    os::windows::fs::symlink_file,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

use super::{Output, repository};

/// Where Git for Windows is installed.
static GIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let own = Output::of(Command::new("git").arg("--exec-path"), b"").ok().stdout;
    Path::new(own.trim()).ancestors().nth(3).unwrap().components().collect()
});

static STARTER: LazyLock<PathBuf> = LazyLock::new(|| {
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("starter.exe");
    let source = repository().join("tests/support/starter.rs");
    Output::of(Command::new("rustc").arg("--edition=2024").arg(source).arg("-o").arg(&built), b"")
        .ok();
    built
});

/// Git's come first, since Windows has a `find`, a `sort` and a `bash` of its own.
pub fn system_programs() -> Vec<PathBuf> {
    let windows = PathBuf::from(env::var_os("SystemRoot").unwrap());
    vec![GIT.join("cmd"), GIT.join(r"usr\bin"), windows.join("System32")]
}

pub fn furnish(_bin: &Path) {}

pub fn set_home(command: &mut Command, home: &Path) {
    command.envs(["HOME", "USERPROFILE"].map(|name| (name, home)));
    command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, home.join("tmp"))));
    for name in ["SystemRoot", "SystemDrive", "ComSpec", "PATHEXT"] {
        command.envs(env::var_os(name).map(|value| (name, value)));
    }
    // Or `ln -s` would make a copy, and git a file that holds the target's name.
    command.env("MSYS", "winsymlinks:nativestrict");
}

pub fn link_program(program: &Path, at: &Path) {
    symlink_file(program, at).unwrap();
    if program.extension().is_none_or(|it| it != "exe") {
        make_startable(at);
    // Git looks for its parts beside itself, so it is started where it is installed.
    } else if !at.ends_with("git") {
        symlink_file(program, at.with_added_extension("exe")).unwrap();
    }
}

pub fn make_startable(script: &Path) {
    fs::copy(&*STARTER, script.with_added_extension("exe")).unwrap();
}

pub fn terminal() -> (impl Sized, Stdio) {
    // SAFETY: it takes no argument, and does nothing where there is a console already.
    unsafe { windows_sys::Win32::System::Console::AllocConsole() };
    ((), File::options().read(true).write(true).open("CONIN$").unwrap().into())
}
