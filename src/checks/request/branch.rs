//! A branch, from where it left its base.

use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::{
    base::{
        Error, Result, Text,
        git::Git,
        root::{PITON, Root},
    },
    snapshot::{
        baseline::{Baseline, Start},
        tree::Tree,
    },
    state::settings::{self, Settings},
};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Branch {
    /// The base, as the caller spelt it.
    pub name: String,
    /// The merge base.
    pub commit: String,
    #[serde(skip)]
    git: Git,
}

impl Branch {
    pub(crate) fn from(root: &Root, name: &str) -> Result<Self> {
        let git = Git::within(root.dir()).ok_or_else(|| {
            Error::unusable(format!("{} is in no git repository", root.dir().display()))
                .help("`--base` compares commits, so run it in a clone")
        })?;
        Ok(Self { name: name.to_owned(), commit: git.merge_base(name)?, git })
    }

    /// With the project's layer as the base has it, so that a branch does not set its own terms.
    pub(crate) fn settings(&self) -> Settings {
        let file = format!("{PITON}/{}", settings::FILE);
        let decode = |bytes: Vec<u8>| Text::decode(format!("{}:{file}", self.name), &bytes);
        Settings::under(self.git.show(&self.commit, &file).map(decode).transpose())
    }

    pub(super) fn start(&self, root: &Root, now: &Tree) -> Result<Start> {
        let seconds = self.git.run(&["rev-list", "-1", "--timestamp", &self.commit, "--"])?;
        let seconds = seconds.split(' ').next().and_then(|it| it.parse().ok());
        // Whatever was built since then may have been built from the branch's code.
        let made = SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds.unwrap_or(0)));
        let time = made.filter(|it| it.elapsed().is_ok()).unwrap_or(SystemTime::UNIX_EPOCH);
        Ok(Baseline::new(Tree::at(Some(self.commit.clone())), time).start_of_all(root, now))
    }

    /// Those of its own commits, the latest first.
    pub(super) fn messages(&self) -> Result<Vec<String>> {
        let range = format!("{}..HEAD", self.commit);
        let log = ["log", "-z", "--encoding=UTF-8", "--format=%B"];
        let all = self.git.run(&[&log[..], &[&range, "--"]].concat())?;
        Ok(all.split_terminator('\0').map(str::to_owned).collect())
    }
}
