//! What a checkout, a pull or a rebase brought is other people's work. The session's commits stay
//! its own, wherever they are moved to.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{SystemTime, UNIX_EPOCH},
};

use super::{
    tree::{self, Tree},
    version::Version,
};
use crate::base::{RelPath, git::Git, log, root::Root};

/// How the reflog's entries start, for moves to somebody else's commit and for new commits.
const FOREIGN: [&str; 7] = [
    "checkout:",
    "pull",
    "rebase",
    "merge origin/",
    "merge upstream/",
    "merge FETCH_HEAD",
    "reset: moving to origin/",
];
const OWN: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];
const MOST_COMMITS: &str = "-500";

#[derive(Default)]
pub(super) struct Moves {
    /// The files that only others' commits changed.
    pub brought: BTreeSet<RelPath>,
    /// The files that both changed, as the session's change now finds them.
    pub originals: BTreeMap<RelPath, Option<Version>>,
}

impl Moves {
    /// `None` if HEAD has made no such move since the session `began`, on the commit `first`.
    pub(super) fn between(
        root: &Root,
        seen: &Tree,
        now: &Tree,
        began: SystemTime,
        first: Option<&str>,
    ) -> Option<Self> {
        if seen.head == now.head {
            return None;
        }
        let git = Git::within(root.dir())?;
        let from = seen.head.as_deref()?;
        let to = now.head.as_deref()?;
        let log = |arguments: &[&str]| {
            let listed = git.run(&[&["log", MOST_COMMITS], arguments, &["--"]].concat());
            log::ok("read git's log", listed).unwrap_or_default()
        };
        // A commit keeps its author's time and its subject through a rebase.
        let reflog =
            log(&["--walk-reflogs", "--date=unix", "--format=%gd%x00%H%x00%gs%x00%at %s", "HEAD"]);
        let began = began.duration_since(UNIX_EPOCH).ok()?.as_secs();
        let entries = reflog.lines().map_while(|line| {
            let [place, id, action, commit] = line.split('\0').collect::<Vec<_>>()[..] else {
                return None;
            };
            let time: u64 = place.split(['{', '}']).nth(1)?.parse().ok()?;
            // The log has only whole seconds.
            (time > began || time == began && Some(id) != first).then_some((action, commit))
        });
        let is = |action: &str, kinds: &[&str]| kinds.iter().any(|kind| action.starts_with(kind));
        entries.clone().find(|(action, _)| is(action, &FOREIGN))?;
        let made: BTreeSet<_> = entries.filter(|it| is(it.0, &OWN)).map(|it| it.1).collect();

        let mut own = BTreeMap::new();
        for line in
            log(&["--no-merges", "--format=%H%x00%P%x00%at %s", &format!("{from}..{to}")]).lines()
        {
            if let [id, parent, commit] = line.split('\0').collect::<Vec<_>>()[..]
                && made.contains(commit)
            {
                // Newest first, so the oldest commit's view of a file stands.
                own.extend(tree::between(
                    root.dir(),
                    Some(parent).filter(|it| !it.is_empty()),
                    Some(id),
                ));
            }
        }
        let mut moves = Self::default();
        for (file, change) in tree::between(root.dir(), Some(from), Some(to)) {
            match own.remove(&file) {
                Some(own) if own.before == change.before => {}
                Some(own) => _ = moves.originals.insert(file, own.before),
                None if now.dirty.contains_key(&file) => {
                    _ = moves.originals.insert(file, change.after);
                }
                None => _ = moves.brought.insert(file),
            }
        }
        Some(moves)
    }
}
