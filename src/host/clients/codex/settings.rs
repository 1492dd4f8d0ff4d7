//! Codex's own files: its servers and sessions, and the agents that a plugin cannot bring.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::{Map, Value, json};

use super::Codex;
use crate::{
    base::{Result, file_edit::Edit, fs, json::compact, shipped, toml_file},
    host::{
        Client, SetupEdits,
        servers::project_files,
        settings::{entries, toml},
    },
};

pub(super) fn setup() -> Result<SetupEdits> {
    let mut edits = SetupEdits::default();
    for agent in shipped::AGENTS {
        let document = shipped::parse(agent)?;
        let writes = document.string("tools").is_some_and(|tools| tools.contains("Edit"));
        let fields = compact(json!({
            "name": format!("piton-{}", agent.0),
            "description": document.description(),
            "sandbox_mode": (!writes).then_some("read-only"),
            "developer_instructions": document.body(),
        }));
        let file = Codex.home().join(format!("agents/piton-{}.toml", agent.0));
        edits.add(file, "an agent", Edit::Text(toml_file::print(&fields.into())));
    }
    Ok(edits)
}

pub(super) fn file() -> PathBuf {
    Codex.home().join("config.toml")
}

pub(super) fn last_session() -> Option<SystemTime> {
    let has_plugin = std::fs::read_to_string(file()).is_ok_and(|it| it.contains("piton@"));
    if has_plugin { newest_under(&Codex.home().join("sessions")) } else { None }
}

/// When the last file was made, in a tree whose names sort by date.
fn newest_under(dir: &Path) -> Option<SystemTime> {
    let last: PathBuf = dir.join(fs::names_in(dir).ok()?.pop()?);
    if last.is_dir() { newest_under(&last) } else { last.metadata().ok()?.created().ok() }
}

/// A project's own entry may outrank the user's, so a name that it has is left out.
pub(super) fn servers(file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
    let mut all = entries(&toml(file)["mcp_servers"]);
    for own in project_files(project, cwd, ".codex/config.toml").into_iter().filter(|it| it != file)
    {
        let own = entries(&toml(&own)["mcp_servers"]);
        all.retain(|name, _| !own.contains_key(name));
    }
    all
}
