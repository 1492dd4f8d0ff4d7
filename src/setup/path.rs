//! Letting the agent's shell, and the user's, find `piton`.

use std::{
    env,
    fs::OpenOptions,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        root,
        words::quote,
    },
    host::Host,
};

/// The launcher that started this process, or else the executable itself.
pub(crate) fn program() -> Result<PathBuf> {
    let program = env::var_os("PITON_LAUNCHER").map_or_else(env::current_exe, std::path::absolute);
    program.map_err(Error::io("find", Path::new("piton")))
}

/// Makes the shell script `profile` put `program`'s folder first on PATH.
pub(crate) fn add(program: &Path, profile: &Path) -> io::Result<()> {
    let mut dir = fs::slashed(program.parent().unwrap_or(program));
    // A drive's colon would end the entry. Git's shell has `C:/` as `/C/`.
    if cfg!(windows)
        && let Some((drive, rest)) = dir.split_once(':')
    {
        dir = format!("/{drive}{rest}");
    }
    add_lines(profile, &format!("export PATH={}:\"$PATH\"\n", quote(&dir)))
}

/// Appends `lines` to a shell script that others share, unless it has them.
pub(crate) fn add_lines(profile: &Path, lines: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(profile)?;
    let mut script = String::new();
    file.read_to_string(&mut script)?;
    if script.contains(lines) {
        return Ok(());
    }
    let gap = if script.is_empty() || script.ends_with('\n') { "" } else { "\n" };
    file.write_all(format!("{gap}{lines}").as_bytes())
}

/// What to tell an agent whose PATH cannot be changed.
pub(crate) fn hint(program: &Path) -> String {
    format!("Where a command starts with `piton`, run it as {}", quote(&program.to_string_lossy()))
}

/// The command that `piton setup` gives the user.
pub(crate) fn shim() -> PathBuf {
    env::home_dir().unwrap_or_default().join(".local/bin/piton")
}

/// The file that tells the shim where the executable is now.
pub(crate) fn pointer() -> PathBuf {
    root::state_dir().join("program")
}

pub(crate) fn point_here() {
    let Ok(program) = env::current_exe() else { return };
    let line = [program.as_os_str().as_encoded_bytes(), b"\n"].concat();
    if std::fs::read(pointer()).ok().as_ref() != Some(&line)
        && fs::make_private(&root::state_dir()).is_ok()
    {
        let _ = fs::write(&pointer(), &line, Mode::Plain);
    }
}

fn start_mark(host: Host) -> PathBuf {
    root::state_dir().join(format!("started-in-{}", host.name()))
}

/// A plugin update moves the executable, and the next session start is the first to know.
pub(crate) fn note_start(host: Host) {
    point_here();
    let _ = std::fs::write(start_mark(host), "\n");
}

pub(crate) fn last_start(host: Host) -> Option<SystemTime> {
    start_mark(host).metadata().ok()?.modified().ok()
}
