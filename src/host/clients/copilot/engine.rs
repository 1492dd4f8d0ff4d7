//! Starts Copilot CLI. The hooks come as a plugin for this one session.

use std::{path::Path, process::Command};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    base::{Error, Result, fs, words::quote},
    host::{
        Host,
        engine::{
            Access, Engine, Headless, Invocation, Reply, Trouble,
            hooks::SECONDS,
            reply::{has_any, text},
        },
        settings,
    },
};

/// Each makes it trust the project, or load a part of it.
const TRUST_VARIABLES: [&str; 4] = [
    "COPILOT_ALLOW_ALL",
    "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS",
    "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP",
    "GITHUB_COPILOT_PROMPT_MODE_EXTENSIONS",
];

const ENGINE: Engine = Engine(Host::Copilot);

pub(super) const HEADLESS: Headless = Headless {
    package: "@github/copilot",
    counts_money: false,
    counts_tokens: false,
    command,
    read,
    has_begun: |event| event["type"] == "assistant.turn_start",
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
    ],
    before_tool: "PreToolUse",
    needs_start: false,
    reading_tools: &["Read", "Grep", "Glob"],
    objection: |_| None,
};

fn command(invocation: &Invocation) -> Result<Command> {
    let own = Host::Copilot.home();
    for file in ["settings.json", "config.json"].map(|name| own.join(name)) {
        if settings::read(&file)?["disableAllHooks"] == true {
            let cause = format!("{} sets disableAllHooks", fs::shown(&file));
            return Err(ENGINE.cannot_be_guarded(cause));
        }
    }
    let plugin = invocation.scratch.join("piton-guards");
    settings::write(&plugin.join("plugin.json"), &json!({ "name": "piton-guards" }))?;
    settings::write(&plugin.join("hooks/hooks.json"), &json!({ "hooks": hooks(invocation) }))?;

    let mut command = invocation.client();
    command.args(["--output-format", "json", "--no-ask-user"]).args(invocation.options());
    command.arg("--plugin-dir").arg(plugin);
    match invocation.access {
        Access::ReadOnly => {
            let home = invocation.scratch.join("home");
            home_without_trust(&own, &home)?;
            command.env("COPILOT_HOME", home);
            command.args(["--available-tools=view,grep,rg,glob", "--disable-builtin-mcps"]);
            command.args(["--deny-tool=write", "--deny-tool=shell"]);
            for name in TRUST_VARIABLES {
                command.env_remove(name);
            }
        }
        Access::Edits => {
            command.arg("--allow-tool=write");
        }
        Access::AsConfigured => {}
    }
    Ok(command)
}

/// Any status but 0 would deny the tool.
fn hooks(invocation: &Invocation) -> Value {
    let piton = invocation.piton.to_string_lossy();
    ENGINE.hooks(|event| {
        let rest = format!("hook copilot {event}; exit 0");
        json!({
            "type": "command",
            "bash": format!("{} {rest}", quote(&piton)),
            "powershell": format!("& '{}' {rest}", piton.replace('\'', "''")),
            "timeout": SECONDS,
        })
    })
}

/// A trusted project's hooks and servers run, and no argument takes trust back. So the session gets
/// the user's login, settings and hooks in a home that has no trusted folder, plugin or server.
fn home_without_trust(own: &Path, home: &Path) -> Result<()> {
    for name in ["settings.json", "config.json"] {
        let mut kept = settings::entries(&settings::read(&own.join(name))?);
        // Older releases wrote `trusted_folders`.
        kept.retain(|key, _| !has_any(key, &["trusted", "plugins", "marketplaces"]));
        settings::write(&home.join(name), &kept.into())?;
    }
    for name in ["hooks", "copilot-instructions.md", "instructions"] {
        let target = own.join(name);
        if target.exists() {
            fs::link(&target, &home.join(name)).map_err(Error::io("link to", &target))?;
        }
    }
    Ok(())
}

fn read(event: &Value, reply: &mut Reply) {
    let data = &event["data"];
    let is_session = event["agentId"].is_null();
    match event["type"].as_str().unwrap_or_default() {
        "assistant.message" if is_session => {
            reply.text = text(&data["content"]).unwrap_or_default();
            // It went on, so an earlier error was not the end.
            reply.error = None;
            reply.trouble = None;
        }
        "tool.execution_start" => reply.note_call(&data["toolName"], &data["arguments"]),
        "tool.execution_complete" if data["error"]["code"] == "denied" => {
            reply.was_denied |= !data["error"]["message"].to_string().contains("preToolUse hook");
        }
        "session.error" if is_session => {
            reply.error = text(&data["message"]);
            reply.trouble = trouble(data);
        }
        _ => {}
    }
}

/// GitHub's service names the kind of an error. Another provider's has only a status.
fn trouble(error: &Value) -> Option<Trouble> {
    let message = error["message"].as_str().unwrap_or_default();
    match (error["errorType"].as_str(), error["statusCode"].as_u64()) {
        (Some("quota"), _) | (_, Some(402)) => Some(Trouble::Unpaid),
        _ if has_any(message, &["insufficient_quota", "exceeded your current quota"]) => {
            Some(Trouble::Unpaid)
        }
        (Some("rate_limit"), _) | (_, Some(429 | 503 | 529)) => Some(Trouble::Limit(end(message))),
        (Some("authentication"), _) | (_, Some(401)) => Some(Trouble::SignedOut),
        _ => None,
    }
}

/// As in "wait for your limit to reset in 2 hours 5 minutes or switch to auto model".
fn end(message: &str) -> Option<Timestamp> {
    let words: Vec<_> = message.split_once("reset in ")?.1.split_whitespace().collect();
    let part = |pair: &[&str]| pair.join(" ").trim_end_matches(['.', ',']).parse().ok();
    let delay = words.chunks(2).map_while(part).reduce(SignedDuration::saturating_add)?;
    Timestamp::now().checked_add(delay).ok()
}
