//! The goal of having a plugin's rules exported into a project.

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
        export::{Export, FOLDER, context_files},
        rules::Rule,
    },
};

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
    let (export, mut edits) = (Export { id }, Vec::new());
    for file in context_files(&into)? {
        let (mut edit, rules) = (Edit::open(file.path.clone())?, rules_for(file.target));
        if !rules.is_empty() || edit.after.contains(&format!("piton:begin {id} ")) {
            let limit = build.project.config.host(file.target).limits.context_bytes;
            edit.put_block(id, &export.block(&rules, &file, limit)?)?;
            edits.push(edit);
        }
    }
    let file = |rule| {
        let (path, text) = export.rule_file(rule);
        (path, File::text(text))
    };
    let site = Site {
        tree: rules_for(Target::Cursor).into_iter().map(file).collect(),
        lock: RelPath::known(&format!("{FOLDER}/.{id}.lock")),
        scope: vec![RelPath::known(FOLDER)],
        exclusive: Vec::new(),
        dir: into,
    };
    Ok(Goal { gate: Gate::Exports, sites: vec![site], edits })
}
