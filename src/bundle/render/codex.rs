//! Codex.

use serde_json::{Value, json};

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable, ServerFile, Sharing},
    hooks,
    listing::{self, Listing},
    mcp,
    skill::Skill,
    variables,
};
use crate::{
    base::{
        Result,
        json::{self, Object},
    },
    bundle::{
        load::{
            Plugin,
            catalogue::Catalogue,
            component::{Component, Kind},
            entry::Entry,
            hooks::PLUGIN_ROOT,
            mcp::{Server, Transport},
        },
        tree::File,
    },
};

/// In a skill's folder.
const SETTINGS: &str = "agents/openai.yaml";

pub(super) struct Codex;

impl Dialect for Codex {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", "commands/*.md", "agents/*.toml", ".app.json"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(".codex-plugin/plugin.json")
    }

    fn sharing(&self) -> Sharing {
        Sharing::Anywhere(".codex-plugin")
    }

    fn skill<'a>(&self, bundle: &mut Bundle<'a>, skill: Skill<'a>) {
        let own = skill.assets(bundle.plugin).find(|(path, _)| *path == SETTINGS).map(|it| it.1);
        let settings = if skill.is_hidden() { Some(hiding(own)) } else { own.cloned() };
        skill.write(bundle, settings.map(|file| (SETTINGS, file)));
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        if bundle.is_in_place() {
            return;
        }
        bundle.keep_only(agent, &["model", "tools", "disallowedTools"]);
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "sandbox_mode": bundle.is_read_only(agent).then_some("read-only"),
            "developer_instructions": *variables::agent_body(bundle, agent),
        });
        bundle.put(&format!("agents/{}.toml", agent.id), File::toml(fields));
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let plugin = bundle.plugin;
        let of_agents = if bundle.is_in_place() {
            "agents left out: the host loads them only from a project, where `export` puts them"
        } else {
            "agents load only once copied from agents/ to ~/.codex/agents/"
        };
        for agent in &plugin.agents {
            bundle.gap(&agent.path, of_agents);
        }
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
        fields["skills"] = bundle.locations(Kind::Skill);
        fields["commands"] = bundle.locations(Kind::Command);
        for (key, path) in [("hooks", "hooks/hooks.json"), ("mcpServers", ".mcp.json")] {
            fields[key] = bundle.location_of(path);
        }
        fields["interface"] = interface.into();
        bundle.put_manifest(fields);
        Ok(())
    }

    fn listing(&self) -> Option<&'static dyn Listing> {
        Some(&Self)
    }

    fn in_project(&self) -> InProject {
        InProject {
            folders: &[("agents", ".codex/agents")],
            servers: Some(ServerFile {
                path: ".codex/config.toml",
                key: "mcp_servers",
                convert: server,
            }),
        }
    }

    fn install(&self, Installable { market, id, out, .. }: &Installable) -> String {
        format!("codex plugin marketplace add {out} && codex plugin add {id}@{market}")
    }
}

impl Listing for Codex {
    fn path(&self) -> &'static str {
        ".agents/plugins/marketplace.json"
    }

    fn head(&self, catalogue: &Catalogue) -> Value {
        json!({ "name": catalogue.name })
    }

    fn local(&self, entry: &Entry, plugin: &Plugin, folder: String) -> Value {
        listing::plain_entry(
            entry,
            &plugin.manifest.id,
            &json!({ "source": "local", "path": folder }),
        )
    }

    fn remote(&self, entry: &Entry) -> Option<Value> {
        let mut source = entry.get("source").clone();
        match source["source"].as_str()? {
            // Only the entry says what such a plugin holds.
            _ if *entry.get("strict") == false => return None,
            "url" | "git-subdir" | "npm" => {}
            "github" => {
                let url = format!("https://github.com/{}.git", source["repo"].as_str()?);
                json::merge(&mut source, &json!({ "source": "url", "repo": null, "url": url }));
            }
            _ => return None,
        }
        Some(listing::plain_entry(entry, &slug::slugify(&entry.name), &source))
    }
}

/// A skill's `own` settings, with the one that hides it. Codex too passes over a file that it
/// cannot read.
fn hiding(own: Option<&File>) -> File {
    let read = |file: &File| serde_yaml::from_slice::<Value>(&file.bytes()).ok();
    let mut settings = own.and_then(read).unwrap_or_default();
    if let Some(own) = own
        && settings["policy"]["allow_implicit_invocation"] == false
    {
        return own.clone();
    }
    json::merge(&mut settings, &json!({ "policy": { "allow_implicit_invocation": false } }));
    File::text(serde_yaml::to_string(&settings).expect("JSON is YAML"))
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
            let mut fixed = Object::new();
            let mut from_env = Object::new();
            let mut bearer = None;
            for (name, value) in members("headers") {
                if let Some(token) = variable_in(value, "Bearer ")
                    && name.eq_ignore_ascii_case("authorization")
                {
                    bearer = Some(token);
                } else if let Some(variable) = variable_in(value, "") {
                    from_env.insert(name.clone(), variable.into());
                } else {
                    fixed.insert(name.clone(), value.clone());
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
