//! Tests that stand in the same file as their code.

use super::{Source, files};

/// Quick, and never false for a file that has some.
pub(crate) fn may_have_inline_tests(path: &str, bytes: &[u8]) -> bool {
    files::language_of(path).is_some_and(|it| it.profile().has_inline_tests)
        && memchr::memmem::find(bytes, b"test").is_some()
}

impl Source {
    /// `None` unless it is a source file with tests of its own.
    pub fn parse_if_tested_inline(path: &str, bytes: &[u8]) -> Option<Self> {
        if !may_have_inline_tests(path, bytes) {
            return None;
        }
        Self::parse(path, bytes).filter(Self::is_tested_inline)
    }

    /// A mere import does not count, nor does a pointer to a file of tests.
    pub fn is_tested_inline(&self) -> bool {
        self.outline.inline_tests.iter().any(|it| self.text[it.clone()].ends_with('}'))
    }

    /// The text of its inline tests. Those that end the file come with all that follows them.
    pub fn inline_text(&self) -> String {
        let spans = &self.outline.inline_tests;
        let rest = spans.last().map(|it| it.end..self.text.len());
        let rest = rest.filter(|it| self.tokens(it).is_empty());
        spans.iter().cloned().chain(rest).map(|it| &self.text[it]).collect()
    }

    /// Its text, with the inline tests of `tests` in place of its own.
    pub fn with_inline_tests(&self, tests: &Self) -> String {
        let own = &self.outline.inline_tests;
        let wanted = &tests.outline.inline_tests;
        let mut text = self.text.clone();
        if own.len() == wanted.len() {
            for (own, wanted) in own.iter().zip(wanted).rev() {
                text.replace_range(own.clone(), &tests.text[wanted.clone()]);
            }
            return text;
        }
        // What is inside a block has no place to go to in the other version.
        let is_outermost =
            |source: &Source, at: usize| source.text[..at].ends_with('\n') || at == 0;
        for own in own.iter().rev().filter(|it| is_outermost(self, it.start)) {
            text.replace_range(own.clone(), "");
        }
        for wanted in wanted.iter().filter(|it| is_outermost(tests, it.start)) {
            text.extend(["\n", &tests.text[wanted.clone()], "\n"]);
        }
        text
    }
}
