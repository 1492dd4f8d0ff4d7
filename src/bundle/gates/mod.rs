//! The gates. Most are a [`Goal`]: `check` reports how the disk differs from it, and `build` closes
//! the difference. The mirror and release gates wait for a person instead.

mod checksums;
mod goal;
pub mod mirrors;
pub mod release;
mod tables;

use serde::Serialize;

pub use goal::{Edit, Goal, reach};

use super::{
    Build, export, render,
    site::{self, Site},
};
use crate::base::{RelPath, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    Generated,
    Exports,
    Checksums,
    Mirrors,
    Tables,
    Release,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub path: String,
    pub problem: String,
    pub diff: Option<String>,
    pub repair: String,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub gate: Gate,
    pub failures: Vec<Failure>,
}

impl Gate {
    pub fn name(self) -> &'static str {
        ["generated", "exports", "checksums", "mirrors", "tables", "release"][self as usize]
    }
}

/// All that `build` writes, given the rendered output folder.
pub fn goals(build: &Build, bundles: Site) -> Result<Vec<Goal>> {
    let project = &build.project;
    let repository = &project.config.repository;
    let mut generated = Goal { gate: Gate::Generated, sites: vec![bundles], edits: Vec::new() };
    if !project.builds_in_place() {
        return Ok(vec![generated]);
    }
    if let Some(out) =
        RelPath::between(&project.root, &project.out).filter(|_| repository.marketplaces)
    {
        let tree = render::marketplaces(build, &out);
        let (dir, lock) = (project.root.clone(), RelPath::known(site::ROOT_LOCK));
        generated.sites.push(Site {
            dir,
            lock,
            scope: tree.keys().cloned().collect(),
            tree,
            exclusive: Vec::new(),
        });
    }
    let mut goals = vec![generated];
    for folder in &repository.exports {
        goals.push(export::goal(build, &project.path(folder)?)?);
    }
    let edits =
        [(Gate::Checksums, checksums::edits(build)?), (Gate::Tables, tables::edits(build)?)];
    let configured = edits.into_iter().filter(|(_, edits)| !edits.is_empty());
    goals.extend(configured.map(|(gate, edits)| Goal { gate, sites: Vec::new(), edits }));
    Ok(goals)
}

/// Runs every gate that applies. Writes nothing.
pub fn check(build: &Build, goals: &[Goal], repair: &str) -> Result<Vec<Outcome>> {
    let mut outcomes = goals.iter().map(|goal| goal.check(repair)).collect::<Result<Vec<_>>>()?;
    let by_hand =
        [(Gate::Mirrors, mirrors::check(build)?), (Gate::Release, release::check(build)?)];
    outcomes.extend(
        by_hand
            .into_iter()
            .filter_map(|(gate, failures)| Some(Outcome { gate, failures: failures? })),
    );
    Ok(outcomes)
}
