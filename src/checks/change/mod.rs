//! A change as the checks read it: each file before and after, and the part that it plays.

mod lines;
mod moves;
mod reading;
mod renames;
mod restyled;
mod sieve;

use std::sync::OnceLock;

pub(super) use lines::code_lines;
pub use reading::Reading;
use reading::{Manner, Reader};
use restyled::Restyled;
pub use sieve::{Sieve, Slight};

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

/// Up to here, holding every file takes no time or memory worth saving.
const FEW: usize = 50;
/// The same for the bytes of source in them.
const FEW_BYTES: u64 = 200 << 10;

pub struct Change<'a> {
    pub root: &'a Root,
    pub start: &'a Start,
    pub edits: Vec<Edit>,
    /// The files that are too many or too large, or whose old content was not kept.
    pub unread: Vec<RelPath>,
    /// The files that the [`Sieve`] let through, each sort by itself.
    pub plain: Vec<RelPath>,
    restyled: Vec<RelPath>,
    plain_edits: OnceLock<Vec<Edit>>,
}

pub struct Edit {
    pub file: RelPath,
    pub role: Role,
    /// `None` for a new file.
    pub before: Option<Side>,
    /// `None` for a deleted one.
    pub after: Option<Side>,
    /// Whether the [`Sieve`] has read it by itself and found nothing. Its trees are let go.
    pub is_clear: bool,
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
        Reader::new(root, start, Manner::Whole).read(&start.files())
    }

    /// The same for a reader who only looks for findings: a large change is sifted.
    pub(super) fn sifted(sieve: &Sieve<'a>) -> Self {
        let Sieve { root, start, .. } = *sieve;
        let sources = start.originals.keys().filter(|it| files::has_grammar(it));
        let bytes = sources.map(|it| reading::size_of(root, it));
        if start.originals.len() <= FEW && bytes.sum::<u64>() <= FEW_BYTES {
            return Self::of(root, start);
        }
        let moved = moves::of(root, start);
        let others: Vec<_> =
            start.originals.keys().filter(|it| !moved.contains(*it)).cloned().collect();
        let restyled = Restyled::load(root);
        let mut change = Reader::new(root, start, Manner::Sifted(sieve, &restyled)).read(&others);
        restyled.save(root);
        change.plain.extend(moved);
        change
    }

    pub fn with_edits(root: &'a Root, start: &'a Start, edits: Vec<Edit>) -> Self {
        Self {
            root,
            start,
            edits,
            unread: Vec::new(),
            plain: Vec::new(),
            restyled: Vec::new(),
            plain_edits: OnceLock::new(),
        }
    }

    /// With the plain ones, which are parsed now.
    pub(super) fn code_edits(&self) -> impl Iterator<Item = &Edit> {
        let read = || Reader::new(self.root, self.start, Manner::Shrunk).read(&self.plain).edits;
        let all = self.edits.iter().chain(self.plain_edits.get_or_init(read));
        all.filter(|it| it.role == Role::Code)
    }

    /// What takes back the code, and leaves the tests and settings as they are now.
    pub(super) fn old_code(&self) -> Contents {
        self.code_edits().filter_map(|it| Some((it.file.clone(), it.old_code()?.0))).collect()
    }

    /// What takes back the tests of which only comments and layout have changed.
    pub(super) fn old_restyled_tests(&self) -> Contents {
        let tests = self.restyled.iter().filter(|it| roles::of(it) == Role::Tests);
        let originals = self.start.originals_of(self.root, tests.clone());
        let known = |(file, before): (&RelPath, Before)| match before {
            Before::Known(content) => Some((file.clone(), Some(content))),
            Before::Absent | Before::Unknown => None,
        };
        tests.zip(originals).filter_map(known).collect()
    }

    pub(super) fn touches(&self, file: &RelPath) -> bool {
        self.start.originals.contains_key(file)
    }

    /// Tells of a text that `file` holds now whether it did before the change.
    pub(super) fn had(&self, file: &RelPath) -> impl Fn(&str) -> bool + use<> {
        let old = self.touches(file).then(|| {
            let before = match self.edits.iter().find(|it| it.file == *file) {
                Some(edit) => edit.before.as_ref().map(|it| it.content.bytes.to_vec()),
                None => self.start.original(self.root, file).bytes().map(<[u8]>::to_vec),
            };
            String::from_utf8_lossy(&before.unwrap_or_default()).into_owned()
        });
        move |text| old.as_ref().is_none_or(|it| it.contains(text))
    }
}

impl Side {
    fn of(file: &RelPath, content: Content) -> Self {
        Self { source: Source::parse(file, &content.bytes), content }
    }
}

impl Edit {
    /// From `before` to what the file holds now. `None` if `before` is not known.
    pub fn since(root: &Root, file: &RelPath, before: Before) -> Option<Self> {
        Self::between(file, before, Content::read(&file.under(root.dir())))
    }

    fn between(file: &RelPath, before: Before, after: Option<Content>) -> Option<Self> {
        let side = |content: Content| Side::of(file, content);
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
            is_clear: false,
        })
    }

    fn shrink(&mut self) {
        let sides = [&mut self.before, &mut self.after].into_iter().flatten();
        sides.filter_map(|it| it.source.as_mut()).for_each(Source::shrink);
    }

    /// The file's old code with its present inline tests. `None` if that is what it holds now.
    pub fn old_code(&self) -> Option<Rewrite> {
        match (&self.before, &self.after, self.now()) {
            (None, Some(after), Some(now)) if now.is_tested_inline() => {
                let bytes = Source::parse(&self.file, b"")?.with_inline_tests(now).into();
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
            content.bytes = code.with_inline_tests(tests).into();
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
