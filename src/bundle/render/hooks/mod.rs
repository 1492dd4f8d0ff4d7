//! Hooks for a host other than Claude: its events, tools, units and variables.

mod adapter;
mod carried;

use serde_json::{Value, json};

pub(super) use self::{adapter::ADAPTER, carried::Carried};

use self::carried::{NO_EVENT, NO_TOOL, Why, any_of, handler};
use super::bundle::{Bundle, extend_unique};
use crate::{
    base::{
        RelPath,
        json::{self, Object},
    },
    bundle::{
        load::hooks::{Hook, PLUGIN_ROOT},
        tree::File,
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
    knowledge::rules,
};

/// The hooks that this host can run. The others are reported.
pub(super) fn translate(bundle: &mut Bundle) -> Vec<Carried> {
    let mut carried = Vec::new();
    let mut scripts = Vec::new();
    if bundle.is_overridden("hooks") {
        return carried;
    }
    for hook in &bundle.plugin.hooks.all {
        match route(bundle, hook) {
            Ok(Route::Direct(hook)) => carried.push(hook),
            Ok(Route::Adapted) => scripts.push(hook),
            Err(why) => bundle.gap(&hook.event, format!("hooks left out: {why}")),
        }
    }
    carried.extend(adapter::put(bundle, &scripts));
    carried.extend(for_rules(bundle));
    carried
}

enum Route {
    Direct(Carried),
    Adapted,
}

fn route(bundle: &mut Bundle, hook: &Hook) -> Result<Route, Why> {
    let Some(launcher) = bundle.config.launcher_path().filter(|it| hook.calls(it)) else {
        adapter::admit(bundle, hook)?;
        return Ok(Route::Adapted);
    };
    if bundle.target != Target::Opencode {
        return of_executable(bundle, hook, &launcher).map(Route::Direct);
    }
    // It starts no hook itself, so the adapter starts the executable too.
    if bundle.policy.events.contains_key(&hook.event) { Ok(Route::Adapted) } else { Err(NO_EVENT) }
}

/// The plugin's executable speaks the host's format itself.
fn of_executable(bundle: &mut Bundle, hook: &Hook, launcher: &RelPath) -> Result<Carried, Why> {
    let target = bundle.target;
    let policy = bundle.policy;
    let root = match &policy.plugin_root {
        Some(root) if runs_executable(bundle) => root,
        _ => return Err("the executable does not speak the host's format"),
    };
    let event = policy.events.get(&hook.event).ok_or(NO_EVENT)?.clone();
    let matcher = match hook.matched_tools() {
        Some(names) => {
            let told = policy.adapted_tools();
            let mut tools = Vec::new();
            for known in names.iter().filter_map(|name| told.get(*name).copied()) {
                extend_unique(&mut tools, known);
            }
            tools.extend(names.iter().filter(|name| name.starts_with("mcp__")));
            if tools.is_empty() {
                return Err(NO_TOOL);
            }
            Some(any_of(&tools))
        }
        None => hook.matcher.clone(),
    };
    if hook.handler.contains_key("commandWindows") {
        bundle.gap(&hook.event, "`commandWindows` left out: the launcher runs on every system");
    }
    let mut command = format!("\"{root}/{launcher}\" hook {target}");
    // Its payloads do not name their event.
    if target == Target::Antigravity {
        command = format!("{command} {event}");
    }
    let mut handler = handler(policy, &command, hook.timeout());
    // Any status but 0 denies the tool, and PowerShell takes a quoted path for mere text.
    if target == Target::Copilot {
        handler.insert("command".into(), format!("{command}; exit 0").into());
        let line = format!("& \"$env:PLUGIN_ROOT/{launcher}.exe\" hook {target}; exit 0");
        handler.insert("powershell".into(), line.into());
    }
    // So it starts without its exec bit, and in Gemini's PowerShell, to which a quoted path is mere
    // text. The other hosts have one command for all systems, and on Windows find the `.exe` by it.
    if matches!(target, Target::Gemini | Target::Codex) {
        handler.insert("command".into(), format!("sh {command}").into());
    }
    if target == Target::Codex {
        handler.insert("commandWindows".into(), command.into());
    }
    Ok(Carried { event, matcher, handler })
}

fn runs_executable(bundle: &Bundle) -> bool {
    bundle.config.executable.is_some()
        && bundle.target.support(Feature::ExecutableHooks) != Support::No
}

/// Hooks that print the always-on rules, for a host that loads no rules from a plugin. A plugin's
/// executable does that itself.
pub(super) fn for_rules(bundle: &mut Bundle) -> Vec<Carried> {
    let by_hook = bundle.config.support(bundle.target, Feature::AlwaysRules) == Support::ByHook;
    if !by_hook || runs_executable(bundle) {
        return Vec::new();
    }
    let Some(text) = rules::always_on(bundle.rules()) else { return Vec::new() };
    let hook = |event: &str| {
        let path = format!("hooks/rules-{event}.json");
        let specific = json!({ "hookEventName": event, "additionalContext": text });
        let answer = match bundle.target {
            Target::Copilot => json!({ "additionalContext": text }),
            _ => json!({ "hookSpecificOutput": specific }),
        };
        bundle.put(&path, File::json(answer));
        let command = format!("cat \"{PLUGIN_ROOT}/{}\"", bundle.place_of(&path));
        // A resumed session still holds them.
        let matcher = (event == "SessionStart").then(|| "startup|clear|compact".to_owned());
        Carried {
            event: event.to_owned(),
            matcher,
            handler: handler(bundle.policy, &command, None),
        }
    };
    ["SessionStart", "SubagentStart"].map(hook).into()
}

/// Claude's layout: under each event, groups of handlers that share a matcher.
pub(super) fn grouped(hooks: Vec<Carried>) -> Object {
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

pub(super) fn list_in<'a>(events: &'a mut Object, event: &str) -> &'a mut Vec<Value> {
    events.entry(event).or_insert(json!([])).as_array_mut().expect("each event holds a list")
}
