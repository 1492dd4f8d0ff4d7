//! Starts Qwen Code. The session gets a copy of the system's settings with the hooks added.

use std::{env, path::PathBuf, process::Command};

use jiff::{Timestamp, tz::Offset};
use serde_json::{Value, json};

use super::SHELL_PROFILE;
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        words::quote,
    },
    host::{
        Host,
        clients::claude::engine as claude,
        engine::{
            Access, Engine, Headless, Invocation, Reply, Trouble,
            hooks::SECONDS,
            reply::{after_delay, has_any},
        },
        settings,
    },
};

const SYSTEM: &str = "QWEN_CODE_SYSTEM_SETTINGS_PATH";
const DEFAULTS: &str = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";
const PROJECT: &str = ".qwen/settings.json";
/// Of the settings format.
const VERSION: u64 = 4;

/// Its own allow-list, `tools.core`, leaves out many tools and would replace the user's, so that
/// list is the hook's. These are refused even if the hook fails.
const REFUSED: [&str; 12] = [
    "write_file",
    "edit",
    "notebook_edit",
    "run_shell_command",
    "monitor",
    "enter_worktree",
    "exit_worktree",
    "cron_create",
    "cron_delete",
    "agent",
    "skill",
    "workflow",
];

const ENGINE: Engine = Engine(Host::Qwen);

pub(super) const HEADLESS: Headless = Headless {
    package: "@qwen-code/qwen-code",
    counts_money: false,
    counts_tokens: true,
    command,
    read,
    has_begun: claude::HEADLESS.has_begun,
    events: &[
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
    ],
    before_tool: "PreToolUse",
    needs_start: false,
    reading_tools: &["read_file", "grep_search", "glob", "list_directory"],
    objection: subagent_objection,
};

fn command(invocation: &Invocation) -> Result<Command> {
    let original = system_file();
    let mut system = settings::read(&original)?;
    settings::add(&mut system, json!({ "hooks": ENGINE.shell_hooks(invocation, SECONDS) }));
    let user_file = Host::Qwen.home().join("settings.json");
    let copy = invocation.scratch.join("system.json");
    let user = settings::read(&user_file)?;
    if user["disableAllHooks"] == true {
        let cause = format!("{} sets disableAllHooks", fs::shown(&user_file));
        return Err(ENGINE.cannot_be_guarded(cause));
    }

    let mut command = invocation.client();
    command.args(["--output-format", "stream-json"]).args(invocation.options()).env(SYSTEM, &copy);
    if env::var_os(DEFAULTS).is_none() {
        // It would look beside the copy.
        command.env(DEFAULTS, original.with_file_name("system-defaults.json"));
    }
    match invocation.access {
        Access::ReadOnly => {
            // Not its plan mode, which a model can leave.
            command.args(["--approval-mode", "default", "--allowed-mcp-server-names=none"]);
            settings::add(&mut system, only_reading());
            settings::add(&mut system, distrust_project(invocation, &user, &mut command)?);
        }
        Access::Edits => {
            command.args(["--approval-mode", "auto-edit"]);
        }
        Access::AsConfigured => {}
    }
    settings::write(&copy, &system)?;
    command.env("BASH_ENV", shell_profile(invocation)?);
    Ok(command)
}

/// The script to which the hooks add the output filter. It reads the user's own, and hands that
/// one on to the agent's commands, whose inner shells must not be filtered.
fn shell_profile(invocation: &Invocation) -> Result<PathBuf> {
    let own = quote(&env::var("BASH_ENV").unwrap_or_default());
    let script =
        format!("[ -z \"${{QWEN_CODE-}}\" ] || BASH_ENV={own}\n[ ! -f {own} ] || . {own}\n");
    let file = invocation.scratch.join(SHELL_PROFILE);
    fs::write(&file, script.as_bytes(), Mode::Plain)?;
    Ok(file)
}

/// A subagent calls several tools at once, and a hook can replace only the last one's error.
fn subagent_objection(payload: &Value) -> Option<String> {
    let tool = payload["tool_name"].as_str()?;
    (payload["agent_id"].is_string() && tool.starts_with("mcp_")).then(|| {
        format!(
            "Piton: secrets cannot be masked in what {tool} gives a subagent. Leave this call to \
             the session that started you."
        )
    })
}

