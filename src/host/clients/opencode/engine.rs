//! Starts OpenCode. The hooks come as one more plugin, in the settings that a variable holds.

use std::{env, path::PathBuf, process::Command};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{HANDLERS, PROFILE, read_only};
use crate::{
    base::{
        Result,
        fs::{self, Mode},
        json_edit,
    },
    host::{
        ADAPTER, Access, Engine, Host, Invocation, Reply, Trouble,
        engine::{
            Headless,
            hooks::SECONDS,
            reply::{has_any, text},
        },
        settings,
    },
};

const SETTINGS: &str = "OPENCODE_CONFIG_CONTENT";

pub(super) const HEADLESS: Headless = Headless {
    package: "opencode-ai",
    counts_money: true,
    counts_tokens: true,
    command,
    read,
    has_begun: |event| event["type"] == "step_start",
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
    ],
    before_tool: "PreToolUse",
    needs_start: false,
    // `invalid` is how it tells the model of a tool that is not there.
    reading_tools: &["read", "grep", "glob", "invalid"],
    objection: read_only::objection,
};

fn command(invocation: &Invocation) -> Result<Command> {
    if let Some(cause) = leaves_out_plugins(invocation) {
        return Err(Engine(Host::Opencode).cannot_be_guarded(cause));
    }
    let own = env::var(SETTINGS).unwrap_or_default();
    let mut settings = json_edit::read(SETTINGS, &own)?;
    let session = json!({
        "plugin": [write_plugin(invocation, &own)?],
        // Or the first permission that nobody grants would end the session, with no answer.
        "experimental": { "continue_loop_on_deny": true },
    });
    settings::add(&mut settings, session);

    let mut command = invocation.client();
    // It takes its folder from `PWD`.
    command.args(["run", "--format", "json"]).args(invocation.options()).env("PWD", invocation.dir);
    if invocation.access == Access::ReadOnly {
        settings::add(&mut settings, read_only::limit(invocation, &mut command)?);
    }
    command.env(SETTINGS, settings.to_string());
    Ok(command)
}

fn leaves_out_plugins(invocation: &Invocation) -> Option<String> {
    let is_on = |value: String| ["1", "true"].contains(&&*value.to_lowercase());
    if env::var("OPENCODE_PURE").is_ok_and(is_on) {
        return Some("OPENCODE_PURE is set".into());
    }
    // A server that it attaches to would go on with the work after the client was ended.
    let mut flags = invocation.arguments.iter().filter_map(|it| it.split('=').next());
    let flag = flags.find(|it| ["--pure", "--attach"].contains(it))?;
    Some(format!("{flag} leaves out Piton's plugin"))
}

/// Returns its entry. `own_settings` is what the user had in [`SETTINGS`].
fn write_plugin(invocation: &Invocation, own_settings: &str) -> Result<PathBuf> {
    let dir = invocation.scratch;
    let host = PROFILE.bundle.name;
    for (name, code) in [
        ("engine.mjs", include_str!("engine.mjs")),
        ("hooks.mjs", HANDLERS),
        ("claude-adapter.cjs", ADAPTER),
    ] {
        fs::write(&dir.join(name), code.as_bytes(), Mode::Plain)?;
    }
    let hook = |event: &&str| {
        let args = ["hook", host, event];
        json!({ "event": event, "command": invocation.piton, "args": args, "timeout": SECONDS, "native": true })
    };
    let table = json!({
        "host": host,
        "plugin": "piton",
        "root": ".",
        "tools": {},
        "servers": [],
        "hooks": HEADLESS.events.iter().map(hook).collect::<Value>(),
    });
    settings::write(&dir.join("claude-adapter.json"), &table)?;
    let terms = json!({
        "isReadOnly": invocation.access == Access::ReadOnly,
        "mayEdit": invocation.access == Access::Edits,
        "allowance": invocation.allowance,
        "ownSettings": own_settings,
    });
    settings::write(&dir.join("invocation.json"), &terms)?;
    Ok(dir.join("engine.mjs"))
}

/// The events that start with `piton_` are from `engine.mjs`.
fn read(event: &Value, reply: &mut Reply) {
    const DENIALS: [&str; 2] =
        ["the user rejected permission", "the user has specified a rule which prevents"];
    let part = &event["part"];
    let error = &event["error"];
    match event["type"].as_str().unwrap_or_default() {
        "text" | "piton_text" => reply.text = text(&part["text"]).unwrap_or_default(),
        "tool_use" => {
            reply.note_call(&part["tool"], &part["state"]["input"]);
            reply.was_denied |=
                part["state"]["error"].as_str().is_some_and(|it| has_any(it, &DENIALS));
        }
        "piton_spent" => {
            // A model whose price it does not know costs 0.
            reply.dollars = event["dollars"].as_f64().filter(|dollars| *dollars > 0.0);
            reply.tokens = event["tokens"].as_u64();
            if matches!(reply.trouble, Some(Trouble::Limit(_))) {
                reply.trouble = None;
                reply.error = None;
            }
        }
        "piton_allowance_spent" => {
            reply.trouble = Some(Trouble::AllowanceSpent);
            reply.error = Some("it has spent its allowance".into());
        }
        "piton_retry" => {
            let end = event["next"].as_i64().and_then(|it| Timestamp::from_millisecond(it).ok());
            reply.trouble = Some(Trouble::Limit(end));
            reply.error = text(&event["message"]);
        }
        // `engine.mjs` ended it, and has said why.
        "error" if error["name"] == "MessageAbortedError" && reply.trouble.is_some() => {}
        "error" => {
            reply.error = text(&error["data"]["message"]).or_else(|| text(&error["name"]));
            reply.trouble = trouble(error);
        }
        _ => {}
    }
}

/// By its class of error, and the provider's status and answer, which it passes on.
fn trouble(error: &Value) -> Option<Trouble> {
    const UNPAID: [&str; 6] = [
        "insufficient_quota",
        "usage_not_included",
        "credit balance is too low",
        "insufficient balance",
        "creditserror",
        "monthlylimiterror",
    ];
    let data = &error["data"];
    let is_unpaid = data["responseBody"].as_str().is_some_and(|body| has_any(body, &UNPAID));
    match data["statusCode"].as_u64() {
        _ if is_unpaid => Some(Trouble::Unpaid),
        _ if error["name"] == "ProviderAuthError" => Some(Trouble::SignedOut),
        Some(401) => Some(Trouble::SignedOut),
        Some(402) => Some(Trouble::Unpaid),
        Some(429 | 500..) => Some(Trouble::Limit(None)),
        // An error inside a stream has an answer and no status. A failed connection has neither.
        None if data["isRetryable"] == true && data["responseBody"].is_string() => {
            Some(Trouble::Limit(None))
        }
        _ => None,
    }
}
