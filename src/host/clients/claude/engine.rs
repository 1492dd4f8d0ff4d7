//! Starts Claude Code. The hooks come as a plugin for this one session, so that `--settings` stays
//! free for the user's own arguments.

use std::process::Command;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::settings::{LOCAL, SHARED};
use crate::{
    base::{Result, fs, git::Git},
    host::{
        Host,
        engine::{
            Access, Engine, Headless, Invocation, Reply, Trouble,
            hooks::SECONDS,
            reply::{text, tokens},
        },
        settings,
    },
};

const ENGINE: Engine = Engine(Host::Claude);

pub(crate) const HEADLESS: Headless = Headless {
    package: "@anthropic-ai/claude-code",
    counts_money: true,
    counts_tokens: true,
    command,
    read,
    has_begun: |event| event["type"] == "system" && event["subtype"] == "init",
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
    ],
    before_tool: "PreToolUse",
    needs_start: true,
    reading_tools: &["Read", "Grep", "Glob"],
    objection: |_| None,
};

fn command(invocation: &Invocation) -> Result<Command> {
    let handler = |event: &str| {
        let piton = invocation.piton.to_string_lossy();
        let args = ["hook", "claude", event];
        json!({ "type": "command", "command": piton, "args": args, "timeout": SECONDS })
    };
    let plugin = invocation.scratch.join("piton-guards");
    let manifest = json!({ "name": "piton-guards", "hooks": ENGINE.hooks(handler) });
    settings::write(&plugin.join(".claude-plugin/plugin.json"), &manifest)?;

    let mut command = invocation.client();
    command.args(["-p", "--output-format", "stream-json", "--verbose"]).args(invocation.options());
    command.args(invocation.allowance.map(|it| format!("--max-budget-usd={:.4}", it.max(0.0001))));
    command.arg("--plugin-dir").arg(plugin);
    let mut loaded = vec![SHARED, LOCAL];
    match invocation.access {
        Access::ReadOnly => loaded = limit_to_reading(invocation, &mut command)?,
        Access::Edits => {
            command.args(["--permission-mode", "acceptEdits"]);
        }
        Access::AsConfigured => {}
    }
    refuse_without_hooks(invocation, &loaded)?;
    Ok(command)
}

/// A repository's settings can run commands, so they are left out, except for what they forbid.
/// Returns the project's files that are still loaded.
fn limit_to_reading(invocation: &Invocation, command: &mut Command) -> Result<Vec<&'static str>> {
    let is_local_own = Git::within(invocation.dir).is_some_and(|git| git.ignores(LOCAL));
    let (sources, loaded) =
        if is_local_own { ("user,local", vec![LOCAL]) } else { ("user", vec![]) };
    let mut refused = Vec::new();
    for file in [SHARED, LOCAL] {
        let project = settings::read(&invocation.dir.join(file))?;
        for rules in ["/permissions/deny", "/permissions/ask"] {
            refused.extend(settings::list(&project, rules).into_iter().map(from_project));
        }
    }
    let file = invocation.scratch.join("settings.json");
    settings::write(&file, &json!({ "permissions": { "deny": refused } }))?;
    command.arg(format!("--tools={}", HEADLESS.reading_tools.join(",")));
    command.args(["--strict-mcp-config", "--setting-sources", sources, "--settings"]).arg(file);
    Ok(loaded)
}

/// A path with one slash in front starts at its settings file's root, and the rule is moving.
fn from_project(rule: &str) -> String {
    match rule.split_once("(/") {
        Some((tool, path)) if !path.starts_with('/') => format!("{tool}(./{path}"),
        _ => rule.to_owned(),
    }
}

/// To override the setting would also switch on the hooks that it is there to stop.
fn refuse_without_hooks(invocation: &Invocation, loaded: &[&str]) -> Result<()> {
    let strongest_first = loaded.iter().rev().map(|file| invocation.dir.join(file));
    for file in strongest_first.chain([Host::Claude.home().join("settings.json")]) {
        match settings::read(&file)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let cause = format!("{} sets disableAllHooks", fs::shown(&file));
                return Err(ENGINE.cannot_be_guarded(cause));
            }
            Some(false) => break,
            None => {}
        }
    }
    Ok(())
}

fn read(event: &Value, reply: &mut Reply) {
    read_messages(event, reply);
    let limit = &event["rate_limit_info"];
    let is_own = event["parent_tool_use_id"].is_null();
    match event["type"].as_str().unwrap_or_default() {
        "rate_limit_event" if limit["status"] == "rejected" && limit["isUsingOverage"] != true => {
            reply.trouble = Some(Trouble::Limit(reset_of(limit)));
        }
        // The model's own message has no `error`, and shows that the trouble is over.
        "assistant" if is_own => reply.trouble = trouble(event, reply.trouble),
        "system" if event["subtype"] == "api_retry" => reply.trouble = trouble(event, None),
        "result" => {
            let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"];
            let cached = cached.iter().filter_map(|key| event["usage"][key].as_u64());
            reply.tokens = reply.tokens.map(|it| cached.fold(it, u64::saturating_add));
            if event["subtype"] == "error_max_budget_usd" {
                reply.trouble = Some(Trouble::AllowanceSpent);
            }
        }
        _ => {}
    }
}

/// The events that Qwen Code prints too.
pub(crate) fn read_messages(event: &Value, reply: &mut Reply) {
    if event["type"] == "assistant" {
        let blocks = event["message"]["content"].as_array().into_iter().flatten();
        for call in blocks.filter(|block| block["type"] == "tool_use") {
            reply.note_call(&call["name"], &call["input"]);
        }
    } else if event["type"] == "result" {
        reply.text = text(&event["result"]).unwrap_or_default();
        let causes =
            [&event["error"]["message"], &event["errors"][0], &event["result"], &event["subtype"]];
        reply.error = (event["is_error"] == true)
            .then(|| causes.into_iter().find_map(text).unwrap_or_default());
        reply.dollars = event["total_cost_usd"].as_f64();
        reply.tokens = tokens(&event["usage"]);
        reply.was_denied = event["permission_denials"].as_array().is_some_and(|it| !it.is_empty());
    }
}

/// By the class that the client gives a failed request. `known` is from the event before it.
fn trouble(event: &Value, known: Option<Trouble>) -> Option<Trouble> {
    let limit = &event["api_error_params"]["rate_limit_info"];
    let status = event["api_error_status"].as_u64().or(event["error_status"].as_u64());
    match event["error"].as_str()? {
        "billing_error" => Some(Trouble::Unpaid),
        "authentication_failed" => Some(Trouble::SignedOut),
        "rate_limit" if limit["errorCode"] == "credits_required" => Some(Trouble::Unpaid),
        "rate_limit" => match (reset_of(limit), known) {
            (None, Some(Trouble::Limit(end))) | (end, _) => Some(Trouble::Limit(end)),
        },
        _ if status.is_some_and(|it| it >= 500) => Some(Trouble::Limit(None)),
        _ => None,
    }
}

fn reset_of(limit: &Value) -> Option<Timestamp> {
    Timestamp::from_second(limit["resetsAt"].as_i64()?).ok()
}
