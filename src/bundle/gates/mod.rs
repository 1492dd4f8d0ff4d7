//! The gates. Most are a [`Goal`]: `check` reports how the disk differs from it, and `build` closes
//! the difference. The mirror and release gates wait for a user instead.

mod checksums;
pub(crate) mod mirrors;
mod release;
mod tables;

use super::{
    export,
    goal::Goal,
    lock,
    market::Market,
    outcome::{Gate, Outcome},
    project::Layout,
    render,
    site::Site,
};
use crate::base::{RelPath, Result};

/// All that `build` writes, given the rendered output folder.
pub(crate) fn goals(market: &Market, bundles: Site) -> Result<Vec<Goal>> {
    let project = &market.project;
    let repository = &project.config.repository;
    let mut generated = Goal { gate: Gate::Generated, sites: vec![bundles], edits: Vec::new() };
    if !project.keeps_repository() {
        return Ok(vec![generated]);
    }
    if repository.marketplaces && project.layout == Layout::Apart {
        generated.sites.push(Site {
            dir: project.root.clone(),
            tree: render::root_catalogues(market)?,
            lock: RelPath::known(lock::ROOT),
            owner: None,
            scope: market
                .targets
                .iter()
                .filter_map(|it| render::catalogue_path(*it))
                .map(RelPath::known)
                .collect(),
            exclusive: Vec::new(),
        });
    }
    let mut goals = vec![generated];
    if !repository.is_about_one_plugin() {
        return Ok(goals);
    }
    let build = market.single("what `repository` asks for")?;
    for folder in &repository.exports {
        goals.push(export::rules::goal(build, &project.path(folder)?)?);
    }
    let edits =
        [(Gate::Checksums, checksums::edits(build)?), (Gate::Tables, tables::edits(build)?)];
    let configured = edits.into_iter().filter(|(_, edits)| !edits.is_empty());
    goals.extend(configured.map(|(gate, edits)| Goal { gate, sites: Vec::new(), edits }));
    Ok(goals)
}

/// Runs every gate that applies. Writes nothing.
pub(crate) fn check(market: &Market, goals: &[Goal], repair: &str) -> Result<Vec<Outcome>> {
    let of_files = || goals.iter().map(|goal| goal.check(repair)).collect::<Result<Vec<_>>>();
    // The release gate mostly waits for git.
    let (outcomes, release) = rayon::join(of_files, || release::check(market));
    let mirrors = market.builds.first().map(mirrors::check).transpose()?.flatten();
    let by_hand = [(Gate::Mirrors, mirrors), (Gate::Release, release?)].into_iter();
    let by_hand =
        by_hand.filter_map(|(gate, failures)| Some(Outcome { gate, failures: failures? }));
    Ok(outcomes?.into_iter().chain(by_hand).collect())
}
