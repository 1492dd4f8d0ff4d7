//! Hooks for a host other than Claude: its events, tools, units and variables.

use serde_json::{Value, json};

use super::{Bundle, bundle::extend_unique};
use crate::{
    base::{
        json::{self, Object},
        words::quote,
    },
    bundle::{
        config::TimeUnit,
        load::hooks::{Hook, PLUGIN_ROOT},
        tree::File,
    },
    host::capability::{Feature, Support},
    knowledge::rules,
};

/// A hook in the host's terms.
pub struct Carried {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Object,
}

/// The hooks that this host can run. The others are reported.
pub fn translate(bundle: &mut Bundle) -> Vec<Carried> {
    let mut carried = Vec::new();
    if bundle.is_overridden("hooks") {
        return carried;
    }
    for hook in &bundle.plugin.hooks.all {
        match translate_one(bundle, hook) {
            Ok(hook) => carried.push(hook),
            Err(why) => bundle.gap(&hook.event, format!("hooks left out: {why}")),
        }
    }
    carried.extend(for_rules(bundle));
    carried
}

fn translate_one(bundle: &mut Bundle, hook: &Hook) -> Result<Carried, &'static str> {
    let (target, policy) = (bundle.target, bundle.policy);
    let launcher = bundle.config.launcher_path().filter(|launcher| hook.calls(launcher));
    let command = match (launcher, &policy.plugin_root) {
        _ if target.support(Feature::ExecutableHooks) == Support::No => {
            return Err("the host has none");
        }
        (Some(launcher), Some(root)) => format!("\"{root}/{launcher}\" hook {target}"),
        _ if target.support(Feature::ClaudeHooks) == Support::No => {
            return Err("they speak Claude's format");
        }
        _ => script_command(bundle, hook)?,
    };
    let event = policy.events.get(&hook.event).ok_or("the host has no such event")?.clone();
    let matcher = match hook.matched_names().filter(|_| hook.is_about_tools()) {
        Some(names) => {
            let mut tools = Vec::new();
            for name in &names {
                let known = policy.tools.get(if *name == "Task" { "Agent" } else { name });
                known.into_iter().for_each(|known| extend_unique(&mut tools, known));
            }
            tools.extend(names.iter().filter(|name| name.starts_with("mcp__")));
            if tools.is_empty() {
                return Err("the host has none of their tools");
            }
            Some(format!("^({})$", tools.join("|")))
        }
        None => hook.matcher.clone(),
    };
    let seconds = hook.handler.get("timeout").and_then(Value::as_f64);
    let timeout = seconds.map(|seconds| match policy.timeout_unit {
        TimeUnit::Seconds => seconds.ceil() as u64,
        TimeUnit::Milliseconds => (seconds * 1000.0).ceil() as u64,
    });
    let handler =
        json::compact(json!({ "type": "command", "command": command, "timeout": timeout }));
    Ok(Carried { event, matcher, handler })
}

/// Another author's script, as one shell command.
fn script_command(bundle: &mut Bundle, hook: &Hook) -> Result<String, &'static str> {
    let command = hook.command().ok_or("the host runs only command hooks")?;
    let is_set = |key| hook.handler.get(key).is_some_and(|value| value != false);
    if is_set("if") {
        return Err("without `if` they would fire on every call");
    }
    if is_set("async") || is_set("asyncRewake") {
        return Err("they would run in the foreground");
    }
    // Exec form expands `${…}` and nothing else.
    let word = |word: &String| match word.contains("${") {
        true => {
            format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('`', r"\`"))
        }
        false => quote(word),
    };
    let command = match hook.args() {
        Some(_) => hook.words().iter().map(word).collect::<Vec<_>>().join(" "),
        None => command.to_owned(),
    };
    if hook.is_about_tools() && hook.matched_names().is_none_or(|names| names != ["Bash"]) {
        bundle.gap(&hook.event, "hooks see an edit as one patch, with no `file_path`");
    }
    if command.contains("CLAUDE_PROJECT_DIR") {
        bundle.gap(&hook.event, "`CLAUDE_PROJECT_DIR` became the working folder");
    }
    Ok(command.replace("${CLAUDE_PROJECT_DIR}", "${PWD}").replace("$CLAUDE_PROJECT_DIR", "${PWD}"))
}

/// Hooks that print the always-on rules, for a host that loads no rules from a plugin. A plugin
/// with an executable does that itself.
pub fn for_rules(bundle: &mut Bundle) -> Vec<Carried> {
    let needed = bundle.config.support(bundle.target, Feature::AlwaysRules) == Support::ByHook;
    let Some(text) =
        rules::always_on(bundle.rules()).filter(|_| needed && bundle.config.executable.is_none())
    else {
        return Vec::new();
    };
    let hook = |event: &str| {
        let path = format!("hooks/rules-{event}.json");
        let answer =
            json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } });
        bundle.put(&path, File::json(answer));
        let handler = json!({ "type": "command", "command": format!("cat \"{PLUGIN_ROOT}/{}\"", bundle.place_of(&path)) });
        // A resumed session still holds them.
        let matcher = (event == "SessionStart").then(|| "startup|clear|compact".to_owned());
        Carried { event: event.to_owned(), matcher, handler: json::compact(handler) }
    };
    ["SessionStart", "SubagentStart"].map(hook).into()
}

/// Claude's layout: under each event, groups of handlers that share a matcher.
pub fn grouped(hooks: Vec<Carried>) -> Object {
    let mut events = Object::new();
    for hook in hooks {
        let groups = list_in(&mut events, &hook.event);
        let shared =
            groups.last_mut().filter(|group| group["matcher"].as_str() == hook.matcher.as_deref());
        match shared.and_then(|group| group["hooks"].as_array_mut()) {
            Some(handlers) => handlers.push(hook.handler.into()),
            None => groups.push(
                json::compact(json!({ "matcher": hook.matcher, "hooks": [hook.handler] })).into(),
            ),
        }
    }
    events
}

pub fn list_in<'a>(events: &'a mut Object, event: &str) -> &'a mut Vec<Value> {
    events.entry(event).or_insert(json!([])).as_array_mut().expect("each event holds a list")
}
