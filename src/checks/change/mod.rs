//! A change as the checks read it: each file before and after, and the part that it plays.

mod plain;

use std::sync::{
    OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use crate::{
    base::{RelPath, parallel, root::Root},
    ecosystem::{
        files,
        roles::{self, Role},
        syntax::Source,
    },
    snapshot::{
        baseline::Start,
        store::Before,
        version::{Content, Contents},
    },
};

/// So many files are parsed, and held in memory.
const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 20 << 20;
/// Up to here, parsing every file takes no time worth saving.
const FEW: usize = 50;
/// So many files are not worth another thread.
const SMALLEST_BATCH: usize = 4;
/// The old contents of so many files are in memory at once, on each thread.
const LARGEST_BATCH: usize = 400;

pub struct Change<'a> {
    pub root: &'a Root,
    pub start: &'a Start,
    pub edits: Vec<Edit>,
    /// The files that are too many or too large, or whose old content was not kept.
    pub unread: Vec<RelPath>,
    /// The files of code whose changed lines hold nothing that a finding could rest on.
    pub plain: Vec<RelPath>,
    plain_edits: OnceLock<Vec<Edit>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Parse {
    All,
    AllButPlain,
}

enum Reading {
    Parsed(Box<Edit>),
    Plain,
    Unread,
}

pub struct Edit {
    pub file: RelPath,
    pub role: Role,
    /// `None` for a new file.
    pub before: Option<Side>,
    /// `None` for a deleted one.
    pub after: Option<Side>,
}

pub struct Side {
    pub content: Content,
    /// `None` without a grammar for it.
    pub source: Option<Source>,
}

/// What a file is to hold. `None` is no file.
pub struct Rewrite(pub Option<Content>);

impl<'a> Change<'a> {
    /// From `start` to the project as it is now.
    pub fn of(root: &'a Root, start: &'a Start) -> Self {
        Self::read(root, start, start.files(), Parse::All)
    }

    /// The same for a reader who only looks for findings: a large change has `plain` files.
    pub fn skimmed(root: &'a Root, start: &'a Start) -> Self {
        let parse = if start.originals.len() > FEW { Parse::AllButPlain } else { Parse::All };
        Self::read(root, start, start.files(), parse)
    }

    pub fn with_edits(root: &'a Root, start: &'a Start, edits: Vec<Edit>) -> Self {
        Self {
            root,
            start,
            edits,
            unread: Vec::new(),
            plain: Vec::new(),
            plain_edits: OnceLock::new(),
        }
    }

    fn read(root: &'a Root, start: &'a Start, files: Vec<RelPath>, parse: Parse) -> Self {
        let mut due: Vec<_> = files.into_iter().map(|file| (roles::of(&file), file)).collect();
        due.retain(|(role, _)| *role != Role::Inert);
        // Data comes last, since no finding rests on it.
        due.sort_by_cached_key(|(role, file)| match role {
            Role::Tests | Role::Settings => 0,
            _ if files::language_of(file).is_some() => 1,
            _ => 2,
        });
        let reader = Reader { root, start, parse, parsed: AtomicUsize::new(0) };
        let size = due.len().div_ceil(*parallel::THREADS).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let batches: Vec<_> = due.chunks(size).collect();
        let readings = parallel::filter_map(&batches, 1, |batch| Some(reader.batch(batch)));
        let mut change = Self::with_edits(root, start, Vec::new());
        for ((_, file), reading) in due.into_iter().zip(readings.into_iter().flatten()) {
            match reading {
                Reading::Parsed(edit) => change.edits.push(*edit),
                Reading::Plain => change.plain.push(file),
                Reading::Unread => change.unread.push(file),
            }
        }
        change.edits.sort_by(|a, b| a.file.cmp(&b.file));
        change
    }

    /// With the plain ones, which are parsed now.
    pub fn all_edits(&self) -> impl Iterator<Item = &Edit> {
        let read = || Self::read(self.root, self.start, self.plain.clone(), Parse::All).edits;
        self.edits.iter().chain(self.plain_edits.get_or_init(read))
    }

    /// What takes back the code, and leaves the tests and settings as they are now.
    pub fn old_code(&self) -> Contents {
        let edits = self.all_edits().filter(|it| it.role == Role::Code);
        edits.filter_map(|it| Some((it.file.clone(), it.old_code()?.0))).collect()
    }
}

struct Reader<'a> {
    root: &'a Root,
    start: &'a Start,
    parse: Parse,
    parsed: AtomicUsize,
}

impl Reader<'_> {
    fn batch(&self, files: &[(Role, RelPath)]) -> Vec<Reading> {
        if self.parse == Parse::All && self.parsed.load(Ordering::Relaxed) >= MOST_FILES {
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
        if self.parse == Parse::AllButPlain
            && plain::may_hold(file, role)
            && let (Some(old), Some(now)) = (before.bytes(), &after)
            && plain::holds(
                file,
                &String::from_utf8_lossy(old),
                &String::from_utf8_lossy(&now.bytes),
            )
        {
            return Reading::Plain;
        }
        if self.parsed.fetch_add(1, Ordering::Relaxed) >= MOST_FILES {
            return Reading::Unread;
        }
        Edit::between(file, before, after).map_or(Reading::Unread, |it| Reading::Parsed(it.into()))
    }
}

impl Edit {
    /// From `before` to what the file holds now. `None` if `before` is not known.
    pub fn since(root: &Root, file: &RelPath, before: Before) -> Option<Self> {
        Self::between(file, before, Content::read(&file.under(root.dir())))
    }

    fn between(file: &RelPath, before: Before, after: Option<Content>) -> Option<Self> {
        let side = |content: Content| Side { source: Source::parse(file, &content.bytes), content };
        let before = match before {
            Before::Known(content) => Some(side(content)),
            Before::Absent => None,
            Before::Unknown => return None,
        };
        Some(Self {
            file: file.clone(),
            role: roles::of_source(file, before.as_ref().and_then(|it| it.source.as_ref())),
            before,
            after: after.map(side),
        })
    }

    /// The file's old code with its present inline tests. `None` if that is what it holds now.
    pub fn old_code(&self) -> Option<Rewrite> {
        match (&self.before, &self.after, self.now()) {
            (None, Some(after), Some(now)) if now.is_tested_inline() => {
                let bytes = Source::parse(&self.file, b"")?.with_inline_tests(now).into_bytes();
                Some(Rewrite(Some(Content { bytes, form: after.content.form })))
            }
            _ => self.mixed(self.before.as_ref(), self.after.as_ref()),
        }
    }

    /// The same for its present code with its old inline tests.
    pub(super) fn old_tests(&self) -> Option<Rewrite> {
        self.mixed(self.after.as_ref(), self.before.as_ref())
    }

    fn mixed(&self, code: Option<&Side>, tests: Option<&Side>) -> Option<Rewrite> {
        let sources = [code, tests].map(|side| side?.source.as_ref());
        let mut content = code.map(|it| it.content.clone());
        if let (Some(content), [Some(code), Some(tests)]) = (&mut content, sources) {
            content.bytes = code.with_inline_tests(tests).into_bytes();
        }
        let is_new = content.as_ref() != self.after.as_ref().map(|it| &it.content);
        is_new.then_some(Rewrite(content))
    }

    pub fn old(&self) -> Option<&Source> {
        self.before.as_ref()?.source.as_ref()
    }

    pub fn now(&self) -> Option<&Source> {
        self.after.as_ref()?.source.as_ref()
    }
}
