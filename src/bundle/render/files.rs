//! The rest of a plugin: scripts, data and whatever else its components may reach for.

use std::collections::BTreeSet;

use super::{bundle::Bundle, dialect::Dialect};
use crate::{
    base::RelPath,
    bundle::load::{Plugin, component::markdown_stem},
    host::{
        Target,
        capability::{Feature, Support},
    },
};

/// What only Claude loads, as files or folders and as manifest keys.
const CLAUDE_ONLY_PATHS: [&str; 6] =
    [".lsp.json", "settings.json", "output-styles", "monitors", "workflows", "themes"];
const CLAUDE_ONLY_KEYS: [&str; 8] = [
    "lspServers",
    "outputStyles",
    "userConfig",
    "channels",
    "dependencies",
    "monitors",
    "workflows",
    "settings",
];

/// Copies each file that no component has claimed to the path that it has in the source, so that
/// links to it hold. A program can compute a path, so being named is not a condition.
pub(super) fn carry(bundle: &mut Bundle, dialect: &dyn Dialect) {
    let plugin = bundle.plugin;
    let target = bundle.target;
    let is_claude = target == Target::Claude;
    if !is_claude {
        report_claude_only(bundle);
    }
    if bundle.is_in_place() {
        return;
    }
    let skill_folders: BTreeSet<_> =
        plugin.skills.iter().map(|skill| skill.path.parent()).collect();
    // Elsewhere the skills point to it, even if no hook does.
    let unused_launcher =
        if target == Target::AgentsMd { bundle.config.launcher_path() } else { None };
    let hook_files = hook_files(bundle);
    for (path, file) in
        plugin.source.files.iter().filter(|(path, _)| !plugin.parsed.contains(*path))
    {
        let is_settled = path.folders().any(|folder| skill_folders.contains(folder))
            || path.is_within(".claude-plugin")
            || dialect.rewritten().contains(&&**path)
            || hook_files.contains(path)
            || unused_launcher.as_ref() == Some(path);
        if is_settled && !is_claude {
            continue;
        }
        if dialect.reserved().iter().any(|place| takes(place, path)) {
            bundle.gap(path, "files left out: the host would load them as its own");
        } else {
            bundle.put(path, file.clone());
        }
    }
}

/// `place` is a path, or a folder and an ending such as `agents/*.md`.
fn takes(place: &str, path: &RelPath) -> bool {
    match place.split_once("/*") {
        Some((folder, ".md")) => path.is_within(folder) && markdown_stem(path).is_some(),
        Some((folder, ending)) => path.is_within(folder) && path.ends_with(ending),
        None => path.eq_ignore_ascii_case(place),
    }
}

/// The scripts of hooks that this host does not get, unless something else uses them too.
fn hook_files(bundle: &Bundle) -> BTreeSet<RelPath> {
    let plugin = bundle.plugin;
    if bundle.target.support(Feature::ClaudeHooks) != Support::No {
        return BTreeSet::new();
    }
    let named = plugin.hooks.all.iter().flat_map(|hook| hook.files());
    let beside = plugin.source.inside(&RelPath::known("hooks")).map(|(path, _)| path.clone());
    let mut files: BTreeSet<_> =
        named.filter_map(|(_, path)| RelPath::new(&path)).chain(beside).collect();
    files.retain(|path| {
        !plugin.parsed.contains(path) && Some(path) != bundle.config.launcher_path().as_ref()
    });
    // They may import each other, so they stay or go together.
    if files.iter().any(|path| is_mentioned(plugin, path)) { BTreeSet::new() } else { files }
}

fn is_mentioned(plugin: &Plugin, path: &str) -> bool {
    plugin.components().any(|component| component.document.body().contains(path))
        || plugin.servers.all.iter().any(|server| server.config.to_string().contains(path))
}

fn report_claude_only(bundle: &mut Bundle) {
    const WHAT: &str = "left out: only Claude has this";
    let plugin = bundle.plugin;
    let paths =
        CLAUDE_ONLY_PATHS.into_iter().filter(|path| plugin.source.has(&RelPath::known(path)));
    let keys = CLAUDE_ONLY_KEYS.into_iter().filter(|key| !plugin.manifest.get(key).is_null());
    let modules = plugin.hooks.beside.contains_key("modules").then_some("hook modules");
    for item in paths.chain(keys).chain(modules).chain(plugin.manifest.mcp_packages()) {
        bundle.gap(item, WHAT);
    }
    if plugin.source.has(&RelPath::known("bin")) && bundle.target != Target::Opencode {
        bundle.gap("bin", "carried, but not put on PATH");
    }
    if let Some(icon) = plugin.icon()
        && bundle.target.support(Feature::Icon) == Support::No
    {
        bundle.gap(&icon, "icon left out: the host shows none");
    }
}
