//! What Piton itself does on each host, and how that is known. The README's table is made from it.

use super::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ability {
    Brief,
    Guards,
    Checkpoints,
    Masking,
    Asking,
    Edits,
    StopCheck,
    OwnRuns,
    Approval,
    Skills,
    Agents,
    StatusLine,
}

/// Each has a note on its limits, which may be empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Known {
    /// In the real client, by the test that `tests/abilities.rs` names.
    Seen(&'static str),
    /// It follows the host's documented format.
    Read(&'static str),
    Absent(&'static str),
}

/// What is not listed is absent.
pub(crate) type Abilities = &'static [(Known, &'static [Ability])];

impl Ability {
    pub const ALL: [Self; 12] = [
        Self::Brief,
        Self::Guards,
        Self::Checkpoints,
        Self::Masking,
        Self::Asking,
        Self::Edits,
        Self::StopCheck,
        Self::OwnRuns,
        Self::Approval,
        Self::Skills,
        Self::Agents,
        Self::StatusLine,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Brief => "Brief and rules at the start",
            Self::Guards => "Guards",
            Self::Checkpoints => "Checkpoints",
            Self::Masking => "Secret values masked",
            Self::Asking => "Asking you, in place of refusing",
            Self::Edits => "Formatting and findings after an edit",
            Self::StopCheck => "Stop check",
            Self::OwnRuns => "The agent's own test runs, before approval",
            Self::Approval => "Typed approval",
            Self::Skills => "Skills",
            Self::Agents => "Agents",
            Self::StatusLine => "Status line, model profile",
        }
    }

    pub fn on(self, host: Host) -> Known {
        let group = host.profile().abilities.iter().find(|(_, all)| all.contains(&self));
        group.map_or(Known::Absent(""), |(known, _)| *known)
    }
}

impl std::fmt::Display for Known {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Seen("") => f.write_str("seen"),
            Self::Read("") => f.write_str("read"),
            Self::Absent("") => f.write_str("no"),
            Self::Seen(note) => write!(f, "{note}, seen"),
            Self::Read(note) => write!(f, "{note}, read"),
            Self::Absent(note) => f.write_str(note),
        }
    }
}
