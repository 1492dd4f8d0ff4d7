//! The MCP servers that the person has approved in a host.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::Host;
use crate::base::{Text, git::Git, toml_file};

type Pairs = Vec<(String, String)>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Server {
    Stdio { program: String, args: Vec<String>, env: Pairs, dir: PathBuf },
    Http { url: String, headers: Pairs },
    Sse { url: String, headers: Pairs },
}

fn json(file: &Path) -> Value {
    let text = Text::read(file).ok().flatten().map(|text| text.content).unwrap_or_default();
    let parsed = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default());
    serde_json::from_str(&text).ok().or_else(|| parsed.ok()?.to_serde_value()).unwrap_or_default()
}

fn lists(list: &Value, name: &str) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|it| it == name))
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
            Self::Cursor | Self::Antigravity => return None,
        };
        Some(file).filter(|file| file.is_file())
    }

    pub fn approved_servers(self, project: &Path) -> BTreeMap<String, Server> {
        let Some(file) = self.server_file() else { return BTreeMap::new() };
        let entries = |servers: &Value| servers.as_object().cloned().unwrap_or_default();
        let mut all = match self {
            Self::Codex => {
                let config =
                    Text::read(&file).ok().flatten().map(|text| toml_file::loosely(&text.content));
                entries(&config.unwrap_or_default()["mcp_servers"])
            }
            _ => {
                let user = json(&file);
                let own = &user["projects"][&*project.to_string_lossy()];
                let mut all = entries(&user["mcpServers"]);
                if self == Self::Claude {
                    let shared = entries(&json(&project.join(".mcp.json"))["mcpServers"]);
                    let approvals = self.approvals(project, own);
                    let is_on = |it: &Value, name: &str| {
                        it["enableAllProjectMcpServers"] == true
                            || lists(&it["enabledMcpjsonServers"], name)
                    };
                    all.extend(shared.into_iter().filter(|(name, _)| {
                        approvals.iter().any(|it| is_on(it, name))
                            && !approvals
                                .iter()
                                .any(|it| lists(&it["disabledMcpjsonServers"], name))
                    }));
                    all.extend(entries(&own["mcpServers"]));
                }
                all.retain(|name, _| {
                    !lists(&own["disabledMcpServers"], name)
                        && !lists(&user["mcp"]["excluded"], name)
                });
                all
            }
        };
        all.retain(|_, config| config["enabled"] != false);
        all.into_iter()
            .filter_map(|(name, config)| Some((name, self.server(&config, project)?)))
            .collect()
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

    fn server(self, config: &Value, project: &Path) -> Option<Server> {
        let text = |value: &Value| value.as_str().map(expand);
        let pairs = |value: &Value| -> Pairs {
            value
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(name, value)| Some((name.clone(), text(value)?)))
                .collect()
        };
        if let Some(program) = text(&config["command"]) {
            let args = config["args"].as_array().into_iter().flatten().filter_map(text).collect();
            return Some(Server::Stdio {
                program,
                args,
                env: pairs(&config["env"]),
                dir: project.join(text(&config["cwd"]).unwrap_or_default()),
            });
        }
        let url = text(&config["httpUrl"]).or_else(|| text(&config["url"]))?;
        let headers = [pairs(&config["headers"]), pairs(&config["http_headers"])].concat();
        match config["type"].as_str() {
            Some("sse") => Some(Server::Sse { url, headers }),
            _ => url.starts_with("http").then_some(Server::Http { url, headers }),
        }
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`.
fn expand(text: &str) -> String {
    let mut pieces = text.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let (variable, rest) = piece.split_once('}').unwrap_or(("", piece));
        let (name, default) = variable.split_once(":-").unwrap_or((variable, ""));
        done + &env::var(name).unwrap_or_else(|_| default.to_owned()) + rest
    })
}
