//! Keeps a session of OpenCode to reading.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Map, Value, json};

use super::settings::of_project;
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        git::Git,
    },
    host::{Invocation, in_read_only_session, settings},
};

/// Refused even if the hook fails. Only denials, since an `allow` would outrank the user's rules.
const REFUSED: [&str; 8] =
    ["bash", "edit", "task", "skill", "lsp", "webfetch", "websearch", "todowrite"];

/// Returns the settings that the session needs.
pub(super) fn limit(invocation: &Invocation, command: &mut Command) -> Result<Value> {
    let top = top_of(invocation.dir);
    refuse_plugins(&top, invocation.dir)?;
    command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    if Git::enclosing(invocation.dir).is_some() {
        command.env("GIT_DIR", empty_repository(invocation.scratch)?).env("GIT_WORK_TREE", &top);
    }
    let refused: Value = REFUSED.into_iter().map(|tool| (tool, "deny")).collect();
    // That switch leaves out the project's instructions too.
    let instructions = ["AGENTS.md", "CLAUDE.md"].map(|name| invocation.dir.join(name));
    Ok(json!({
        "permission": refused,
        "agent": { "build": { "permission": refused } },
        "instructions": Vec::from_iter(instructions.iter().find(|file| file.is_file())),
        // A language server builds the project.
        "lsp": false,
        "snapshot": false,
    }))
}

/// How far up OpenCode looks for settings, and where the paths in its rules start.
fn top_of(dir: &Path) -> PathBuf {
    let outermost = || dir.ancestors().last().unwrap_or(dir).to_owned();
    Git::enclosing(dir).map_or_else(outermost, |git| git.root)
}

/// OpenCode runs a project's plugins even when it is told to leave out that project's settings.
fn refuse_plugins(top: &Path, dir: &Path) -> Result<()> {
    let users = env::home_dir().unwrap_or_default().join(".opencode");
    for file in of_project(top, dir).iter().filter(|file| file.parent() != Some(&users)) {
        let settings = settings::read(file)?;
        let lists = |key: &str| settings[key].as_array().is_some_and(|list| !list.is_empty());
        let listed = ["plugin", "plugins"].into_iter().any(lists).then(|| file.clone());
        let folders = ["plugin", "plugins"].map(|name| file.with_file_name(name));
        let is_loaded = |folder: &PathBuf| {
            folder.parent().is_some_and(|it| it.ends_with(".opencode"))
                && fs::names_in(folder).is_ok_and(|names| !names.is_empty())
        };
        if let Some(place) = listed.or_else(|| folders.into_iter().find(is_loaded)) {
            return Err(Error::refused(format!(
                "opencode was not started, as it would run the project's plugins in {}",
                fs::shown(&place)
            ))
            .help("choose another engine with --tool"));
        }
    }
    Ok(())
}

/// At its start OpenCode writes an id into `.git`, unless the repository has no commit or remote.
/// `engine.mjs` then leads git back to the real one.
fn empty_repository(scratch: &Path) -> Result<PathBuf> {
    let dir = scratch.join("empty.git");
    for file in ["HEAD", "objects/.keep", "refs/.keep"] {
        fs::write(&dir.join(file), b"ref: refs/heads/main\n", Mode::Plain)?;
    }
    Ok(dir)
}

/// What the project's settings forbid, or would ask about, stays forbidden without them.
pub(super) fn objection(payload: &Value) -> Option<String> {
    if !in_read_only_session() {
        return None;
    }
    let tool = payload["tool_name"].as_str()?;
    let input = &payload["tool_input"];
    let cwd = Path::new(payload["cwd"].as_str()?);
    let top = top_of(cwd);
    let subject = if tool == "read" {
        let file = fs::tidy(&cwd.join(input["filePath"].as_str()?));
        file.strip_prefix(&top).unwrap_or(&file).to_string_lossy().replace('\\', "/")
    } else {
        input["pattern"].as_str()?.to_owned()
    };
    let all: Vec<_> = of_project(&top, cwd).iter().map(|file| settings::json(file)).collect();
    let tables = ["/permission", "/agent/build/permission"]
        .into_iter()
        .flat_map(|pointer| all.iter().filter_map(move |it| it.pointer(pointer)));
    let of_tool = tables.flat_map(rules).filter(|(name, _)| fits(name, tool));
    let (_, action) = of_tool.flat_map(|(_, it)| rules(&it)).rfind(|(it, _)| fits(it, &subject))?;
    (action != "allow")
        .then(|| format!("Piton: the project's settings do not allow {tool} for {subject}."))
}

/// In their order. A word stands for a table with that word under `*`.
fn rules(table: &Value) -> Map<String, Value> {
    table.as_object().cloned().unwrap_or_else(|| Map::from_iter([("*".into(), table.clone())]))
}

/// Its `*` crosses folders.
fn fits(pattern: &str, text: &str) -> bool {
    let source = regex_lite::escape(pattern).replace(r"\*", ".*").replace(r"\?", ".");
    regex_lite::Regex::new(&format!("(?s)^{source}$")).is_ok_and(|it| it.is_match(text))
}
