//! From a plugin to one file tree per target.
//!
//! The capability table picks how each component travels. A [`Dialect`] holds what is particular
//! to one host's files.

mod agents_md;
mod antigravity;
mod bundle;
mod claude;
mod codex;
mod cursor;
mod files;
mod gemini;
mod hooks;
mod mcp;
mod pool;
mod skill;
mod variables;

use rayon::prelude::*;
use serde_json::Value;

pub use bundle::{Bundle, Gap};
pub use skill::listing;

use super::{
    Build,
    load::{Plugin, component::Component},
    project::Project,
    site::{self, Site},
    tree::{File, Tree},
};
use crate::{
    base::{RelPath, Result},
    host::{
        Target,
        capability::{Feature, Support},
    },
    knowledge::rules::Rule,
};
use pool::Pool;
use skill::Skill;

/// One host's file formats. The methods for a component are called only where the capability table
/// says that the host takes it as such.
trait Dialect: Sync {
    /// Paths at which the host loads something. A plugin's other files must not land there.
    fn reserved(&self) -> &'static [&'static str];

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        skill.write(bundle);
    }

    fn agent<'a>(&self, _: &mut Bundle<'a>, _: &'a Component) {}

    fn command<'a>(&self, _: &mut Bundle<'a>, _: &'a Component) {}

    fn rule(&self, _: &mut Bundle, _: &Rule) {}

    /// The manifest, and whatever gathers many components: hooks, MCP servers, the context file.
    fn finish(&self, bundle: &mut Bundle) -> Result<()>;

    /// The path of the host's marketplace file, and its text for a bundle at `folder`.
    fn marketplace(&self, _: &Plugin, _folder: &str) -> Option<(&'static str, Value)> {
        None
    }

    /// How a person installs the bundle, given the output folder as one shell word.
    fn install(&self, plugin: &Plugin, out: &str) -> String;
}

fn dialect(target: Target) -> &'static dyn Dialect {
    match target {
        Target::Claude => &claude::Claude,
        Target::Codex => &codex::Codex,
        Target::Cursor => &cursor::Cursor,
        Target::Gemini => &gemini::Gemini,
        Target::Antigravity => &antigravity::Antigravity,
        Target::AgentsMd => &agents_md::AgentsMd,
    }
}

pub struct Rendered {
    /// The output folder.
    pub site: Site,
    pub gaps: Vec<Gap>,
}

pub fn all(build: &Build) -> Result<Rendered> {
    let project = &build.project;
    let plugins: Vec<_> =
        build.targets.iter().map(|&target| (target, build.plugin_for(target))).collect();
    let pool = Pool::default();
    let bundles: Vec<_> = plugins
        .into_par_iter()
        .map(|(target, plugin)| one(project, plugin, target, &pool))
        .collect();
    let mut tree = marketplaces(build, &RelPath::default());
    let folders: Vec<_> =
        build.targets.iter().map(|target| RelPath::known(target.name())).collect();
    let scope = tree.keys().chain(&folders).cloned().collect();
    let mut gaps = Vec::new();
    for bundle in bundles {
        let (mut files, lost) = bundle?;
        tree.append(&mut files);
        gaps.extend(lost);
    }
    let lock = RelPath::known(site::LOCK);
    Ok(Rendered {
        site: Site { dir: project.out.clone(), tree, lock, scope, exclusive: folders },
        gaps,
    })
}

/// The marketplace files for a folder from which the bundles are at `out`.
pub fn marketplaces(build: &Build, out: &RelPath) -> Tree {
    let file = |&target: &Target| {
        let folder = format!("./{}", out.join(target.name())?);
        let (path, listing) = dialect(target).marketplace(build.plugin_for(target), &folder)?;
        Some((RelPath::known(path), File::json(listing)))
    };
    build.targets.iter().filter_map(file).collect()
}

pub fn install_command(build: &Build, target: Target, out: &str) -> String {
    dialect(target).install(build.plugin_for(target), out)
}

fn one(
    project: &Project,
    plugin: &Plugin,
    target: Target,
    pool: &Pool,
) -> Result<(Tree, Vec<Gap>)> {
    let dialect = dialect(target);
    let mut bundle = Bundle::new(&project.config, plugin, target, pool);
    for skill in &plugin.skills {
        dialect.skill(&mut bundle, Skill::own(skill));
    }
    for command in &plugin.commands {
        if target.support(Feature::Commands) == Support::AsSkill {
            bundle.gap(&command.path, "commands became skills");
            dialect.skill(&mut bundle, Skill::from_command(command, plugin));
        } else {
            dialect.command(&mut bundle, command);
        }
    }
    for agent in &plugin.agents {
        match target.support(Feature::Agents) {
            Support::No => bundle.gap(&agent.path, "agents left out: the host has none"),
            _ => dialect.agent(&mut bundle, agent),
        }
    }
    for (path, rule) in &plugin.rules {
        match project.config.support(target, rule.feature()) {
            _ if !rule.reaches(target) => bundle.gap(path, "rules marked not portable left out"),
            Support::AsSkill => {
                bundle.gap(path, "scoped and on-request rules became skills");
                dialect.skill(&mut bundle, Skill::from_rule(rule, path));
            }
            _ => dialect.rule(&mut bundle, rule),
        }
    }
    dialect.finish(&mut bundle)?;
    files::carry(&mut bundle, dialect.reserved());
    bundle.finish()
}
