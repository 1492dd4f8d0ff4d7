//! From a folder of files to a [`Plugin`], the way Claude Code reads it.

pub mod component;
pub mod hooks;
pub mod manifest;
pub mod mcp;
pub mod source;
pub mod tools;

use std::collections::BTreeSet;

use super::project::Project;
use crate::{
    base::{RelPath, Result},
    knowledge::rules::Rule,
};
use component::{Component, Kind};
use hooks::Hooks;
use manifest::Manifest;
use mcp::Servers;
use source::Source;

#[derive(Debug)]
pub struct Plugin {
    pub source: Source,
    pub manifest: Manifest,
    pub skills: Vec<Component>,
    pub agents: Vec<Component>,
    pub commands: Vec<Component>,
    pub rules: Vec<(RelPath, Rule)>,
    pub hooks: Hooks,
    pub servers: Servers,
    /// The files that were parsed into the fields above. Each target renders them anew.
    pub parsed: BTreeSet<RelPath>,
}

impl Plugin {
    pub fn load(mut source: Source, project: &Project) -> Result<Self> {
        let manifest = Manifest::load(&mut source, &project.source)?;
        let load = |kind| component::load(kind, &source, &manifest);
        let (skills, agents, commands) =
            (load(Kind::Skill)?, load(Kind::Agent)?, load(Kind::Command)?);
        let rule = |it: Component| Ok((it.path, Rule::new(it.id, it.document)?));
        let rules = load(Kind::Rule)?.into_iter().map(rule).collect::<Result<Vec<_>>>()?;
        let mut parsed = BTreeSet::from([RelPath::known(manifest::FILE)]);
        parsed.extend(skills.iter().chain(&agents).chain(&commands).map(|it| it.path.clone()));
        parsed.extend(rules.iter().map(|(path, _)| path.clone()));
        let hooks = manifest.sections(&source, "hooks", hooks::FILE)?;
        let servers = manifest.sections(&source, "mcpServers", mcp::FILE)?;
        parsed.extend(hooks.iter().chain(&servers).filter_map(|section| section.path.clone()));
        let (hooks, servers) =
            (Hooks::load(&hooks, &mut source)?, Servers::load(&servers, &mut source)?);
        Ok(Self { source, manifest, skills, agents, commands, rules, hooks, servers, parsed })
    }

    /// Skills, agents and commands.
    pub fn components(&self) -> impl Iterator<Item = &Component> {
        self.skills.iter().chain(&self.agents).chain(&self.commands)
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().map(|(_, rule)| rule)
    }

    pub fn icon(&self) -> Option<RelPath> {
        const USUAL: [&str; 4] = [
            ".claude-plugin/icon.png",
            ".claude-plugin/icon.svg",
            "assets/icon.png",
            "assets/icon.svg",
        ];
        let candidates = self.manifest.string("icon").into_iter().chain(USUAL);
        candidates.filter_map(RelPath::new).find(|path| self.source.files.contains_key(path))
    }
}
