//! What cargo has built of other people's crates, which is the same in any copy of a project.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{base::fs::names_in, ecosystem::Folder};

/// The files and folders in `target`. Nothing of a local package is among them, so those are built anew.
pub(super) fn in_target(target: &Path) -> Vec<PathBuf> {
    let lock = Folder::at(target.parent().unwrap_or(target)).toml("Cargo.lock");
    let packages = lock["package"].as_array().into_iter().flatten();
    let (fetched, local): (Vec<_>, Vec<_>) = packages.partition(|it| it["source"].is_string());
    let is_fetched = |name: &str| {
        fetched.iter().any(|it| it["name"] == name) && !local.iter().any(|it| it["name"] == name)
    };
    let debug = target.join("debug");
    let names = |folder: &str| names_in(&debug.join(folder)).unwrap_or_default();
    let units = names(".fingerprint");
    let units = units.iter().filter_map(|it| it.rsplit_once('-')).filter(|it| is_fetched(it.0));
    let hashes: BTreeSet<_> = units.map(|it| it.1).collect();
    let is_of_unit = |name: &String| {
        let stem = name.split('.').next().unwrap_or(name);
        stem.rsplit_once('-').is_some_and(|it| hashes.contains(it.1))
    };
    // The fingerprints come last, so that none vouches for a file that is missing.
    let entries = ["deps", "build", ".fingerprint"].into_iter().flat_map(|folder| {
        let folder_path = debug.join(folder);
        names(folder).into_iter().filter(is_of_unit).map(move |name| folder_path.join(name))
    });
    entries.chain([target.join("CACHEDIR.TAG")]).collect()
}
