//! How a language's functions are broken on purpose, to see whether the tests notice.

mod functions;
mod statements;
mod swaps;

pub(crate) use functions::functions;
pub(crate) use statements::{Difference, Statements};
pub(crate) use swaps::{alterations, shown};
use tree_sitter::Node;

use super::{
    Folder,
    syntax::{Function, Source, Span, descendants},
};

/// What a probe throws. Code spells the space by an escape, so that only a run prints this.
pub(crate) const THROWN: &str = "Piton probe";
/// It names the folder that a [`Probing::switch`] reads.
pub(crate) const BOARD: &str = "PITON_PROBE";

#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub source: &'a Source,
    pub function: &'a Function,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Patch {
    pub span: Span,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    /// Code that leaves the function before it has done anything.
    Exit(String),
    /// Within its body.
    Patches(Vec<Patch>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alteration {
    /// It follows "stays green".
    pub words: String,
    pub fault: Fault,
}

/// What a function does in place of its own work while `condition` holds.
pub struct Arm<'a> {
    pub condition: String,
    pub fault: &'a Fault,
}

pub trait Probing: Sync {
    /// Code that throws [`THROWN`].
    fn throw(&self) -> &'static str;

    /// A condition that holds, and that the compiler does not complain of.
    fn always(&self) -> &'static str {
        "true"
    }

    /// Puts `arms` before the function's own work, each from the start of a line. A language without
    /// a [`Probing::switch`] is given only one, a [`Fault::Exit`]. `None` for a body of unknown form.
    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>>;

    /// Defines `NAME()`. Its first call makes the file `NAME` in the folder that the variable
    /// [`BOARD`] names, or else in `FOLDER`. Each call gives the number in the file `on` there.
    /// `None` if the function, which is in `folder`, cannot ask that while the tests run.
    fn switch(&self, _subject: Subject, _folder: &Folder) -> Option<Patch> {
        None
    }

    /// Whether some of a project's code may run where a switch can reach no file.
    fn may_lack_files(&self) -> bool {
        false
    }

    /// The kinds of node that are functions without a name, and often stand outside any other.
    fn closures(&self) -> &'static [&'static str] {
        &[]
    }

    /// What a file with switches needs once.
    fn imports(&self, _source: &Source) -> Option<Patch> {
        None
    }

    /// Asks formatters, linters and type checkers to leave the file alone.
    fn waiver(&self, _source: &Source) -> Vec<Patch> {
        Vec::new()
    }

    /// The programs that only judge how code is written, with spaces between them.
    fn linters(&self) -> &'static str {
        ""
    }

    /// Whether the function can hold several copies of its body.
    fn can_repeat(&self, _subject: Subject) -> bool {
        true
    }

    /// The ways to have the function skip its work, and return a plain value.
    fn shortcuts(&self, _subject: Subject) -> Vec<Alteration> {
        Vec::new()
    }

    /// What can be altered in `node` beside operators and conditions.
    fn alteration(&self, _source: &Source, _node: Node) -> Option<Alteration> {
        None
    }

    /// What makes the condition before it false, and what makes it true.
    fn forcers(&self) -> [&'static str; 2] {
        ["&& false", "|| true"]
    }

    /// Whether `node` is a statement that does nothing.
    fn is_idle(&self, _node: Node) -> bool {
        false
    }

    /// Whether `node` is a block that a formatter may put around a lone expression.
    fn only_groups(&self, _node: Node) -> bool {
        false
    }
}

