//! Codex.

use serde_json::{Value, json};

use super::{Bundle, Dialect, hooks, mcp, skill::Skill, variables};
use crate::{
    base::{
        Result,
        json::{self, Object},
    },
    bundle::{
        load::{
            Plugin,
            component::Component,
            hooks::PLUGIN_ROOT,
            mcp::{Server, Transport},
        },
        tree::File,
    },
};

pub struct Codex;

impl Dialect for Codex {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", "commands/*.md", "agents/*.toml", ".app.json"]
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        skill.write(bundle);
        let settings = format!("{}/agents/openai.yaml", skill.folder());
        if skill.is_hidden() && !bundle.has(&settings) {
            let policy = json!({ "policy": { "allow_implicit_invocation": false } });
            bundle
                .put(&settings, File::text(serde_yaml::to_string(&policy).expect("JSON is YAML")));
        }
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        bundle.gap(&agent.path, "agents load only once copied from agents/ to ~/.codex/agents/");
        bundle.keep_only(agent, &["model", "tools", "disallowedTools"]);
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "sandbox_mode": bundle.is_read_only(agent).then_some("read-only"),
            "developer_instructions": *variables::agent_body(bundle, agent),
        });
        bundle.put_toml(&format!("agents/{}.toml", agent.id), fields);
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let hooks = hooks::grouped(hooks::translate(bundle));
        if !hooks.is_empty() {
            bundle.put_json("hooks/hooks.json", json!({ "hooks": hooks }));
        }
        let servers = mcp::servers(bundle, server);
        if let Some(servers) = &servers {
            for (name, _) in servers.iter().filter(|(_, config)| config["cwd"] == ".") {
                bundle.gap(name, "MCP servers start in the plugin's folder, not the project's");
            }
            bundle.put_json(".mcp.json", json!({ "mcpServers": servers }));
        }
        let manifest = &bundle.plugin.manifest;
        let icon = bundle.icon().map(|path| format!("./{path}"));
        let interface = json::compact(json!({
            "displayName": manifest.string("displayName").unwrap_or(&manifest.name),
            "shortDescription": manifest.get("description"),
            "developerName": manifest.author(),
            "logo": icon,
            "composerIcon": icon,
        }));
        let mut fields = json!({ "name": manifest.id });
        for key in
            ["version", "description", "author", "homepage", "repository", "license", "keywords"]
        {
            fields[key] = manifest.get(key).clone();
        }
        fields["mcpServers"] = servers.map(|_| "./.mcp.json").into();
        fields["interface"] = interface.into();
        bundle.put_json(".codex-plugin/plugin.json", fields);
        Ok(())
    }

    fn marketplace(&self, plugin: &Plugin, folder: &str) -> Option<(&'static str, Value)> {
        let id = &plugin.manifest.id;
        let entry = json!({ "name": id, "source": { "source": "local", "path": folder } });
        Some((".agents/plugins/marketplace.json", json!({ "name": id, "plugins": [entry] })))
    }

    fn install(&self, plugin: &Plugin, out: &str) -> String {
        let id = &plugin.manifest.id;
        format!("codex plugin marketplace add {out} && codex plugin add {id}@{id}")
    }
}

/// Codex expands no variables. It can pass one on by name, and start a server in the plugin's
/// folder.
fn server(server: &Server) -> std::result::Result<Value, mcp::Why> {
    let source = &server.config;
    let members = |key: &str| source[key].as_object().into_iter().flatten();
    let non_empty = |table: Object| (!table.is_empty()).then_some(table);
    let config = match server.transport() {
        Transport::Stdio => {
            let (passed, set): (Vec<_>, Vec<_>) =
                members("env").partition(|(name, value)| variable_in(value, "") == Some(name));
            let passed: Vec<_> = passed.into_iter().map(|(name, _)| name).collect();
            let mut config = mcp::plain(server, "url");
            config["env"] =
                non_empty(set.into_iter().map(|(k, v)| (k.clone(), v.clone())).collect()).into();
            config["env_vars"] = (!passed.is_empty()).then(|| json!(passed)).into();
            if source["cwd"].is_null() && source.to_string().contains(PLUGIN_ROOT)
                || source["cwd"] == PLUGIN_ROOT
            {
                config = mcp::replace(&config, PLUGIN_ROOT, ".");
                config["cwd"] = ".".into();
            }
            config
        }
        Transport::Http => {
            let (mut fixed, mut from_env, mut bearer) = (Object::new(), Object::new(), None);
            for (name, value) in members("headers") {
                match (variable_in(value, "Bearer "), variable_in(value, "")) {
                    (Some(token), _) if name.eq_ignore_ascii_case("authorization") => {
                        bearer = Some(token)
                    }
                    (_, Some(variable)) => _ = from_env.insert(name.clone(), variable.into()),
                    _ => _ = fixed.insert(name.clone(), value.clone()),
                }
            }
            json!({
                "url": source["url"],
                "bearer_token_env_var": bearer,
                "http_headers": non_empty(fixed),
                "env_http_headers": non_empty(from_env),
            })
        }
        Transport::Sse | Transport::Other => return Err("the host lacks their transport"),
    };
    if mcp::variables(&config).is_empty() {
        Ok(config)
    } else {
        Err("the host expands no variables in them")
    }
}

/// `NAME`, if `value` is `<prefix>${NAME}` and no more.
fn variable_in<'a>(value: &'a Value, prefix: &str) -> Option<&'a str> {
    let name = value.as_str()?.strip_prefix(prefix)?.strip_prefix("${")?.strip_suffix('}')?;
    let name = name.strip_suffix(":-").unwrap_or(name);
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !name.starts_with("CLAUDE_P")).then_some(name)
}
