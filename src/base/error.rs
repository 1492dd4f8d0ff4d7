//! The one error type: a kind that picks the exit code, a cause, a place and the next step.

use std::{fmt, io, path::Path};

use super::{Finding, Location};

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The request was understood and turned down.
    Refused,
    /// The arguments or the input cannot be used.
    Unusable,
}

#[derive(Debug, Clone)]
pub struct Error {
    pub kind: Kind,
    pub finding: Box<Finding>,
}

impl Error {
    pub fn refused(message: impl Into<String>) -> Self {
        Self { kind: Kind::Refused, finding: Box::new(Finding::error("", message)) }
    }

    pub fn unusable(message: impl Into<String>) -> Self {
        Finding::error("", message).into()
    }

    /// For `map_err`: `fs::read(path).map_err(Error::io("read", path))`.
    pub fn io(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::unusable(format!("cannot {verb} {}: {cause}", super::fs::slashed(path)))
    }

    pub fn at(mut self, location: Location) -> Self {
        self.finding.location = Some(location);
        self
    }

    pub fn help(mut self, next_step: impl Into<String>) -> Self {
        self.finding.help = Some(next_step.into());
        self
    }

    /// The cause and its place, without the excerpt.
    pub fn brief(&self) -> String {
        let place = self.finding.location.as_ref().map(|at| format!("{}:{}: ", at.file, at.line));
        place.unwrap_or_default() + &self.finding.message
    }

    pub fn exit_code(&self) -> u8 {
        match self.kind {
            Kind::Refused => 1,
            Kind::Unusable => 2,
        }
    }
}

impl From<Finding> for Error {
    fn from(finding: Finding) -> Self {
        Self { kind: Kind::Unusable, finding: Box::new(finding) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.finding.fmt(f)
    }
}

impl std::error::Error for Error {}
