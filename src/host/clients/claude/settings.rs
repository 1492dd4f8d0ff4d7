//! Claude Code's own files: the servers that it has approved, and what Piton adds to its settings.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{Claude, PROFILE};
use crate::{
    base::{RelPath, Result, file_edit::Edit, fs, git::Git, json_edit::Addition, words::quote},
    host::{
        Client, Setup, SetupEdit, SetupEdits, StatusLine, path_in,
        settings::{self, entries, json, lists},
    },
};

pub(crate) const SHARED: &str = ".claude/settings.json";
pub(crate) const LOCAL: &str = ".claude/settings.local.json";

/// Each only reads, with any arguments.
pub(crate) const READERS: [&str; 14] = [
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

pub(crate) fn setup(asked: &Setup) -> SetupEdits {
    let file = Claude.home().join("settings.json");
    let mut edits = SetupEdits::default();
    let ours = json!({
        "type": "command",
        "command": format!("{} statusline", quote(&asked.shim.to_string_lossy())),
    });
    let allow =
        |command| Addition::append(&["permissions", "allow"], format!("Bash(piton {command}:*)"));
    let mut additions: Vec<_> = READERS.into_iter().map(allow).collect();
    let theirs = &json(&file)["statusLine"];
    let what = if theirs.is_null() || *theirs == ours || asked.status_line == StatusLine::Replace {
        additions.push(Addition::set(&["statusLine"], ours));
        "the status line, and permission for Piton's read-only commands"
    } else {
        edits.notes.push(
            "Your own status line stays. For Piton's: piton setup --replace-statusline".into(),
        );
        "permission for Piton's read-only commands"
    };
    edits.add(file, what, Edit::Json(additions));
    edits
}

/// The marketplace that the user got Piton from. Null if there is none.
pub(crate) fn marketplace_source() -> Result<Value> {
    let known = settings::read(&Claude.home().join("plugins/known_marketplaces.json"))?;
    Ok(known["piton"]["source"].clone())
}

/// Offers Piton from the marketplace `source` to whoever opens the project.
pub(crate) fn team_offer(project: &Path, source: Value) -> Result<SetupEdit> {
    Ok(SetupEdit {
        file: fs::confine(project, &RelPath::known(SHARED))?,
        what: "offer teammates the plugin",
        edit: Edit::Json(vec![
            Addition::set(&["extraKnownMarketplaces", "piton", "source"], source),
            Addition::set(&["enabledPlugins", "piton@piton"], true),
        ]),
    })
}

pub(crate) fn installed_version() -> Option<String> {
    let installed = json(&Claude.home().join("plugins/installed_plugins.json"));
    installed["plugins"]["piton@piton"][0]["version"].as_str().map(str::to_owned)
}

/// It lies beside the usual folder, and inside any other.
pub(crate) fn server_file() -> PathBuf {
    let moved = PROFILE.home_variable.and_then(path_in);
    moved.map_or_else(|| Claude.home().with_extension("json"), |home| home.join(".claude.json"))
}

pub(crate) fn servers(file: &Path, project: &Path, cwd: &Path) -> Map<String, Value> {
    let user = json(file);
    let own = &user["projects"][&*project.to_string_lossy()];
    let here = &user["projects"][&*cwd.to_string_lossy()];
    let approvals = approvals(project, own);
    let is_approved = |name: &str| {
        let is_on = |it: &Value| {
            it["enableAllProjectMcpServers"] == true || lists(&it["enabledMcpjsonServers"], name)
        };
        approvals.iter().any(is_on)
            && !approvals.iter().any(|it| lists(&it["disabledMcpjsonServers"], name))
    };
    let mut all = entries(&user["mcpServers"]);
    let shared = entries(&json(&project.join(".mcp.json"))["mcpServers"]);
    all.retain(|name, _| !shared.contains_key(name));
    all.extend(shared.into_iter().filter(|(name, _)| is_approved(name)));
    for settings in [own, here] {
        all.extend(entries(&settings["mcpServers"]));
    }
    all.retain(|name, _| ![own, here].iter().any(|it| lists(&it["disabledMcpServers"], name)));
    all
}

/// Where Claude notes which of a project's servers may run. A repository cannot approve its
/// own.
fn approvals(project: &Path, own: &Value) -> Vec<Value> {
    let is_committed = || {
        Git::within(project)
            .is_some_and(|git| git.run(&["ls-files", "--", LOCAL]).is_ok_and(|it| !it.is_empty()))
    };
    let local = (own["hasTrustDialogAccepted"] == true && !is_committed())
        .then(|| json(&project.join(LOCAL)));
    [own.clone(), json(&Claude.home().join("settings.json"))].into_iter().chain(local).collect()
}
