//! A plugin's rules, written into a project for hosts that do not have the plugin.

use std::path::Path;

use super::{
    Build,
    gates::{Edit, Gate, Goal},
    site::Site,
    tree::File,
};
use crate::{
    base::{Error, RelPath, Result, fs},
    host::Target,
    knowledge::{
        context_file::{self, Shelf},
        rules::Rule,
    },
};

/// Cursor loads these itself, and the two context files point into it.
const RULES: &str = ".cursor/rules";

pub fn goal(build: &Build, into: &Path) -> Result<Goal> {
    let into = fs::resolve(into)?;
    if !into.is_dir() {
        return Err(Error::unusable(format!("{} is not a folder", into.display()))
            .help("give `--into` the root of an existing project"));
    }
    let id = &build.plugin().manifest.id;
    let rules_for = |target| -> Vec<&Rule> {
        build.plugin_for(target).rules().filter(|it| it.reaches(target)).collect()
    };
    let file_name = |rule: &Rule| format!("{id}-{}.mdc", rule.name);
    let shelf = Shelf { folder: RULES, file_name: &file_name };

    let [agents, gemini] =
        ["AGENTS.md", "GEMINI.md"].map(|file| fs::confine(&into, &RelPath::known(file)));
    let (agents, gemini) = (agents?, gemini?);
    let mut files = vec![(Target::AgentsMd, agents.clone()), (Target::Gemini, gemini.clone())];
    // One is often a link to the other.
    files.dedup_by_key(|(_, path)| path.clone());
    let mut edits = Vec::new();
    for (target, path) in files {
        let mut edit = Edit::open(path)?;
        let rules = rules_for(target);
        if rules.is_empty() && !edit.after.contains(&format!("piton:begin {id} ")) {
            continue;
        }
        edit.put_block(id, "")?;
        // Measured with LF, so that a CRLF checkout gets the same text.
        let theirs = edit.after.replace("\r\n", "\n").len();
        let limit = build.project.config.host(target).limits.context_bytes;
        let room = limit.map(|limit| limit.saturating_sub(theirs));
        let (text, _) = context_file::text(&rules, &shelf, &fs::shown(&edit.path), room)?;
        edit.put_block(
            id,
            &if edit.path == gemini { context_file::without_imports(&text) } else { text },
        )?;
        edits.push(edit);
    }

    let file = |rule: &Rule| {
        (
            RelPath::known(&format!("{RULES}/{}", file_name(rule))),
            File::text(context_file::cursor_rule(rule)),
        )
    };
    let site = Site {
        tree: rules_for(Target::Cursor).into_iter().map(file).collect(),
        lock: RelPath::known(&format!("{RULES}/.{id}.lock")),
        scope: vec![RelPath::known(RULES)],
        exclusive: Vec::new(),
        dir: into,
    };
    Ok(Goal { gate: Gate::Exports, sites: vec![site], edits })
}
