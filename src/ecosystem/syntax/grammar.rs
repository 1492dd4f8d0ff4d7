//! What a language's module tells the one walker about its syntax.

use tree_sitter::Node;

use super::{Import, ItemKind, Source};
use crate::ecosystem::imports::Links;

/// How one language's files are read.
pub struct Grammar {
    /// For a file with this ending.
    pub language: fn(&str) -> Option<tree_sitter::Language>,
    pub part: for<'s> fn(&Statement<'s>) -> Part<'s>,
    /// Asked of every named node, with the file's path.
    pub imports: fn(&str, &Source, Node) -> Vec<Import>,
    pub links: Links,
    pub is_assertion: fn(&Source, Node) -> bool,
    /// Whether a formatter may add or remove the second node, a child of the first.
    pub is_layout: fn(&Source, Node, Node) -> bool,
    /// Whether this comment changes what is built or expected.
    pub is_directive: fn(&Source, Node) -> bool,
    /// The kinds of node that belong to the statement after them.
    pub marks: &'static [&'static str],
    /// The names of the calls that end a test as skipped.
    pub skips: &'static [&'static str],
    /// Whether a test replaces an earlier one of its name and group.
    pub last_wins: bool,
}

impl Grammar {
    pub(in crate::ecosystem) const NONE: Self = Self {
        language: |_| None,
        part: |_| Part::effect(),
        imports: |_, _, _| Vec::new(),
        links: Links::NONE,
        is_assertion: |_, _| false,
        is_layout: |_, _, _| false,
        is_directive: |_, _| false,
        marks: &[],
        skips: &[],
        last_wins: false,
    };
}

pub struct Statement<'s> {
    pub source: &'s Source,
    pub node: Node<'s>,
    /// See [`Grammar::marks`].
    pub marks: Vec<Node<'s>>,
    /// The nearest named scope around it.
    pub parent: Option<Node<'s>>,
    pub is_in_test_file: bool,
}

/// What a statement is.
pub struct Part<'s> {
    pub kind: ItemKind,
    pub names: Vec<String>,
    pub shape: Shape<'s>,
    pub mark: Mark,
    pub is_only_for_tests: bool,
}

pub enum Shape<'s> {
    Plain,
    /// Its mark holds for the file or group that it stands in.
    Setting,
    Function {
        name: String,
        receiver: Option<String>,
        parameters: Option<Node<'s>>,
        body: Node<'s>,
    },
    Test {
        name: String,
        receiver: Option<String>,
        body: Node<'s>,
    },
    /// A class, a module, a group of tests, or a block with no name.
    Scope {
        name: Option<String>,
        members: Vec<Node<'s>>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    Skipped,
    /// Tests without it are left out.
    Only,
}

impl<'s> Part<'s> {
    pub fn new(kind: ItemKind, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(Into::into).filter(|it| !it.is_empty()).collect();
        Self { kind, names, shape: Shape::Plain, mark: Mark::None, is_only_for_tests: false }
    }

    pub fn effect() -> Self {
        Self::new(ItemKind::Effect, [""])
    }

    pub fn definition(name: &str) -> Self {
        Self::new(ItemKind::Definition, [name])
    }

    pub fn test(name: &str, body: Node<'s>) -> Self {
        Self::definition(name).shaped(Shape::Test { name: name.into(), receiver: None, body })
    }

    /// From the usual fields of `node`.
    pub fn function(name: &str, node: Node<'s>) -> Self {
        let field = |name| node.child_by_field_name(name);
        let parameters = field("parameters").or_else(|| field("parameter"));
        let function =
            |body| Shape::Function { name: name.into(), receiver: None, parameters, body };
        Self::definition(name).shaped(field("body").map_or(Shape::Plain, function))
    }

    /// `name` is empty for a scope that has none.
    pub fn scope(name: &str, members: impl IntoIterator<Item = Node<'s>>) -> Self {
        let title = (!name.is_empty()).then(|| name.into());
        let members = Vec::from_iter(members);
        Self::definition(name).shaped(Shape::Scope { name: title, members })
    }

    pub fn shaped(self, shape: Shape<'s>) -> Self {
        Self { shape, ..self }
    }

    pub fn acting(self) -> Self {
        Self { kind: ItemKind::Effect, ..self }
    }

    pub fn acting_if(self, acts: bool) -> Self {
        if acts { self.acting() } else { self }
    }

    pub fn skipped_if(self, is_skipped: bool) -> Self {
        if is_skipped { Self { mark: Mark::Skipped, ..self } } else { self }
    }

    /// As a method of the type `name`, though it is written outside that type.
    pub fn received_by(mut self, name: &str) -> Self {
        if let Shape::Function { receiver, .. } | Shape::Test { receiver, .. } = &mut self.shape {
            *receiver = Some(name.to_owned()).filter(|it| !it.is_empty());
        }
        self
    }
}

impl Import {
    pub(in crate::ecosystem) fn at(node: Node, module: &str) -> Self {
        let module = module.to_owned();
        let span = node.byte_range();
        Self { module, names: Vec::new(), is_passed_on: false, span }
    }
}
