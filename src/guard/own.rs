//! An agent does not change the rules that it works under.

use std::path::Path;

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
    let is_ours = |path: &&Path| {
        is_setting(path)
            || disables_hooks && path.parent().is_some_and(|it| it.ends_with(".claude"))
    };
    let file = action
        .changes
        .iter()
        .map(|(path, _)| path.as_path())
        .find(is_ours)
        .map(|path| path.display().to_string());
    // Another config folder would bring other settings and approvals.
    let moves_config = tool.script().is_some_and(|it| it.contains("XDG_CONFIG_HOME="));
    let what = file.or_else(|| {
        action
            .calls
            .iter()
            .find(|call| reconfigures(call) || moves_config && call.is_piton(&[]))
            .map(|call| format!("`{}`", call.line()))
    })?;
    Some(format!(
        "{what} changes Piton's own settings or approvals, which are the user's. Tell them what you \
         would change, and why."
    ))
}

fn is_setting(path: &Path) -> bool {
    let is_within = |path: &Path| {
        fs::slashed(path).to_lowercase().ends_with(&format!("{}/{}", root::PITON, settings::FILE))
            || root::config_dir()
                .is_ok_and(|dir| path.starts_with(dir) && !path.ends_with("memory.md"))
            || path.starts_with(root::state_dir())
    };
    is_within(path) || fs::resolve(path).is_ok_and(|real| is_within(&real))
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
