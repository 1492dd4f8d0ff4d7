//! The packages that a Python project offers, and those that it needs.

use super::PROJECT;
use crate::{
    base::toml_file,
    ecosystem::{Folder, files},
};

/// As the statements that import them begin.
pub(super) fn own(folder: &Folder) -> Vec<String> {
    let project = folder.toml(PROJECT);
    let name = [&project["project"], &project["tool"]["poetry"]].map(|it| it["name"].as_str());
    let modules = ["", "src"].into_iter().filter_map(|dir| folder.dir.join(dir)).flat_map(|dir| {
        let inside = Folder::new(folder.root, &dir);
        let is_module =
            |name: &String| !files::is_test(name) && inside.has(&format!("{name}/__init__.py"));
        inside.names().into_iter().filter(is_module).collect::<Vec<_>>()
    });
    let names = name.into_iter().flatten().map(|name| name.replace('-', "_"));
    names
        .chain(modules)
        .flat_map(|name| [format!("import {name}"), format!("from {name}")])
        .collect()
}

pub(super) fn needed(manifest: &str) -> Vec<String> {
    let project = toml_file::loosely(manifest);
    let listed = project["project"]["dependencies"].as_array().into_iter().flatten();
    let names = listed.filter_map(|it| it.as_str()?.split(['=', '>', '<', '[', ' ', '~']).next());
    let poetry = project["tool"]["poetry"]["dependencies"].as_object().into_iter().flatten();
    names.chain(poetry.map(|(name, _)| &**name)).map(str::to_owned).collect()
}
