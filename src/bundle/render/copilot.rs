//! GitHub Copilot CLI. It reads most of Claude's formats, and misreads a few.

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks,
    listing::{self, Listing},
    mcp, variables,
};
use crate::{
    base::{Result, json::Object},
    bundle::{
        load::{
            Plugin,
            component::{Component, Kind},
            entry::Entry,
            hooks::PLUGIN_ROOT,
            mcp::{Server, Transport},
            tools::Access,
        },
        paths,
    },
};

pub(super) struct Copilot;

impl Dialect for Copilot {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", ".plugin/plugin.json", "hooks.json", "agents/*.md", "commands/*.md"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(".github/plugin/plugin.json")
    }

    fn sharing(&self) -> Sharing {
        Sharing::Anywhere(".github/plugin")
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        bundle.keep_only(agent, &["model", "tools", "disallowedTools"]);
        let body = variables::agent_body(bundle, agent);
        // It would send a model's alias to the provider as it stands.
        let is_plain = agent.document.string("model").is_none()
            && Access::of(&agent.document).is_unrestricted();
        if is_plain && bundle.may_share(agent) {
            return bundle.shared.push(agent);
        }
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "tools": bundle.tools(agent),
        });
        bundle.put_markdown(&format!("agents/{}.md", agent.id), fields, body);
    }

    fn command<'a>(&self, bundle: &mut Bundle<'a>, command: &'a Component) {
        bundle.keep_only(command, &["disable-model-invocation"]);
        variables::report_unexpanded(bundle, &command.path, command.document.body());
        if bundle.may_share(command) {
            return bundle.shared.push(command);
        }
        let fields = json!({
            "description": command.description(),
            "disable-model-invocation": command.is_hidden().then_some(true),
        });
        let path = format!("commands/{}.md", command.id);
        bundle.put_markdown(&path, fields, command.document.shared_body());
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let hooks = hooks::grouped(hooks::translate(bundle));
        if !hooks.is_empty() {
            bundle.put_json(paths::HOOKS, json!({ "hooks": hooks }));
        }
        let manifest = &bundle.plugin.manifest;
        let mut fields = json!({ "name": manifest.id });
        for key in
            ["version", "description", "author", "homepage", "repository", "license", "keywords"]
        {
            fields[key] = manifest.get(key).clone();
        }
        for kind in [Kind::Skill, Kind::Agent, Kind::Command] {
            fields[kind.folder()] = bundle.locations(kind);
        }
        fields["hooks"] = bundle.location_of(paths::HOOKS);
        fields["mcpServers"] = put_servers(bundle).into();
        bundle.put_manifest(fields);
        Ok(())
    }

    fn listing(&self) -> Option<&'static dyn Listing> {
        Some(&Self)
    }

    /// Beside a project's `.mcp.json` it ignores `.github/mcp.json`, so it shares Claude's file.
    fn in_project(&self) -> InProject {
        InProject {
            folders: &[("agents", ".github/agents")],
            servers: Some(ServerFile {
                path: paths::SERVERS,
                key: "mcpServers",
                convert: |server| Ok(server.config.clone()),
            }),
        }
    }

    fn install(&self, Installable { market, id, out, .. }: &Installable) -> String {
        format!("copilot plugin marketplace add {out} && copilot plugin install {id}@{market}")
    }
}

impl Listing for Copilot {
    fn path(&self) -> &'static str {
        ".github/plugin/marketplace.json"
    }

    fn local(&self, entry: &Entry, plugin: &Plugin, folder: String) -> Value {
        listing::plain_entry(entry, &plugin.manifest.id, &folder.into())
    }

    /// One source of another kind would void the whole file.
    fn remote(&self, entry: &Entry) -> Option<Value> {
        let source = entry.get("source");
        let is_git = matches!(source["source"].as_str()?, "github" | "url" | "git-subdir");
        // Only the entry says what a plugin holds that is not strict.
        let is_whole = *entry.get("strict") != false;
        (is_git && is_whole)
            .then(|| listing::plain_entry(entry, &slug::slugify(&entry.name), source))
    }
}

/// Returns where the manifest should say that they are.
fn put_servers(bundle: &mut Bundle) -> Option<String> {
    let plugin = bundle.plugin;
    // Whatever the manifest says, it reads only this file if there is one.
    let reads_source = bundle.is_in_place() && plugin.source.files.contains_key(paths::SERVERS);
    let servers: Object = mcp::servers(bundle, |server| {
        if reads_source && !server.at.file.ends_with(paths::SERVERS) {
            return Err("in place, the host reads only those in .mcp.json");
        }
        Ok(converted(server))
    })?;
    for (name, config) in &servers {
        if config["command"].is_string() && config["cwd"].is_null() {
            bundle.gap(name, "MCP servers start in the plugin's folder, not the project's");
        }
    }
    if reads_source {
        return None;
    }
    bundle.put_json(paths::SERVERS, json!({ "mcpServers": servers }));
    Some(bundle.reference(paths::SERVERS))
}

fn converted(server: &Server) -> Value {
    let mut config = mcp::replace(&mcp::plain(server, "url"), PLUGIN_ROOT, "${PLUGIN_ROOT}");
    if server.transport() != Transport::Stdio {
        config["type"] = if server.transport() == Transport::Sse { "sse" } else { "http" }.into();
    }
    config
}
