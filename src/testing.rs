//! All that the tests and benchmarks take from the library, under the names that it has inside.
//! Nothing else is public, so the compiler finds what no code uses.

pub mod base {
    pub use crate::base::{Digest, RelPath, Text, blob::BlobId, block::Block, root::Root};

    pub mod frontmatter {
        pub use crate::base::frontmatter::{Document, compose};
    }
    pub mod fs {
        pub use crate::base::fs::{
            link, names_in, native, permission_bits, resolve, set_modified, set_permission_bits,
            slashed,
        };
    }
    pub mod json {
        pub use crate::base::json::pretty;
    }
    pub mod markdown {
        pub use crate::base::markdown::table;
    }
    pub mod process {
        pub use crate::base::process::{End, Finished, in_folder, shell, without_colours};
    }
    pub mod redact {
        pub use crate::base::redact::secrets;
    }
    pub mod secret {
        pub use crate::base::secret::{mark::of as mark_of, values};
    }
    pub mod shell {
        pub use crate::base::shell::{Call, read, read_powershell};
    }
    pub mod shipped {
        pub use crate::base::shipped::{AGENTS, SKILLS, parse};
    }
    pub mod words {
        pub use crate::base::words::{one_line, quote};
    }
}

#[cfg(feature = "generator")]
pub mod bundle {
    pub use crate::bundle::config::Config;
}

pub mod checks {
    pub use crate::checks::{
        change::{Change, Edit, Reading, Side, Sieve, Slight},
        run::Run,
    };

    pub mod findings {
        pub use crate::checks::findings::{sieve, written};
    }
}

pub mod cli {
    #[cfg(feature = "generator")]
    pub use crate::cli::build_targets::Cli as BuildTargets;
    pub use crate::cli::piton::{Cli, help::GROUPS};
}

pub mod ecosystem {
    pub use crate::ecosystem::{
        all,
        outcome::{Counts, Judged, Outcome, Reach, judge},
        relations::Relations,
        report::{Evidence, Files},
        sources::Sources,
        syntax::{ItemKind, Source, Span, TokenKind},
    };

    pub mod imports {
        pub use crate::ecosystem::imports::count;
    }
    pub mod real_tests {
        pub use crate::ecosystem::real_tests::is_in;
    }
    pub mod roles {
        pub use crate::ecosystem::roles::of;
    }
    pub mod steps {
        pub use crate::ecosystem::steps::of;
    }
}

pub mod host {
    pub use crate::host::{
        Event, Host, Moment, Tool,
        ability::{Ability, Known},
    };
}

pub mod knowledge {
    pub use crate::knowledge::brief::MOST_CHARACTERS;
}

pub mod plan {
    pub use crate::plan::{
        fact::Fact,
        fold::State,
        intent::Intent,
        verdict::{Checker, Judgment},
    };
}

pub mod snapshot {
    pub use crate::snapshot::{
        baseline::Start,
        store::Before,
        version::{Content, Form, Version},
    };
}

pub mod state {
    pub use crate::state::{
        config::{Config, SAFETY},
        event::{Event, Stamp},
        journal::{Contents, Folded},
    };

    pub mod settings {
        pub use crate::state::settings::flatten;
    }
}
