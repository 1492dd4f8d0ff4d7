//! Starts Codex. It runs a hook only if that hook's hash is trusted, so it is asked for the hashes of
//! Piton's, and those alone are trusted for the session.

use std::{
    cell::Cell,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil::DateTime};
use serde_json::{Value, json};

use crate::{
    base::{
        Error, Result, fs,
        process::{self, End},
        shell, words,
    },
    host::{
        Host,
        engine::{
            Access, Engine, Headless, Invocation, Reply, Trouble,
            hooks::SECONDS,
            in_read_only_session,
            reply::{after_delay, events, has_any, text, tokens},
        },
    },
};

const PATIENCE: Duration = Duration::from_secs(45);

const ENGINE: Engine = Engine(Host::Codex);

pub(super) const HEADLESS: Headless = Headless {
    package: "@openai/codex",
    counts_money: false,
    counts_tokens: true,
    command,
    read,
    // It announces the turn before it runs the hooks, and its warnings are items too.
    has_begun: |event| event["item"]["type"].as_str().is_some_and(|kind| kind != "error"),
    events: &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
    before_tool: "PreToolUse",
    needs_start: false,
    // It reads through its shell, which is sandboxed.
    reading_tools: &["Bash", "view_image", "update_plan"],
    objection: rule_objection,
};

fn command(invocation: &Invocation) -> Result<Command> {
    let mut overrides = Vec::new();
    for (event, groups) in ENGINE.shell_hooks(invocation, SECONDS).as_object().into_iter().flatten()
    {
        overrides.push(setting(&format!("hooks.{event}"), groups));
    }
    let trust = trust_for(invocation, &overrides)?;
    overrides.push(setting("hooks.state", &trust));

    let mut command = invocation.client();
    command.args(["exec", "--json", "--skip-git-repo-check"]).args(invocation.options());
    match invocation.access {
        Access::ReadOnly => limit_to_reading(invocation, &mut command)?,
        Access::Edits => {
            command.args(["--sandbox", "workspace-write"]);
        }
        Access::AsConfigured => {}
    }
    command.args(overrides);
    Ok(command)
}

/// The argument that sets `key` for one run.
fn setting(key: &str, value: &Value) -> String {
    let value = toml::Value::try_from(value).expect("it holds no null");
    format!("--config={key}={value}")
}

/// The hashes of the hooks that `overrides` give, by each hook's key.
fn trust_for(invocation: &Invocation, overrides: &[String]) -> Result<Value> {
    let answer = list_hooks(invocation, overrides).map_err(Error::io("run", invocation.program))?;
    let Some(listed) = answer["result"]["data"][0]["hooks"].as_array() else {
        return Err(ENGINE
            .cannot_be_guarded("`codex app-server` did not list its hooks")
            .help("check that `codex` starts at your own terminal, and update it"));
    };
    let ours: Vec<_> = listed.iter().filter(|hook| hook["source"] == "sessionFlags").collect();
    let entry = |hook: &&Value| {
        let state = json!({ "enabled": true, "trusted_hash": hook["currentHash"].as_str()? });
        Some((hook["key"].as_str()?.to_owned(), state))
    };
    let trust: serde_json::Map<_, _> = ours.iter().filter_map(entry).collect();
    if trust.len() < overrides.len() {
        let cause = "its settings switch hooks off, or allow only managed ones";
        return Err(ENGINE.cannot_be_guarded(cause));
    }
    Ok(trust.into())
}

/// Its server's answer, or null.
fn list_hooks(invocation: &Invocation, overrides: &[String]) -> io::Result<Value> {
    let client = json!({ "name": "piton", "version": env!("CARGO_PKG_VERSION") });
    let (input, mut requests) = io::pipe()?;
    for request in [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [invocation.dir] } }),
    ] {
        writeln!(requests, "{request}")?;
    }
    let mut server = invocation.client();
    server.arg("app-server").args(overrides).stdin(input);
    let log = process::scratch_log()?;
    let requests = Cell::new(Some(requests));
    let answer_in = |output: &str| events(output).find(|event| event["id"] == 2);
    // It ends when its input does, even if it still owes an answer.
    let hang_up_once_answered = |_, _: &str| {
        if process::tail_of(&log, process::KEPT_BYTES).is_ok_and(|it| answer_in(&it).is_some()) {
            drop(requests.take());
        }
    };
    let finished = process::run(server, &log, PATIENCE, &hang_up_once_answered)?;
    Ok(answer_in(&finished.output).unwrap_or_default())
}

/// An allow rule, an approval, an MCP server and a trusted project's hooks each lead out of the
/// sandbox. The rules that forbid are kept by [`rule_objection`].
fn limit_to_reading(invocation: &Invocation, command: &mut Command) -> Result<()> {
    let untrusted = |dir: &Path| (dir.display().to_string(), json!({ "trust_level": "untrusted" }));
    let distrust = setting("projects", &invocation.dir.ancestors().map(untrusted).collect());
    command.args(["--sandbox", "read-only", "--ignore-rules", "--disable", "apps"]);
    command.arg(setting("approval_policy", &json!("never")));
    command.arg(setting("mcp_servers", &servers_off(invocation, &distrust)?)).arg(distrust);
    Ok(())
}

