//! The goal of having a plugin, or a project's own `.claude/`, exported into a project.

mod rooted;
pub(super) mod rules;
mod servers;

use std::path::Path;

use super::{
    goal::Goal,
    market::Build,
    paths,
    render::{Gap, in_project},
    site::{Overwrite, Site},
    tree::Tree,
};
use crate::{
    base::{RelPath, Result, fs},
    host::Target,
};
use rooted::Rooted;

/// Rules, skills, agents and MCP servers for `targets`, and what those could not take.
pub(crate) fn goal(
    build: &Build,
    into: &Path,
    targets: &[Target],
    overwrite: Overwrite,
) -> Result<(Goal, Vec<Gap>)> {
    let project = &*build.project;
    let into = rules::project_at(into)?;
    // There Claude reads the source itself.
    let is_at_home = project.team() == Some(&into);
    let targets: Vec<_> =
        targets.iter().copied().filter(|it| !is_at_home || *it != Target::Claude).collect();
    let rooted = Rooted::new(build, &into)?;
    let mut goal = rules::for_targets(build, &|target| rooted.plugin_for(target), &into, &targets)?;

    let mut parts = Vec::new();
    for &target in &targets {
        parts.push(in_project::part(project, rooted.plugin_for(target), target)?);
    }
    if targets.iter().any(|target| *target != Target::Claude) {
        let plugin = rooted.plugin_for(Target::AgentsMd);
        let mut shared = in_project::shared_skills(project, plugin)?;
        for skill in &plugin.skills {
            let folder = RelPath::known(&format!("{}/{}", in_project::SKILLS, skill.id));
            // Through a link, the source's folder is that one.
            if fs::resolve(&folder.under(&into))?
                == fs::resolve(&skill.path.parent().under(&build.dir))?
            {
                shared.files.retain(|path, _| !path.is_within(&folder));
            }
        }
        parts.push(shared);
    }
    let id = &build.plugin().manifest.id;
    let record = RelPath::known(&format!(".agents/{id}.servers.lock"));
    let mut tree = Tree::new();
    let mut scope = vec![record.clone(), rooted.folder.clone()];
    let mut settings = Vec::new();
    let mut gaps = Vec::new();
    for part in parts {
        tree.extend(part.files);
        scope.extend(part.folders);
        settings.extend(part.servers.filter(|it| !is_at_home || it.path != paths::SERVERS));
        gaps.extend(part.gaps);
    }
    if is_at_home
        && targets.contains(&Target::Copilot)
        && goal.edits.iter().any(|it| it.path.ends_with("AGENTS.md"))
    {
        let what = "rules arrive twice: the host reads .claude/ as well as AGENTS.md".to_owned();
        gaps.push(Gap { target: Target::Copilot, what, item: "AGENTS.md".to_owned() });
    }
    let (edits, recorded) = servers::edits(&into, &record, &settings, overwrite)?;
    goal.edits.extend(edits);
    tree.extend(rooted.files().chain(recorded.map(|file| (record, file))));
    let lock = RelPath::known(&format!(".agents/{id}.lock"));
    goal.sites.push(Site { dir: into, tree, lock, owner: None, scope, exclusive: Vec::new() });
    Ok((goal, gaps))
}
