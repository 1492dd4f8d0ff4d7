//! Whether MCP servers answer a real `initialize`.

use std::{collections::BTreeMap, io, process::Command, thread, time::Duration};

use serde_json::{Value, json};

use crate::{
    base::{
        process::{self, Reply},
        redact, words,
    },
    host::Server,
};

const PATIENCE: Duration = Duration::from_secs(3);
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
        Server::Http { url, headers } => match exchange(url, headers, Some(request()), |_| {}) {
            // An older server takes requests only at an address that it hands out.
            Ok((_, Some(404 | 405))) if over_sse(url, headers).is_ok() => Ok(()),
            outcome => judge(outcome),
        },
        Server::Sse { url, headers } => over_sse(url, headers),
    }
}

/// How an exchange ended, and its HTTP status.
type Outcome = io::Result<(Reply, Option<u16>)>;

fn judge(outcome: Outcome) -> Result<(), Trouble> {
    Err(match outcome {
        // Without curl nothing is known. A redirect is not followed, as it would get the headers.
        Err(_) | Ok((Reply::Given, _) | (_, Some(300..400 | 401 | 403))) => return Ok(()),
        Ok((_, Some(status @ 400..))) => format!("it answers with HTTP status {status}"),
        Ok((Reply::Late, _)) => SILENT.into(),
        Ok((Reply::Ended, Some(_))) => "it answers, but not as an MCP server".into(),
        Ok((Reply::Ended, None)) => "it cannot be reached".into(),
    })
}

/// Curl knows the machine's certificates and proxies. Its options go in a private file, as they
/// hold keys.
fn curl(
    url: &str,
    headers: &[(String, String)],
    body: Option<String>,
) -> io::Result<(Command, tempfile::NamedTempFile)> {
    let fixed = ["accept: application/json, text/event-stream", "content-type: application/json"]
        .map(str::to_owned);
    let headers = headers.iter().map(|(name, value)| format!("{name}: {value}")).chain(fixed);
    let options = headers
        .map(|it| ("header", it))
        .chain([("url", url.to_owned())])
        .chain(body.map(|it| ("data-raw", it)));
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(
        &file,
        options.map(|(name, value)| format!("{name} = {}\n", json!(value))).collect::<String>(),
    )?;
    let mut command = Command::new("curl");
    command
        .args([
            "--disable",
            "--silent",
            "--include",
            "--no-buffer",
            "--globoff",
            "--proto",
            "=http,https",
            "--config",
        ])
        .arg(file.path());
    if ["://127.", "://localhost", "://[::1]"].iter().any(|host| url.contains(host)) {
        command.args(["--noproxy", "*"]);
    }
    Ok((command, file))
}

/// `on_data` gets each event's data that is not the answer.
fn exchange(
    url: &str,
    headers: &[(String, String)],
    body: Option<String>,
    mut on_data: impl FnMut(&str),
) -> Outcome {
    let ((command, _options), mut status, mut document) =
        (curl(url, headers, body)?, None, String::new());
    let reply = process::converse(command, "", PATIENCE, |line| {
        if line.starts_with("HTTP/") {
            status = line.split(' ').nth(1).and_then(|code| code.parse().ok());
        } else if line.starts_with('{') || !document.is_empty() {
            document += line;
        } else if let Some(data) = line.strip_prefix("data:").filter(|_| !is_answer(line)) {
            on_data(data.trim());
        }
        is_answer(line) || line.ends_with('}') && is_answer(&document)
    })?;
    Ok((reply, status))
}

fn over_sse(url: &str, headers: &[(String, String)]) -> Result<(), Trouble> {
    let (origin, mut request) =
        (url.splitn(4, '/').take(3).collect::<Vec<_>>().join("/"), Some(request()));
    judge(exchange(url, headers, None, |endpoint| {
        let path = endpoint.strip_prefix(&origin).unwrap_or(endpoint).trim_start_matches('/');
        if let Some(Ok((post, _options))) =
            request.take().map(|body| curl(&format!("{origin}/{path}"), headers, Some(body)))
        {
            let _ = process::run_quietly(post, PATIENCE);
        }
    }))
}
