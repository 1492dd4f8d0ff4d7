//! Gemini CLI's own files: its servers, and what Piton adds to its settings.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Gemini;
use crate::{
    base::{RelPath, Result, file_edit::Edit, fs, json_edit::Addition},
    host::{
        Client, Setup, SetupEdits,
        servers::project_files,
        settings::{entries, json, lists},
    },
};

const SECRET_FILES: &str = "\
# Added by Piton
.env
.env.*
*.env
!*.example
!*.sample
!*.template
*.key
*.p12
id_rsa
id_ed25519
";

pub(super) fn file() -> PathBuf {
    Gemini.home().join("settings.json")
}

pub(super) fn setup(asked: &Setup) -> Result<SetupEdits> {
    const KEY: &[&str] = &["context", "fileName"];
    let names = &json(&file())["context"]["fileName"];
    let additions = match names.as_str() {
        _ if names.is_array() => vec![Addition::append(KEY, "AGENTS.md")],
        Some("AGENTS.md") => Vec::new(),
        own => vec![Addition::set(KEY, [own.unwrap_or("GEMINI.md"), "AGENTS.md"])],
    };
    let mut edits = SetupEdits::default();
    edits.add(file(), "load a project's AGENTS.md too", Edit::Json(additions));
    // It attaches files in ways that no hook sees.
    if asked.project.join(".git").exists() {
        edits.add(
            fs::confine(asked.project, &RelPath::known(".geminiignore"))?,
            "keep secret files from Gemini",
            Edit::Lines { text: SECRET_FILES.into(), anchor: None },
        );
    }
    Ok(edits)
}

/// A name that a project has is left out, since its entry may outrank the user's.
/// `gemini mcp disable` writes to a file of its own.
pub(super) fn servers(file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
    let allows = |settings: &Value, name: &str| {
        let allowed = &settings["mcp"]["allowed"];
        let excluded = &settings["mcp"]["excluded"];
        !lists(excluded, name) && (allowed.is_null() || lists(allowed, name))
    };
    let user = json(file);
    let switches = json(&file.with_file_name("mcp-server-enablement.json"));
    let mut all = entries(&user["mcpServers"]);
    all.retain(|name, _| {
        allows(&user, name) && switches[name.trim().to_lowercase()]["enabled"] != false
    });
    for own in
        project_files(project, cwd, ".gemini/settings.json").into_iter().filter(|it| it != file)
    {
        let own = json(&own);
        all.retain(|name, _| allows(&own, name) && own["mcpServers"][name].is_null());
    }
    all
}
