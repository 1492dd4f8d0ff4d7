//! The MCP servers that the person has approved in a host.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Host;
use crate::base::{Text, git::Git, toml_file};

/// What a server cannot be up without.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Server {
    /// With every folder that the host might look for it in.
    Program { command: String, folders: Vec<PathBuf> },
    /// A listener on this machine, at any of these.
    Local { addresses: Vec<SocketAddr> },
}

fn json(file: &Path) -> Value {
    let text = Text::read(file).ok().flatten().map(|text| text.content).unwrap_or_default();
    let parsed = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default());
    serde_json::from_str(&text).ok().or_else(|| parsed.ok()?.to_serde_value()).unwrap_or_default()
}

fn toml(file: &Path) -> Value {
    Text::read(file).ok().flatten().map(|it| toml_file::loosely(&it.content)).unwrap_or_default()
}

fn lists(list: &Value, name: &str) -> bool {
    let mut names = list.as_array().into_iter().flatten().filter_map(Value::as_str);
    names.any(|it| it.trim().eq_ignore_ascii_case(name))
}

fn entries(servers: &Value) -> Map<String, Value> {
    servers.as_object().cloned().unwrap_or_default()
}

impl Host {
    /// The person's own file that lists servers or approves them, on hosts where Piton knows it.
    pub fn server_file(self) -> Option<PathBuf> {
        let home = self.home();
        let file = match self {
            Self::Claude if env::var_os("CLAUDE_CONFIG_DIR").is_some() => home.join(".claude.json"),
            Self::Claude => home.with_extension("json"),
            Self::Codex => home.join("config.toml"),
            Self::Gemini => home.join("settings.json"),
            Self::Cursor | Self::Antigravity | Self::Qwen => return None,
        };
        Some(file).filter(|file| file.is_file())
    }

    /// Those of which Piton can know the program or the port. `cwd` is where the host was started.
    pub fn approved_servers(self, project: &Path, cwd: &Path) -> BTreeMap<String, Server> {
        let Some(file) = self.server_file() else { return BTreeMap::new() };
        let places = cwd.ancestors().filter(|dir| dir.starts_with(project));
        let mut all = match self {
            Self::Claude => self.in_claude(&json(&file), project, cwd),
            Self::Codex => in_codex(&file, places),
            _ => in_gemini(&file, places),
        };
        all.retain(|_, config| config["enabled"] != false && config["disabled"] != true);
        all.into_iter()
            .filter_map(|(name, config)| Some((name, Server::of(&config, [project, cwd])?)))
            .collect()
    }

    fn in_claude(self, user: &Value, project: &Path, cwd: &Path) -> Map<String, Value> {
        let own = &user["projects"][&*project.to_string_lossy()];
        let here = &user["projects"][&*cwd.to_string_lossy()];
        let approvals = self.approvals(project, own);
        let is_approved = |name: &str| {
            let is_on = |it: &Value| {
                it["enableAllProjectMcpServers"] == true
                    || lists(&it["enabledMcpjsonServers"], name)
            };
            approvals.iter().any(is_on)
                && !approvals.iter().any(|it| lists(&it["disabledMcpjsonServers"], name))
        };
        let mut all = entries(&user["mcpServers"]);
        let shared = entries(&json(&project.join(".mcp.json"))["mcpServers"]);
        all.retain(|name, _| !shared.contains_key(name));
        all.extend(shared.into_iter().filter(|(name, _)| is_approved(name)));
        for settings in [own, here] {
            all.extend(entries(&settings["mcpServers"]));
        }
        all.retain(|name, _| ![own, here].iter().any(|it| lists(&it["disabledMcpServers"], name)));
        all
    }

