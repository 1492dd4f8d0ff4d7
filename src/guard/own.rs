//! An agent does not change the rules that it works under.

use std::path::{Path, PathBuf};

use super::Action;
use crate::{
    base::{fs, root, shell::Call},
    host::{Host, Tool},
    state::settings,
};

pub(super) fn change(tool: &Tool, action: &Action) -> Option<String> {
    let disables_hooks = match tool {
        Tool::Write { text, .. } => text.contains("disableAllHooks"),
        _ => tool.script().is_some_and(|it| it.contains("disableAllHooks")),
    };
    let mut places = Places::new();
    let is_ours = |path: &&Path| {
        places.lead_to(path)
            || disables_hooks && path.parent().is_some_and(|it| it.ends_with(".claude"))
    };
    // Another config folder would bring other settings and approvals.
    let moves_config = tool.script().is_some_and(|it| it.contains("XDG_CONFIG_HOME="));
    let is_about_us = |call: &&Call| reconfigures(call) || moves_config && call.is_piton(&[]);
    let what = match action.changes.iter().map(|(path, _)| path.as_path()).find(is_ours) {
        Some(file) => file.display().to_string(),
        None => format!("`{}`", action.calls.iter().find(is_about_us)?.line()),
    };
    Some(format!(
        "{what} changes Piton's own settings or approvals, which are the user's. Tell them what you \
         would change, and why."
    ))
}

/// Where Piton's settings and approvals are.
struct Places {
    config: Option<PathBuf>,
    state: PathBuf,
    folders: fs::Folders,
}

impl Places {
    fn new() -> Self {
        let folders = fs::Folders::default();
        Self { config: root::config_dir().ok(), state: root::state_dir(), folders }
    }

    /// By its name, or at the end of its links.
    fn lead_to(&mut self, path: &Path) -> bool {
        let real = if path.is_symlink() { fs::resolve(path).ok() } else { None };
        let real = real.unwrap_or_else(|| self.folders.place_of(path));
        self.have(path) || real.as_os_str() != path.as_os_str() && self.have(&real)
    }

    fn have(&self, path: &Path) -> bool {
        let is_projects =
            path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(settings::FILE))
                && fs::slashed(path.parent().unwrap_or(path)).to_lowercase().ends_with(root::PITON);
        let is_users = self.config.as_ref().is_some_and(|dir| path.starts_with(dir));
        is_projects || is_users && !path.ends_with("memory.md") || path.starts_with(&self.state)
    }
}

fn reconfigures(call: &Call) -> bool {
    let has = |wanted: &str| call.args().iter().any(|word| word.text.starts_with(wanted));
    let is_host = Host::ALL.iter().any(|host| host.name() == call.program());
    let sets = call.is_piton(&["config"]) && call.operands(&[]).len() > 2;
    (sets || call.is_piton(&["setup"]) || call.is_piton(&["uninstall"]))
        && !call.has(&["--dry-run", "--help"])
        || call.is_piton(&["trust"]) && call.has(&["--revoke"])
        || is_host && has("piton") && ["disable", "uninstall", "remove"].into_iter().any(has)
}
