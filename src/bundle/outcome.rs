//! What `check` reports of each gate.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Gate {
    Generated,
    Exports,
    Checksums,
    Mirrors,
    Tables,
    Release,
}

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub path: String,
    pub problem: String,
    pub diff: Option<String>,
    pub repair: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub gate: Gate,
    pub failures: Vec<Failure>,
}

impl Gate {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Generated => "generated",
            Self::Exports => "exports",
            Self::Checksums => "checksums",
            Self::Mirrors => "mirrors",
            Self::Tables => "tables",
            Self::Release => "release",
        }
    }
}
