//! Starts Gemini CLI. No argument gives it a hook, and it takes system settings only from root. So
//! the session gets a home of links into the user's own, with one more extension.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    base::{Error, Result, Text, fs, words::quote},
    host::{
        ENGINE_MARKER, Host,
        engine::{
            Access, Engine, Headless, Invocation, Reply, Trouble,
            hooks::SECONDS,
            read_only,
            reply::{after_delay, has_any, text, tokens},
        },
        path_in, settings,
    },
};

const HOME: &str = "GEMINI_CLI_HOME";
const SETTINGS: &str = ".gemini/settings.json";
const TRUSTED: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";
const EXTENSIONS: &str = ".gemini/extensions";

/// Not offered to a read-only session's model. An allow-list, `tools.core`, would outrank the
/// user's deny rules, so that list is the hook's.
const NOT_OFFERED: [&str; 7] = [
    "write_file",
    "replace",
    "run_shell_command",
    "enter_plan_mode",
    "invoke_agent",
    "activate_skill",
    "web_fetch",
];

const ENGINE: Engine = Engine(Host::Gemini);

pub(super) const HEADLESS: Headless = Headless {
    package: "@google/gemini-cli",
    counts_money: false,
    counts_tokens: true,
    command,
    read,
    has_begun: |event| event["type"] == "init",
    events: &["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"],
    before_tool: "BeforeTool",
    needs_start: false,
    reading_tools: &[
        "read_file",
        "grep_search",
        "glob",
        "list_directory",
        "google_web_search",
        "update_topic",
        "write_todos",
    ],
    objection: |_| None,
};

fn command(invocation: &Invocation) -> Result<Command> {
    let own = path_in(HOME).or_else(env::home_dir).unwrap_or_default();
    let home = invocation.scratch.join("home");
    let mut user = settings::read(&own.join(SETTINGS))?;
    if user["hooksConfig"]["enabled"] == false {
        let cause = format!("{} sets hooksConfig.enabled to false", fs::shown(&own.join(SETTINGS)));
        return Err(ENGINE.cannot_be_guarded(cause));
    }
    let piton = invocation.piton.to_string_lossy();
    // There its hooks run in PowerShell, to which a quoted path alone is mere text.
    let piton =
        if cfg!(windows) { format!("& '{}'", piton.replace('\'', "''")) } else { quote(&piton) };
    let mut hooks = ENGINE.hooks_running(&piton, SECONDS * 1000);

    let mut command = invocation.client();
    command.args(["--output-format", "stream-json"]).args(invocation.options()).env(HOME, &home);
    match invocation.access {
        Access::ReadOnly => {
            // Not its plan mode, which a model can leave.
            command.args(["--approval-mode", "default", "--allowed-mcp-server-names=none"]);
            distrust_project(invocation, &mut user, &mut command)?;
            // Where it distrusts the project, it skips the user's hooks and variables too.
            if let Some(own_hooks) = user.get("hooks").filter(|it| it.is_object()) {
                settings::add(&mut hooks, own_hooks.clone());
            }
            command.envs(unset_variables(&own.join(".gemini/.env"))?);
        }
        Access::Edits => {
            command.args(["--approval-mode", "auto_edit"]);
        }
        Access::AsConfigured => trust_like_project(invocation, &own, &mut command)?,
    }

    // In CI it hands a hook only the variables that are listed.
    let variables = json!({ "allowed": [ENGINE_MARKER, read_only::MARKER] });
    settings::add(&mut user, json!({ "security": { "environmentVariableRedaction": variables } }));
    settings::write(&home.join(SETTINGS), &user)?;
    let extension = home.join(EXTENSIONS).join("piton-guards");
    let manifest = json!({ "name": "piton-guards", "version": env!("CARGO_PKG_VERSION") });
    settings::write(&extension.join("gemini-extension.json"), &manifest)?;
    settings::write(&extension.join("hooks/hooks.json"), &json!({ "hooks": hooks }))?;
    link_the_rest(&own, &home)?;
    Ok(command)
}

