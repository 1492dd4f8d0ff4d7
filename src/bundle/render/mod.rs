//! From plugins to one file tree, with a part for each target.
//!
//! The capability table picks how each component travels. A `Dialect` holds what is particular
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
mod dialects;
mod files;
mod fill;
mod gap;
mod gemini;
mod hooks;
pub(crate) mod in_project;
mod listing;
mod mcp;
mod opencode;
mod overrides;
mod place;
mod pool;
mod sharing;
mod skill;
mod variables;

use rayon::prelude::*;

use self::{
    bundle::{Bundle, Common},
    dialect::{Installable, Sharing},
};
pub(crate) use self::{
    catalogue::catalogue_path, gap::Gap, listing::by_name, place::folder_of,
    skill::listed as listed_skills,
};
use super::{
    lock,
    market::{Build, Market, Shape},
    project::Layout,
    site::Site,
    tree::Tree,
};
use crate::{
    base::{Finding, RelPath, Result, words::quote},
    host::Target,
};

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
        let (files, mut gaps) = match place::of(market, build, target) {
            Ok(place) => {
                let dialect = dialects::of(target);
                let plugin = build.plugin_for(target);
                fill::whole(
                    Bundle::new(&common, plugin, target, place, dialect.manifest()),
                    dialect,
                )?
            }
            Err(what) => {
                let item = build.plugin().manifest.id.clone();
                return Ok((Tree::new(), vec![Gap { target, what, item }]));
            }
        };
        if market.shape == Shape::Marketplace {
            let id = &build.plugin().manifest.id;
            for gap in &mut gaps {
                gap.item = format!("{id}: {}", gap.item);
            }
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
        for place in market.builds.iter().filter_map(|build| place::of(market, build, target).ok())
        {
            if !place.own_folder.is_empty() {
                scope.extend(place.base.join(place.own_folder));
            }
        }
    }
    scope
}

/// The targets that have a folder in the output.
pub(crate) fn built_before(market: &Market) -> Vec<Target> {
    let project = &market.project;
    if project.layout == Layout::InPlace {
        return Vec::new();
    }
    Target::ALL.into_iter().filter(|it| project.out.join(it.name()).is_dir()).collect()
}

/// The hosts that install only a repository's root, each with its bundle of a lone plugin.
pub(crate) fn installed_from_root(market: &Market) -> Vec<(Target, RelPath)> {
    let [build] = &market.builds[..] else { return Vec::new() };
    let needs_root = |it: &&Target| matches!(dialects::of(**it).sharing(), Sharing::AtRoot(_));
    market
        .targets
        .iter()
        .filter(needs_root)
        .filter_map(|&it| Some((it, folder_of(market, build, it)?)))
        .collect()
}

pub(crate) fn manifest_path(target: Target) -> Option<&'static str> {
    dialects::of(target).manifest()
}

/// For the first plugin that `target` has a bundle of, in the folder `out`.
pub(crate) fn install_command(market: &Market, target: Target, out: &str) -> Option<String> {
    let mut plugins = market.catalogue.local().zip(&market.builds);
    plugins.find_map(|((entry, _), build)| {
        let bundle = quote(&format!("{out}/{}", folder_of(market, build, target)?));
        Some(dialects::of(target).install(&Installable {
            market: &quote(&market.catalogue.name),
            name: &quote(&entry.name),
            id: &build.plugin().manifest.id,
            out: &quote(out),
            bundle: &bundle,
        }))
    })
}
