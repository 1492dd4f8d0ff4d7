//! Reads the files of a change on all cores.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{
    Change, Edit, Restyled, Sieve, Slight,
    renames::{self, Swaps},
};
use crate::{
    base::{RelPath, parallel, root::Root},
    ecosystem::{
        files,
        roles::{self, Role},
    },
    snapshot::{baseline::Start, store::Before, version::Content},
};

/// So many files are parsed.
const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 20 << 20;
/// So many files are not worth another thread.
const SMALLEST_BATCH: usize = 4;
/// The old contents of so many files are in memory at once, on each thread.
const LARGEST_BATCH: usize = 400;
const LARGEST_BATCH_BYTES: u64 = 2 << 20;

pub enum Reading {
    Parsed(Box<Edit>),
    Slight(Slight),
    Unread,
}

struct Due {
    file: RelPath,
    role: Role,
    size: u64,
}

/// A file in which only names have changed. It waits until the code's renames are known.
struct Swapped {
    file: RelPath,
    swaps: Swaps,
    /// Whether it is plain code, should those be no renames.
    is_plain: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Manner<'a, 's> {
    /// Each file is parsed.
    Whole,
    /// The same, but no tree is kept.
    Shrunk,
    Sifted(&'s Sieve<'a>, &'s Restyled),
}

pub(super) struct Reader<'a, 's> {
    root: &'a Root,
    start: &'a Start,
    manner: Manner<'a, 's>,
    parsed: AtomicUsize,
}

impl<'a, 's> Reader<'a, 's> {
    pub(super) fn new(root: &'a Root, start: &'a Start, manner: Manner<'a, 's>) -> Self {
        Self { root, start, manner, parsed: AtomicUsize::new(0) }
    }

    pub(super) fn read(&self, files: &[RelPath]) -> Change<'a> {
        let mut change = Change::with_edits(self.root, self.start, Vec::new());
        let swapped = self.add(&mut change, files, true);
        let mut due = Vec::new();
        for Swapped { file, is_plain, .. } in self.follow_renames(&mut change, swapped) {
            if is_plain { &mut change.plain } else { &mut due }.push(file);
        }
        self.add(&mut change, &due, false);
        change.edits.sort_by(|a, b| a.file.cmp(&b.file));
        change.plain.sort();
        change
    }

    /// With `may_wait`, gives back the files in which only names have changed.
    fn add(&self, change: &mut Change, files: &[RelPath], may_wait: bool) -> Vec<Swapped> {
        let mut due = parallel::filter_map(files, LARGEST_BATCH, |file| {
            let role = roles::of(file);
            (role != Role::Inert).then(|| Due {
                file: file.clone(),
                role,
                size: size_of(self.root, file),
            })
        });
        // Data comes last, since no finding rests on it.
        due.sort_by_cached_key(|Due { file, role, .. }| match role {
            Role::Tests | Role::Settings => 0,
            _ if files::language_of(file).is_some() => 1,
            _ => 2,
        });
        let batches = batches(&due);
        let readings = parallel::filter_map(&batches, 1, |batch| Some(self.batch(batch, may_wait)));
        let mut swapped = Vec::new();
        for (Due { file, .. }, (reading, swaps)) in
            due.into_iter().zip(readings.into_iter().flatten())
        {
            match (reading, swaps) {
                (reading, Some(swaps)) => {
                    let is_plain = matches!(reading, Reading::Slight(Slight::Plain));
                    swapped.push(Swapped { file, swaps, is_plain });
                }
                (Reading::Parsed(edit), None) => change.edits.push(*edit),
                (Reading::Slight(Slight::Plain), None) => change.plain.push(file),
                (Reading::Slight(Slight::Restyled), None) => change.restyled.push(file),
                (Reading::Unread, None) => change.unread.push(file),
            }
        }
        swapped
    }

    /// Gives back the files that do more than follow a rename. The code that made it joins `change`.
    fn follow_renames(&self, change: &mut Change, mut swapped: Vec<Swapped>) -> Vec<Swapped> {
        let bears_on_tests = swapped.iter().any(|it| !it.is_plain)
            || change.edits.iter().any(|it| it.role == Role::Tests);
        if swapped.is_empty() || !bears_on_tests {
            return swapped;
        }
        let whole = Self::new(self.root, self.start, Manner::Whole);
        let all: Swaps = swapped.iter().flat_map(|it| &it.swaps).cloned().collect();
        let code = swapped.iter().map(|it| &it.file).filter(|it| roles::of(it) == Role::Code);
        let code: Vec<_> = code.chain(&change.plain).collect();
        let definers = renames::likely_definers(change, &code, &all);
        change.plain.retain(|it| definers.binary_search(it).is_err());
        swapped.retain(|it| definers.binary_search(&it.file).is_err());
        whole.add(change, &definers, false);
        let mut made = renames::made_by(change, &all);

        // A name may be the runner's too, or stand in a long text. One file shows that for each.
        let mut samples = BTreeMap::new();
        for it in swapped.iter().filter(|it| !it.is_plain && it.swaps.is_subset(&made)) {
            for swap in &it.swaps {
                samples.entry(swap).or_insert(it);
            }
        }
        let samples: BTreeMap<_, _> = samples.values().map(|it| (&it.file, &it.swaps)).collect();
        let parsed = whole.read(&samples.keys().copied().cloned().collect::<Vec<_>>()).edits;
        for (file, swaps) in samples {
            if !parsed.iter().any(|it| it.file == *file && renames::only_follows(it, swaps)) {
                made = &made - swaps;
            }
        }
        swapped.retain(|it| !it.swaps.is_subset(&made));
        swapped
    }

    fn batch(&self, files: &[Due], may_wait: bool) -> Vec<(Reading, Option<Swaps>)> {
        let is_sifted = matches!(self.manner, Manner::Sifted(..));
        if !is_sifted && self.parsed.load(Ordering::Relaxed) >= MOST_FILES {
            return files.iter().map(|_| (Reading::Unread, None)).collect();
        }
        let originals = self.start.originals_of(self.root, files.iter().map(|it| &it.file));
        files.iter().zip(originals).map(|(due, before)| self.file(due, before, may_wait)).collect()
    }

    fn file(&self, due: &Due, before: Before, may_wait: bool) -> (Reading, Option<Swaps>) {
        let Due { ref file, role, size } = *due;
        if size > MOST_BYTES {
            return (Reading::Unread, None);
        }
        let after = Content::read(&file.under(self.root.dir()));
        let (Manner::Sifted(sieve, restyled), Some(now)) = (self.manner, &after) else {
            return (self.parse(file, before, after), None);
        };
        let slight = sieve.by_text(file, role, &before, &now.bytes);
        let may_wait = may_wait && slight != Some(Slight::Restyled);
        let swaps = may_wait.then(|| Sieve::swaps(file, role, &before, &now.bytes)).flatten();
        if slight.is_some() || swaps.is_some() {
            return (slight.map_or(Reading::Unread, Reading::Slight), swaps);
        }
        let key = restyled.key(file, before.bytes().unwrap_or_default(), &now.bytes);
        if restyled.has(&key) {
            return (Reading::Slight(Slight::Restyled), None);
        }
        let reading = self.parse(file, before, after);
        if let Reading::Slight(Slight::Restyled) = reading {
            restyled.learn(key);
        }
        (reading, None)
    }

    fn parse(&self, file: &RelPath, before: Before, after: Option<Content>) -> Reading {
        if self.parsed.fetch_add(1, Ordering::Relaxed) >= MOST_FILES {
            return Reading::Unread;
        }
        let Some(mut edit) = Edit::between(file, before, after) else { return Reading::Unread };
        match self.manner {
            Manner::Sifted(sieve, _) => return sieve.by_syntax(edit),
            Manner::Shrunk => edit.shrink(),
            Manner::Whole => {}
        }
        Reading::Parsed(edit.into())
    }
}

/// As it is now.
pub(super) fn size_of(root: &Root, file: &RelPath) -> u64 {
    file.under(root.dir()).symlink_metadata().map_or(0, |it| it.len())
}

fn batches(due: &[Due]) -> Vec<&[Due]> {
    let most = due.len().div_ceil(*parallel::THREADS).clamp(SMALLEST_BATCH, LARGEST_BATCH);
    let (mut files, mut bytes) = (0, 0);
    let ends_batch = |it: &Due| {
        (files, bytes) = (files + 1, bytes + it.size);
        let is_full = files == most || bytes >= LARGEST_BATCH_BYTES;
        if is_full {
            (files, bytes) = (0, 0);
        }
        is_full
    };
    due.split_inclusive(ends_batch).collect()
}
