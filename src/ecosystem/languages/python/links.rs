//! Which file a Python import takes.

use std::path::Path;

use crate::{
    base::RelPath,
    ecosystem::{
        Folder,
        imports::{Address, Links, folders},
        syntax::Import,
    },
};

pub(super) const LINKS: Links = Links { words: &["import "], address, leads_to, ..Links::NONE };

/// Its `top` is the folder around its outermost package.
fn address(root: &Path, file: &RelPath) -> Address {
    let top = Folder::new(root, &file.parent()).upwards().find(|it| !it.has("__init__.py"));
    Address {
        top: top.map(|it| it.dir).unwrap_or_default(),
        ..Address::below(RelPath::default(), file, &["__init__"])
    }
}

fn leads_to(import: &Import, user: &RelPath, to: &Address) -> bool {
    let dotted = import.module.trim_start_matches('.');
    let dots = import.module.len() - dotted.len();
    let mut module: Vec<_> = if dots > 0 { folders(user).collect() } else { Vec::new() };
    module.truncate(module.len().saturating_sub(dots.saturating_sub(1)));
    module.extend(dotted.split('.').filter(|it| !it.is_empty()));
    let fewest = match dots {
        // It starts at the outermost package, or at a folder around that.
        0 => to.steps.len().saturating_sub(to.top.split_terminator('/').count()),
        _ => to.steps.len(),
    };
    let is_it = |path: &[&str]| path.len() >= fewest && to.ends_with(path);
    is_it(&module) || import.names.iter().any(|name| is_it(&[&module[..], &[name]].concat()))
}
