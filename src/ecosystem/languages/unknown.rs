//! Source code that Piton has no tools for.

use crate::ecosystem::{Ecosystem, Language, Profile};

pub const LANGUAGE: Language = &Unknown;

struct Unknown;

impl Ecosystem for Unknown {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "other",
            endings: "lua zig",
            imports: &["import ", "require"],
            ..Profile::NONE
        }
    }
}
