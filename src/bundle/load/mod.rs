//! From a folder of files to a [`Plugin`], the way Claude Code reads it.

pub(super) mod catalogue;
pub(super) mod component;
pub(super) mod entry;
pub(super) mod hooks;
pub(super) mod manifest;
pub(super) mod mcp;
mod references;
pub(crate) mod select;
pub(super) mod source;
pub(super) mod templates;
pub(super) mod tools;
pub(super) mod walk;

use std::{collections::BTreeSet, path::Path};

use super::{config::Config, paths};
use crate::{
    base::{RelPath, Result},
    knowledge::rules::Rule,
};
use component::{Component, Kind};
use entry::Entry;
use hooks::Hooks;
use manifest::Manifest;
use mcp::Servers;
use source::Source;

#[derive(Debug)]
pub(crate) struct Plugin {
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
    /// Language servers or output styles, which are enough to make a plugin.
    pub has_more_for_claude: bool,
}

impl Plugin {
    pub(crate) fn is_at(dir: &Path) -> bool {
        [paths::MANIFEST, "agents", "skills", "commands"].iter().any(|part| dir.join(part).exists())
    }

    pub(crate) fn load(mut source: Source, entry: Option<&Entry>, config: &Config) -> Result<Self> {
        let manifest = Manifest::load(&mut source, entry)?;
        if entry.is_some_and(|it| it.picks_skills) {
            component::drop_unlisted_skills(&mut source, &manifest)?;
        }
        let mut plugin = Self::parse(source, manifest)?;
        plugin.has_more_for_claude |= entry.is_some_and(|it| !it.get("lspServers").is_null());
        if config.no_hooks {
            plugin.hooks = Hooks::default();
        }
        Ok(plugin)
    }

    pub(crate) fn parse(mut source: Source, manifest: Manifest) -> Result<Self> {
        let load = |kind| component::load(kind, &source, &manifest);
        let skills = load(Kind::Skill)?;
        let agents = load(Kind::Agent)?;
        let commands = load(Kind::Command)?;
        let rule = |it: Component| Ok((it.path, Rule::new(it.id, it.document)?));
        let mut rules = load(Kind::Rule)?.into_iter().map(rule).collect::<Result<Vec<_>>>()?;
        let mut parsed = BTreeSet::from([RelPath::known(paths::MANIFEST)]);
        parsed.extend(skills.iter().chain(&agents).chain(&commands).map(|it| it.path.clone()));
        parsed.extend(rules.iter().map(|(path, _)| path.clone()));
        rules.retain(|(_, rule)| !rule.document.body().trim().is_empty());
        let hooks = manifest.sections(&source, "hooks", paths::HOOKS)?;
        let servers = manifest.sections(&source, "mcpServers", paths::SERVERS)?;
        parsed.extend(hooks.iter().chain(&servers).filter_map(|section| section.path.clone()));
        let hooks = Hooks::load(&hooks, &mut source)?;
        let servers = Servers::load(&servers, &mut source)?;
        let has_more_for_claude = !manifest.get("lspServers").is_null()
            || [".lsp.json", "output-styles"].iter().any(|it| source.has(&RelPath::known(it)));
        Ok(Self {
            source,
            manifest,
            skills,
            agents,
            commands,
            rules,
            hooks,
            servers,
            parsed,
            has_more_for_claude,
        })
    }

    /// Skills, agents and commands.
    pub(crate) fn components(&self) -> impl Iterator<Item = &Component> {
        self.skills.iter().chain(&self.agents).chain(&self.commands)
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> &[Component] {
        match kind {
            Kind::Skill => &self.skills,
            Kind::Agent => &self.agents,
            Kind::Command => &self.commands,
            Kind::Rule => &[],
        }
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().map(|(_, rule)| rule)
    }

    pub(crate) fn icon(&self) -> Option<RelPath> {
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
