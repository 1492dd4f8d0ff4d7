//! What became of the uncommitted work between two checkpoints.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
    time::SystemTime,
};

use super::{
    history::{Body, Kept, Loss, State, Why},
    requests::{Cause, Request},
};
use crate::base::{
    RelPath,
    blob::{self, BlobId},
    fs,
    git::Git,
    secret::mark,
};

pub(super) struct Comparison<'a> {
    pub top: &'a Path,
    pub before: &'a State,
    pub now: &'a State,
    /// When `before` was taken.
    pub since: SystemTime,
    pub renamed: &'a Renames,
}

/// How a file is known again in another place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Content(BlobId),
    Size(u64),
}

impl Identity {
    fn of(body: &Body) -> Self {
        match body {
            Body::Copy(id) => Self::Content(id.clone()),
            Body::NoCopy { bytes, .. } => Self::Size(*bytes),
        }
    }
}

/// For each new file, the one that it was before it was moved and edited.
pub(super) type Renames = BTreeMap<RelPath, RelPath>;

/// Of each kind, since every new file is held against every one that is gone.
const MOST_RENAMED: usize = 30;

pub(super) fn renames(before: &State, now: &State) -> Renames {
    let only_in = |one: &State, other: &State| -> Vec<(RelPath, Vec<u8>)> {
        let own = one.kept().filter(|(file, _)| other.get(file).is_none()).take(MOST_RENAMED);
        own.filter_map(|(file, kept)| Some((file.clone(), kept.content()?))).collect()
    };
    let gone = only_in(before, now);
    let new = if gone.is_empty() { Vec::new() } else { only_in(now, before) };
    let new: Vec<_> = new.iter().map(|(file, text)| (file, word_counts(text))).collect();
    let mut renames = Renames::new();
    for (from, text) in &gone {
        let words = word_counts(text);
        let count = |words: &Words| words.values().sum::<usize>();
        let is_heir = |heir: &Words| {
            let (work, left) = survival(&Words::new(), &words, heir);
            left * 10 >= work * 9 && left * 2 > count(heir)
        };
        renames.extend(new.iter().find(|it| is_heir(&it.1)).map(|it| (it.0.clone(), from.clone())));
    }
    renames
}

