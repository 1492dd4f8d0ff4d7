//! One pass over the folders that should hold only a tree's files.

use std::{env, fs as disk, io::Read, path::Path};

use rayon::prelude::*;

use super::tree::{self, File, Tree};
use crate::base::{RelPath, fs::Mode};

pub(super) struct Scan<'t> {
    /// The tree's files that were not seen exactly as they should be, in its order.
    pub unsettled: Vec<(&'t RelPath, &'t File)>,
    /// What the tree does not have.
    pub others: Vec<RelPath>,
}

enum Found {
    /// With its position in the tree.
    Exact(usize),
    Other(RelPath),
}

/// A tree's files in its order, each with its position.
type Files<'t> = [(usize, (&'t RelPath, &'t File))];

/// Follows no link below `dir`.
pub(super) fn scan<'t>(dir: &Path, folders: &[RelPath], tree: &'t Tree) -> Scan<'t> {
    // The system looks up every name of every path, so shorter ones are faster.
    let here = env::current_dir().unwrap_or_default();
    let dir = dir.strip_prefix(here).unwrap_or(dir);
    let files: Vec<_> = tree.iter().enumerate().collect();
    let real = folders.par_iter().filter(|folder| !folder.under(dir).is_symlink());
    let all: Vec<_> =
        real.flat_map_iter(|folder| in_folder(dir, &format!("{folder}/"), &files)).collect();
    let mut unsettled: Vec<_> = tree.iter().map(Some).collect();
    let mut others = Vec::new();
    for found in all {
        match found {
            Found::Exact(at) => unsettled[at] = None,
            Found::Other(path) => others.push(path),
        }
    }
    Scan { unsettled: unsettled.into_iter().flatten().collect(), others }
}

/// `folder` ends in a slash.
fn in_folder(dir: &Path, folder: &str, files: &Files) -> Vec<Found> {
    let files = &files[files.partition_point(|(_, (path, _))| ***path < *folder)..];
    let files =
        &files[..files.iter().take_while(|(_, (path, _))| path.starts_with(folder)).count()];
    let entry = |entry: disk::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|it| !tree::is_litter(it))?;
        Some(([folder, &name].concat(), entry.file_type().ok()?))
    };
    let entries = disk::read_dir(dir.join(folder)).into_iter().flatten().flatten();
    let entries: Vec<_> = entries.filter_map(entry).collect();
    let visit = |(path, kind): (String, disk::FileType)| {
        if kind.is_dir() {
            return in_folder(dir, &(path + "/"), files);
        }
        Vec::from_iter(match files.binary_search_by_key(&&*path, |(_, (path, _))| path) {
            Ok(index) => {
                let (at, (_, wanted)) = files[index];
                let is_exact = kind.is_file() && holds(&dir.join(path), wanted) == Some(true);
                is_exact.then_some(Found::Exact(at))
            }
            Err(_) => RelPath::new(&path).map(Found::Other),
        })
    };
    // Handing a skill's few files to another thread costs more than reading them.
    match entries.len() {
        ..16 => entries.into_iter().flat_map(visit).collect(),
        _ => entries.into_par_iter().flat_map_iter(visit).collect(),
    }
}

/// In the fewest system calls. `None` if it cannot be read.
fn holds(place: &Path, wanted: &File) -> Option<bool> {
    let mut file = disk::File::open(place).ok()?;
    let metadata = file.metadata().ok()?;
    if metadata.len() != wanted.size() as u64 {
        return Some(false);
    }
    let mut bytes = vec![0; wanted.size()];
    file.read_exact(&mut bytes).ok()?;
    Some(wanted.is(&bytes) && Mode::of(&metadata).is_none_or(|mode| mode == wanted.mode))
}
