//! Who is running this command, as far as the environment tells.

use std::io::{self, IsTerminal};

use crate::host::{self, SessionId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Caller {
    /// At a terminal, outside any agent's shell.
    User,
    Agent(Option<SessionId>),
    /// A pipe, a script or CI.
    Script,
}

impl Caller {
    pub(crate) fn detect() -> Self {
        if host::in_agent_shell() {
            Self::Agent(host::session_around().map(|(_, session)| session))
        } else if io::stdin().is_terminal() {
            Self::User
        } else {
            Self::Script
        }
    }

    pub(crate) fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Agent(session) => session.as_ref(),
            Self::User | Self::Script => None,
        }
    }
}
