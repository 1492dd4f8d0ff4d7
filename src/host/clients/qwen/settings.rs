//! Qwen Code's own files: its copy of the plugin, and the agents that it converts wrongly.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Qwen;
use crate::{
    base::{Result, file_edit::Edit, frontmatter, fs, json::compact, shipped},
    host::{Client, SetupEdits, settings},
};

/// Claude's tools, each with Qwen's.
const TOOLS: [(&str, &str); 8] = [
    ("Read", "read_file"),
    ("Grep", "grep_search"),
    ("Glob", "glob"),
    ("Bash", "run_shell_command"),
    ("Write", "write_file"),
    ("Edit", "edit"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "web_search"),
];

/// Its copies of the plugin's agents ask the provider for `sonnet`, and drop what a hook tells them
/// at their start. A user's agent of the same name takes the place of a plugin's.
pub(super) fn setup() -> Result<SetupEdits> {
    let mut edits = SetupEdits::default();
    let folder = Qwen.home().join("agents");
    for agent in shipped::AGENTS {
        let name = agent.0;
        let document = shipped::parse(agent)?;
        let theirs = folder.join(format!("{name}.md"));
        if theirs.exists() {
            edits.notes.push(format!("{} is your own agent, and stays.", fs::shown(&theirs)));
            continue;
        }
        let allowed = document.list("tools", |c| c == ',').unwrap_or_default();
        let tools = TOOLS.iter().filter(|(claude, _)| allowed.iter().any(|it| it == claude));
        let fields = json!({
            "name": name,
            "description": document.description(),
            "tools": tools.map(|(_, own)| *own).collect::<Value>(),
        });
        let body = format!("{}\n\n${{hook_context}}\n", document.body().trim());
        let text = frontmatter::compose(&compact(fields), &body);
        edits.add(folder.join(format!("piton-{name}.md")), "an agent", Edit::Text(text));
    }
    Ok(edits)
}

pub(super) fn installed_version() -> Option<String> {
    Some(settings::json(&plugin().join("qwen-extension.json"))["version"].as_str()?.to_owned())
}

/// What keeps the installed plugin from working, each with its remedy.
pub(super) fn faults() -> Vec<String> {
    let plugin = plugin();
    let mut faults = Vec::new();
    if !plugin.is_dir() {
        return faults;
    }
    if plugin.to_string_lossy().contains(' ') {
        faults.push(format!(
            "Qwen Code runs no hook from {}, as it does not quote the path; set QWEN_HOME to a \
             folder with no space in its path, and install the plugin there",
            plugin.display()
        ));
    }
    let folder = Qwen.home().join("agents");
    let has = |name| ["", "piton-"].iter().any(|it| folder.join(format!("{it}{name}.md")).exists());
    if !shipped::AGENTS.iter().all(|agent| has(agent.0)) {
        faults.push(
            "Piton's agents ask Qwen Code for Claude's models: piton setup --host qwen".into(),
        );
    }
    faults
}

fn plugin() -> PathBuf {
    Qwen.home().join("extensions/piton")
}
