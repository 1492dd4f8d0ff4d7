//! The project that a command was started in.

use std::path::Path;

use crate::{
    base::{Result, root::Root},
    cli::output::warn,
    state::{Workspace, caller::Caller, settings::Settings},
};

pub(super) fn root() -> Result<Root> {
    Root::find(Path::new("."))
}

pub(super) fn workspace() -> Result<Workspace> {
    let root = root()?;
    let settings = Settings::load(&root);
    workspace_with(root, settings)
}

pub(super) fn workspace_with(root: Root, settings: Settings) -> Result<Workspace> {
    let settings = settings.sound()?;
    settings.faults.iter().for_each(warn);
    Ok(Workspace { root, config: settings.config, caller: Caller::detect() })
}
