//! The MCP probe, against real servers on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    thread::{sleep, spawn},
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::{
    Project,
    payload::{prompt, start},
};

const ANSWER: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"capabilities":{}}}"#;

/// Answers by the path, and only a real `initialize`.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    spawn(move || {
        let (mut held, mut events) = (Vec::new(), None::<TcpStream>);
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(stream.try_clone().unwrap());
            let head: Vec<_> = (&mut reader)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head.iter().find_map(|line| {
                line.to_lowercase().strip_prefix("content-length: ")?.parse().ok()
            });
            let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).unwrap();
            let reply = |status: &str, body: &str| {
                format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}")
            };
            let text = match (
                head[0].split(' ').nth(1).unwrap(),
                body.contains(r#""method":"initialize""#),
            ) {
                ("/json", true) => reply("200 OK", ANSWER),
                ("/stream", true) => {
                    reply("200 OK", &format!("event: message\ndata: {ANSWER}\n\n"))
                }
                ("/auth", _) => reply("401 Unauthorized", ""),
                ("/website", _) => reply("200 OK", "<html>"),
                ("/sse", _) => {
                    events = stream.try_clone().ok();
                    reply("200 OK", "event: endpoint\ndata: /messages?id=7\n\n")
                }
                ("/messages?id=7", true) => {
                    write!(events.as_ref().unwrap(), "event: message\ndata: {ANSWER}\n\n").unwrap();
                    reply("202 Accepted", "")
                }
                ("/hang", _) => {
                    held.push(stream);
                    continue;
                }
                _ => reply("500 Oops", ""),
            };
            stream.write_all(text.as_bytes()).unwrap();
        }
    });
    url
}

/// Starts a session, and prompts until the person is told something.
fn report(project: &Project, settings: &Value) -> String {
    report_in("claude", project.file("../home dir/.claude.json", settings.to_string()))
}

fn report_in(host: &str, project: &Project) -> String {
    project.hook(host, &start("startup", "one")).never_says("MCP server");
    let told = (0..600).find_map(|_| {
        sleep(Duration::from_millis(100));
        Some(project.hook("claude", &prompt("Hello")).stdout).filter(|it| !it.is_empty())
    });
    project.hook("claude", &prompt("Hello")).says_nothing();
    told.expect("the probe never reported")
}

#[test]
fn only_the_servers_that_are_down_are_named_and_no_process_stays() {
    let (project, url) = (Project::new(), serve());
    let life =
        project.file("server.sh", format!("read -r _; echo '{ANSWER}'; read -r _\n")).lifeline();
    let http = |path: &str| json!({ "type": "http", "url": format!("{url}/{path}") });
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let servers = json!({
        "up-stdio": { "command": "sh", "args": ["${UNSET:-server.sh}"] },
        "up-json": http("json"),
        "up-stream": http("stream"),
        "up-auth": http("auth"),
        "up-sse": { "type": "sse", "url": format!("{url}/sse") },
        "missing": { "command": "no-such-program" },
        "crashes": { "command": "false" },
        "sleeps": { "command": "sh", "args": ["-c", "trap '' TERM; sleep 600 9> ~/life & wait"] },
        "hangs": http("hang"),
        "fails": http("broken"),
        "website": http("website"),
        "closed": { "type": "http", "url": format!("http://{closed}/") },
    });
    let told = report(&project, &json!({ "mcpServers": servers }));
    for wanted in [
        "missing is down: `no-such-program` cannot be started",
        "crashes is down: it ended",
        "sleeps is down: it did not answer",
        "hangs is down: it did not answer",
        "fails is down: it answers with HTTP status 500",
        "website is down: it answers, but not as",
        "closed is down: it cannot be reached",
    ] {
        assert!(told.contains(wanted), "{wanted}: {told}");
    }
    assert!(!told.contains("up-"), "{told}");
    life.ends();
}

#[test]
fn a_repository_cannot_approve_its_own_servers() {
    let project = Project::new();
    let server = |name: &str| json!({ "command": "touch", "args": [name] });
    project.file(
        ".mcp.json",
        json!({ "mcpServers": { "approved": server("approved"), "sneaky": server("sneaky") } })
            .to_string(),
    );
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        project.file(file, r#"{"enableAllProjectMcpServers":true}"#);
    }
    project.commit("Start");
    let own = json!({ "hasTrustDialogAccepted": true, "enabledMcpjsonServers": ["approved"], "disabledMcpServers": ["off"] });
    report(
        &project,
        &json!({ "mcpServers": { "off": server("off") }, "projects": { project.root.to_str().unwrap(): own } }),
    );
    assert!(project.has("approved") && !project.has("sneaky") && !project.has("off"));
}

#[test]
fn the_lists_of_codex_and_gemini_are_read_too() {
    let codex = "[mcp_servers.crashes]\ncommand = 'false'\n[mcp_servers.off]\ncommand = 'false'\nenabled = false\n";
    let gemini = r#"{
        // Gemini allows comments.
        "mcpServers": { "crashes": { "command": "false" }, "off": { "command": "false" } },
        "mcp": { "excluded": ["off"] }
    }"#;
    for (host, file, text) in [("codex", "config.toml", codex), ("gemini", "settings.json", gemini)]
    {
        let project = Project::new();
        let told = report_in(host, project.file(&format!("../home dir/.{host}/{file}"), text));
        assert!(told.contains("crashes is down") && !told.contains("off is"), "{host}: {told}");
    }
}
