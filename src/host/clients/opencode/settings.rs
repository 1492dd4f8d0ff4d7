//! OpenCode's own files: its servers and plugins, and what Piton adds to its settings.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{Opencode, xdg};
use crate::{
    base::{file_edit::Edit, json_edit::Addition},
    host::{
        Client, SetupEdits,
        clients::claude::settings::READERS,
        servers::project_files,
        settings::{entries, json, list},
    },
};

/// Of two, the later one wins.
const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

fn own_files() -> [PathBuf; 2] {
    NAMES.map(|name| Opencode.home().join(name))
}

pub(super) fn file() -> PathBuf {
    let [plain, commented] = own_files();
    if commented.exists() { commented } else { plain }
}

/// Where a project may have settings for an OpenCode that starts in `cwd`. The weakest is first.
pub(super) fn of_project(top: &Path, cwd: &Path) -> Vec<PathBuf> {
    let folders = ["", ".opencode"].map(|name| project_files(top, cwd, name).into_iter().rev());
    folders.into_iter().flatten().flat_map(|dir| NAMES.map(|name| dir.join(name))).collect()
}

/// As it comes OpenCode runs every command, so only someone whom it asks needs anything.
pub(super) fn setup() -> SetupEdits {
    let mut edits = SetupEdits::default();
    let permissions = own_files().map(|file| (json(&file)["permission"].take(), file));
    let Some((own, file)) = permissions.into_iter().rfind(|(own, _)| !own.is_null()) else {
        return edits;
    };
    let for_any_command = [&own["bash"]["*"], &own["bash"], &own["*"], &own];
    if for_any_command.into_iter().find_map(Value::as_str) != Some("ask") {
        return edits;
    }
    // A word stands for a table with that word under `*`.
    let mut additions = Vec::new();
    for (key, rule) in [(&["permission"][..], &own), (&["permission", "bash"], &own["bash"])] {
        if rule.is_string() {
            additions.push(Addition::set(key, json!({ "*": rule })));
        }
    }
    for pattern in READERS.map(|command| format!("piton {command} *")) {
        if own["bash"][&pattern].is_null() {
            additions.push(Addition::set(&["permission", "bash", &pattern], "allow"));
        }
    }
    edits.add(file, "permission for Piton's read-only commands", Edit::Json(additions));
    edits
}

/// A name that a project has is left out, since its entry outranks the user's.
pub(super) fn servers(file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
    let mut all = entries(&json(file)["mcp"]);
    for own in of_project(project, cwd).iter().map(|file| json(file)) {
        all.retain(|name, _| own["mcp"][name].is_null());
    }
    for server in all.values_mut() {
        *server = json!({
            "command": server["command"][0],
            "env": server["environment"],
            "cwd": server["cwd"],
            "url": server["url"],
            "enabled": server["enabled"],
        });
    }
    all
}

/// A plugin is listed by its folder, or by an address whose package OpenCode keeps.
pub(super) fn installed_version() -> Option<String> {
    let kept = xdg("XDG_CACHE_HOME", ".cache").join("packages");
    let version = |plugin: &str| {
        let folder = if plugin.starts_with("piton@") {
            kept.join(plugin).join("node_modules/piton")
        } else {
            Opencode.home().join(plugin.trim_start_matches("file://"))
        };
        let package = json(&folder.join("package.json"));
        if package["name"] != "piton" {
            return None;
        }
        package["version"].as_str().map(str::to_owned)
    };
    let all = own_files().map(|file| json(&file));
    all.iter().flat_map(|settings| list(settings, "/plugin")).rev().find_map(version)
}