    /// Where Claude notes which of a project's servers may run. A repository cannot approve its
    /// own.
    fn approvals(self, project: &Path, own: &Value) -> Vec<Value> {
        const LOCAL: &str = ".claude/settings.local.json";
        let is_committed = || {
            Git::within(project).is_some_and(|git| {
                git.run(&["ls-files", "--", LOCAL]).is_ok_and(|it| !it.is_empty())
            })
        };
        let local = (own["hasTrustDialogAccepted"] == true && !is_committed())
            .then(|| json(&project.join(LOCAL)));
        [own.clone(), json(&self.home().join("settings.json"))].into_iter().chain(local).collect()
    }
}

/// A project's own entry may outrank the user's, so a name that it has is left out.
fn in_codex<'a>(file: &Path, places: impl Iterator<Item = &'a Path>) -> Map<String, Value> {
    let mut all = entries(&toml(file)["mcp_servers"]);
    for own in places.map(|dir| dir.join(".codex/config.toml")).filter(|it| it != file) {
        let own = entries(&toml(&own)["mcp_servers"]);
        all.retain(|name, _| !own.contains_key(name));
    }
    all
}

/// The same holds here. `gemini mcp disable` writes to a file of its own.
fn in_gemini<'a>(file: &Path, places: impl Iterator<Item = &'a Path>) -> Map<String, Value> {
    let allows = |settings: &Value, name: &str| {
        let (allowed, excluded) = (&settings["mcp"]["allowed"], &settings["mcp"]["excluded"]);
        !lists(excluded, name) && (allowed.is_null() || lists(allowed, name))
    };
    let (user, switches) = (json(file), json(&file.with_file_name("mcp-server-enablement.json")));
    let mut all = entries(&user["mcpServers"]);
    all.retain(|name, _| {
        allows(&user, name) && switches[name.trim().to_lowercase()]["enabled"] != false
    });
    for own in places.map(|dir| dir.join(".gemini/settings.json")).filter(|it| it != file) {
        let own = json(&own);
        all.retain(|name, _| allows(&own, name) && own["mcpServers"][name].is_null());
    }
    all
}

impl Server {
    fn of(config: &Value, starts: [&Path; 2]) -> Option<Self> {
        match config["command"].as_str() {
            Some(command) => Self::program(literal(command)?, config, starts),
            None => Self::local(config["httpUrl"].as_str().or(config["url"].as_str())?),
        }
    }

    fn program(command: &str, config: &Value, starts: [&Path; 2]) -> Option<Self> {
        let own_dir = literal(config["cwd"].as_str().unwrap_or_default())?;
        let mut folders: Vec<_> =
            starts.iter().flat_map(|dir| [dir.to_path_buf(), dir.join(own_dir)]).collect();
        let mut on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
        for (name, path) in entries(&config["env"]) {
            if name.eq_ignore_ascii_case("PATH") {
                on_path.extend(env::split_paths(literal(path.as_str()?)?));
            }
        }
        let searched = on_path.iter().flat_map(|dir| folders.iter().map(move |it| it.join(dir)));
        folders.extend(searched.collect::<BTreeSet<_>>());
        Some(Self::Program { command: command.to_owned(), folders })
    }

    /// The way to another machine may lead through a proxy that only the host knows.
    fn local(url: &str) -> Option<Self> {
        let url: http::Uri = url.parse().ok()?;
        literal(url.authority()?.as_str())?;
        let usual_port = match url.scheme_str()? {
            "http" | "ws" => 80,
            _ => 443,
        };
        let hosts: Vec<IpAddr> = match url.host()?.trim_matches(['[', ']']) {
            "localhost" => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
            host => vec![host.parse().ok().filter(IpAddr::is_loopback)?],
        };
        let port = url.port_u16().unwrap_or(usual_port);
        let addresses = hosts.into_iter().map(|host| SocketAddr::new(host, port)).collect();
        Some(Self::Local { addresses })
    }
}

/// `None` if the host may fill something in. It has variables that its hooks do not get.
fn literal(text: &str) -> Option<&str> {
    (!text.contains(['$', '%', '~', '{', '"', '\''])).then_some(text)
}
