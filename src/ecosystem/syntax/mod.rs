//! Source files as their languages' grammars read them.

mod code;
pub(super) mod grammar;
mod inline;
mod layout;
mod nodes;
mod outline;
mod shape;
mod tokens;
mod walk;

use std::ops::Range;

pub(crate) use code::Code;
pub(crate) use grammar::Grammar;
pub(crate) use inline::may_have_inline_tests;
pub(crate) use nodes::{children, descendants};
pub use outline::ItemKind;
pub(crate) use outline::{Function, Import, Item, Outline, Test};
pub(crate) use shape::Shape;
pub use tokens::TokenKind;
pub(crate) use tokens::{Token, unquoted};
use tree_sitter::{Node, Parser, Tree};

use super::files;
use crate::base::{log, rel_path::stem_and_ending};

/// A larger file is data, or was written by a program.
const MOST_BYTES: usize = 1 << 20;

/// Bytes of [`Source::text`].
pub type Span = Range<usize>;

pub struct Source {
    /// As in the file, line endings and byte order mark included.
    pub text: String,
    pub outline: Outline,
    grammar: &'static Grammar,
    tree: Tree,
}

impl Source {
    /// `None` if its language has no grammar here, or it is too large.
    pub fn parse(path: &str, bytes: &[u8]) -> Option<Self> {
        if bytes.len() > MOST_BYTES {
            return None;
        }
        let grammar = files::language_of(path)?.grammar()?;
        let language = (grammar.language)(stem_and_ending(path).1)?;
        let mut parser = Parser::new();
        let text = String::from_utf8_lossy(bytes).into_owned();
        log::ok("load a grammar", parser.set_language(&language))?;
        let tree = parser.parse(&text, None)?;
        let mut source = Self { text, outline: Outline::default(), grammar, tree };
        source.outline = walk::outline(path, &source);
        Some(source)
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn whole(&self) -> Span {
        0..self.text.len()
    }

    /// From 1.
    pub fn line_at(&self, byte: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..byte]).count() + 1
    }
}
