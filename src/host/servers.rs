//! The MCP servers that the user has approved in a host.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Host, settings::entries};

/// What a server cannot be up without.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Server {
    /// With every folder that the host might look for it in.
    Program { command: String, folders: Vec<PathBuf> },
    /// A listener on this machine, at any of these.
    Local { addresses: Vec<SocketAddr> },
}

impl Host {
    /// The user's own file that lists servers or approves them, on hosts where Piton knows it.
    pub fn server_file(self) -> Option<PathBuf> {
        self.client().server_file().filter(|file| file.is_file())
    }

    /// Those of which Piton can know the program or the port. `cwd` is where the host was started.
    pub fn approved_servers(self, project: &Path, cwd: &Path) -> BTreeMap<String, Server> {
        let Some(file) = self.server_file() else { return BTreeMap::new() };
        let mut all = self.client().servers(&file, project, cwd);
        all.retain(|_, config| config["enabled"] != false && config["disabled"] != true);
        all.into_iter()
            .filter_map(|(name, config)| Some((name, Server::of(&config, [project, cwd])?)))
            .collect()
    }
}

/// Where a host that was started in `cwd` may find the project's own settings, named `file`.
pub(super) fn project_files(project: &Path, cwd: &Path, file: &str) -> Vec<PathBuf> {
    cwd.ancestors().filter(|dir| dir.starts_with(project)).map(|dir| dir.join(file)).collect()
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
        let mut on_path: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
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
