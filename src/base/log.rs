//! The debug log. `PITON_LOG` names its file, or with any other value sends it to standard error
//! and to `debug.log` in the state folder.

use std::{
    env,
    fmt::Display,
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

use super::{fs, redact, root, words};

pub(crate) fn debug(message: impl FnOnce() -> String) {
    let Some(wish) = env::var_os("PITON_LOG").filter(|it| !it.is_empty() && it != "0") else {
        return;
    };
    let message = words::clip(&redact::secrets(&message()), 2000);
    let line = format!("{:.3} piton[{}] {message}\n", jiff::Timestamp::now(), std::process::id());
    let mut file = PathBuf::from(wish);
    if !file.is_absolute() {
        let _ = io::stderr().write_all(line.as_bytes());
        let _ = fs::make_private(&root::state_dir());
        file = root::state_dir().join("debug.log");
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let _ = options
        .create(true)
        .append(true)
        .open(file)
        .and_then(|mut it| it.write_all(line.as_bytes()));
}

/// For an error that the work goes on without. `what` completes "cannot …".
pub(crate) fn ok<T, E: Display>(what: &str, result: Result<T, E>) -> Option<T> {
    result.inspect_err(|cause| debug(|| format!("cannot {what}: {cause}"))).ok()
}
