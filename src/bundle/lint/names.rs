//! Names that clash, and components that stand where Claude does not look.

use std::collections::BTreeMap;

use crate::{
    base::{Finding, RelPath},
    bundle::load::{
        Plugin,
        component::{Kind, markdown_stem},
    },
};

pub(super) fn check(plugin: &Plugin, findings: &mut Vec<Finding>) {
    clashes(plugin, findings);
    skills(plugin, findings);
    unlisted(plugin, findings);
    let manifest = &plugin.manifest;
    if manifest.id != manifest.name {
        findings.push(
            Finding::warning(
                "name-style",
                format!("most hosts will call this plugin `{}`", manifest.id),
            )
            .at(manifest.locate("name"))
            .help("use a kebab-case name"),
        );
    }
    if plugin.parsed.len() == 1 && !plugin.has_more_for_claude {
        findings.push(
            Finding::warning(
                "empty-plugin",
                "no skill, agent, command, rule, hook or MCP server file was found",
            )
            .at(manifest.locate("name"))
            .help("check that `--source` names the plugin's own folder"),
        );
    }
}

fn clashes(plugin: &Plugin, findings: &mut Vec<Finding>) {
    let components = plugin.components().map(|it| (it.kind, &it.id, &it.path, &it.document));
    let rules =
        plugin.rules.iter().map(|(path, rule)| (Kind::Rule, &rule.name, path, &rule.document));
    let mut seen = BTreeMap::new();
    for (kind, id, path, document) in components.chain(rules) {
        let finding = match (seen.insert((kind, id), path), seen.get(&(Kind::Skill, id))) {
            (Some(first), _) => {
                Finding::error("name-clash", format!("{first} is also the {kind} `{id}`"))
            }
            (None, Some(skill)) if kind == Kind::Command => {
                Finding::warning("name-clash", format!("{skill} also answers to `/{id}`"))
            }
            (None, _) => continue,
        };
        findings.push(finding.at(document.locate("name")).help("rename one of them"));
    }
    let mut seen = BTreeMap::new();
    for path in plugin.source.files.keys() {
        if let Some(first) = seen.insert(path.to_lowercase(), path) {
            findings.push(
                Finding::warning(
                    "name-clash",
                    format!("{first} and {path} are one file on macOS and Windows"),
                )
                .at(plugin.source.top_of(path))
                .help("rename one of them"),
            );
        }
    }
}

fn skills(plugin: &Plugin, findings: &mut Vec<Finding>) {
    for skill in &plugin.skills {
        let id = &skill.id;
        let document = &skill.document;
        if document.string("name").unwrap_or(&skill.name) != id {
            findings.push(
                Finding::warning(
                    "name-style",
                    format!("other hosts will call this skill `{id}`, after its folder"),
                )
                .at(document.locate("name"))
                .help("give the folder and `name` the same kebab-case name"),
            );
        }
        if skill.path.folders().count() > 2 && plugin.manifest.get("skills").is_null() {
            findings.push(
                Finding::warning(
                    "not-loaded",
                    "Claude does not find a nested skill in the source; the bundles list it",
                )
                .at(document.locate("name"))
                .help(format!("move it to skills/{id}/")),
            );
        }
    }
}

fn unlisted(plugin: &Plugin, findings: &mut Vec<Finding>) {
    for key in [Kind::Agent, Kind::Command].map(Kind::folder) {
        if plugin.manifest.get(key).is_null() {
            continue;
        }
        let files = plugin.source.inside(&RelPath::known(key)).map(|(path, _)| path);
        for path in
            files.filter(|path| markdown_stem(path).is_some() && !plugin.parsed.contains(*path))
        {
            findings.push(
                Finding::warning(
                    "not-loaded",
                    format!("{path} is not loaded: `{key}` replaces the usual folder"),
                )
                .at(plugin.manifest.locate(key))
                .help(format!("add \"./{path}\" to the list")),
            );
        }
    }
}
