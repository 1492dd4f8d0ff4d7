//! Which file an import of JavaScript takes.

use std::path::Path;

use crate::{
    base::{RelPath, rel_path::stem_and_ending},
    ecosystem::{
        Folder, files,
        imports::{Address, Links, folders},
        syntax::Import,
    },
};

pub(super) const LINKS: Links = Links {
    words: &["import ", "import(", "import{", "require(", "from '", "from \""],
    address,
    leads_to,
    ..Links::NONE
};

/// Its `package` is named if it is that package's entry point.
fn address(root: &Path, file: &RelPath) -> Address {
    let own = Address::of(file);
    let is_entry = |package: &Folder| {
        let rest = file.parent().inside(&package.dir).map(str::to_owned).unwrap_or_default();
        stem_and_ending(file).0 == "index" && ["", "src", "lib"].contains(&&*rest)
    };
    let Some(package) = Folder::new(root, &file.parent()).package().filter(is_entry) else {
        return own;
    };
    let name = package.json("package.json")["name"].as_str().unwrap_or_default().to_owned();
    Address { package: name, top: package.dir, ..own }
}

fn leads_to(import: &Import, user: &RelPath, to: &Address) -> bool {
    let written = import.module.split('?').next().unwrap_or_default();
    let module =
        files::language_of(written).and(written.rsplit_once('.')).map_or(written, |it| it.0);
    let is_relative = module.starts_with('.');
    let mut steps: Vec<_> = if is_relative { folders(user).collect() } else { Vec::new() };
    for step in module.split('/') {
        match step {
            "" | "." => {}
            ".." => {
                steps.pop();
            }
            _ => steps.push(step),
        }
    }
    let is_it = |steps: &[&str], fits: &dyn Fn(usize) -> bool| {
        [steps.to_vec(), [steps, &["index"]].concat()]
            .iter()
            .any(|it| to.ends_with(it) && fits(it.len()))
    };
    let is_entry = !to.package.is_empty()
        && if is_relative { steps.join("/") == *to.top } else { module == to.package };
    is_entry
        || match &steps[..] {
            _ if is_relative => is_it(&steps, &|length| length == to.steps.len()),
            // A bare name would be a package.
            [] | [_] => false,
            // An alias for a folder, as in `@/cart`.
            [first, rest @ ..] if first.starts_with(['@', '~', '#', '$']) => is_it(rest, &|_| true),
            _ => is_it(&steps, &|_| true),
        }
}