/// It does not start in a folder that it has not been told to trust, and a worktree is a new one.
fn trust_like_project(invocation: &Invocation, own: &Path, command: &mut Command) -> Result<()> {
    if invocation.dir == invocation.project {
        return Ok(());
    }
    let named = path_in(TRUSTED);
    let rules = settings::read(&named.unwrap_or_else(|| own.join(".gemini/trustedFolders.json")))?;
    let covers = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder
            .and_then(|it| fs::resolve(it).ok())
            .is_some_and(|it| invocation.project.starts_with(it))
    };
    let longest =
        rules.as_object().into_iter().flatten().filter(covers).max_by_key(|it| it.0.len());
    if longest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT") {
        let file = invocation.scratch.join("trusted-folders.json");
        settings::write(&file, &json!({ invocation.dir.to_string_lossy(): "TRUST_FOLDER" }))?;
        command.env(TRUSTED, file);
    }
    Ok(())
}

/// A trusted project's settings and `.env` can run commands. The tools that they exclude stay out.
fn distrust_project(
    invocation: &Invocation,
    user: &mut Value,
    command: &mut Command,
) -> Result<()> {
    let project = settings::read(&invocation.dir.join(SETTINGS))?;
    let excluded = [&NOT_OFFERED[..], &settings::list(&project, "/tools/exclude")].concat();
    // With the feature on, it would not start headless in a project that it distrusts.
    let security = json!({ "folderTrust": { "enabled": false } });
    settings::add(user, json!({ "tools": { "exclude": excluded }, "security": security }));
    command.env("GEMINI_RESTRICTED_MODE", "true");
    Ok(())
}

/// What the env file `file` sets, and this process does not have.
fn unset_variables(file: &Path) -> Result<Vec<(String, String)>> {
    let text = Text::read(file)?.map(|text| text.content).unwrap_or_default();
    let pair = |line: &str| {
        let (name, value) = line.trim().trim_start_matches("export ").split_once('=')?;
        let name = name.trim();
        let value = shlex::split(value)?.join(" ");
        let is_wanted = !name.is_empty() && !name.starts_with('#') && env::var_os(name).is_none();
        is_wanted.then(|| (name.to_owned(), value))
    };
    Ok(text.lines().filter_map(pair).collect())
}

/// Links into `home` all that Gemini would read in `own`, and `home` does not have yet.
fn link_the_rest(own: &Path, home: &Path) -> Result<()> {
    let mut paths = vec![PathBuf::from(".agents"), PathBuf::from(".env")];
    for folder in [".gemini", EXTENSIONS] {
        let names = fs::names_in(&own.join(folder))?;
        paths.extend(names.iter().map(|name| Path::new(folder).join(name)));
    }
    for path in paths {
        let target = own.join(&path);
        let at = home.join(&path);
        if target.exists() && !at.exists() {
            fs::link(&target, &at).map_err(Error::io("link to", &target))?;
        }
    }
    Ok(())
}

fn read(event: &Value, reply: &mut Reply) {
    match event["type"].as_str().unwrap_or_default() {
        "message" if event["role"] == "assistant" => {
            reply.text += event["content"].as_str().unwrap_or_default();
        }
        "tool_use" => {
            reply.text.clear();
            reply.note_call(&event["tool_name"], &event["parameters"]);
        }
        "result" => {
            reply.error = text(&event["error"]["message"]);
            reply.tokens = tokens(&event["stats"]);
            reply.trouble = reply.error.as_deref().and_then(trouble);
        }
        _ => {}
    }
}

/// By what its `classifyGoogleError` looks for, and the advice that it adds to any status 429.
fn trouble(error: &str) -> Option<Trouble> {
    // Not "billing", which a limit of one minute mentions too.
    const UNPAID: [&str; 5] =
        ["spending cap", "spend cap", "limit: 0,", "credits are depleted", "insufficient credits"];
    const LIMITS: [&str; 6] =
        ["quota", "try again later", "resource_exhausted", "capacity", "overloaded", "high demand"];
    if has_any(error, &UNPAID) {
        return Some(Trouble::Unpaid);
    }
    let end = || after_delay(error, &["reset after", "retry after", "retry in"]);
    has_any(error, &LIMITS).then(|| Trouble::Limit(end()))
}
