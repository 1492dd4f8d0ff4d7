//! A plugin's skills, agents and MCP servers as a project's own files.

use super::{
    bundle::{Bundle, Common, Place},
    dialect::ServerFile,
    dialects,
    fill::components,
    gap::Gap,
    mcp,
    skill::Skill,
};
use crate::{
    base::{RelPath, Result, json::Object},
    bundle::{
        load::Plugin,
        project::{Layout, Project},
        tree::Tree,
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
};

/// Every host but Claude reads it.
pub(crate) const SKILLS: &str = ".agents/skills";

/// What one host gets.
#[derive(Default)]
pub(crate) struct Part {
    pub files: Tree,
    /// The folders that its files go into.
    pub folders: Vec<RelPath>,
    pub servers: Option<Servers>,
    pub gaps: Vec<Gap>,
}

/// The servers for the table `key` of the settings file at `path`.
pub(crate) struct Servers {
    pub path: &'static str,
    pub key: &'static str,
    pub table: Object,
}

pub(crate) fn part(project: &Project, plugin: &Plugin, target: Target) -> Result<Part> {
    let common = Common::new(project)?;
    let dialect = dialects::of(target);
    let in_project = dialect.in_project();
    let mut bundle = bundle(&common, plugin, target);
    match target {
        Target::Claude => as_written(&mut bundle),
        _ => components(&mut bundle, dialect),
    }
    let servers = in_project.servers.map(|ServerFile { path, key, convert }| Servers {
        path,
        key,
        table: mcp::servers(&mut bundle, convert).unwrap_or_default(),
    });
    if servers.is_none() {
        for server in &plugin.servers.all {
            bundle.gap(&server.name, "MCP servers left out: the host reads none from a project");
        }
    }
    for hook in &plugin.hooks.all {
        bundle.gap(&hook.event, "hooks left out: they travel only in a plugin");
    }
    if target.support(Feature::Commands) == Support::Native && target != Target::Claude {
        for command in &plugin.commands {
            bundle.gap(&command.path, "commands became skills");
        }
    }
    if target.support(Feature::HiddenSkills) == Support::AsCommand {
        for skill in plugin.skills.iter().filter(|skill| skill.is_hidden()) {
            bundle
                .gap(&skill.path, "hidden skills are shown to the model: only a plugin hides one");
        }
    }
    Ok(Part { servers, ..placed(bundle, in_project.folders)? })
}

/// In Codex's form, which hides a skill in both of the ways that hosts know.
pub(crate) fn shared_skills(project: &Project, plugin: &Plugin) -> Result<Part> {
    let common = Common::new(project)?;
    let dialect = dialects::of(Target::Codex);
    let mut bundle = bundle(&common, plugin, Target::Codex);
    let commands = plugin.commands.iter().map(|it| Skill::from_command(it, plugin));
    for skill in plugin.skills.iter().map(Skill::own).chain(commands) {
        dialect.skill(&mut bundle, skill);
    }
    // Each host's own part tells what it loses.
    Ok(Part { gaps: Vec::new(), ..placed(bundle, &[("skills", SKILLS)])? })
}

fn bundle<'a>(common: &'a Common, plugin: &'a Plugin, target: Target) -> Bundle<'a> {
    let place = Place {
        layout: Layout::Apart,
        base: RelPath::default(),
        own_folder: "",
        folder: RelPath::default(),
    };
    Bundle::new(common, plugin, target, place, dialects::of(target).manifest())
}

/// Claude's own form, in the usual folders, since a project has no manifest to name others.
fn as_written(bundle: &mut Bundle) {
    let plugin = bundle.plugin;
    for it in plugin.components() {
        bundle.put_markdown(
            &it.usual_path(),
            it.document.fields.clone().into(),
            it.document.shared_body(),
        );
    }
    for skill in plugin.skills.iter().map(Skill::own) {
        for (rest, file) in skill.assets(plugin) {
            bundle.put(&format!("{}/{rest}", skill.folder()), file.clone());
        }
    }
}

fn placed(bundle: Bundle, folders: &[(&str, &str)]) -> Result<Part> {
    let (files, gaps) = bundle.finish()?;
    let moved = |path: &RelPath| {
        folders.iter().find_map(|(from, to)| RelPath::known(to).join(path.inside(from)?))
    };
    Ok(Part {
        files: files.into_iter().filter_map(|(path, file)| Some((moved(&path)?, file))).collect(),
        folders: folders.iter().map(|(_, to)| RelPath::known(to)).collect(),
        servers: None,
        gaps,
    })
}
