//! Code without what a formatter may change: comments, spacing, quotes and separators.

use tree_sitter::Node;

use super::{Source, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TokenKind {
    Name,
    /// A number, a truth value, a null, or a text without its quotes.
    Literal,
    /// An operator, a bracket or a keyword.
    Sign,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
}

impl Source {
    pub fn tokens(&self, span: &Span) -> Vec<Token<'_>> {
        self.placed_tokens(span).into_iter().map(|(token, _)| token).collect()
    }

    /// Each with where it is written.
    pub fn placed_tokens(&self, span: &Span) -> Vec<(Token<'_>, Span)> {
        let start = self.root().descendant_for_byte_range(span.start, span.end);
        let (mut tokens, mut due) = (Vec::new(), Vec::from_iter(start));
        while let Some(node) = due.pop() {
            let at = node.byte_range();
            if at.end <= span.start || at.start >= span.end || node.kind().contains("comment") {
                continue;
            }
            if node.child_count() == 0 || is_plain_text(node) {
                tokens.extend(self.token(node).map(|token| (token, at)));
            } else {
                let only_groups = node.kind() == "parenthesized_expression";
                let children: Vec<_> = node.children(&mut node.walk()).collect();
                due.extend(children.into_iter().rev().filter(|it| it.is_named() || !only_groups));
            }
        }
        tokens
    }

    fn token(&self, node: Node) -> Option<Token<'_>> {
        let (kind, text) = (node.kind(), &self.text[node.byte_range()]);
        let (kind, text) = match kind {
            _ if text.is_empty() || [",", ";"].contains(&kind) => return None,
            _ if is_plain_text(node) => (TokenKind::Literal, unquoted(text)),
            _ if kind.ends_with("identifier") || ["name", "constant"].contains(&kind) => {
                (TokenKind::Name, text)
            }
            "true" | "false" => (TokenKind::Literal, text),
            _ if node.is_named() && is_literal(kind) => (TokenKind::Literal, text),
            _ => (TokenKind::Sign, text),
        };
        Some(Token { kind, text })
    }
}

fn is_literal(kind: &str) -> bool {
    let kinds = ["integer", "float", "number", "none", "nil", "null", "undefined", "boolean"];
    kinds.contains(&kind)
        || ["literal", "content", "fragment", "pattern", "symbol"]
            .iter()
            .any(|it| kind.ends_with(it))
}

/// A string with no code inside it.
fn is_plain_text(node: Node) -> bool {
    let kind = node.kind();
    let holds_code = |it: Node| ["interpolation", "template_substitution"].contains(&it.kind());
    node.is_named()
        && (kind.ends_with("string") && kind != "concatenated_string"
            || kind.ends_with("string_literal"))
        && !node.children(&mut node.walk()).any(holds_code)
}

fn unquoted(text: &str) -> &str {
    let Some(start) = text.find(['"', '\'', '`']) else { return text };
    let (quoted, quote) = (text[start..].trim_end_matches('#'), &text[start..=start]);
    let width = if quoted.len() >= 6 && quoted.starts_with(&quote.repeat(3)) { 3 } else { 1 };
    quoted.get(width..quoted.len().saturating_sub(width)).unwrap_or_default()
}
