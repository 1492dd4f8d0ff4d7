//! The regression gate, and the ratchet: changed files that need a test.

use super::{Finding, Kind};
use crate::{
    base::RelPath,
    checks::{change::Change, weakening},
    ecosystem::{files, relations::Relations},
    state::{Workspace, history},
};

const MOST: usize = 5;

pub fn of(space: &Workspace, change: &Change) -> Vec<Finding> {
    let (root, start, on) = (&space.root, change.start, &space.config.stop);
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
        let text = format!("{file} needs a test: {why}");
        is_untested.then(|| Finding::new(Kind::Untested, text).at(&file, None))
    };
    sources.into_iter().filter_map(finding).take(MOST).collect()
}
