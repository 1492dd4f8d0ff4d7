//! Starts Claude Code. The hooks come as a plugin for this one session, so that `--settings` stays
//! free for the person's own arguments.

use std::process::Command;

use serde_json::json;

use super::{Access, Engine, Errand, settings};
use crate::{
    base::{Result, fs, git::Git},
    host::Host,
};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";

pub fn command(errand: &Errand) -> Result<Command> {
    let plugin = errand.scratch.join("piton-guards");
    let manifest = json!({ "name": "piton-guards", "hooks": Engine::Claude.hooks(errand) });
    settings::write(&plugin.join(".claude-plugin/plugin.json"), &manifest)?;

    let mut command = errand.client();
    command.args(["-p", "--output-format", "stream-json", "--verbose"]).args(errand.arguments);
    command.arg("--plugin-dir").arg(plugin);
    let mut loaded = vec![SHARED, LOCAL];
    match errand.access {
        Access::ReadOnly => loaded = limit_to_reading(errand, &mut command)?,
        Access::Edits => _ = command.args(["--permission-mode", "acceptEdits"]),
        Access::AsConfigured => {}
    }
    refuse_without_hooks(errand, &loaded)?;
    Ok(command)
}

/// A repository's settings can run commands, so they are left out, except for what they forbid.
/// Returns the project's files that are still loaded.
fn limit_to_reading(errand: &Errand, command: &mut Command) -> Result<Vec<&'static str>> {
    let is_local_own = Git::within(errand.dir).is_some_and(|git| git.ignores(LOCAL));
    let (sources, loaded) =
        if is_local_own { ("user,local", vec![LOCAL]) } else { ("user", vec![]) };
    let mut refused = Vec::new();
    for file in [SHARED, LOCAL] {
        let project = settings::read(&errand.dir.join(file))?;
        for rules in ["/permissions/deny", "/permissions/ask"] {
            refused.extend(settings::list(&project, rules).into_iter().map(from_project));
        }
    }
    let file = errand.scratch.join("settings.json");
    settings::write(&file, &json!({ "permissions": { "deny": refused } }))?;
    command.arg(format!("--tools={}", Engine::Claude.reading_tools().join(",")));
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
fn refuse_without_hooks(errand: &Errand, loaded: &[&str]) -> Result<()> {
    let strongest_first = loaded.iter().rev().map(|file| errand.dir.join(file));
    for file in strongest_first.chain([Host::Claude.home().join("settings.json")]) {
        match settings::read(&file)?["disableAllHooks"].as_bool() {
            Some(true) => {
                let cause = format!("{} sets disableAllHooks", fs::shown(&file));
                return Err(Engine::Claude.cannot_be_guarded(cause));
            }
            Some(false) => break,
            None => {}
        }
    }
    Ok(())
}
