//! The project as it stood at the agent's own red runs, so that a stop can see what became of the
//! tests that failed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Work;
use crate::{
    base::{Result, log, root::Root},
    checks::{findings::RedRun, run::Run},
    snapshot::{store, tree::Tree},
    state::session::Session,
};

const NAME: &str = "reds";
/// The latest are kept. Each may cost a stop one run of its failed tests.
const MOST: usize = 6;

#[derive(PartialEq, Serialize, Deserialize)]
struct Red {
    failed: BTreeSet<String>,
    tree: Tree,
}

fn load(session: &Session, root: &Root) -> Vec<Red> {
    session.load_for(root, NAME).unwrap_or_default()
}

/// `run` has just ended.
pub(super) fn note(session: &Session, root: &Root, run: &Run) -> Result<()> {
    let failed: BTreeSet<_> = run.tests.failed_tests().map(str::to_owned).collect();
    if failed.is_empty() {
        return Ok(());
    }
    let red = Red { failed, tree: Tree::take(root)? };
    let mut reds = load(session, root);
    store::keep(root, &red.tree);
    reds.retain(|it| *it != red);
    reds.insert(0, red);
    reds.truncate(MOST);
    session.save_for(root, NAME, &reds)
}

impl Work<'_> {
    /// Those since the tests last ran at a stop, the latest first.
    pub(super) fn red_runs(&self) -> Vec<RedRun> {
        let root = &self.space.root;
        let run = |Red { failed, tree }| RedRun { start: self.baseline.since(root, &tree), failed };
        load(self.turn.session, root).into_iter().map(run).collect()
    }

    /// The tests that failed in the latest of them.
    pub(super) fn last_failed(&self) -> BTreeSet<String> {
        let latest = load(self.turn.session, &self.space.root).into_iter().next();
        latest.map(|red| red.failed).unwrap_or_default()
    }

    pub(super) fn forget_red_runs(&self) {
        let session = self.turn.session;
        let root = &self.space.root;
        if session.has_for(root, NAME) {
            log::ok("forget the red runs", session.save_for(root, NAME, &Vec::<Red>::new()));
        }
    }
}
