//! Claude Code. The source is already its shape, so files keep their paths and every field.

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks::{self, Carried},
    listing::Listing,
    skill::{self, RULES_AS_SKILLS, Skill},
};
use crate::{
    base::{
        RelPath, Result,
        json::{self, Object},
    },
    bundle::{
        load::{
            Plugin,
            catalogue::Catalogue,
            component::{Component, Kind, markdown_stem},
            entry::{COMPONENT_KEYS, Entry},
        },
        paths,
        tree::File,
    },
};

pub(super) struct Claude;

impl Dialect for Claude {
    fn reserved(&self) -> &'static [&'static str] {
        &[]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(paths::MANIFEST)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Anywhere("")
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        match skill.component {
            Some(component) => write(bundle, component),
            None if bundle.is_in_place() => {}
            None => {
                bundle.gap(skill.path, RULES_AS_SKILLS);
                let fields = json!({
                    "name": skill.id,
                    "description": skill.description,
                    "user-invocable": false,
                });
                bundle.put_markdown(
                    &format!("{}/SKILL.md", skill.folder()),
                    fields,
                    skill.document.shared_body(),
                );
            }
        }
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        write(bundle, agent);
    }

    fn command<'a>(&self, bundle: &mut Bundle<'a>, command: &'a Component) {
        write(bundle, command);
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let plugin = bundle.plugin;
        if bundle.is_in_place() {
            beside_source(bundle);
            return Ok(());
        }
        // Claude loads no rule files, but a plugin's skills and scripts may read them.
        for (path, rule) in &plugin.rules {
            bundle.put_markdown(
                path,
                rule.document.fields.clone().into(),
                rule.document.shared_body(),
            );
        }
        let own = plugin.hooks.all.iter().cloned();
        let own = own.map(|hook| Carried {
            event: hook.event,
            matcher: hook.matcher,
            handler: hook.handler,
        });
        let all: Vec<_> = own.chain(hooks::for_rules(bundle)).collect();
        if !all.is_empty() || !plugin.hooks.beside.is_empty() {
            let mut file = plugin.hooks.beside.clone();
            file.insert("hooks".into(), hooks::grouped(all).into());
            bundle.put(paths::HOOKS, File::json(file));
        }
        let servers: Object =
            plugin.servers.all.iter().map(|it| (it.name.clone(), it.config.clone())).collect();
        let mut manifest = manifest_of(bundle);
        if !servers.is_empty() {
            bundle.put_json(paths::SERVERS, json!({ "mcpServers": servers }));
            // Qwen Code reads only the manifest's. Claude starts a server of both places once, from
            // the manifest, which would undo an override of the file.
            if manifest["mcpServers"].is_null() && bundle.changes_to(paths::SERVERS).count() == 0 {
                manifest["mcpServers"] = servers.into();
            }
        }
        bundle.put_manifest(manifest);
        Ok(())
    }

    fn listing(&self) -> Option<&'static dyn Listing> {
        Some(&Self)
    }

    fn in_project(&self) -> InProject {
        InProject {
            folders: &[
                ("skills", ".claude/skills"),
                ("agents", ".claude/agents"),
                ("commands", ".claude/commands"),
            ],
            servers: Some(ServerFile {
                path: paths::SERVERS,
                key: "mcpServers",
                convert: |it| Ok(it.config.clone()),
            }),
        }
    }

    fn install(&self, Installable { market, name, out, .. }: &Installable) -> String {
        format!("claude plugin marketplace add {out} && claude plugin install {name}@{market}")
    }
}

impl Listing for Claude {
    fn path(&self) -> &'static str {
        paths::CATALOGUE
    }

    fn head(&self, catalogue: &Catalogue) -> Value {
        catalogue.head.clone().into()
    }

    fn local(&self, entry: &Entry, plugin: &Plugin, folder: String) -> Value {
        let mut fields = Value::from(entry.fields.clone());
        fields["source"] = folder.into();
        // The bundle's manifest names them now, which `strict: false` would forbid.
        let has_parts = plugin.components().next().is_some() || !plugin.servers.all.is_empty();
        if has_parts || COMPONENT_KEYS.iter().any(|key| entry.fields.contains_key(*key)) {
            for key in COMPONENT_KEYS.into_iter().chain(["strict"]) {
                fields[key] = Value::Null;
            }
        }
        fields
    }

    fn remote(&self, entry: &Entry) -> Option<Value> {
        Some(entry.fields.clone().into())
    }
}

/// In place Claude reads the source itself, and lacks only what is made from it.
fn beside_source(bundle: &mut Bundle) {
    let plugin = bundle.plugin;
    for path in &plugin.source.made {
        bundle.put_fixed(path, plugin.source.files[path].clone());
    }
    // A plugin's executable hands them over itself.
    if bundle.config.executable.is_some() {
        return;
    }
    for (path, _) in &plugin.rules {
        bundle
            .gap(path, format!("rules are not loaded in place; {}", Claude.sharing().way_apart()));
    }
}

/// The component's path, in the letter case that Claude looks for.
fn path_of(component: &Component) -> String {
    let path = &component.path;
    match component.kind {
        Kind::Skill => format!("{}SKILL.md", &path[..path.len() - path.name().len()]),
        _ => format!("{}.md", markdown_stem(path).unwrap_or(path)),
    }
}

fn write(bundle: &mut Bundle, component: &Component) {
    if bundle.is_in_place() {
        return;
    }
    let mut fields = component.document.fields.clone();
    // Qwen Code passes over a skill with no name.
    if component.kind != Kind::Command && component.document.string("name").is_none() {
        fields.shift_insert(0, "name".into(), component.name.rsplit(':').next().into());
    }
    if component.document.string("description").is_none() {
        fields.insert("description".into(), component.description().into());
    }
    let body = bundle.with_way_to_executable(component.document.shared_body());
    bundle.put_markdown(&path_of(component), fields.into(), body);
}

/// Claude finds only the skills directly under skills/. Qwen Code takes a list in place of that
/// folder, so it names all or none.
fn skill_folders(bundle: &Bundle) -> Vec<String> {
    let mut own = bundle.plugin.skills.iter();
    if own.all(|skill| skill.path.parent().parent() == RelPath::known("skills")) {
        return Vec::new();
    }
    let folder = |skill: &Skill| match skill.component {
        Some(_) => skill.path.parent().to_string(),
        None => skill.folder(),
    };
    skill::listed(bundle.plugin, bundle.config, bundle.target).iter().map(folder).collect()
}

fn manifest_of(bundle: &Bundle) -> Value {
    let plugin = bundle.plugin;
    let mut fields = plugin.manifest.json.value.clone();
    fields["name"] = plugin.manifest.name_on_claude().into();
    // Both now stand in their usual files, and Claude refuses to load one twice.
    fields["hooks"] = Value::Null;
    let packages = plugin.manifest.mcp_packages();
    fields["mcpServers"] = (!packages.is_empty()).then_some(packages).into();

    let listed = |paths: Vec<String>| -> Value {
        (!paths.is_empty())
            .then(|| paths.iter().map(|path| format!("./{path}")).collect::<Vec<_>>())
            .into()
    };
    fields["skills"] = listed(skill_folders(bundle));
    if !fields["agents"].is_null() {
        fields["agents"] = listed(plugin.agents.iter().map(path_of).collect());
    }
    json::compact(fields).into()
}
