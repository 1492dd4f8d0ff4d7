//! Whether MCP servers answer a real `initialize`.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read},
    process::Command,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    base::{
        process::{self, Reply},
        redact, words,
    },
    host::Server,
};

const PATIENCE: Duration = Duration::from_secs(3);
const MOST_BYTES: u64 = 1 << 20;
const SILENT: &str = "it did not answer within 3 s";

/// Why a server counts as down.
type Trouble = String;

/// One line for each server that is down.
pub fn down(servers: &BTreeMap<String, Server>) -> Vec<String> {
    thread::scope(|scope| {
        let probes: Vec<_> =
            servers.iter().map(|(name, server)| (name, scope.spawn(|| probe(server)))).collect();
        let line = |name: &str, why: &str| {
            format!(
                "The MCP server {} is down: {}.",
                words::clip(name, 60),
                words::clip(&redact::secrets(why), 160)
            )
        };
        probes
            .into_iter()
            .filter_map(|(name, probe)| Some(line(name, &probe.join().ok()?.err()?)))
            .collect()
    })
}

fn request() -> String {
    let client = json!({ "name": "piton", "version": env!("CARGO_PKG_VERSION") });
    let params =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params }))
}

/// Whether `text` is the answer to our request. A refusal also shows that the server is there.
fn is_answer(text: &str) -> bool {
    let message =
        serde_json::from_str::<Value>(text.trim_start_matches("data:")).unwrap_or_default();
    message["id"] == 1 && (message["result"].is_object() || message["error"].is_object())
}

fn probe(server: &Server) -> Result<(), Trouble> {
    match server {
        Server::Stdio { program, args, env, dir } => {
            let mut command = Command::new(program);
            command.args(args).envs(env.iter().cloned()).current_dir(dir);
            match process::converse(command, &request(), PATIENCE, is_answer) {
                Ok(Reply::Given) => Ok(()),
                Ok(Reply::Late) => Err(SILENT.into()),
                Ok(Reply::Ended) => Err("it ended without an answer".into()),
                Err(cause) => Err(format!("`{program}` cannot be started: {cause}")),
            }
        }
        Server::Http { url, headers } | Server::Sse { url, headers } => {
            let outcome = if matches!(server, Server::Sse { .. }) {
                over_sse(url, headers)
            } else {
                over_http(url, headers)
            };
            match outcome {
                Ok(true) | Err(ureq::Error::StatusCode(401 | 403)) => Ok(()),
                Ok(false) => Err("it answers, but not as an MCP server".into()),
                Err(ureq::Error::StatusCode(code)) => {
                    Err(format!("it answers with HTTP status {code}"))
                }
                Err(ureq::Error::Timeout(_)) => Err(SILENT.into()),
                Err(ureq::Error::Io(cause)) if cause.to_string().contains("timeout") => {
                    Err(SILENT.into())
                }
                // The host may know a company's certificate authority, which Piton does not.
                Err(cause) if cause.to_string().contains("UnknownIssuer") => Ok(()),
                Err(cause) => Err(format!("it cannot be reached ({cause})")),
            }
        }
    }
}

fn send(
    url: &str,
    headers: &[(String, String)],
    body: Option<String>,
) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
    let is_local = ["://127.", "://localhost", "://[::1]"].iter().any(|host| url.contains(host));
    // A redirect would carry the headers elsewhere.
    let config = ureq::Agent::config_builder().timeout_global(Some(PATIENCE)).max_redirects(0);
    #[cfg(windows)]
    let config = config.tls_config(
        ureq::tls::TlsConfig::builder().provider(ureq::tls::TlsProvider::NativeTls).build(),
    );
    let agent = if is_local { config.proxy(None) } else { config }.build().new_agent();
    let head = ureq::http::Request::builder()
        .uri(url)
        .header("accept", "application/json, text/event-stream");
    let head = headers.iter().fold(head, |head, (name, value)| head.header(name, value));
    match body {
        Some(body) => {
            agent.run(head.method("POST").header("content-type", "application/json").body(body)?)
        }
        None => agent.run(head.body(())?),
    }
}

fn lines(
    response: ureq::http::Response<ureq::Body>,
) -> impl Iterator<Item = std::io::Result<String>> {
    BufReader::new(response.into_body().into_reader().take(MOST_BYTES)).lines()
}

fn hears_answer(lines: impl Iterator<Item = std::io::Result<String>>) -> Result<bool, ureq::Error> {
    let mut whole = String::new();
    for line in lines {
        let line = line?;
        if is_answer(&line) {
            return Ok(true);
        }
        whole += &line;
    }
    Ok(is_answer(&whole))
}

fn over_http(url: &str, headers: &[(String, String)]) -> Result<bool, ureq::Error> {
    match send(url, headers, Some(request())) {
        // An older server takes requests only at an address that it hands out.
        Err(refused @ ureq::Error::StatusCode(404 | 405)) => {
            over_sse(url, headers).map_err(|_| refused)
        }
        response => response.and_then(|it| {
            if it.status().is_redirection() { Ok(true) } else { hears_answer(lines(it)) }
        }),
    }
}

fn over_sse(url: &str, headers: &[(String, String)]) -> Result<bool, ureq::Error> {
    let mut events = lines(send(url, headers, None)?);
    let announced =
        events.find(|line| line.as_ref().map_or(true, |it| it.starts_with("data:"))).transpose()?;
    let Some(endpoint) = announced.as_deref().map(|line| line["data:".len()..].trim()) else {
        return Ok(false);
    };
    let origin = url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let path = endpoint.strip_prefix(&origin).unwrap_or(endpoint).trim_start_matches('/');
    send(&format!("{origin}/{path}"), headers, Some(request()))?;
    hears_answer(events)
}
