//! Printing and exit codes, shared by both programs.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use serde::Serialize;

use crate::base::Result;

/// How a command that ran to its end came out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Fine,
    Findings,
}

impl Exit {
    pub fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Findings }
    }
}

/// One line or more on standard output. A reader that has gone away is no fault.
pub fn say(text: impl Display) {
    let _ = io::stdout().write_all(format!("{text}\n").as_bytes());
}

/// The same on standard error.
pub fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn say_json(value: &impl Serialize) {
    say(serde_json::to_string_pretty(value).expect("reports have only text for keys"));
}

pub fn finish(result: Result<Exit>) -> ExitCode {
    ExitCode::from(match result {
        Ok(Exit::Fine) => 0,
        Ok(Exit::Findings) => 1,
        Err(error) => {
            warn(&error);
            error.exit_code()
        }
    })
}
