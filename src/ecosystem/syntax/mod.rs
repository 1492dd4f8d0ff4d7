//! Source files as their languages' grammars read them.

mod code;
pub(super) mod grammar;
mod inline;
mod layout;
mod nodes;
mod outline;
mod shape;
mod table;
mod tokens;
mod walk;

use std::{ops::Range, sync::OnceLock};

pub(crate) use code::Code;
pub(crate) use grammar::Grammar;
pub(crate) use inline::may_have_inline_tests;
use nodes::ChainFields;
pub(crate) use nodes::{children, descendants};
pub use outline::ItemKind;
pub(crate) use outline::{Function, Import, Item, Outline, Test};
pub(crate) use shape::Shape;
use table::Table;
pub use tokens::TokenKind;
pub(crate) use tokens::{Token, unquoted};
use tree_sitter::{Language, Node, Parser, Tree};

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
    language: Language,
    chain_fields: ChainFields,
    tree: OnceLock<Tree>,
    /// Made when the tree is let go.
    table: Option<Table>,
}

impl Source {
    /// `None` if its language has no grammar here, or it is too large.
    pub fn parse(path: &str, bytes: &[u8]) -> Option<Self> {
        if bytes.len() > MOST_BYTES {
            return None;
        }
        let grammar = files::language_of(path)?.grammar()?;
        let language = (grammar.language)(stem_and_ending(path).1)?;
        let text = String::from_utf8_lossy(bytes).into_owned();
        let tree = tree_of(&text, &language)?.into();
        let chain_fields = ChainFields::of(&language);
        let outline = Outline::default();
        let mut source = Self { text, outline, grammar, language, chain_fields, tree, table: None };
        source.outline = walk::outline(path, &source);
        Some(source)
    }

    /// Keeps the outline and the tokens, and lets go of the tree until something asks for it.
    pub fn shrink(&mut self) {
        self.table = Some(Table::of(self));
        self.tree.take();
        self.outline.shrink();
    }

    pub fn root(&self) -> Node<'_> {
        let again = || tree_of(&self.text, &self.language).expect("it was parsed before");
        self.tree.get_or_init(again).root_node()
    }

    /// Each name that its code defines, after its owner's.
    pub fn defined(&self) -> impl Iterator<Item = (&str, &str)> {
        let outline = &self.outline;
        let is_code = |span: &Span| !outline.is_inline_test(span.start);
        let functions = outline.functions.iter().filter(move |it| is_code(&it.span));
        let items = outline
            .items
            .iter()
            .filter(move |it| it.kind == ItemKind::Definition && is_code(&it.span));
        let names = items.flat_map(|it| &it.names).map(|name| ("", &**name));
        functions.map(|it| (it.parents.last().map_or("", String::as_str), &*it.name)).chain(names)
    }

    pub fn whole(&self) -> Span {
        0..self.text.len()
    }

    /// From 1.
    pub fn line_at(&self, byte: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..byte]).count() + 1
    }
}

fn tree_of(text: &str, language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    log::ok("load a grammar", parser.set_language(language))?;
    parser.parse(text, None)
}
