//! The packages of a project that depend on the changed ones.

use std::{collections::BTreeSet, path::Path};

use super::{Folder, all, files, sources::Sources};
use crate::base::{RelPath, fs, git::Git, log};

/// For each such package, the files by which it depends, directly or through others.
pub(super) fn of(root: &Path, changed: &[RelPath], uncommitted: &[RelPath]) -> Vec<RelPath> {
    if !has_packages_inside(root, uncommitted) {
        return Vec::new();
    }
    let package_of = |dir: &RelPath| Folder::new(root, dir).package().map(|it| it.dir);
    let dirs: BTreeSet<_> = changed.iter().map(RelPath::parent).collect();
    // A folder of shared code need not be a package.
    let top = |dir: &RelPath| RelPath::new(dir.split('/').next()?);
    let mut reached: BTreeSet<_> =
        dirs.iter().filter_map(|it| package_of(it).or_else(|| top(it))).collect();
    let mut due: Vec<_> = reached.iter().cloned().collect();
    let mut users = Vec::new();
    let sources = Sources::of(root);
    while !due.is_empty() {
        let names: Vec<_> = due
            .iter()
            .flat_map(|dir| all().flat_map(|it| it.package_names(&Folder::new(root, dir))))
            .collect();
        let folders =
            due.iter().filter(|dir| !dir.is_empty()).map(|dir| format!("/{}", dir.name()));
        let texts: Vec<_> = names.iter().cloned().chain(folders).collect();
        let mut next = Vec::new();
        for (file, line) in sources.lines_with(&texts) {
            let uses =
                names.iter().any(|name| line.contains(name)) || leads_into(&file, &line, &due);
            if uses
                && !users.contains(&file)
                && let Some(package) = package_of(&file.parent()).filter(|it| !reached.contains(it))
            {
                next.push(package);
                users.push(file);
            }
        }
        due = next.into_iter().filter(|package| reached.insert(package.clone())).collect();
    }
    users
}

/// Every stop asks this, so git is spared a walk.
fn has_packages_inside(root: &Path, uncommitted: &[RelPath]) -> bool {
    let kinds: Vec<_> = files::listed(|it| it.manifests).map(|name| format!("*/{name}")).collect();
    let mut list = vec!["--no-literal-pathspecs", "ls-files", "-z", "--"];
    list.extend(kinds.iter().map(String::as_str));
    let tracked = Git::within(root).and_then(|git| log::ok("list manifests", git.paths(&list)));
    let mut all =
        tracked.iter().flatten().map(String::as_str).chain(uncommitted.iter().map(|it| &**it));
    all.any(|file| {
        file.contains('/') && files::manifest_of(file).is_some() && !files::is_test(file)
    })
}

/// Whether a relative path in `line` of `file` leads into one of `packages`.
fn leads_into(file: &RelPath, line: &str, packages: &[RelPath]) -> bool {
    let paths = line.split(['"', '\'', '`', ' ', ':']).filter(|word| word.starts_with('.'));
    paths.map(|path| fs::tidy(&Path::new(&*file.parent()).join(path))).any(|target| {
        packages.iter().any(|package| !package.is_empty() && target.starts_with(&**package))
    })
}
