//! What the hosts' MCP formats have in common.

use serde_json::{Value, json};

use super::bundle::Bundle;
use crate::{
    base::json::{self, Object},
    bundle::load::mcp::{Server, Transport},
};

/// Why a server cannot be carried.
pub(super) type Why = &'static str;

/// Each server that `convert` can express, by name. `None` when there are none.
pub(super) fn servers(
    bundle: &mut Bundle,
    mut convert: impl FnMut(&Server) -> Result<Value, Why>,
) -> Option<Object> {
    let mut table = Object::new();
    for server in &bundle.plugin.servers.all {
        let converted = match server.transport() {
            Transport::Other => Err("the host lacks their transport"),
            _ if server.config.get("headersHelper").is_some() => {
                Err("the host has no `headersHelper`")
            }
            _ => convert(server),
        };
        let needs_claude = |config: &Value| variables(config).iter().any(|name| is_claudes(name));
        match converted {
            Ok(config) if needs_claude(&config) => {
                bundle.gap(
                    &server.name,
                    "MCP servers left out: they use a variable that only Claude sets",
                );
            }
            Ok(config) => {
                table.insert(server.name.clone(), json::compact(config).into());
                for key in ["oauth", "timeout", "alwaysLoad"]
                    .iter()
                    .filter(|key| server.config.get(key).is_some())
                {
                    bundle.gap(&server.name, format!("MCP setting `{key}` left out"));
                }
            }
            Err(why) => bundle.gap(&server.name, format!("MCP servers left out: {why}")),
        }
    }
    (!table.is_empty()).then_some(table)
}

pub(super) fn is_claudes(variable: &str) -> bool {
    ["CLAUDE_PLUGIN_", "CLAUDE_PROJECT_DIR", "user_config."]
        .iter()
        .any(|start| variable.starts_with(start))
}

/// The shape that most hosts share. They differ in the key for a remote server's address.
pub(super) fn plain(server: &Server, url_key: &str) -> Value {
    let config = &server.config;
    match server.transport() {
        Transport::Stdio => json!({
            "command": config["command"],
            "args": config["args"],
            "env": config["env"],
            "cwd": config["cwd"],
        }),
        _ => json!({ url_key: config["url"], "headers": config["headers"] }),
    }
}

/// `config` with `from` replaced in every string.
pub(super) fn replace(config: &Value, from: &str, to: &str) -> Value {
    match config {
        Value::String(text) => text.replace(from, to).into(),
        Value::Array(items) => items.iter().map(|item| replace(item, from, to)).collect(),
        Value::Object(members) => {
            members.iter().map(|(k, v)| (k.clone(), replace(v, from, to))).collect()
        }
        other => other.clone(),
    }
}

/// What stands between each `${` and `}` in `config`, defaults included.
pub(super) fn variables(config: &Value) -> Vec<String> {
    let text = config.to_string();
    text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
}
