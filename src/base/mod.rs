//! What every other layer stands on. Nothing here knows about hosts, plans or bundles.

pub mod block;
pub mod digest;
pub mod error;
pub mod finding;
pub mod frontmatter;
pub mod fs;
pub mod git;
pub mod json;
pub mod rel_path;
pub mod text;
pub mod words;

pub use digest::Digest;
pub use error::{Error, Result};
pub use finding::{Finding, Severity};
pub use rel_path::RelPath;
pub use text::{Location, Text};
