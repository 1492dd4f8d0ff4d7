//! A copy of the project that is a git worktree, to work in and to merge back.

use std::{
    fs as disk,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    mirror::{Mirror, Stamps},
    repository, routes,
    store::{self, Before},
    tree::{Changes, Tree},
    version::{self, Content, Contents},
};
use crate::base::{
    Error, RelPath, Result,
    blob::BlobId,
    fs::{self, Mode},
    git::Git,
    log,
    root::Root,
    scratch::{self, Scratch},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Worktree {
    /// The project's root inside it.
    pub dir: PathBuf,
    /// The project and the worktree at the start. Large files have other ids in each.
    project: Tree,
    start: Tree,
}

#[derive(Default)]
pub struct Merge {
    /// The files that the merge changes, as the project has them and as they would be.
    pub present: Contents,
    pub merged: Contents,
    pub conflicts: Vec<RelPath>,
}

impl Worktree {
    /// From the project as it is now. `furnish` adds to the project's folder in it.
    pub fn make(
        root: &Root,
        name: &str,
        furnish: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let no_git = || Error::refused("a worktree needs a git repository with a commit");
        let git =
            Git::enclosing(root.dir()).filter(|git| git.head().is_some()).ok_or_else(no_git)?;
        let (mut home, project) = (Scratch::new(&format!("piton-{name}-"))?, Tree::take(root)?);
        let mirror = Mirror::plan(root, home.dir())?;
        let top = mirror.routes.path(&git.root).ok_or_else(no_git)?;
        fs::make_private(&top).map_err(Error::io("create", &top))?;
        let add = [
            "-c",
            "core.hooksPath=/dev/null",
            "worktree",
            "add",
            "--quiet",
            "--detach",
            "--no-checkout",
        ];
        git.run(&[&add[..], &[&top.to_string_lossy()]].concat())?;
        let own = Git { root: top };
        let fill = || {
            mirror.fill(&Stamps::new())?;
            repository::copy_own(&git, &own.own_dir())?;
            // Or git would read every file at every call.
            log::ok("refresh the index", own.run(&["update-index", "-q", "--refresh"]));
            let routes = serde_json::json!(mirror.routes).to_string();
            fs::write(&own.own_dir().join(routes::FILE), routes.as_bytes(), Mode::Plain)?;
            store::keep(root, &project);
            let dir = mirror.routes.path(root.dir()).unwrap_or_default();
            let worktree = Self { start: Tree::take(&Root::find(&dir)?)?, dir, project };
            furnish(&worktree).map(|()| worktree)
        };
        fill()
            .inspect(|_| home.keep())
            .inspect_err(|_| _ = log::ok("remove a worktree", scratch::remove(&own.own_dir())))
    }

    /// Only git's own list of worktrees can vouch for a path that was read from a file.
    pub fn belongs_to(&self, root: &Root) -> bool {
        let (Some(own), Some(git)) = (Git::enclosing(root.dir()), Git::enclosing(&self.dir)) else {
            return false;
        };
        git.root != own.root
            && git.common_dir() == own.common_dir()
            && git.own_dir().join(routes::FILE).is_file()
    }

    fn work(&self) -> Result<Changes> {
        Ok(self.start.changes_to(&Tree::take(&Root::find(&self.dir)?)?, &self.dir))
    }

    /// What the project would hold with the work in it. Nothing is written.
    pub fn merge(&self, root: &Root) -> Result<Merge> {
        let (mut merge, meanwhile) =
            (Merge::default(), self.project.changes_to(&Tree::take(root)?, root.dir()));
        for file in self.work()?.into_keys() {
            let [ours, theirs] = [root.dir(), &self.dir].map(|dir| Content::read(&file.under(dir)));
            let id = |content: &Option<Content>| content.as_ref().map(|it| BlobId::of(&it.bytes));
            let merged = match (meanwhile.get(&file), &ours, &theirs) {
                _ if id(&ours) == id(&theirs) => Some(theirs),
                (None, ..) => Some(theirs),
                (Some(change), Some(ours), Some(theirs)) => {
                    store::get(root, &file, change.before.as_ref())
                        .bytes()
                        .and_then(|base| merge_text(root.dir(), [&ours.bytes, base, &theirs.bytes]))
                        .map(|bytes| Some(Content { bytes, form: theirs.form }))
                }
                _ => None,
            };
            match merged {
                Some(merged) => {
                    merge.present.insert(file.clone(), ours);
                    merge.merged.insert(file, merged);
                }
                None => merge.conflicts.push(file),
            }
        }
        Ok(merge)
    }

    /// The work, for `git apply`.
    pub fn patch(&self, root: &Root) -> Result<Vec<u8>> {
        let (scratch, mut sides) =
            (Scratch::new("piton-patch-")?, [Contents::new(), Contents::new()]);
        for file in self.work()?.into_keys() {
            let before = if let Before::Known(it) = self.project.content(root, &file) {
                Some(it)
            } else {
                None
            };
            sides[1].insert(file.clone(), Content::read(&file.under(&self.dir)));
            sides[0].insert(file, before);
        }
        for (side, contents) in ["a", "b"].into_iter().zip(&sides) {
            let dir = scratch.dir().join(side);
            disk::create_dir(&dir).map_err(Error::io("create", &dir))?;
            version::put(&dir, contents)?;
        }
        let mut diff = Git { root: scratch.dir().to_owned() }.command();
        diff.args([
            "diff",
            "--no-index",
            "--no-prefix",
            "--no-color",
            "--no-ext-diff",
            "--binary",
            "a",
            "b",
        ]);
        Ok(diff.output().map_err(Error::io("run git in", scratch.dir()))?.stdout)
    }

    pub fn discard(self) -> Result<()> {
        let Some(git) = Git::enclosing(&self.dir) else { return Ok(()) };
        let home = git.root.parent().filter(|it| it.ends_with("tree")).and_then(Path::parent);
        let places = [git.own_dir(), home.unwrap_or(&git.root).to_owned()];
        places
            .iter()
            .try_for_each(|place| scratch::remove(place).map_err(Error::io("remove", place)))
    }
}

/// Git's three-way merge of one file. `None` on a conflict.
fn merge_text(root: &Path, [ours, base, theirs]: [&[u8]; 3]) -> Option<Vec<u8>> {
    let scratch = log::ok("merge a file", Scratch::new("piton-merge-"))?;
    let mut command = Git { root: root.to_owned() }.command();
    command.args(["merge-file", "--stdout", "--quiet"]);
    for (name, bytes) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        disk::write(scratch.dir().join(name), bytes).ok()?;
        command.arg(scratch.dir().join(name));
    }
    command.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
}
