//! What every other layer stands on. Nothing here knows about hosts, languages or tests.

pub mod blob;
pub mod block;
pub mod digest;
pub mod error;
pub mod finding;
pub mod frontmatter;
pub mod fs;
pub mod git;
pub mod git_status;
pub mod github;
pub mod json;
pub mod json_edit;
pub mod log;
pub mod markdown;
pub mod odd_names;
pub mod pattern;
pub mod process;
pub mod redact;
pub mod rel_path;
pub mod root;
pub mod sarif;
pub mod scratch;
pub mod secret;
mod setting;
pub mod shell;
pub mod shipped;
pub mod spelling;
pub mod swap;
pub mod text;
pub mod toml_file;
pub mod words;

pub use digest::Digest;
pub use error::{Error, Result};
pub use finding::{Finding, Repair, Severity};
pub use rel_path::RelPath;
pub use text::{Location, Text};
