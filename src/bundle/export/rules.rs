//! The rules alone: marked blocks, and the files that those point to.

use std::path::{Path, PathBuf};

use crate::{
    base::{Error, RelPath, Result, fs},
    bundle::{
        edit::Edit, goal::Goal, load::Plugin, market::Build, outcome::Gate, site::Site, tree::File,
    },
    host::Target,
    knowledge::export::{self, Export, Origin},
};

pub(crate) fn project_at(into: &Path) -> Result<PathBuf> {
    let into = fs::resolve(into)?;
    if !into.is_dir() {
        return Err(Error::unusable(format!("{} is not a folder", into.display()))
            .help("give `--into` the root of an existing project"));
    }
    Ok(into)
}

/// For the config's `repository.exports`.
pub(crate) fn goal(build: &Build, into: &Path) -> Result<Goal> {
    for_targets(
        build,
        &|target| build.plugin_for(target),
        &project_at(into)?,
        &export::usual_targets(),
    )
}

pub(super) fn for_targets<'a>(
    build: &Build,
    plugin_for: &dyn Fn(Target) -> &'a Plugin,
    into: &Path,
    targets: &[Target],
) -> Result<Goal> {
    let id = &build.plugin().manifest.id;
    let export = Export {
        id,
        project: into,
        targets,
        origin: if build.project.team() == Some(into) {
            Origin::TheProject
        } else {
            Origin::Plugin
        },
        rules_for: &|target| plugin_for(target).rules().filter(|it| it.reaches(target)).collect(),
        agents_md_bytes: build.project.config.host(Target::AgentsMd).limits.context_bytes,
    };
    let written = export.written()?;
    let mut edits = Vec::new();
    for (path, text) in written.blocks {
        let mut edit = Edit::open(path)?;
        edit.put_block(id, &text)?;
        edits.push(edit);
    }
    let site = Site {
        dir: into.to_owned(),
        tree: written.files.into_iter().map(|(path, text)| (path, File::text(text))).collect(),
        lock: RelPath::known(&format!("{}/.{id}.lock", export::FOLDER)),
        owner: None,
        scope: written.folders,
        exclusive: Vec::new(),
    };
    Ok(Goal { gate: Gate::Exports, sites: vec![site], edits })
}
