//! What Piton keeps: journals, settings, trust, and what a session has been through.

pub mod acts;
pub mod cache;
pub mod caller;
pub mod claim;
pub mod config;
pub mod event;
pub mod history;
pub mod journal;
pub mod local;
pub mod session;
pub mod settings;
pub mod shared_file;
pub mod trust;

use crate::base::{Result, redact, root::Root};

/// One project as one caller sees it. Most features start from this.
#[derive(Debug)]
pub struct Workspace {
    pub root: Root,
    pub config: config::Config,
    pub caller: caller::Caller,
}

impl Workspace {
    pub fn trust(&self) -> Result<trust::Trust> {
        trust::Trust::of(&self.root, &self.config)
    }

    /// Typed text, made fit to be committed.
    pub fn for_record(&self, text: &str) -> String {
        redact::for_record(text, self.root.dir())
    }
}
