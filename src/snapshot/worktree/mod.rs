//! A copy of the project that is a git worktree, to work in and to merge back.

mod inventory;
mod merge;
mod three_way;

use std::path::{Path, PathBuf};

use inventory::Inventory;
pub(crate) use merge::Merge;
use serde::{Deserialize, Serialize};

use super::{
    mirror::{Mirror, Stamps},
    repository, routes,
};
use crate::base::{
    Error, Result,
    fs::{self, Mode},
    git::Git,
    log,
    root::Root,
    scratch::{self, Scratch},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Worktree {
    /// The project's root inside it.
    pub dir: PathBuf,
}

impl Worktree {
    /// From the project as it is now. `furnish` adds to the project's folder in it.
    pub(crate) fn make(
        root: &Root,
        name: &str,
        furnish: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let no_git = || Error::refused("a worktree needs a git repository with a commit");
        let git =
            Git::enclosing(root.dir()).filter(|git| git.head().is_some()).ok_or_else(no_git)?;
        let mut home = Scratch::new(&format!("piton-{name}-"))?;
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
            Inventory::take(&mirror.survey, &mirror.routes)?;
            let worktree = Self { dir: mirror.routes.path(root.dir()).unwrap_or_default() };
            furnish(&worktree).map(|()| worktree)
        };
        let filled = fill();
        if filled.is_ok() {
            home.keep();
        } else {
            log::ok("remove a worktree", scratch::remove(&own.own_dir()));
        }
        filled
    }

    /// Only git's own list of worktrees can vouch for a path that was read from a file.
    pub(crate) fn belongs_to(&self, root: &Root) -> bool {
        let (Some(own), Some(git)) = (Git::enclosing(root.dir()), Git::enclosing(&self.dir)) else {
            return false;
        };
        git.root != own.root
            && git.common_dir() == own.common_dir()
            && git.own_dir().join(routes::FILE).is_file()
    }

    /// The top of its repository.
    fn top(&self) -> Result<Root> {
        let gone = || Error::unusable(format!("{} is no longer a worktree", self.dir.display()));
        Root::find(&Git::enclosing(&self.dir).ok_or_else(gone)?.root)
    }

    pub(crate) fn discard(self) -> Result<()> {
        let Some(git) = Git::enclosing(&self.dir) else { return Ok(()) };
        let home = git.root.parent().filter(|it| it.ends_with("tree")).and_then(Path::parent);
        let places = [git.own_dir(), home.unwrap_or(&git.root).to_owned()];
        places
            .iter()
            .try_for_each(|place| scratch::remove(place).map_err(Error::io("remove", place)))
    }
}