/// Codex has no one switch for its MCP servers.
fn servers_off(invocation: &Invocation, distrust: &str) -> Result<Value> {
    let mut list = invocation.client();
    list.args(["mcp", "list", "--json", distrust]);
    let (printed, finished) =
        process::filter(list, "", PATIENCE).map_err(Error::io("run", invocation.program))?;
    let Ok(servers) = serde_json::from_str::<Vec<Value>>(&printed) else {
        let cause = format!("it did not list its MCP servers: {}", finished.tail(2));
        return Err(ENGINE.cannot_be_guarded(cause).help("codex mcp list"));
    };
    // A plugin's server has no entry to add to, and an entry needs a transport.
    let off = |server: &Value| {
        let transport = if server["transport"]["type"] == "stdio" { "command" } else { "url" };
        Some((server["name"].as_str()?.to_owned(), json!({ "enabled": false, transport: "off" })))
    };
    Ok(Value::Object(servers.iter().filter_map(off).collect()))
}

/// Why the saved rules, which a read-only session does not load, refuse the shell command in
/// `payload`. Codex itself judges them.
fn rule_objection(payload: &Value) -> Option<String> {
    if !in_read_only_session() || payload["tool_name"] != "Bash" {
        return None;
    }
    let cwd = Path::new(payload["cwd"].as_str().unwrap_or("."));
    let files = rule_files(cwd);
    if files.is_empty() {
        return None;
    }
    // The guards refuse a command that cannot be read.
    let calls = shell::read(payload["tool_input"]["command"].as_str()?, cwd).ok()?;
    calls.iter().filter(|call| !call.words.is_empty()).find_map(|call| {
        let mut check = Command::new(process::which("codex").unwrap_or_else(|| "codex".into()));
        check.args(["execpolicy", "check", "--resolve-host-executables"]);
        for file in &files {
            check.arg("--rules").arg(file);
        }
        check.arg("--").args(call.words.iter().map(|word| &word.text));
        let line = words::clip(&call.line(), 200);
        match process::filter(check, "", PATIENCE) {
            Ok((printed, finished)) if finished.end == End::Exited(0) => {
                let decision =
                    &serde_json::from_str::<Value>(&printed).unwrap_or_default()["decision"];
                (decision == "forbidden" || decision == "prompt")
                    .then(|| format!("Piton: the user's Codex rules do not allow `{line}`."))
            }
            _ => Some(format!("Piton: `{line}` could not be checked against the Codex rules.")),
        }
    })
}

fn rule_files(cwd: &Path) -> Vec<PathBuf> {
    let homes = cwd.ancestors().map(|dir| dir.join(".codex")).chain([Host::Codex.home()]);
    let mut files = Vec::new();
    for folder in homes.map(|home| home.join("rules")) {
        let names = fs::names_in(&folder).unwrap_or_default();
        let all = names.iter().map(|name| folder.join(name));
        files.extend(all.filter(|file| file.extension().is_some_and(|it| it == "rules")));
    }
    files
}

fn read(event: &Value, reply: &mut Reply) {
    let item = &event["item"];
    match (event["type"].as_str().unwrap_or_default(), item["type"].as_str()) {
        ("item.completed", Some("agent_message")) => {
            reply.text = text(&item["text"]).unwrap_or_default();
        }
        (_, Some("command_execution")) => reply.note_call(&json!("shell"), item),
        (_, Some("file_change")) => reply.note_call(&json!("edit"), &item["changes"][0]),
        (_, Some("mcp_tool_call")) => reply.note_call(&item["tool"], &item["arguments"]),
        ("turn.completed", _) => reply.tokens = tokens(&event["usage"]),
        ("turn.failed", _) => {
            reply.error = text(&event["error"]["message"]);
            reply.trouble = reply.error.as_deref().and_then(trouble);
        }
        _ => {}
    }
}

/// By the messages of `CodexErr`, since `exec` prints no class of error.
fn trouble(error: &str) -> Option<Trouble> {
    const UNPAID: [&str; 4] =
        ["out of credits", "spend cap", "check your plan and billing", "with your chatgpt plan"];
    const LIMITS: [&str; 6] =
        ["usage limit", "rate limit", "status: 429", "high demand", "capacity", "status 503"];
    if has_any(error, &UNPAID) {
        return Some(Trouble::Unpaid);
    }
    let end = || named_reset(error).or_else(|| after_delay(error, &["try again in"]));
    has_any(error, &LIMITS).then(|| Trouble::Limit(end()))
}

/// "Try again at 3:21 PM." or "… at Jan 4th, 2027 3:21 PM.", in local time, with the seconds cut.
fn named_reset(error: &str) -> Option<Timestamp> {
    let named = error.split_once("ry again at ")?.1.split('.').next()?;
    let now = ZonedDateTime::now();
    let (day, time) = match named.split_once(", ") {
        Some((day, rest)) => (day.trim_end_matches(char::is_alphabetic).to_owned(), rest),
        None => (now.strftime("%b %d %Y").to_string(), named),
    };
    let moment = DateTime::strptime("%b %d %Y %I:%M %p", format!("{day} {time}")).ok()?;
    let start = moment.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp();
    start.checked_add(SignedDuration::from_mins(1)).ok()
}
