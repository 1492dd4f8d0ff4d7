//! Agent Plugins 1.0.0, which has skills and MCP servers. Its schemas are closed.

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, Installable},
    hooks, mcp,
};
use crate::{
    base::{Result, json},
    bundle::load::{
        hooks::PLUGIN_ROOT,
        mcp::{Server, Transport},
    },
};

const SCHEMAS: &str = "https://agent-plugins.org/schemas/1.0.0";
const SERVERS: &str = "mcp.json";
const ROOT: &str = "${PLUGIN_ROOT}";
const DATA: &str = "${PLUGIN_DATA}";

pub(super) struct AgentPlugins;

impl Dialect for AgentPlugins {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", SERVERS]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some("plugin.json")
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        hooks::translate(bundle);
        if let Some(servers) = mcp::servers(bundle, server) {
            for (name, config) in &servers {
                if config["type"] == "stdio" && config["cwd"].is_null() {
                    bundle.gap(name, "MCP servers start in the plugin's folder, not the project's");
                }
            }
            let schema = format!("{SCHEMAS}/mcp.schema.json");
            bundle.put_json(SERVERS, json!({ "$schema": schema, "mcpServers": servers }));
        }
        let manifest = &bundle.plugin.manifest;
        let mut fields =
            json!({ "$schema": format!("{SCHEMAS}/plugin.schema.json"), "name": manifest.id });
        for key in ["version", "description", "homepage", "repository", "license"] {
            fields[key] = manifest.string(key).into();
        }
        let author = manifest.get("author");
        let author = |name| json!({ "name": name, "email": author["email"], "url": author["url"] });
        fields["author"] = manifest.author().map(|name| json::compact(author(name))).into();
        fields["keywords"] = manifest.get("keywords").clone();
        bundle.put_manifest(fields);
        Ok(())
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("copilot --plugin-dir {bundle}")
    }
}

fn server(server: &Server) -> std::result::Result<Value, mcp::Why> {
    let config = mcp::replace(&mcp::plain(server, "url"), PLUGIN_ROOT, ROOT);
    let config = mcp::replace(&config, "${CLAUDE_PLUGIN_DATA}", DATA);
    if mcp::variables(&config).iter().any(|name| name != "PLUGIN_ROOT" && name != "PLUGIN_DATA") {
        return Err("the standard fills in no variables from the environment");
    }
    let (kind, mut config) = match server.transport() {
        Transport::Stdio => ("stdio", local(config)?),
        Transport::Sse => ("sse", remote(config)?),
        _ => ("streamable-http", remote(config)?),
    };
    config["type"] = kind.into();
    Ok(config)
}

fn local(mut config: Value) -> std::result::Result<Value, mcp::Why> {
    let command = config["command"].as_str().unwrap_or_default();
    config["command"] = match command.strip_prefix(ROOT) {
        Some(path) if path.starts_with('/') => format!(".{path}").into(),
        None if !command.contains(['/', '\\', '$']) => command.into(),
        _ => return Err("the standard runs only a program on PATH or in the plugin"),
    };
    if config["cwd"].as_str().is_some_and(|it| !it.starts_with(ROOT) && !it.starts_with(DATA)) {
        return Err("the standard starts one only in the plugin's folders");
    }
    // The client sets these two, and refuses a server that does.
    if let Some(variables) = config["env"].as_object_mut() {
        variables.retain(|name, _| name != "PLUGIN_ROOT" && name != "PLUGIN_DATA");
    }
    Ok(config)
}

fn remote(config: Value) -> std::result::Result<Value, mcp::Why> {
    if !mcp::variables(&config).is_empty() {
        return Err("the standard fills in no variables for a remote one");
    }
    let plain = config["url"].as_str().and_then(|url| url.strip_prefix("http://"));
    let host = plain.and_then(|rest| rest.split([':', '/']).next());
    let is_loopback = |host: &str| {
        host == "localhost" || host.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback())
    };
    if host.is_some_and(|it| !is_loopback(it)) && plain.is_some_and(|it| !it.starts_with("[::1]")) {
        return Err("the standard wants HTTPS");
    }
    Ok(config)
}
