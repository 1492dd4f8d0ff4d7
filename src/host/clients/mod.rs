//! One module per host. `claude` has the `Client` named `Claude`, and `build.rs` lists them all.

mod antigravity;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;
mod qwen;

pub(crate) use claude::settings::{marketplace_source, team_offer};
#[cfg(feature = "generator")]
pub(crate) use opencode::HANDLERS as OPENCODE_HANDLERS;

use super::Client;

macro_rules! hosts {
    ($($module:ident::$name:ident),*) => {
        /// A client that calls hooks.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
        pub enum Host { $($name),* }

        impl Host {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn client(self) -> &'static dyn Client {
                match self { $(Self::$name => &$module::$name),* }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($module)),* }
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/hosts.rs"));

impl Host {
    /// The one that is meant where none is named.
    pub const USUAL: Self = Self::Claude;
}
