//! `piton setup`: what a plugin cannot carry into a host.

use std::path::Path;

use serde_json::json;

use super::{
    change::{Addition, Changes, Edit},
    path,
};
use crate::{
    base::{Result, fs, json, shipped, toml_file, words::quote},
    host::Host,
};

/// Each only reads, with any arguments.
const READERS: [&str; 14] = [
    "status",
    "next",
    "brief",
    "search",
    "review",
    "agent-brief",
    "context",
    "align",
    "guide",
    "plan list",
    "task ready",
    "task check",
    "gate list",
    "queue list",
];
const SHIM: &str = include_str!("../../packaging/templates/shim.sh");
const SHIM_MARK: &str = "Written by `piton setup`";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusLine {
    KeepTheirs,
    Replace,
}

pub fn shim(changes: &mut Changes) -> Result<()> {
    let file = path::shim();
    let is_ours = fs::read_if_exists(&file)?
        .is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains(SHIM_MARK));
    if !is_ours || file.is_symlink() {
        changes.notes.push(format!("{} is not Piton's shim, and stays.", file.display()));
        return Ok(());
    }
    let on_path = std::env::var_os("PATH")
        .is_some_and(|all| std::env::split_paths(&all).any(|dir| Some(&*dir) == file.parent()));
    changes.notes.extend(
        (!on_path)
            .then(|| "To type `piton` in your own shell, add ~/.local/bin to PATH.".to_owned()),
    );
    let text = SHIM.replace("@POINTER@", &quote(&path::pointer().to_string_lossy()));
    changes.edit(&file, "a `piton` command that survives plugin updates", Edit::Script(text))
}

pub fn host(changes: &mut Changes, host: Host, status_line: StatusLine) -> Result<()> {
    let home = host.home();
    match host {
        Host::Claude => claude(changes, &home.join("settings.json"), status_line),
        Host::Codex => shipped::AGENTS.iter().try_for_each(|agent| {
            let document = shipped::parse(agent)?;
            let writes = document.string("tools").is_some_and(|tools| tools.contains("Edit"));
            let fields = json::compact(json!({
                "name": format!("piton-{}", agent.0),
                "description": document.description(),
                "sandbox_mode": (!writes).then_some("read-only"),
                "developer_instructions": document.body(),
            }));
            let text = toml_file::print(&fields.into());
            changes.edit(
                &home.join(format!("agents/piton-{}.toml", agent.0)),
                "an agent",
                Edit::Text(text),
            )
        }),
        Host::Gemini => {
            let file = home.join("settings.json");
            let names = &Changes::json(&file)?["context"]["fileName"];
            let additions = match names.as_str() {
                _ if names.is_array() => {
                    vec![Addition::append(&["context", "fileName"], "AGENTS.md")]
                }
                Some("AGENTS.md") => Vec::new(),
                own => vec![Addition::set(
                    &["context", "fileName"],
                    [own.unwrap_or("GEMINI.md"), "AGENTS.md"],
                )],
            };
            changes.edit(&file, "load a project's AGENTS.md too", Edit::Json(additions))
        }
        Host::Cursor | Host::Antigravity | Host::Qwen => Ok(()),
    }
}

fn claude(changes: &mut Changes, file: &Path, status_line: StatusLine) -> Result<()> {
    let ours = json!({
        "type": "command",
        "command": format!("{} statusline", quote(&path::shim().to_string_lossy())),
    });
    let allow =
        |command| Addition::append(&["permissions", "allow"], format!("Bash(piton {command}:*)"));
    let mut additions: Vec<_> = READERS.into_iter().map(allow).collect();
    let theirs = &Changes::json(file)?["statusLine"];
    let what = if theirs.is_null() || *theirs == ours || status_line == StatusLine::Replace {
        additions.push(Addition::set(&["statusLine"], ours));
        "the status line, and permission for Piton's read-only commands"
    } else {
        changes.notes.push(
            "Your own status line stays. For Piton's: piton setup --replace-statusline".into(),
        );
        "permission for Piton's read-only commands"
    };
    changes.edit(file, what, Edit::Json(additions))
}
