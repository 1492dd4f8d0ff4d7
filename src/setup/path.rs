//! Letting the agent's shell find `piton`.

use std::{
    env,
    fs::OpenOptions,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use crate::base::{Error, Result, words::quote};

/// The launcher that started this process, or else the executable itself.
pub fn program() -> Result<PathBuf> {
    let program = env::var_os("PITON_LAUNCHER").map_or_else(env::current_exe, std::path::absolute);
    program.map_err(Error::io("find", Path::new("piton")))
}

/// Makes the shell script `profile` put `program`'s folder first on PATH. Other hooks share it.
pub fn add(program: &Path, profile: &Path) -> io::Result<()> {
    let dir = program.parent().unwrap_or(program).to_string_lossy();
    let line = format!("export PATH={}:\"$PATH\"\n", quote(&dir));
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(profile)?;
    let mut script = String::new();
    file.read_to_string(&mut script)?;
    if script.contains(&line) {
        return Ok(());
    }
    let gap = if script.is_empty() || script.ends_with('\n') { "" } else { "\n" };
    file.write_all(format!("{gap}{line}").as_bytes())
}

/// What to tell an agent whose PATH cannot be changed.
pub fn hint(program: &Path) -> String {
    format!("Where a command starts with `piton`, run it as {}", quote(&program.to_string_lossy()))
}