fn system_file() -> PathBuf {
    let usual = match env::consts::OS {
        "macos" => "/Library/Application Support/QwenCode/settings.json",
        "windows" => r"C:\ProgramData\qwen-code\settings.json",
        _ => "/etc/qwen-code/settings.json",
    };
    env::var_os(SYSTEM).filter(|file| !file.is_empty()).map_or_else(|| usual.into(), Into::into)
}

/// The model is shown only the eager tools. Its memory is written, and committed, by no tool at all.
fn only_reading() -> Value {
    json!({
        "tools": { "eager": HEADLESS.reading_tools, "toolSearch": { "enabled": false } },
        "permissions": { "deny": REFUSED },
        "memory": {
            "enableManagedAutoMemory": false,
            "enableManagedAutoDream": false,
            "enableAutoSkill": false,
            "enableTeamMemory": false,
            "enableTeamMemorySync": false,
        },
    })
}

/// A trusted project's settings and `.env` can run commands. Returns the settings that keep them
/// out, except for what they forbid.
fn distrust_project(invocation: &Invocation, user: &Value, command: &mut Command) -> Result<Value> {
    let file = invocation.dir.join(PROJECT);
    let project = settings::read(&file)?;
    // It does so even in a project that it distrusts.
    let current = user["$version"].as_u64().unwrap_or_default().max(VERSION);
    if file.exists() && project["$version"].as_u64() < Some(current) {
        return Err(Error::refused(format!(
            "qwen was not started, as it would rewrite {PROJECT} in its current format"
        ))
        .help("run `qwen` in the project once, or choose another engine with --tool"));
    }
    let folders = invocation.scratch.join("trusted-folders.json");
    settings::write(&folders, &json!({ invocation.dir.to_string_lossy(): "DO_NOT_TRUST" }))?;
    command.env("QWEN_CODE_TRUSTED_FOLDERS_PATH", folders);
    let refused = ["/permissions/deny", "/permissions/ask", "/tools/exclude", "/tools/disabled"]
        .map(|rules| settings::list(&project, rules));
    Ok(json!({
        "security": { "folderTrust": { "enabled": true } },
        "permissions": { "deny": refused.concat() },
    }))
}

fn read(event: &Value, reply: &mut Reply) {
    claude::read_messages(event, reply);
    match event["type"].as_str().unwrap_or_default() {
        // It sits out a rate limit by itself, for longer than a session may last.
        "system" if event["subtype"] == "retry" && event["data"]["delayMs"].is_number() => {
            reply.trouble = Some(Trouble::Limit(None));
        }
        "assistant" => reply.trouble = None,
        "result" => reply.trouble = reply.error.as_deref().and_then(trouble),
        _ => {}
    }
}

/// By its own messages, and the advice that it adds to any status 429.
fn trouble(error: &str) -> Option<Trouble> {
    const UNPAID: [&str; 6] = [
        "free tier has been discontinued",
        "free allocated quota exceeded",
        "check your plan and billing",
        "insufficient balance",
        "arrearage",
        "api error: 402",
    ];
    const LIMITS: [&str; 5] =
        ["quota", "try again later", "rate limit", "api error: 429", "api error: 503"];
    if has_any(error, &UNPAID) && !has_any(error, &["quota exhausted: "]) {
        return Some(Trouble::Unpaid);
    }
    let end = || named_reset(error).or_else(|| after_delay(error, &["try again in", "retry in"]));
    has_any(error, &LIMITS).then(|| Trouble::Limit(end()))
}

/// "The quota will reset at 07-27 09:25:00 UTC."
fn named_reset(error: &str) -> Option<Timestamp> {
    let named = error.split_once("reset at ")?.1.split_once(" UTC")?.0;
    let now = Timestamp::now();
    let year = Offset::UTC.to_datetime(now).year();
    let in_year = |year| Timestamp::strptime("%F %T %z", format!("{year}-{named} +0000")).ok();
    [year, year + 1].into_iter().filter_map(in_year).min_by_key(|it| it.duration_since(now).abs())
}
