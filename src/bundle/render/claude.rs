//! Claude Code. The source is already its shape, so files keep their paths and every field.

use serde_json::{Value, json};

use super::{
    Bundle, Dialect,
    hooks::{self, Carried},
    skill::Skill,
};
use crate::{
    base::{
        RelPath, Result,
        json::{self, Object},
    },
    bundle::{
        load::{
            self, Plugin,
            component::{Component, Kind, markdown_stem},
            manifest,
        },
        tree::File,
    },
};

pub struct Claude;

impl Dialect for Claude {
    fn reserved(&self) -> &'static [&'static str] {
        &[]
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        match skill.component {
            Some(component) => write(bundle, component),
            None => {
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
            bundle.put(load::hooks::FILE, File::json(file));
        }
        let servers: Object =
            plugin.servers.all.iter().map(|it| (it.name.clone(), it.config.clone())).collect();
        if !servers.is_empty() {
            bundle.put_json(load::mcp::FILE, json!({ "mcpServers": servers }));
        }
        bundle.put_json(manifest::FILE, manifest_of(plugin));
        Ok(())
    }

    fn marketplace(&self, plugin: &Plugin, folder: &str) -> Option<(&'static str, Value)> {
        let manifest = &plugin.manifest;
        let description = manifest.string("description").unwrap_or(&manifest.name);
        let listing = json!({
            "name": manifest.id,
            "description": description,
            "owner": { "name": manifest.author().unwrap_or(&manifest.name) },
            "plugins": [{ "name": name_of(plugin), "source": folder, "description": description }],
        });
        Some((".claude-plugin/marketplace.json", listing))
    }

    fn install(&self, plugin: &Plugin, out: &str) -> String {
        let (name, market) = (name_of(plugin), &plugin.manifest.id);
        format!("claude plugin marketplace add {out} && claude plugin install {name}@{market}")
    }
}

/// The author's own spelling, unless Claude would refuse it.
fn name_of(plugin: &Plugin) -> &str {
    let manifest = &plugin.manifest;
    let taken = manifest.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if taken { &manifest.name } else { &manifest.id }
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
    let mut fields = component.document.fields.clone();
    if component.kind == Kind::Agent && component.document.string("name").is_none() {
        fields.shift_insert(0, "name".into(), component.name.rsplit(':').next().into());
    }
    if component.document.string("description").is_none() {
        fields.insert("description".into(), component.description().into());
    }
    let body = bundle.with_way_to_executable(component.document.shared_body());
    bundle.put(&path_of(component), bundle.pool.markdown(&fields, body));
}

fn manifest_of(plugin: &Plugin) -> Value {
    let mut fields = plugin.manifest.json.value.clone();
    fields["name"] = name_of(plugin).into();
    // Both now stand in their usual files, and Claude refuses to load one twice.
    fields["hooks"] = Value::Null;
    let packages = plugin.manifest.mcp_packages();
    fields["mcpServers"] = (!packages.is_empty()).then_some(packages).into();

    let listed = |paths: Vec<String>| -> Value {
        (!paths.is_empty())
            .then(|| paths.iter().map(|path| format!("./{path}")).collect::<Vec<_>>())
            .into()
    };
    // Claude finds only the skills directly under skills/.
    let folders = plugin.skills.iter().map(|skill| skill.path.parent());
    let elsewhere = folders.filter(|folder| folder.parent() != RelPath::known("skills"));
    fields["skills"] = listed(elsewhere.map(|folder| folder.to_string()).collect());
    if !fields["agents"].is_null() {
        fields["agents"] = listed(plugin.agents.iter().map(path_of).collect());
    }
    json::compact(fields).into()
}
