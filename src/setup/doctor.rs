//! Whether Piton is installed and at work. Each check is one line, with its remedy.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use serde::Serialize;
use serde_json::{Value, json};

use super::{git_hooks::Hook, path};
use crate::{
    base::{git::Git, process},
    host::{self, Host, Profile},
    state::{Workspace, session::Session},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Health {
    Fine,
    Note,
    Fault,
}

#[derive(Debug, Serialize)]
pub(crate) struct Check {
    pub name: &'static str,
    pub health: Health,
    pub text: String,
}

pub(crate) fn check(name: &'static str, health: Health, text: impl Into<String>) -> Check {
    Check { name, health, text: text.into() }
}

pub(crate) fn examine(space: &Workspace) -> Vec<Check> {
    let program = std::env::current_exe().unwrap_or_default();
    let mut checks =
        vec![check("piton", Health::Fine, format!("{VERSION} at {}", program.display()))];
    checks.push(match (Git { root: space.root.dir().to_owned() }).run(&["--version"]) {
        Ok(version) => check("git", Health::Fine, version.trim()),
        Err(_) => check("git", Health::Fault, "not found; install it"),
    });
    checks.push(if path::shim().exists() || process::which("piton").is_some() {
        check("command", Health::Fine, "`piton` is installed for your shell")
    } else {
        check("command", Health::Note, "`piton` is not installed for your shell: piton setup")
    });
    checks.extend(Host::ALL.iter().filter_map(|&host| plugin(host)));
    let faults = Host::ALL.iter().flat_map(|host| host.client().faults());
    checks.extend(faults.map(|fault| check("plugin", Health::Fault, fault)));
    checks.extend(hooks(space));
    checks.extend(Hook::ALL.into_iter().filter_map(|hook| git_hook(hook, space)));
    checks.push(self_test());
    checks
}

fn git_hook(hook: Hook, space: &Workspace) -> Option<Check> {
    Some(if hook.is_current(&space.root)? {
        check("git hook", Health::Fine, hook.name())
    } else {
        let text = format!("{} is out of date: piton init {}", hook.name(), hook.flag());
        check("git hook", Health::Fault, text)
    })
}

fn plugin(host: Host) -> Option<Check> {
    let version = host.client().installed_version()?;
    let title = host.profile().title;
    Some(if version == VERSION {
        check("plugin", Health::Fine, format!("{version} in {title}"))
    } else {
        let remedy = "update the older, then start a session";
        check(
            "plugin",
            Health::Fault,
            format!("{title} has {version}, and this is {VERSION}; {remedy}"),
        )
    })
}

fn hooks(space: &Workspace) -> Vec<Check> {
    if let Some(session) = space.caller.session() {
        let remedy = host::session_around().map_or(Host::USUAL, |it| it.0).profile().remedy;
        return vec![if Session::open(session).is_known() {
            check("hooks", Health::Fine, "they fire in this session")
        } else {
            check("hooks", Health::Fault, format!("none has fired in this session; {remedy}"))
        }];
    }
    let last = |host: Host| {
        let name = host.name();
        let fired = path::last_start(host);
        if host.client().last_session() > fired {
            let Profile { title, remedy, .. } = host.profile();
            let text = format!("none fired in the last {title} session. {remedy}");
            return Some(check("hooks", Health::Fault, text));
        }
        let minutes = fired?.elapsed().unwrap_or_default().as_secs() / 60;
        let age =
            if minutes < 120 { format!("{minutes} min") } else { format!("{} h", minutes / 60) };
        Some(check("hooks", Health::Fine, format!("last fired in {name}, {age} ago")))
    };
    let checks: Vec<_> = Host::ALL.iter().copied().filter_map(last).collect();
    if checks.is_empty() {
        vec![check(
            "hooks",
            Health::Fault,
            "none has ever fired; install the plugin, and start a session",
        )]
    } else {
        checks
    }
}

/// Hands payloads to the real hook, in a scratch folder. No command in them is run.
fn self_test() -> Check {
    const CASES: [(&str, Option<&str>); 5] = [
        ("cat .env", Some("deny")),
        ("rm -rf ~", Some("ask")),
        ("git push --force origin main", Some("ask")),
        ("piton approve", Some("deny")),
        ("ls", None),
    ];
    let ruling = |command: &str| {
        let scratch = tempfile::tempdir().ok()?;
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "cwd": scratch.path(),
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        // The launcher is a script, which Windows does not start.
        let program =
            if cfg!(windows) { std::env::current_exe().ok() } else { path::program().ok() };
        let mut hook = Command::new(program?);
        hook.args(["hook", "claude"])
            .env("XDG_STATE_HOME", scratch.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut child = hook.spawn().ok()?;
        child.stdin.take()?.write_all(payload.to_string().as_bytes()).ok()?;
        let answer: Value = serde_json::from_slice(&child.wait_with_output().ok()?.stdout).ok()?;
        answer["hookSpecificOutput"]["permissionDecision"].as_str().map(str::to_owned)
    };
    let wrong: Vec<_> = CASES
        .iter()
        .filter(|(command, wanted)| ruling(command).as_deref() != *wanted)
        .map(|it| format!("`{}`", it.0))
        .collect();
    if wrong.is_empty() {
        check(
            "guards",
            Health::Fine,
            format!("{} of {0} trial commands got the right answer", CASES.len()),
        )
    } else {
        check(
            "guards",
            Health::Fault,
            format!("the wrong answer to {}; look at `guard` in: piton config", wrong.join(", ")),
        )
    }
}
