//! What is particular to one host's files.

use serde_json::Value;

use super::{bundle::Bundle, listing::Listing, mcp, skill::Skill};
use crate::{
    base::Result,
    bundle::load::{component::Component, mcp::Server},
    knowledge::rules::Rule,
};

/// The methods for a component are called only where the capability table says that the host takes
/// it as such.
pub(super) trait Dialect: Sync {
    /// Paths at which the host loads something. A plugin's other files must not land there.
    fn reserved(&self) -> &'static [&'static str];

    /// Files of the plugin's own that [`Self::finish`] writes anew.
    fn rewritten(&self) -> &'static [&'static str] {
        &[]
    }

    /// Where the host looks for its manifest, from the plugin's folder.
    fn manifest(&self) -> Option<&'static str>;

    fn sharing(&self) -> Sharing {
        Sharing::Never
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        skill.write(bundle, None);
    }

    fn agent<'a>(&self, _: &mut Bundle<'a>, _: &'a Component) {}

    fn command<'a>(&self, _: &mut Bundle<'a>, _: &'a Component) {}

    fn rule(&self, _: &mut Bundle, _: &Rule) {}

    /// The manifest, and whatever gathers many components: hooks, MCP servers, the context file.
    fn finish(&self, bundle: &mut Bundle) -> Result<()>;

    /// Its marketplace file, if it has one.
    fn listing(&self) -> Option<&'static dyn Listing> {
        None
    }

    fn in_project(&self) -> InProject {
        InProject::default()
    }

    /// How a user installs a bundle.
    fn install(&self, it: &Installable) -> String;
}

/// Whether a host can install from the source's own folder. Its own files then go into the folder
/// that is named here.
#[derive(Debug, Clone, Copy)]
pub(super) enum Sharing {
    Anywhere(&'static str),
    /// It installs a repository, and not a folder in one.
    AtRoot(&'static str),
    Never,
}

impl Sharing {
    /// What to do where building in place falls short.
    pub(super) fn way_apart(self) -> &'static str {
        match self {
            Self::AtRoot(_) => {
                "`build --out DIR` makes a bundle, and `release` a branch that installs"
            }
            Self::Anywhere(_) | Self::Never => "`build --out DIR` makes a bundle",
        }
    }
}

/// Where a host looks in a project, without any plugin. All but Claude read one folder of skills.
#[derive(Default)]
pub(super) struct InProject {
    /// Folders of its bundle, each with its place in a project.
    pub folders: &'static [(&'static str, &'static str)],
    pub servers: Option<ServerFile>,
}

/// A JSON or TOML file of settings with a table of MCP servers.
pub(super) struct ServerFile {
    pub path: &'static str,
    pub key: &'static str,
    pub convert: fn(&Server) -> std::result::Result<Value, mcp::Why>,
}

/// The paths are shell words.
pub(super) struct Installable<'a> {
    pub market: &'a str,
    /// As Claude's marketplace file spells it.
    pub name: &'a str,
    pub id: &'a str,
    pub out: &'a str,
    pub bundle: &'a str,
}
