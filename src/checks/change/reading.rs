//! Reads the files of a change on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Change, Edit, Sieve, Slight};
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

enum Reading {
    Parsed(Box<Edit>),
    Slight(Slight),
    Unread,
}

pub(super) struct Reader<'a, 's> {
    root: &'a Root,
    start: &'a Start,
    sieve: Option<&'s Sieve<'a>>,
    parsed: AtomicUsize,
}

impl<'a, 's> Reader<'a, 's> {
    pub(super) fn new(root: &'a Root, start: &'a Start, sieve: Option<&'s Sieve<'a>>) -> Self {
        Self { root, start, sieve, parsed: AtomicUsize::new(0) }
    }

    pub(super) fn read(&self, files: Vec<RelPath>) -> Change<'a> {
        let mut due: Vec<_> = files.into_iter().map(|file| (roles::of(&file), file)).collect();
        due.retain(|(role, _)| *role != Role::Inert);
        // Data comes last, since no finding rests on it.
        due.sort_by_cached_key(|(role, file)| match role {
            Role::Tests | Role::Settings => 0,
            _ if files::language_of(file).is_some() => 1,
            _ => 2,
        });
        let size = due.len().div_ceil(*parallel::THREADS).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let batches: Vec<_> = due.chunks(size).collect();
        let readings = parallel::filter_map(&batches, 1, |batch| Some(self.batch(batch)));
        let mut change = Change::with_edits(self.root, self.start, Vec::new());
        for ((_, file), reading) in due.into_iter().zip(readings.into_iter().flatten()) {
            match reading {
                Reading::Parsed(edit) => change.edits.push(*edit),
                Reading::Slight(Slight::Plain) => change.plain.push(file),
                Reading::Slight(Slight::Restyled) => change.restyled.push(file),
                Reading::Unread => change.unread.push(file),
            }
        }
        change.edits.sort_by(|a, b| a.file.cmp(&b.file));
        change
    }

    fn batch(&self, files: &[(Role, RelPath)]) -> Vec<Reading> {
        if self.sieve.is_none() && self.parsed.load(Ordering::Relaxed) >= MOST_FILES {
            return files.iter().map(|_| Reading::Unread).collect();
        }
        let originals = self.start.originals_of(self.root, files.iter().map(|(_, file)| file));
        let read =
            |((role, file), before): (&(Role, RelPath), Before)| self.file(file, *role, before);
        files.iter().zip(originals).map(read).collect()
    }

    fn file(&self, file: &RelPath, role: Role, before: Before) -> Reading {
        let place = file.under(self.root.dir());
        if place.symlink_metadata().is_ok_and(|it| it.len() > MOST_BYTES) {
            return Reading::Unread;
        }
        let after = Content::read(&place);
        if let (Some(sieve), Some(now)) = (self.sieve, &after)
            && let Some(slight) = sieve.by_text(file, role, &before, &now.bytes)
        {
            return Reading::Slight(slight);
        }
        if self.parsed.fetch_add(1, Ordering::Relaxed) >= MOST_FILES {
            return Reading::Unread;
        }
        let Some(edit) = Edit::between(file, before, after) else { return Reading::Unread };
        let sifted = match self.sieve {
            Some(sieve) => sieve.by_syntax(edit),
            None => Err(Box::new(edit)),
        };
        sifted.map_or_else(Reading::Parsed, Reading::Slight)
    }
}
