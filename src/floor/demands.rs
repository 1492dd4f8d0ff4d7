//! What a change must do for the tests, beyond passing them.

use super::{Fault, weakening};
use crate::{
    base::{RelPath, language, relations::Relations},
    state::{Workspace, baseline::Baseline, history},
};

pub struct Demands {
    /// Tests that were deleted, skipped or weakened.
    pub weakened: Vec<String>,
    /// Changed files that need a test.
    pub untested: Vec<Fault>,
}

impl Demands {
    pub fn of(space: &Workspace, baseline: &Baseline, changed: &[RelPath]) -> Self {
        let effect = weakening::effect(&space.root, baseline, changed);
        Self {
            weakened: if space.config.stop.weakened { effect.losses } else { Vec::new() },
            untested: if effect.adds_assertions {
                Vec::new()
            } else {
                untested(space, baseline, changed)
            },
        }
    }
}

/// The regression gate, and the ratchet.
fn untested(space: &Workspace, baseline: &Baseline, changed: &[RelPath]) -> Vec<Fault> {
    let (root, on) = (&space.root, &space.config.stop);
    let sources: Vec<_> = changed
        .iter()
        .filter(|it| language::is_behaviour(it) && it.under(root.dir()).is_file())
        .collect();
    let head = baseline.tree.head.as_deref().filter(|_| on.regression && !sources.is_empty());
    let fixed = history::most_fixed(root, head);
    let fault = |file: &RelPath| {
        let why = match fixed.iter().find(|it| it.file == *file && it.is_fragile()) {
            Some(it) => format!("{} of its last {} commits were fixes", it.fixes, it.commits),
            None => on.ratchet.then(|| "`stop.ratchet` is on".to_owned())?,
        };
        Relations::of(root.dir(), file).tests().is_empty().then(|| Fault {
            keys: [format!("untested {file}")].into(),
            headline: format!("{file} needs a test: {why}"),
            detail: "Write one that fails without your change. A test without an assertion does \
                     not count."
                .into(),
        })
    };
    sources.into_iter().filter_map(fault).take(5).collect()
}
