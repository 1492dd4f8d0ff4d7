//! Cursor.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks,
    listing::Listing,
    mcp, variables,
};
use crate::{
    base::{
        Result,
        json::{self, Object},
    },
    bundle::{
        load::{
            Plugin,
            component::{Component, Kind},
            entry::Entry,
            hooks::PLUGIN_ROOT,
            manifest::Manifest,
            mcp::Server,
            tools::Access,
        },
        tree::File,
    },
    knowledge::{context_file, rules::Rule},
};

const ROOT: &str = "CURSOR_PLUGIN_ROOT";

pub(super) struct Cursor;

impl Dialect for Cursor {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", "mcp.json", "agents/*.md", "commands/*.md", "rules/*.md", "rules/*.mdc"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(".cursor-plugin/plugin.json")
    }

    fn sharing(&self) -> Sharing {
        Sharing::Anywhere(".cursor-plugin")
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        // It reads Claude's agents, but not their lists of tools.
        if bundle.may_share(agent) && !Access::of(&agent.document).is_read_only() {
            bundle.keep_only(agent, &["model"]);
            return bundle.shared.push(agent);
        }
        bundle.keep_only(agent, &["model", "tools", "disallowedTools"]);
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "readonly": bundle.is_read_only(agent).then_some(true),
        });
        let body = variables::agent_body(bundle, agent);
        bundle.put_markdown(&format!("agents/{}.md", agent.id), fields, body);
    }

    fn command<'a>(&self, bundle: &mut Bundle<'a>, command: &'a Component) {
        bundle.keep_only(command, &["disable-model-invocation"]);
        variables::report_unexpanded(bundle, &command.path, command.document.body());
        if bundle.may_share(command) {
            return bundle.shared.push(command);
        }
        let fields = json!({ "name": command.id, "description": command.description() });
        bundle.put_markdown(
            &format!("commands/{}.md", command.id),
            fields,
            command.document.shared_body(),
        );
    }

    fn rule(&self, bundle: &mut Bundle, rule: &Rule) {
        bundle
            .put(&format!("rules/{}.mdc", rule.name), File::text(context_file::cursor_rule(rule)));
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let mut events = Object::new();
        for hook in hooks::translate(bundle) {
            let command = hook.handler.get("command");
            let timeout = hook.handler.get("timeout");
            let entry = json!({ "command": command, "matcher": hook.matcher, "timeout": timeout });
            let mut entry = json::compact(entry);
            // Its limit of five is for a whole conversation. The hooks have their own.
            if hook.event.to_lowercase().ends_with("stop") {
                entry.insert("loop_limit".into(), serde_json::Value::Null);
            }
            hooks::list_in(&mut events, &hook.event).push(entry.into());
        }
        if !events.is_empty() {
            bundle.put_json("hooks/hooks.json", json!({ "version": 1, "hooks": events }));
        }
        let servers = mcp::servers(bundle, server);
        let mut fields = manifest_of(&bundle.plugin.manifest);
        fields["logo"] = bundle.icon().into();
        for kind in [Kind::Skill, Kind::Agent, Kind::Command, Kind::Rule] {
            fields[kind.folder()] = bundle.locations(kind);
        }
        fields["hooks"] = bundle.location_of("hooks/hooks.json");
        if let Some(servers) = servers {
            let file = json!({ "mcpServers": servers });
            fields["mcpServers"] = bundle.reference("mcp.json").into();
            fields["variables"] = declared_variables(&file).into();
            bundle.put_json("mcp.json", file);
        }
        bundle.put_manifest(fields);
        Ok(())
    }

    fn listing(&self) -> Option<&'static dyn Listing> {
        Some(&Self)
    }

    fn in_project(&self) -> InProject {
        InProject {
            folders: &[("agents", ".cursor/agents")],
            servers: Some(ServerFile {
                path: ".cursor/mcp.json",
                key: "mcpServers",
                convert: |it| Ok(mcp::replace(&server(it)?, "${", "${env:")),
            }),
        }
    }

    fn install(&self, Installable { id, bundle, .. }: &Installable) -> String {
        let folder = format!("~/.cursor/plugins/local/{id}");
        format!("mkdir -p {folder} && cp -R {bundle}/. {folder}")
    }
}

impl Listing for Cursor {
    fn path(&self) -> &'static str {
        ".cursor-plugin/marketplace.json"
    }

    fn local(&self, entry: &Entry, plugin: &Plugin, folder: String) -> Value {
        json!({ "name": plugin.manifest.id, "source": folder, "description": entry.get("description") })
    }

    /// An address is all that it takes, so a folder in a repository or a pinned commit would be lost.
    fn remote(&self, entry: &Entry) -> Option<Value> {
        let source = entry
            .get("source")
            .as_object()
            .filter(|it| it.len() == 2 && *entry.get("strict") != false)?;
        let url = match source.get("source")?.as_str()? {
            "url" => source.get("url")?.as_str()?.to_owned(),
            "github" => format!("https://github.com/{}", source.get("repo")?.as_str()?),
            _ => return None,
        };
        Some(
            json!({ "name": slug::slugify(&entry.name), "source": url, "description": entry.get("description") }),
        )
    }
}

fn server(server: &Server) -> std::result::Result<Value, mcp::Why> {
    let config = mcp::replace(&mcp::plain(server, "url"), PLUGIN_ROOT, &format!("${{{ROOT}}}"));
    let config = mcp::replace(&config, ":-}", "}");
    let has_default = mcp::variables(&config).iter().any(|name| name.contains(":-"));
    if has_default { Err("the host's variables take no default") } else { Ok(config) }
}

/// Cursor's schema is closed, and checks the form of addresses.
fn manifest_of(manifest: &Manifest) -> Value {
    let mut fields = json!({ "name": manifest.id });
    for key in ["displayName", "version", "description", "license", "keywords"] {
        fields[key] = manifest.get(key).clone();
    }
    for key in ["homepage", "repository"] {
        fields[key] = manifest.string(key).filter(|url| url.contains("://")).into();
    }
    let email = manifest.get("author")["email"].as_str().filter(|email| email.contains('@'));
    fields["author"] =
        manifest.author().map(|name| json::compact(json!({ "name": name, "email": email }))).into();
    fields
}

/// Cursor asks the user for each variable that the manifest declares.
fn declared_variables(servers: &Value) -> Option<Value> {
    let names: BTreeSet<_> =
        mcp::variables(servers).into_iter().filter(|name| name != ROOT).collect();
    let properties: Object =
        names.into_iter().map(|name| (name, json!({ "type": "string" }))).collect();
    (!properties.is_empty()).then(|| json!({ "type": "object", "properties": properties }))
}
