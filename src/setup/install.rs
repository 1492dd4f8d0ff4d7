//! `piton setup`: what a plugin cannot carry into a host.

use std::path::Path;

use super::{
    change::{Changes, Edit},
    path,
};
use crate::{
    base::{Result, fs, words::quote},
    host::{Host, Setup, StatusLine},
};

const SHIM: &str = include_str!("../../packaging/templates/shim.sh");
const SHIM_MARK: &str = "Written by `piton setup`";

pub(crate) fn shim(changes: &mut Changes) -> Result<()> {
    let file = path::shim();
    let is_ours = fs::read_if_exists(&file)?
        .is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains(SHIM_MARK));
    if !is_ours || file.is_symlink() {
        changes.notes.push(format!("{} is not Piton's shim, and stays.", file.display()));
        return Ok(());
    }
    let on_path = std::env::var_os("PATH")
        .is_some_and(|all| std::env::split_paths(&all).any(|dir| Some(&*dir) == file.parent()));
    if !on_path {
        changes.notes.push("To type `piton` in your own shell, add ~/.local/bin to PATH.".into());
    }
    let text = SHIM.replace("@POINTER@", &quote(&path::pointer().to_string_lossy()));
    changes.edit(&file, "a `piton` command that survives plugin updates", Edit::Script(text))
}

pub(crate) fn host(
    changes: &mut Changes,
    host: Host,
    project: &Path,
    status_line: StatusLine,
) -> Result<()> {
    let edits = host.client().setup(&Setup { shim: &path::shim(), project, status_line })?;
    changes.notes.extend(edits.notes);
    edits.list.into_iter().try_for_each(|it| changes.edit(&it.file, it.what, it.edit))
}
