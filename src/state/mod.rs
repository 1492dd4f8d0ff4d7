//! What Piton keeps: journals, settings, approvals, and what a session has been through.

pub(crate) mod acts;
pub(crate) mod approved;
pub(crate) mod cache;
pub(crate) mod caller;
pub(crate) mod claim;
pub(crate) mod config;
pub(crate) mod event;
pub(crate) mod history;
pub(crate) mod journal;
pub(crate) mod local;
pub(crate) mod parsed;
pub(crate) mod session;
pub(crate) mod settings;
pub(crate) mod shared_file;

use crate::base::{Result, redact, root::Root};

/// One project as one caller sees it. Most features start from this.
#[derive(Debug)]
pub(crate) struct Workspace {
    pub root: Root,
    pub config: config::Config,
    pub caller: caller::Caller,
}

impl Workspace {
    pub(crate) fn approved_commands(&self) -> Result<approved::ApprovedCommands> {
        approved::ApprovedCommands::of(&self.root, &self.config)
    }

    /// Typed text, made fit to be committed.
    pub(crate) fn for_record(&self, text: &str) -> String {
        redact::for_record(text, self.root.dir())
    }
}
