//! The small faults that can be put into a function's changed lines.

use tree_sitter::Node;

use super::{Alteration, Fault, Patch, Probing, Subject};
use crate::{
    base::words,
    ecosystem::syntax::{Source, children},
};

/// Each binary operator, and what it is made.
const SWAPS: [(&str, &str); 33] = [
    ("==", "!="),
    ("!=", "=="),
    ("===", "!=="),
    ("!==", "==="),
    ("<", "<="),
    (">", ">="),
    ("<=", ">"),
    (">=", "<"),
    ("&&", "||"),
    ("||", "&&"),
    ("and", "or"),
    ("or", "and"),
    ("+", "-"),
    ("-", "+"),
    ("*", "/"),
    ("/", "*"),
    ("%", "/"),
    ("//", "*"),
    ("&", "|"),
    ("|", "&"),
    ("^", "&"),
    ("<<", ">>"),
    (">>", "<<"),
    ("+=", "-="),
    ("-=", "+="),
    ("*=", "/="),
    ("/=", "*="),
    ("%=", "/="),
    ("&=", "|="),
    ("|=", "&="),
    ("^=", "&="),
    ("<<=", ">>="),
    (">>=", "<<="),
];
const OPERATIONS: [&str; 4] = ["binary", "boolean_operator", "comparison", "assignment"];

/// Each with where it is: first those of the whole function, then those that start at a byte which
/// `is_changed`.
pub(crate) fn alterations(
    probing: &dyn Probing,
    subject: Subject,
    is_changed: impl Fn(usize) -> bool,
) -> Vec<(usize, Alteration)> {
    let source = subject.source;
    let start = subject.function.parameters.start;
    let mut all: Vec<_> = probing.shortcuts(subject).into_iter().map(|it| (start, it)).collect();
    for node in subject.nodes() {
        let signs: Vec<_> = node.children(&mut node.walk()).filter(|it| !it.is_named()).collect();
        let swapped =
            signs.into_iter().filter_map(|it| Some((it.start_byte(), operator(source, node, it)?)));
        let own = [truth(source, node), probing.alteration(source, node)].into_iter().flatten();
        let own = own.chain(forced(probing, source, node)).map(|it| (start_of(source, node), it));
        all.extend(own.chain(swapped).filter(|(at, _)| is_changed(*at)));
    }
    all
}

/// After any brackets.
fn start_of(source: &Source, node: Node) -> usize {
    let rest = source.text_of(node).trim_start_matches(|c: char| c == '(' || c.is_whitespace());
    node.end_byte() - rest.len()
}

fn operator(source: &Source, operation: Node, node: Node) -> Option<Alteration> {
    let sign = node.kind();
    if operation.kind().contains("unary") || operation.kind() == "not_operator" {
        let words = format!("without the `{sign}` of `{}`", shown(source, operation));
        let fault = Fault::Patches(vec![Patch::replace(node, " ")]);
        return ["!", "not", "-"].contains(&sign).then_some(Alteration { words, fault });
    }
    if !OPERATIONS.iter().any(|it| operation.kind().contains(it)) {
        return None;
    }
    let joins_text =
        sign.starts_with('+') && children(operation).iter().any(|it| it.kind().contains("string"));
    let (_, other) = SWAPS.iter().find(|(from, _)| *from == sign && !joins_text)?;
    Some(made(node, sign, other))
}

/// A truth value that is returned.
fn truth(source: &Source, node: Node) -> Option<Alteration> {
    let value = source.text_of(node);
    let other = match (node.kind(), value) {
        ("true", "True") => "False",
        ("false", "False") => "True",
        ("true" | "boolean_literal" | "boolean", "true") => "false",
        ("false" | "boolean_literal" | "boolean", "false") => "true",
        _ => return None,
    };
    let mut above = std::iter::successors(node.parent(), Node::parent).take(2);
    above.any(|it| it.kind().starts_with("return")).then(|| made(node, value, other))
}

fn made(node: Node, from: &str, to: &str) -> Alteration {
    let fault = Fault::Patches(vec![Patch::replace(node, format!(" {to} "))]);
    Alteration { words: format!("with `{from}` made `{to}`"), fault }
}

/// A loop is left alone, since it would only hang.
fn forced(probing: &dyn Probing, source: &Source, node: Node) -> Vec<Alteration> {
    let chooses = |it: Node| {
        let is_loop = ["while", "until", "for", "do_"].iter().any(|word| it.kind().contains(word));
        !is_loop && it.child_by_field_name("condition") == Some(node)
    };
    if !node.parent().is_some_and(chooses) || node.kind().starts_with("let_") {
        return Vec::new();
    }
    let condition = match children(node)[..] {
        [inner] if node.kind() == "parenthesized_expression" => inner,
        _ => node,
    };
    let force = |(forcer, value)| Alteration {
        words: format!("with `{}` made {value}", shown(source, condition)),
        fault: Fault::Patches(Patch::around(condition, " (", &format!(") {forcer}"))),
    };
    probing.forcers().into_iter().zip(["false", "true"]).map(force).collect()
}

pub(crate) fn shown(source: &Source, node: Node) -> String {
    words::clip(&source.text_of(node).replace('`', "'"), 40)
}
