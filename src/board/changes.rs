//! What each task changed: its files at its start, against the same at its closing, or now.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    diff::{self, Diff, Remarks},
    pen::Pen,
};
use crate::{
    base::{
        RelPath, Result,
        blob::{self, BlobId},
        root::Root,
        secret,
    },
    checks::findings::Kind,
    plan::{Plan, evidence::Evidence, fact::Looked, fold::Progress, work},
    snapshot::{
        store,
        tree::{self, Tree},
    },
};

/// How many more lines of diffs the page can take, and still open quickly.
pub(super) struct Allowance(usize);

impl Allowance {
    pub(super) fn for_page() -> Self {
        Self(60_000)
    }
}

pub(super) enum Changes {
    NotBegun,
    /// What its files held at its start is not on record.
    StartUnknown,
    Files(Vec<(RelPath, Shown)>),
}

pub(super) enum Shown {
    Diff(Diff),
    /// With the reason.
    Withheld(&'static str),
}

/// `None` stands for no file.
struct Pair {
    file: RelPath,
    before: Option<BlobId>,
    after: Option<BlobId>,
}

/// In the order of `tasks`.
pub(super) fn of_tasks(
    pen: &Pen,
    plan: &Plan,
    tasks: &[Evidence],
    allowance: &mut Allowance,
) -> Result<Vec<Changes>> {
    let root = &plan.space.root;
    let is_under_way = |it: &Evidence| {
        let progress = plan.progress(&it.task.id);
        matches!(progress, Progress::Doing | Progress::Blocked { started: true, .. })
            && !plan.state().life.is_over()
    };
    let now = if tasks.iter().any(is_under_way) { Some(Tree::take_whole(root)?) } else { None };
    let pairs_of = |it: &Evidence| {
        let (before, after) = match (it.closing, &now) {
            (Some(closing), _) => (closing.before.clone()?, closing.vouched.files.clone()),
            (None, Some(now)) if is_under_way(it) => {
                let before = work::changed_so_far(plan, it.task, now)?;
                let after = blob::hash_all(root.dir(), before.keys());
                (before, after)
            }
            _ => return None,
        };
        let pair = |(file, before)| Some(Pair { after: after.get(&file)?.clone(), file, before });
        Some(before.into_iter().filter_map(pair).filter(|it| it.before != it.after).collect())
    };
    let pairs: Vec<Option<Vec<Pair>>> = tasks.iter().map(pairs_of).collect();
    let all: Vec<_> = pairs.iter().flatten().flatten().collect();
    let contents = Contents::gather(root, &all);
    let changes = |(it, pairs): (&Evidence, Option<Vec<Pair>>)| match pairs {
        Some(pairs) => {
            let looked = it.closing.map_or(&[][..], |it| &it.looked);
            let show = |pair: Pair| {
                let shown = contents.compare(pen, &pair, &not_held(looked, &pair.file), allowance);
                (pair.file, shown)
            };
            Changes::Files(pairs.into_iter().map(show).collect())
        }
        None if it.closing.is_some() || is_under_way(it) => Changes::StartUnknown,
        None => Changes::NotBegun,
    };
    Ok(tasks.iter().zip(pairs).map(changes).collect())
}

pub(super) fn is_not_held(finding: &Looked) -> bool {
    finding.text.starts_with(&format!("{}:", Kind::NotHeld))
}

/// Only these are marked on lines. Another finding's line may be one of the old file.
fn not_held<'l>(looked: &'l [Looked], file: &RelPath) -> Remarks<'l> {
    let remark = |it: &'l Looked| {
        let (place, line) = it.place.as_ref()?.rsplit_once(':')?;
        (place == &**file).then_some((line.parse().ok()?, it.text.as_str()))
    };
    looked.iter().filter(|it| is_not_held(it)).filter_map(remark).collect()
}

struct Contents {
    by_id: BTreeMap<BlobId, Vec<u8>>,
    /// The files that are secret as they are now.
    secret: BTreeSet<RelPath>,
}

impl Contents {
    fn gather(root: &Root, pairs: &[&Pair]) -> Self {
        let ids = pairs.iter().flat_map(|it| [&it.before, &it.after]).flatten().collect();
        let mut by_id = store::get_all(root, ids, tree::MOST_BYTES as usize);
        let mut secret = BTreeSet::new();
        for file in pairs.iter().map(|it| &it.file).collect::<BTreeSet<_>>() {
            let place = file.under(root.dir());
            if secret::at(&place).is_some() {
                secret.insert(file.clone());
            } else if place.symlink_metadata().is_ok_and(|it| it.len() <= tree::MOST_BYTES) {
                by_id.extend(blob::content(&place).map(|bytes| (BlobId::of(&bytes), bytes)));
            }
        }
        Self { by_id, secret }
    }

    fn compare(
        &self,
        pen: &Pen,
        pair: &Pair,
        remarks: &Remarks,
        allowance: &mut Allowance,
    ) -> Shown {
        let sides = [&pair.before, &pair.after].map(|id| match id {
            Some(id) => self.by_id.get(id).map(|bytes| String::from_utf8_lossy(bytes)),
            None => Some("".into()),
        });
        let is_secret = |text: &str| secret::classify(&pair.file, || text.to_owned()).is_some();
        if self.secret.contains(&pair.file) || sides.iter().flatten().any(|it| is_secret(it)) {
            return Shown::Withheld("A secret file. Its content is never shown.");
        }
        let (before, after) = match &sides {
            [Some(before), Some(after)] => (before, after),
            [None, _] => {
                return Shown::Withheld(
                    "What it held at the task's start is no longer known, or is over 1 MB.",
                );
            }
            [_, None] => {
                return Shown::Withheld(
                    "What the task made of it is no longer known, or is over 1 MB.",
                );
            }
        };
        if before.contains('\0') || after.contains('\0') {
            return Shown::Withheld("It is not text.");
        }
        if allowance.0 == 0 {
            return Shown::Withheld("Left out, since this page holds as many lines as it can.");
        }
        let diff = diff::between(pen, before, after, remarks);
        if diff.added + diff.removed == 0 {
            return Shown::Withheld(
                "No line differs, once secret values and line ends are set aside.",
            );
        }
        allowance.0 = allowance.0.saturating_sub(diff.rows);
        Shown::Diff(diff)
    }
}
