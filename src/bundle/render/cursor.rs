//! Cursor.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Bundle, Dialect, hooks, mcp, variables};
use crate::{
    base::{
        Result,
        json::{self, Object},
    },
    bundle::{
        load::{Plugin, component::Component, hooks::PLUGIN_ROOT, manifest::Manifest},
        tree::File,
    },
    knowledge::{context_file, rules::Rule},
};

const ROOT: &str = "CURSOR_PLUGIN_ROOT";

pub struct Cursor;

impl Dialect for Cursor {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", "mcp.json", "agents/*.md", "commands/*.md", "rules/*.md", "rules/*.mdc"]
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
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
            let (command, timeout) = (hook.handler.get("command"), hook.handler.get("timeout"));
            let entry = json!({ "command": command, "matcher": hook.matcher, "timeout": timeout });
            hooks::list_in(&mut events, &hook.event).push(json::compact(entry).into());
        }
        if !events.is_empty() {
            bundle.put_json("hooks/hooks.json", json!({ "version": 1, "hooks": events }));
        }
        let servers = mcp::servers(bundle, |server| {
            let config =
                mcp::replace(&mcp::plain(server, "url"), PLUGIN_ROOT, &format!("${{{ROOT}}}"));
            let config = mcp::replace(&config, ":-}", "}");
            let has_default = mcp::variables(&config).iter().any(|name| name.contains(":-"));
            if has_default { Err("the host's variables take no default") } else { Ok(config) }
        });
        let mut fields = manifest_of(&bundle.plugin.manifest);
        fields["logo"] = bundle.icon().into();
        fields["hooks"] = (!events.is_empty()).then_some("./hooks/hooks.json").into();
        if let Some(servers) = servers {
            let file = json!({ "mcpServers": servers });
            fields["mcpServers"] = "./mcp.json".into();
            fields["variables"] = declared_variables(&file).into();
            bundle.put_json("mcp.json", file);
        }
        bundle.put_json(".cursor-plugin/plugin.json", fields);
        Ok(())
    }

    fn marketplace(&self, plugin: &Plugin, folder: &str) -> Option<(&'static str, Value)> {
        let manifest = &plugin.manifest;
        let entry = json!({
            "name": manifest.id,
            "source": folder,
            "description": manifest.get("description"),
        });
        let owner = json!({ "name": manifest.author().unwrap_or(&manifest.name) });
        let listing =
            json!({ "name": manifest.id, "owner": owner, "plugins": [json::compact(entry)] });
        Some((".cursor-plugin/marketplace.json", listing))
    }

    fn install(&self, plugin: &Plugin, out: &str) -> String {
        let folder = format!("~/.cursor/plugins/local/{}", plugin.manifest.id);
        format!("mkdir -p {folder} && cp -R {out}/cursor/. {folder}")
    }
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

/// Cursor asks the person for each variable that the manifest declares.
fn declared_variables(servers: &Value) -> Option<Value> {
    let names: BTreeSet<_> =
        mcp::variables(servers).into_iter().filter(|name| name != ROOT).collect();
    let properties: Object =
        names.into_iter().map(|name| (name, json!({ "type": "string" }))).collect();
    (!properties.is_empty()).then(|| json!({ "type": "object", "properties": properties }))
}
