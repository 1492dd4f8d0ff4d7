//! Source code that Piton has no tools for.

use crate::ecosystem::{Ecosystem, Language, Profile};

pub(super) const LANGUAGE: Language = &Unknown;

struct Unknown;

impl Ecosystem for Unknown {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "other",
            endings: "lua zig",
            outputs: "target build _build dist out coverage obj site _site zig-out \
                      test-results test-reports public/../hugo.toml book/../book.toml",
            leavings: "*.log *.tmp *.bak *.orig *.rej *.swp *.swo *~ *.out *.prof *.pid *.lock \
                       .DS_Store Thumbs.db .terraform .zig-cache .jekyll-cache",
            products: "coverage.* lcov.info *.lcov junit*.xml tags TAGS *.tfplan",
            compiled: ".mo:.po .pdf:.tex .aux:.tex",
            imports: &["import ", "require"],
            ..Profile::NONE
        }
    }
}
