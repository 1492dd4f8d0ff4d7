//! From plugins to one file tree, with a part for each target.
//!
//! The capability table picks how each component travels. A [`Dialect`] holds what is particular
//! to one host's files.

mod agent_plugins;
mod agents_md;
mod antigravity;
mod bundle;
mod catalogue;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod dialect;
mod files;
mod gemini;
mod hooks;
pub(crate) mod in_project;
mod mcp;
mod opencode;
mod overrides;
mod pool;
mod sharing;
mod skill;
mod variables;

use rayon::prelude::*;

pub(crate) use bundle::{Bundle, Gap};
pub(crate) use catalogue::{by_name, catalogue_path};
pub(crate) use skill::listing;

use super::{
    Build, Market, load::Plugin, lock, market::Shape, project::Layout, site::Site, tree::Tree,
};
use crate::{
    base::{Finding, RelPath, Result, words::quote},
    host::{
        Target,
        capability::{Feature, Support},
    },
};
use bundle::{Common, Place};
use dialect::{Dialect, InProject, Installable, ServerFile, Sharing};
use skill::Skill;

pub(crate) struct Rendered {
    /// The output folder, or in place the repository.
    pub site: Site,
    pub gaps: Vec<Gap>,
    /// About the config.
    pub findings: Vec<Finding>,
}

pub(crate) fn all(market: &Market) -> Result<Rendered> {
    let project = &*market.project;
    let common = Common::new(project)?;
    let jobs: Vec<_> = (market.targets.iter())
        .flat_map(|&target| market.builds.iter().map(move |build| (build, target)))
        .collect();
    let render = |&(build, target): &(&Build, Target)| {
        let (files, mut gaps) = match place(market, build, target) {
            Ok(place) => one(Bundle::new(&common, build.plugin_for(target), target, place))?,
            Err(what) => {
                let item = build.plugin().manifest.id.clone();
                return Ok((Tree::new(), vec![Gap { target, what, item }]));
            }
        };
        if market.shape == Shape::Marketplace {
            let id = &build.plugin().manifest.id;
            gaps.iter_mut().for_each(|gap| gap.item = format!("{id}: {}", gap.item));
        }
        Ok((files, gaps))
    };
    // Two steps, so that the error reported is the first in order.
    let bundles: Vec<Result<_>> = jobs.par_iter().map(render).collect();
    let (trees, gaps): (Vec<_>, Vec<_>) = bundles.into_iter().collect::<Result<_>>()?;
    let mut gaps = gaps.concat();
    let catalogues = catalogue::all(market, &common, project.destination(), &mut gaps)?;
    gaps.sort();
    let (lock, exclusive) = match project.layout {
        Layout::Apart => {
            (lock::APART, market.targets.iter().map(|it| RelPath::known(it.name())).collect())
        }
        Layout::InPlace => (lock::IN_PLACE, Vec::new()),
    };
    let site = Site {
        dir: project.destination().to_owned(),
        tree: trees.into_iter().flatten().chain(catalogues).collect(),
        lock: RelPath::known(lock),
        owner: Some(market.owner()),
        scope: scope(market),
        exclusive,
    };
    Ok(Rendered { site, gaps, findings: common.overrides.unused(&market.targets) })
}

/// The marketplace files for the project's root, which point into the output folder.
pub(crate) fn root_catalogues(market: &Market) -> Result<Tree> {
    let project = &market.project;
    catalogue::all(market, &Common::new(project)?, &project.root, &mut Vec::new())
}

/// A run for all that the config asks for answers for every file, also of targets that it no longer
/// lists. A run for some leaves the others' files alone.
fn scope(market: &Market) -> Vec<RelPath> {
    let only = &market.project.config.only;
    let usual = if only.is_empty() { &Target::ALL[..] } else { only };
    if usual.iter().all(|target| market.targets.contains(target)) {
        return vec![RelPath::default()];
    }
    let mut scope = Vec::new();
    for &target in &market.targets {
        scope.extend(catalogue_path(target).map(RelPath::known));
        if market.project.layout == Layout::Apart {
            scope.push(RelPath::known(target.name()));
            continue;
        }
        for place in market.builds.iter().filter_map(|build| place(market, build, target).ok()) {
            let own = Some(place.own_folder).filter(|folder| !folder.is_empty());
            scope.extend(own.and_then(|folder| place.base.join(folder)));
        }
    }
    scope
}