impl<'a> Subject<'a> {
    pub fn body(self) -> Option<Node<'a>> {
        let Span { start, end } = self.function.body;
        let innermost = self.source.root().named_descendant_for_byte_range(start, end);
        let alike = std::iter::successors(innermost, Node::parent);
        alike.take_while(|it| it.byte_range() == self.function.body).last()
    }

    /// The body, and the named nodes in it.
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> {
        self.body().into_iter().flat_map(|it| descendants(it, |_| true))
    }

    /// Whether any node in the body has one of `kinds`.
    pub fn holds(self, kinds: &[&str]) -> bool {
        self.nodes().any(|it| kinds.contains(&it.kind()))
    }

    /// The body with `patches`.
    pub fn patched(self, patches: &[Patch]) -> String {
        patched(&self.source.text, &self.function.body, patches)
    }

    /// The function leaves by `code`, and so returns `value`, which is empty for none. `None` if it
    /// does just that already.
    pub fn shortcut(self, value: &str, code: String) -> Option<Alteration> {
        let tokens = self.source.tokens(&self.function.body);
        let own = tokens.iter().map(|it| it.text).filter(|it| !["{", "}", "return"].contains(it));
        let words = match value {
            _ if own.collect::<String>() == value.replace([' ', ','], "") => return None,
            "" => "when it does nothing".into(),
            _ => format!("when it only returns `{value}`"),
        };
        Some(Alteration { words, fault: Fault::Exit(code) })
    }
}

impl Patch {
    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self { span: at..at, text: text.into() }
    }

    pub fn replace(node: Node, text: impl Into<String>) -> Self {
        Self { span: node.byte_range(), text: text.into() }
    }

    pub fn around(node: Node, before: &str, after: &str) -> Vec<Self> {
        vec![Self::insert(node.start_byte(), before), Self::insert(node.end_byte(), after)]
    }
}

/// The part `span` of `text`, with `patches`. Those at one place go in in their order.
pub(crate) fn patched(text: &str, span: &Span, patches: &[Patch]) -> String {
    let mut patches = Vec::from_iter(patches);
    patches.sort_by_key(|it| (it.span.start, it.span.end));
    let mut done = String::new();
    let mut at = span.start;
    for patch in patches {
        done.extend([&text[at..patch.span.start.max(at)], &patch.text]);
        at = at.max(patch.span.end);
    }
    done + &text[at..span.end]
}

/// For a language that writes `if (…) { … }`, and whose function has its braces around `body`.
pub(crate) fn first_in_braces(body: Node, at: usize, arms: &[Arm]) -> Option<Vec<Patch>> {
    let [Arm { condition, fault: Fault::Exit(code) }] = arms else { return None };
    let has_braces = body.child(0)?.kind() == "{";
    has_braces.then(|| vec![Patch::insert(at, format!(" if ({condition}) {{ {code} }}"))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ecosystem::files;

    fn thrown(path: &str, text: &str) -> String {
        let probing = files::language_of(path).unwrap().probing().unwrap();
        let source = &Source::parse(path, text.as_bytes()).unwrap();
        let fault = Fault::Exit("T;".into());
        let arms = [Arm { condition: "C".into(), fault: &fault }];
        let branch = |function| probing.branch(Subject { source, function }, &arms).unwrap();
        patched(
            text,
            &source.whole(),
            &source.outline.functions.iter().flat_map(branch).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn a_throw_comes_as_early_as_its_language_allows() {
        for (path, text, wanted) in [
            (
                "A.java",
                "class A { A() { super(); } int f() { return 1; } }",
                "class A { A() { super(); if (C) { T; } } int f() { if (C) { T; } return 1; } }",
            ),
            (
                "a.php",
                "<?php function f() { return 1; }",
                "<?php function f() { if (C) { T; } return 1; }",
            ),
            ("a.rb", "def f\n  1\nend\ndef g = 2\n", "def f\n  T;; 1\nend\ndef g = (T;; 2)\n"),
            (
                "A.cs",
                "class A { void F() { G(); } int G() => 1; }",
                r#"class A { void F() { if (C) { T; } G(); } int G() => throw new global::System.InvalidOperationException("Piton\u0020probe"); }"#,
            ),
        ] {
            assert_eq!(thrown(path, text), wanted);
        }
    }
}
