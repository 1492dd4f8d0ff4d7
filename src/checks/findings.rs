//! What is wrong with a change, beyond the tests that it breaks.

use std::fmt;

use super::weakening;
use crate::{
    base::RelPath,
    ecosystem::{files, relations::Relations},
    snapshot::baseline::Start,
    state::{Workspace, history},
};

const MOST_UNTESTED: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    /// A test was deleted, skipped or weakened.
    Weakened(String),
    /// A changed file needs a test.
    Untested { file: RelPath, why: String },
}

/// For the change from `start` to the project as it is now.
pub fn of(space: &Workspace, start: &Start) -> Vec<Finding> {
    let effect = weakening::effect(&space.root, start);
    let weakened = effect.losses.into_iter().filter(|_| space.config.stop.weakened);
    let untested = if effect.adds_assertions { Vec::new() } else { untested(space, start) };
    weakened.map(Finding::Weakened).chain(untested).collect()
}

/// The regression gate, and the ratchet.
fn untested(space: &Workspace, start: &Start) -> Vec<Finding> {
    let (root, on) = (&space.root, &space.config.stop);
    let mut sources = start.files();
    sources.retain(|it| files::is_behaviour(it) && it.under(root.dir()).is_file());
    let head = start.head.as_deref().filter(|_| on.regression && !sources.is_empty());
    let fixed = history::most_fixed(root, head);
    let finding = |file: RelPath| {
        let why = match fixed.iter().find(|it| it.file == file && it.is_fragile()) {
            Some(it) => format!("{} of its last {} commits were fixes", it.fixes, it.commits),
            None => on.ratchet.then(|| "`stop.ratchet` is on".to_owned())?,
        };
        let is_untested = weakening::changes_code(root, start, &file)
            && Relations::of(root.dir(), &file).tests().is_empty();
        is_untested.then_some(Finding::Untested { file, why })
    };
    sources.into_iter().filter_map(finding).take(MOST_UNTESTED).collect()
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Weakened(loss) => f.write_str(loss),
            Self::Untested { file, why } => write!(f, "{file} needs a test: {why}"),
        }
    }
}