/// Where `build` goes for `target`, or why it goes nowhere.
fn place(market: &Market, build: &Build, target: Target) -> std::result::Result<Place, String> {
    let plugin = build.plugin_for(target);
    if market.shape == Shape::Marketplace && !has_something_for(plugin, target) {
        return Err("plugins left out: the host could use nothing of them".to_owned());
    }
    let (layout, folder) = (market.project.layout, build.folder());
    if layout == Layout::InPlace {
        let (base, own_folder) = sharing::in_place(market, build, target)?;
        return Ok(Place { layout, base, own_folder, folder });
    }
    let base = match market.shape {
        Shape::Plugin => RelPath::known(target.name()),
        Shape::Marketplace => RelPath::known(&format!("{target}/{}", plugin.manifest.id)),
    };
    Ok(Place { layout, base, own_folder: "", folder })
}

fn has_something_for(plugin: &Plugin, target: Target) -> bool {
    let held = [
        (Feature::Skills, plugin.skills.len()),
        (Feature::Commands, plugin.commands.len()),
        (Feature::Agents, plugin.agents.len()),
        (Feature::OtherRules, plugin.rules.len()),
        (Feature::ClaudeHooks, plugin.hooks.all.len()),
        (Feature::Mcp, plugin.servers.all.len()),
    ];
    let loads = |feature| !matches!(target.support(feature), Support::No | Support::ByHand);
    target == Target::Claude || held.into_iter().any(|(feature, count)| count > 0 && loads(feature))
}

/// The folder of `build` for `target`, from the run's destination.
pub(crate) fn folder_of(market: &Market, build: &Build, target: Target) -> Option<RelPath> {
    place(market, build, target).ok().map(|place| place.base)
}

/// The targets that have a folder in the output.
pub(crate) fn built_before(market: &Market) -> Vec<Target> {
    let out = Some(&market.project.out).filter(|_| market.project.layout == Layout::Apart);
    Target::ALL
        .into_iter()
        .filter(|it| out.is_some_and(|out| out.join(it.name()).is_dir()))
        .collect()
}

/// The hosts that install only a repository's root, each with its bundle of a lone plugin.
pub(crate) fn installed_from_root(market: &Market) -> Vec<(Target, RelPath)> {
    let [build] = &market.builds[..] else { return Vec::new() };
    let needs_root = |it: &&Target| matches!(dialect::of(**it).sharing(), Sharing::AtRoot(_));
    market
        .targets
        .iter()
        .filter(needs_root)
        .filter_map(|&it| Some((it, folder_of(market, build, it)?)))
        .collect()
}

pub(crate) fn manifest_path(target: Target) -> Option<&'static str> {
    dialect::of(target).manifest()
}

/// For the first plugin that `target` has a bundle of, in the folder `out`.
pub(crate) fn install_command(market: &Market, target: Target, out: &str) -> Option<String> {
    let mut plugins = market.catalogue.local().zip(&market.builds);
    plugins.find_map(|((entry, _), build)| {
        let bundle = quote(&format!("{out}/{}", folder_of(market, build, target)?));
        Some(dialect::of(target).install(&Installable {
            market: &quote(&market.catalogue.name),
            name: &quote(&entry.name),
            id: &build.plugin().manifest.id,
            out: &quote(out),
            bundle: &bundle,
        }))
    })
}

fn one(mut bundle: Bundle) -> Result<(Tree, Vec<Gap>)> {
    let (plugin, target) = (bundle.plugin, bundle.target);
    let dialect = dialect::of(target);
    components(&mut bundle, dialect);
    for (path, rule) in &plugin.rules {
        match bundle.config.support(target, rule.feature()) {
            _ if !rule.reaches(target) => bundle.gap(path, "rules marked not portable left out"),
            Support::AsSkill => dialect.skill(&mut bundle, Skill::from_rule(rule, path)),
            _ => dialect.rule(&mut bundle, rule),
        }
    }
    dialect.finish(&mut bundle)?;
    files::carry(&mut bundle, dialect);
    bundle.finish()
}

/// Skills, commands and agents.
fn components(bundle: &mut Bundle, dialect: &dyn Dialect) {
    let (plugin, target) = (bundle.plugin, bundle.target);
    for skill in &plugin.skills {
        dialect.skill(bundle, Skill::own(skill));
    }
    for command in &plugin.commands {
        if target.support(Feature::Commands) == Support::AsSkill {
            bundle.gap(&command.path, "commands became skills");
            dialect.skill(bundle, Skill::from_command(command, plugin));
        } else {
            dialect.command(bundle, command);
        }
    }
    for agent in &plugin.agents {
        match target.support(Feature::Agents) {
            Support::No => bundle.gap(&agent.path, "agents left out: the host has none"),
            _ => dialect.agent(bundle, agent),
        }
    }
}
