//! Printing and exit codes, shared by both programs.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;

use crate::base::{
    Result,
    words::{escaped, printable},
};

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Fine,
    Findings,
}

impl Exit {
    pub(super) fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Findings }
    }
}

/// One line or more on standard output. Whatever a repository put into it cannot steer the
/// terminal.
pub(super) fn say(text: impl Display) {
    say_verbatim(printable(&text.to_string()));
}

/// The same on standard error.
pub(super) fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// For our own colours. A reader that has gone away is no fault.
pub(super) fn say_verbatim(text: impl Display) {
    let _ = io::stdout().write_all(format!("{text}\n").as_bytes());
}

/// For a hook's answer, which can hold a tool's whole output.
pub(super) fn say_line_of(value: &impl Serialize) {
    let mut out = io::BufWriter::with_capacity(32 << 10, io::stdout().lock());
    let _ = serde_json::to_writer(&mut out, value)
        .map_err(io::Error::from)
        .and_then(|()| writeln!(out))
        .and_then(|()| out.flush());
}

pub(super) fn say_json(value: &impl Serialize) {
    let json = serde_json::to_string_pretty(value).expect("reports have only text for keys");
    say_verbatim(escaped(&json, |c| format!("\\u{:04x}", u32::from(c))));
}

/// A value in the word that `--json` has for it. Empty for `None`.
pub(super) fn name_of(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

pub(super) fn finish(result: Result<Exit>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Exit::Fine) => 0,
        Ok(Exit::Findings) => 1,
        Err(error) => {
            warn(&error);
            error.exit_code()
        }
    })
}
