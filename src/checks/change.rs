//! A change as the checks read it: each file before and after, and the part that it plays.

use std::{panic::resume_unwind, thread};

use crate::{
    base::{RelPath, root::Root},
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

const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 20 << 20;
/// So many files are not worth another thread.
const FEW: usize = 4;

pub struct Change<'a> {
    pub root: &'a Root,
    pub start: &'a Start,
    pub edits: Vec<Edit>,
    /// The files that are too many or too large, or whose old content was not kept.
    pub unread: Vec<RelPath>,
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

impl<'a> Change<'a> {
    /// From `start` to the project as it is now.
    pub fn of(root: &'a Root, start: &'a Start) -> Self {
        let mut due = start.files();
        due.retain(|file| roles::of(file) != Role::Inert);
        // Data comes last, since no finding rests on it.
        due.sort_by_cached_key(|file| {
            !roles::may_check(file) && files::language_of(file).is_none()
        });
        let mut change = Self {
            root,
            start,
            edits: Vec::new(),
            unread: due.split_off(due.len().min(MOST_FILES)),
        };
        let cores = if due.len() > FEW {
            thread::available_parallelism().map_or(1, usize::from)
        } else {
            1
        };
        let read = |files: &[RelPath]| {
            Vec::from_iter(files.iter().map(|file| Edit::read(root, start, file)))
        };
        let edits = thread::scope(|scope| {
            let mut shares = due.chunks(due.len().div_ceil(cores).max(1));
            let own = shares.next().unwrap_or_default();
            let others = Vec::from_iter(shares.map(|files| scope.spawn(|| read(files))));
            let joined =
                others.into_iter().map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Vec::from_iter([read(own)].into_iter().chain(joined).flatten())
        });
        for (file, edit) in due.into_iter().zip(edits) {
            match edit {
                Some(edit) => change.edits.push(edit),
                None => change.unread.push(file),
            }
        }
        change.edits.sort_by(|a, b| a.file.cmp(&b.file));
        change
    }

    /// What takes back the code, and leaves the tests and settings as they are now.
    pub fn old_code(&self) -> Contents {
        let edits = self.edits.iter().filter(|it| it.role == Role::Code);
        edits.filter_map(|it| Some((it.file.clone(), it.old_code()?))).collect()
    }
}

impl Edit {
    /// `None` if it is too large, or its old content was not kept.
    fn read(root: &Root, start: &Start, file: &RelPath) -> Option<Self> {
        let place = file.under(root.dir());
        if place.symlink_metadata().is_ok_and(|it| it.len() > MOST_BYTES) {
            return None;
        }
        Self::since(root, file, start.original(root, file))
    }

    /// From `before` to what the file holds now. `None` if `before` is not known.
    pub fn since(root: &Root, file: &RelPath, before: Before) -> Option<Self> {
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
            after: Content::read(&file.under(root.dir())).map(side),
        })
    }

    /// The file's old code with its present inline tests. `None` if that is what it holds now.
    pub fn old_code(&self) -> Option<Option<Content>> {
        match (&self.before, &self.after, self.now()) {
            (None, Some(after), Some(now)) if now.is_tested_inline() => {
                let bytes = Source::parse(&self.file, b"")?.with_inline_tests(now).into_bytes();
                Some(Some(Content { bytes, form: after.content.form }))
            }
            _ => self.mixed(&self.before, &self.after),
        }
    }

    /// The file with the code of one side and the inline tests of the other. `None` if it is so now.
    pub(super) fn mixed(
        &self,
        code: &Option<Side>,
        tests: &Option<Side>,
    ) -> Option<Option<Content>> {
        let sources = [code, tests].map(|it| it.as_ref().and_then(|it| it.source.as_ref()));
        let mut content = code.as_ref().map(|it| it.content.clone());
        if let (Some(content), [Some(code), Some(tests)]) = (&mut content, sources) {
            content.bytes = code.with_inline_tests(tests).into_bytes();
        }
        (content.as_ref() != self.after.as_ref().map(|it| &it.content)).then_some(content)
    }

    pub fn old(&self) -> Option<&Source> {
        self.before.as_ref()?.source.as_ref()
    }

    pub fn now(&self) -> Option<&Source> {
        self.after.as_ref()?.source.as_ref()
    }
}
