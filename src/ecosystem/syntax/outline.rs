//! What a source file declares, in terms that are the same for all languages.

use super::Span;

/// Each list is in the order of the file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    /// Named functions and methods with a body, that are neither tests nor inside another function.
    pub functions: Vec<Function>,
    pub tests: Vec<Test>,
    /// The statements of the file, of its groups of tests and of its inline test modules, that are
    /// neither tests nor such groups. For a group itself, what decorates or heads it.
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
    /// The parts of a source file that are only built for tests, with their attributes.
    pub inline_tests: Vec<Span>,
}

impl Outline {
    /// Gives back the spare room of its lists, for one among thousands that are kept.
    pub(super) fn shrink(&mut self) {
        self.functions.shrink_to_fit();
        self.items.shrink_to_fit();
        self.tests.shrink_to_fit();
        self.tests.iter_mut().for_each(|it| it.assertions.shrink_to_fit());
    }

    /// Whether this byte is only built for tests.
    pub fn is_inline_test(&self, at: usize) -> bool {
        self.inline_tests.iter().any(|it| it.contains(&at))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Function {
    pub name: String,
    /// The classes, types and modules around it, outermost first.
    pub parents: Vec<String>,
    pub span: Span,
    pub parameters: Span,
    pub body: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Test {
    /// As its runner says it: a function's name, or a title without its quotes.
    pub name: String,
    /// The classes, modules and `describe` blocks around it, outermost first.
    pub groups: Vec<String>,
    /// The whole statement, with its decorators or attributes.
    pub span: Span,
    pub body: Span,
    /// Always: by its own mark, its group's or its file's, or by another test's `.only`.
    pub is_skipped: bool,
    /// Each whole assertion in its body. In Go, the `if` around a `t.Error`.
    pub assertions: Vec<Span>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// The names that it binds.
    pub names: Vec<String>,
    /// The groups of tests around it.
    pub groups: Vec<String>,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    /// An import of names.
    Import,
    /// A function, type or constant, which does nothing until it is named.
    Definition,
    /// It acts by being there: a call, a hook, an automatic fixture, a mark, an import for effect.
    Effect,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Import {
    /// As written, without quotes.
    pub module: String,
    /// What it takes from the module by name. Empty if it takes the module, or all that is in it.
    pub names: Vec<String>,
    /// Whether the file passes on what it imports.
    pub is_passed_on: bool,
    pub span: Span,
}