impl Comparison<'_> {
    /// The files whose work is nowhere in the project any more. Work that was moved, committed,
    /// stashed or edited is not lost.
    pub(super) fn losses(&self, requests: &[Request]) -> BTreeMap<RelPath, Loss> {
        let arrived = LazyCell::new(|| self.arrived());
        let committed = LazyCell::new(|| self.committed_meanwhile());
        let only_edits =
            !requests.is_empty() && requests.iter().all(|it| matches!(it.cause, Cause::Edit(_)));
        let mut losses = BTreeMap::new();
        for (file, kept) in self.before.kept() {
            if has(self.now, file, kept)
                || arrived.contains(&Identity::of(&kept.body))
                || self.renamed.values().any(|it| it == file)
                || self.is_archived(file)
            {
                continue;
            }
            let place = file.under(self.top);
            let old = kept.content();
            let loss = match (place.symlink_metadata().ok().filter(|it| !it.is_dir()), &old) {
                (None, _) => Loss::Deleted,
                (Some(_), Some(old)) if !only_edits && self.is_replaced(file, old) => {
                    Loss::Overwritten
                }
                (Some(now), None) if is_cut(&kept.body, now.len()) && !only_edits => {
                    Loss::Overwritten
                }
                (Some(_), _) => continue,
            };
            let is_safe = |old: &Vec<u8>| {
                old.is_empty()
                    || [BlobId::of(old), BlobId::exact(old)].iter().any(|it| committed.contains(it))
            };
            if !old.as_ref().is_some_and(is_safe) {
                losses.insert(file.clone(), loss);
            }
        }
        losses
    }

    /// A plan that closes becomes one file.
    fn is_archived(&self, file: &RelPath) -> bool {
        let Some((project, rest)) = file.split_once(".piton/plans/") else { return false };
        let start = format!("{}.", rest.split('/').next().unwrap_or(rest));
        let archives =
            fs::names_in(&self.top.join(project).join(".piton/archive")).unwrap_or_default();
        archives.iter().any(|name| name.starts_with(&start))
    }

    /// What files hold that they did not before. A committed one may have been moved back.
    fn arrived(&self) -> BTreeSet<Identity> {
        let new = self.now.kept().filter(|(file, kept)| !has(self.before, file, kept));
        let mut arrived: BTreeSet<_> = new.map(|it| Identity::of(&it.1.body)).collect();
        for (file, kept) in &self.before.files {
            let is_back = kept.is_none() && !self.now.files.contains_key(file);
            if let Some(bytes) = is_back.then(|| blob::content(&file.under(self.top))).flatten() {
                arrived.extend([
                    Identity::Content(BlobId::exact(&bytes)),
                    Identity::Size(bytes.len() as u64),
                ]);
            }
        }
        arrived
    }

    /// The changed files that have gained a secret's mark, and whether each has a copy from before.
    pub(super) fn marked<'s>(&self, changed: &'s State) -> Vec<(&'s RelPath, bool)> {
        let gained = |(file, kept): (&'s RelPath, &Kept)| {
            let old = LazyCell::new(|| self.earlier(file));
            let is_secret = matches!(kept.body, Body::NoCopy { why: Why::Secret, .. });
            let text =
                if is_secret { blob::content(&file.under(self.top)) } else { kept.content() }?;
            mark::added(&text, || old.clone().unwrap_or_default())?;
            Some((file, old.is_some()))
        };
        changed.kept().filter_map(gained).collect()
    }

    fn earlier(&self, file: &RelPath) -> Option<Vec<u8>> {
        match self.before.files.get(file) {
            Some(kept) => kept.as_ref()?.content(),
            None => self.in_commit(file),
        }
    }

    fn in_commit(&self, file: &RelPath) -> Option<Vec<u8>> {
        let (dir, head) = self.before.heads.iter().rfind(|(dir, _)| file.inside(dir).is_some())?;
        Git { root: dir.under(self.top) }.show(head, file.inside(dir)?)
    }

    /// Whether most of the words that were uncommitted are gone. Words outlast a formatter.
    fn is_replaced(&self, file: &RelPath, old: &[u8]) -> bool {
        let new = blob::content(&file.under(self.top)).unwrap_or_default();
        if new == old {
            return false;
        }
        let base = self.in_commit(file).unwrap_or_default();
        // Work that only took lines out has no words of its own.
        if BlobId::of(&new) == BlobId::of(&base) {
            return true;
        }
        let [base, old, new] = [&base[..], old, &new].map(word_counts);
        let (work, left) = survival(&base, &old, &new);
        work > 0 && left * 2 <= work
    }

    /// The contents that commits and stashes have gained, in every repository.
    fn committed_meanwhile(&self) -> BTreeSet<BlobId> {
        let seconds =
            self.since.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let since = format!("--since=@{}", seconds.saturating_sub(1));
        let log =
            ["log", "--all", "-m", "--root", "--raw", "--no-abbrev", "--no-renames", "--format="];
        let mut ids = BTreeSet::new();
        for dir in self.now.heads.keys() {
            let git = Git { root: dir.under(self.top) };
            let listed = git.run(&[&log[..], &["-100", &since]].concat()).unwrap_or_default();
            ids.extend(listed.lines().filter_map(|it| it.split(' ').nth(3)).map(BlobId::from_git));
        }
        ids
    }
}

fn has(state: &State, file: &RelPath, kept: &Kept) -> bool {
    state.get(file).is_some_and(|it| it.body == kept.body)
}

/// Of a file with no copy, only the size can tell.
fn is_cut(body: &Body, size: u64) -> bool {
    matches!(body, Body::NoCopy { bytes, .. } if size * 2 < *bytes)
}

/// How many words `old` has beyond `base`, and how many of those `new` still has.
fn survival(base: &Words, old: &Words, new: &Words) -> (usize, usize) {
    let mut work = 0;
    let mut left = 0;
    for (word, count) in old {
        let [base, new] = [base, new].map(|it| it.get(word).copied().unwrap_or(0));
        work += count.saturating_sub(base);
        left += new.min(*count).saturating_sub(base);
    }
    (work, left)
}

type Words<'t> = HashMap<&'t [u8], usize>;

fn word_counts(text: &[u8]) -> Words<'_> {
    let mut counts = HashMap::new();
    let words = text.split(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
    words.filter(|it| !it.is_empty()).for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}
