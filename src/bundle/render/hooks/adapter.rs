//! An author's own hook scripts, which the adapter runs on a host that does not speak as Claude.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::carried::{Carried, NO_EVENT, NO_TOOL, Why, any_of, handler};
use crate::{
    base::{
        RelPath,
        json::{self, Object},
    },
    bundle::{
        config::HostPolicy,
        load::hooks::{Hook, PLUGIN_ROOT},
        render::{
            bundle::{Bundle, extend_unique},
            variables::way_up,
        },
        tree::File,
    },
    host::{
        self, Target,
        capability::{Feature, Support},
    },
};

pub(crate) const ADAPTER: &str = "hooks/claude-adapter.cjs";
/// The adapter looks for it beside itself.
const TABLE: &str = "hooks/claude-adapter.json";

/// Whether the adapter can run `hook` on this host. What it can run only in part is reported.
pub(super) fn admit(bundle: &mut Bundle, hook: &Hook) -> Result<(), Why> {
    let policy = bundle.policy;
    if bundle.target.support(Feature::ClaudeHooks) == Support::No {
        return Err("the host has none");
    }
    if hook.handler.get("type").is_none_or(|kind| kind != "command") {
        return Err("only command hooks run outside Claude");
    }
    if hook.is_set("asyncRewake") {
        return Err("the host cannot be woken by a hook in the background");
    }
    if hook.words().iter().any(|word| word.contains("${user_config.")) {
        return Err("only Claude fills in `${user_config.…}`");
    }
    if policy.adapted_events(&hook.event).is_empty() {
        return Err(NO_EVENT);
    }
    if tools_of(policy, hook).is_some_and(|tools| tools.is_empty()) {
        return Err(NO_TOOL);
    }
    // What the other editing tools would change arrives as a `Write` or an `Edit`.
    let is_covered = |tool: &str| {
        tool.ends_with("Edit")
            || tool.starts_with("mcp__")
            || policy.adapted_tools().contains_key(tool)
    };
    for tool in hook.matched_tools().into_iter().flatten().filter(|tool| !is_covered(tool)) {
        bundle.gap(&hook.event, format!("hooks never see `{tool}`: the host has none like it"));
    }
    if hook.is_set("async") {
        bundle.gap(&hook.event, "async hooks run, but what they print is lost");
    } else if policy.adapter.unheard.contains(&hook.event) {
        bundle.gap(&hook.event, "hooks run, but the host drops what they add to the context");
    }
    let names_server = hook.matcher.as_ref().is_some_and(|matcher| matcher.contains("mcp__"));
    if names_server && bundle.target == Target::Cursor {
        bundle.gap(&hook.event, "the host names no MCP server: only a tool's full name matches");
    }
    Ok(())
}

/// Puts the adapter and its table, and returns one hook for each of the host's events that
/// `scripts` need.
pub(super) fn put(bundle: &mut Bundle, scripts: &[&Hook]) -> Vec<Carried> {
    if scripts.is_empty() {
        return Vec::new();
    }
    let plugin = bundle.plugin;
    let policy = bundle.policy;
    let mut by_event: BTreeMap<&str, Vec<&Hook>> = BTreeMap::new();
    for hook in scripts {
        for event in policy.adapted_events(&hook.event) {
            by_event.entry(event).or_default().push(hook);
        }
    }
    let mut events: Object = (by_event.iter())
        .map(|(event, hooks)| ((*event).to_owned(), hooks[0].event.clone().into()))
        .collect();
    // Whether the tool failed, the adapter sees for itself.
    for event in events.values_mut().filter(|event| *event == "PostToolUseFailure") {
        *event = "PostToolUse".into();
    }
    let table = json!({
        "host": bundle.target,
        "plugin": plugin.manifest.id,
        "root": way_up(&RelPath::known(&bundle.place_of(ADAPTER)).parent()),
        "events": events,
        "tools": policy.adapted_tools(),
        "arguments": policy.adapter.arguments,
        "servers": plugin.servers.all.iter().map(|server| &server.name).collect::<Vec<_>>(),
        "hooks": scripts.iter().map(|hook| entry(bundle, hook)).collect::<Vec<_>>(),
    });
    bundle.put(ADAPTER, File::text(host::ADAPTER.to_owned()));
    bundle.put(TABLE, File::json(table));
    by_event.iter().map(|(event, hooks)| start(bundle, event, hooks)).collect()
}

fn entry(bundle: &Bundle, hook: &Hook) -> Object {
    let mut entry =
        json!({ "event": hook.event, "matcher": hook.matcher, "timeout": time_limit(hook) });
    for key in ["if", "command", "args", "commandWindows", "shell"] {
        entry[key] = hook.handler.get(key).cloned().into();
    }
    entry["async"] = hook.is_set("async").then_some(true).into();
    if let Some(launcher) = bundle.config.launcher_path().filter(|it| hook.calls(it)) {
        entry["command"] = format!("{PLUGIN_ROOT}/{launcher}").into();
        entry["args"] = json!(["hook", bundle.target]);
        entry["commandWindows"] = Value::Null;
        entry["native"] = true.into();
    }
    json::compact(entry)
}

/// In seconds, with Claude's defaults.
fn time_limit(hook: &Hook) -> Value {
    let default = if hook.event == "SessionEnd" { 2 } else { 600 };
    hook.handler.get("timeout").filter(|it| it.is_number()).cloned().unwrap_or(default.into())
}

/// The host's hook that starts the adapter at `event`.
fn start(bundle: &Bundle, event: &str, hooks: &[&Hook]) -> Carried {
    let policy = bundle.policy;
    let root = policy.plugin_root.as_deref().unwrap_or(".");
    let mut command = format!("node \"{root}/{}\" {event}", bundle.place_of(ADAPTER));
    if policy.adapter.failure_denies {
        // For a machine without Node. PowerShell reads it as sh does.
        command += " ; exit 0";
    }
    // The adapter must outlast a hook that it ends, to pass on what the others said. Codex waits
    // three seconds at most for a session's end.
    let margin = if hooks[0].event == "SessionEnd" { 1.0 } else { 10.0 };
    let longest = hooks.iter().filter_map(|hook| time_limit(hook).as_f64()).fold(0.0, f64::max);
    // The adapter does the matching. This only spares it a start for other tools.
    let lists: Option<Vec<_>> = hooks.iter().map(|hook| tools_of(policy, hook)).collect();
    let matcher = lists.map(|lists| {
        let mut tools = lists.concat();
        tools.sort_unstable();
        tools.dedup();
        any_of(&tools)
    });
    let handler = handler(policy, &command, Some(longest + margin));
    Carried { event: event.to_owned(), matcher, handler }
}

/// The host's tools that `hook` is about. `None` where only the adapter can tell.
fn tools_of<'p>(policy: &'p HostPolicy, hook: &Hook) -> Option<Vec<&'p str>> {
    let names = hook.matched_tools()?;
    if names.iter().any(|name| name.starts_with("mcp__")) {
        return None;
    }
    let known = policy.adapted_tools();
    let mut tools = Vec::new();
    for name in names {
        extend_unique(&mut tools, known.get(name).copied().unwrap_or_default());
    }
    Some(tools)
}
