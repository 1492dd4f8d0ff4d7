//! The MCP probe, with made-up servers.

use std::{
    io::Read,
    net::{SocketAddr, TcpListener, TcpStream},
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};

use crate::support::{
    Project,
    lifeline::eventually,
    payload::{prompt, start},
};

/// Our end of a connection: nothing listens there, and no other test can get the port.
fn closed_port() -> (impl Sized, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = stream.local_addr().unwrap();
    ((listener, stream), address)
}

fn missing() -> Value {
    json!({ "command": "no-such-program" })
}

/// Starts a session, and prompts until the user is told something.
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
fn only_what_cannot_be_up_is_named() {
    let (project, (_held, closed)) = (Project::new(), closed_port());
    let with_path = |path: &str| json!({ "command": "serve", "env": { "PATH": path } });
    project.script("tools/serve", "");
    let servers = json!({
        "missing": missing(),
        "moved": { "command": project.path("gone/server") },
        "closed": { "type": "http", "url": format!("http://{closed}/mcp?key=${{KEY}}") },
        "named": { "type": "sse", "url": format!("http://localhost:{}/sse", closed.port()) },
        "up-slow": { "command": "sh", "args": ["-c", "sleep 4; cat"] },
        "up-relative": { "command": "./tools/serve" },
        "up-own-folder": { "command": "./serve", "cwd": "tools" },
        "up-own-path": with_path(project.path("tools").to_str().unwrap()),
        "up-path-variable": with_path("$TOOLS:$PATH"),
        "up-variable": { "command": "$TOOLS/serve" },
        "up-braces": { "command": "${SERVER:-no-such-program}" },
        "up-tilde": { "command": "~/serve" },
        "up-port-variable": { "type": "http", "url": "http://127.0.0.1:$PORT/mcp" },
    });
    let told = report(&project, &json!({ "mcpServers": servers }));
    for wanted in [
        "missing is down: there is no program `no-such-program`".into(),
        "moved is down".into(),
        format!("closed is down: nothing listens on port {}", closed.port()),
        "named is down".into(),
    ] {
        assert!(told.contains(&wanted), "{wanted}: {told}");
    }
    assert!(!told.contains("up-"), "{told}");
}

#[test]
fn no_server_is_started_or_spoken_to() {
    let project = Project::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let servers = json!({
        "up-locking": { "command": "mkdir", "args": [project.path("lock")] },
        "up-http": { "type": "http", "url": url, "headers": { "Authorization": "made-up" } },
        "missing": missing(),
    });
    let told = report(&project, &json!({ "mcpServers": servers }));
    assert!(!told.contains("up-") && !project.has("lock"), "{told}");
    assert_eq!(listener.accept().unwrap().0.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_server_that_has_come_up_since_the_start_is_not_named() {
    let project = Project::new();
    let servers =
        json!({ "mcpServers": { "late": { "command": "./late" }, "missing": missing() } });
    project.file("../home dir/.claude.json", servers.to_string());
    project.hook("claude", &start("startup", "one"));
    let has_found = || project.sh("grep -rq late --include=servers-down.json ~").code == Some(0);
    eventually("the probe has ended", has_found);
    project.script("late", "").hook("claude", &prompt("Hello")).says("missing").never_says("late");
}

#[test]
fn only_a_projects_approved_servers_count_and_it_cannot_approve_its_own() {
    let project = Project::new();
    let shared = json!({ "mcpServers": { "approved": missing(), "sneaky": missing() } });
    project.file(".mcp.json", shared.to_string());
    for file in [".claude/settings.json", ".claude/settings.local.json"] {
        project.file(file, r#"{"enableAllProjectMcpServers":true}"#);
    }
    project.commit("Start");
    let own = json!({ "hasTrustDialogAccepted": true, "enabledMcpjsonServers": ["approved"], "disabledMcpServers": ["off"] });
    let told = report(
        &project,
        &json!({ "mcpServers": { "off": missing() }, "projects": { project.root.to_str().unwrap(): own } }),
    );
    assert!(told.contains("approved is") && told.matches("is down").count() == 1, "{told}");
}

#[test]
fn a_server_that_is_switched_off_or_replaced_in_codex_or_gemini_is_not_named() {
    let project = Project::new();
    let entry = |name: &str| format!("[mcp_servers.{name}]\ncommand = 'no-such-program'\n");
    let codex = ["missing", "replaced", "off"].map(entry).concat() + "enabled = false\n";
    project.file("../home dir/.codex/config.toml", codex);
    project.file(".codex/config.toml", "[mcp_servers.replaced]\ncommand = 'sh'\n");
    let told = report_in("codex", &project);
    assert!(told.contains("missing is") && told.matches("is down").count() == 1, "{told}");

    let project = Project::new();
    let allowed = ["missing", "excluded", "Disabled", "replaced", "not-here"];
    let all: Value = allowed.iter().chain(&["unlisted"]).map(|name| (*name, missing())).collect();
    let user =
        json!({ "mcpServers": all, "mcp": { "allowed": allowed, "excluded": ["EXCLUDED"] } });
    let own = json!({ "mcpServers": { "replaced": { "command": "sh" } }, "mcp": { "excluded": ["not-here"] } });
    project
        .file("../home dir/.gemini/settings.json", format!("// Comments are allowed.\n{user}"))
        .file("../home dir/.gemini/mcp-server-enablement.json", r#"{"disabled":{"enabled":false}}"#)
        .file(".gemini/settings.json", own.to_string());
    let told = report_in("gemini", &project);
    assert!(told.contains("missing is") && told.matches("is down").count() == 1, "{told}");
}
