//! A change as the checks read it: each file before and after, and the part that it plays.

use crate::{
    base::{RelPath, root::Root},
    ecosystem::{
        roles::{self, Role},
        syntax::Source,
    },
    snapshot::{
        baseline::Start,
        store::Before,
        version::{Content, Contents},
    },
};

pub struct Change<'a> {
    pub root: &'a Root,
    pub start: &'a Start,
    pub edits: Vec<Edit>,
    /// The files whose old content was not kept.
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
        let mut change = Self { root, start, edits: Vec::new(), unread: Vec::new() };
        for file in start.files() {
            let role = roles::of(&file);
            if role == Role::Inert {
                continue;
            }
            let side =
                |content: Content| Side { source: Source::parse(&file, &content.bytes), content };
            let before = match start.original(root, &file) {
                Before::Known(content) => Some(side(content)),
                Before::Absent => None,
                Before::Unknown => {
                    change.unread.push(file);
                    continue;
                }
            };
            let after = Content::read(&file.under(root.dir())).map(side);
            change.edits.push(Edit { file, role, before, after });
        }
        change
    }

    /// What takes back the code, and leaves the tests and settings as they are now.
    pub fn old_code(&self) -> Contents {
        let edits = self.edits.iter().filter(|it| it.role == Role::Code);
        edits.filter_map(|it| Some((it.file.clone(), it.mixed(&it.before, &it.after)?))).collect()
    }
}

impl Edit {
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
