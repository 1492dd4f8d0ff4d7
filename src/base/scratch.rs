//! A copy of the project in the temporary folder, to break without harm.

use std::{
    collections::BTreeSet,
    fs as disk, io,
    path::{Path, PathBuf},
};

use super::{Error, RelPath, Result, fs, git::Git, worktree};

/// Installed packages are linked and not copied. Build folders are neither: a build in the copy
/// must not reach the live one.
const PACKAGES: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

pub struct Scratch {
    pub dir: PathBuf,
    _temporary: tempfile::TempDir,
}

impl Scratch {
    pub fn of(root: &Path) -> Result<Self> {
        let made = tempfile::Builder::new().prefix("piton-copy-").tempdir();
        let temporary = made.map_err(Error::io("make a folder in", &std::env::temp_dir()))?;
        let dir =
            fs::resolve(&temporary.path().join(root.file_name().unwrap_or("project".as_ref())))?;
        // For gates that call git. A shared clone only reads the original.
        if let Some(git) = Git::enclosing(root).filter(|git| git.root == root) {
            git.run(&[
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                ".",
                &dir.to_string_lossy(),
            ])?;
            let _ = Git { root: dir.clone() }.run(&["read-tree", "HEAD"]);
        }
        disk::create_dir_all(&dir).map_err(Error::io("create", &dir))?;
        // Git lists a submodule as one entry.
        let listed = worktree::files(root)?.into_iter().flat_map(|path| match root.join(&path) {
            place if place.is_dir() && !place.is_symlink() => worktree::walk(root, &place),
            _ => vec![path],
        });
        let files = worktree::own_files(root, listed.collect());
        for file in &files {
            copy(&file.under(root), &file.under(&dir))
                .map_err(Error::io("copy", &file.under(root)))?;
        }
        link_packages(root, &dir, &files)?;
        Ok(Self { dir, _temporary: temporary })
    }

    /// Gives a file of the copy these bytes. `None` removes it.
    pub fn put(&self, file: &RelPath, bytes: Option<&[u8]>) -> Result<()> {
        // The copy holds links to the live packages, and nothing may be written through those.
        let place = fs::confine(&self.dir, &file.parent())?.join(file.name());
        bytes.map_or_else(|| fs::remove(&place), |bytes| fs::rewrite(&place, bytes))
    }
}

/// Links the installed packages that lie beside `files` into the copy at `dir`.
pub fn link_packages(root: &Path, dir: &Path, files: &[RelPath]) -> Result<()> {
    let folders: BTreeSet<&str> = files.iter().flat_map(RelPath::folders).chain([""]).collect();
    for packages in
        folders.iter().flat_map(|folder| PACKAGES.map(|name| Path::new(folder).join(name)))
    {
        if root.join(&packages).is_dir() && !dir.join(&packages).exists() {
            fs::link(&root.join(&packages), &dir.join(&packages))
                .map_err(Error::io("link", &packages))?;
        }
    }
    Ok(())
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    // A tracked file may have been deleted.
    let Ok(metadata) = from.symlink_metadata() else { return Ok(()) };
    disk::create_dir_all(to.parent().unwrap_or(to))?;
    match metadata.file_type() {
        kind if kind.is_symlink() => fs::link(&disk::read_link(from)?, to),
        kind if kind.is_file() => disk::copy(from, to).map(drop),
        _ => Ok(()),
    }
}
