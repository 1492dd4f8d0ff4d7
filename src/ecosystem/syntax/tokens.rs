//! Code without what a formatter may change: comments, spacing, quotes and separators.

use tree_sitter::{Node, TreeCursor};

use super::{
    Source, Span,
    nodes::{is_comment, is_name},
};

/// Stands where a block ends that has no closing bracket or word.
pub(super) const END_OF_BLOCK: Token = Token { kind: TokenKind::Sign, text: "}" };

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TokenKind {
    Name,
    /// A number, a truth value, a null, or a text without its quotes. Each line of a text is one.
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
        if let Some(table) = &self.table {
            return table.within(&self.text, span);
        }
        let placed = |(token, place): (Option<_>, Span)| match token {
            Some(token) => (token, place),
            None => (END_OF_BLOCK, place.end..place.end),
        };
        self.walk_tokens(span).into_iter().map(placed).collect()
    }

    /// `None` ends the block that it comes with.
    pub(super) fn walk_tokens(&self, span: &Span) -> Vec<(Option<Token<'_>>, Span)> {
        let mut tokens = Vec::new();
        let mut cursor = self.root().walk();
        let mut due = vec![Due::Node(self.root(), self.root())];
        while let Some(next) = due.pop() {
            match next {
                Due::End(block) => tokens.push((None, block)),
                Due::Node(node, _) if self.is_remark(node) => {}
                Due::Node(node, parent) if is_one_token(node) => {
                    let placed = |token| (Some(token), node.byte_range());
                    tokens.extend(self.leaf(node, parent).into_iter().map(placed));
                }
                Due::Node(node, parent) => {
                    let is_inside = span.start < node.start_byte() && node.end_byte() <= span.end;
                    let is_bare =
                        node.kind() == "block" && node.child(0).is_some_and(|it| it.is_named());
                    if is_inside && is_bare {
                        due.push(Due::End(node.byte_range()));
                    }
                    let first = due.len();
                    cursor.reset(node);
                    self.add_kept_children(&mut cursor, parent, span, &mut due);
                    due[first..].reverse();
                }
            }
        }
        tokens
    }

    /// A comment that only people read.
    pub(super) fn is_remark(&self, node: Node) -> bool {
        is_comment(node) && !(self.grammar.is_directive)(self, node)
    }

    /// Of the node that `cursor` is at.
    fn add_kept_children<'t>(
        &self,
        cursor: &mut TreeCursor<'t>,
        parent: Node,
        span: &Span,
        due: &mut Vec<Due<'t>>,
    ) {
        let node = cursor.node();
        let only_wraps = node.kind() == "parenthesized_expression" && self.only_wraps(node, parent);
        let mut has_more = cursor.goto_first_child_for_byte(span.start).is_some();
        while has_more && cursor.node().start_byte() < span.end {
            let child = cursor.node();
            let is_layout =
                only_wraps && !child.is_named() || (self.grammar.is_layout)(self, node, child);
            if !is_layout && child.end_byte() > span.start {
                due.push(Due::Node(child, node));
            }
            has_more = cursor.goto_next_sibling();
        }
    }

    fn leaf(&self, node: Node, parent: Node) -> Vec<Token<'_>> {
        let kind = node.kind();
        let text = self.text_of(node);
        let one = |kind, text| vec![Token { kind, text }];
        let literal = |text| Token { kind: TokenKind::Literal, text };
        match kind {
            // In `[0; 3]` it is no separator.
            ";" if self.text_of(parent).starts_with('[') => one(TokenKind::Sign, text),
            "," | ";" | "line_continuation" => Vec::new(),
            _ if !node.is_named() && text.trim().is_empty() => Vec::new(),
            _ if text.trim_start_matches('\u{feff}').is_empty() => Vec::new(),
            "jsx_text" => text.split_whitespace().map(literal).collect(),
            // The grammar of C# does not read the branch after `#else`.
            _ if is_comment(node) || kind == "preproc_else" => {
                text.split_whitespace().map(literal).collect()
            }
            _ if is_string(node) && is_quoted_key(node, parent, unquoted(text)) => {
                one(TokenKind::Name, unquoted(text))
            }
            _ if is_string(node) => lines(unquoted(text)).map(literal).collect(),
            _ if is_name(kind) && node.is_named() => one(TokenKind::Name, text),
            "true" | "false" | "nil" | "null" => one(TokenKind::Literal, text),
            _ if node.is_named() && is_literal(kind) => lines(text).map(literal).collect(),
            _ => one(TokenKind::Sign, text),
        }
    }
}

enum Due<'t> {
    /// With its parent.
    Node(Node<'t>, Node<'t>),
    End(Span),
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line))
}

fn is_literal(kind: &str) -> bool {
    let kinds = ["integer", "float", "number", "none", "nil", "null", "undefined", "boolean"];
    let endings = ["literal", "content", "fragment", "regex_pattern", "symbol", "escape_sequence"];
    kinds.contains(&kind) || endings.iter().any(|it| kind.ends_with(it))
}

fn is_one_token(node: Node) -> bool {
    let holds_code = |it: Node| {
        !["content", "fragment", "escape_sequence", "_start", "_end"]
            .iter()
            .any(|ending| it.kind().ends_with(ending))
    };
    // The children of these do not cover all of their text.
    let whole =
        ["string_content", "format_specifier", "interpolation_format_clause", "character_literal"];
    node.child_count() == 0
        || whole.contains(&node.kind())
        || is_comment(node)
        || is_string(node) && !node.named_children(&mut node.walk()).any(holds_code)
}

fn is_string(node: Node) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.ends_with("string") && !["concatenated_string", "chained_string"].contains(&kind)
            || kind.ends_with("string_literal"))
}

/// In `{ "a": 1 }`, where the grammar calls the whole an object, the quotes may be left out.
fn is_quoted_key(node: Node, parent: Node, text: &str) -> bool {
    parent.kind() == "pair"
        && parent.start_byte() == node.start_byte()
        && node.named_child(0).is_some_and(|it| it.kind() == "string_fragment")
        && text.chars().all(|it| it.is_alphanumeric() || "_$".contains(it))
        && !text.starts_with(|it: char| it.is_numeric())
}

/// The text of a string, without its prefix and quotes.
pub(crate) fn unquoted(text: &str) -> &str {
    let Some(start) = text.find(['"', '\'', '`']) else { return text };
    let quoted = text[start..].trim_end_matches('#');
    let quote = &text[start..=start];
    let width = if quoted.len() >= 6 && quoted.starts_with(&quote.repeat(3)) { 3 } else { 1 };
    quoted.get(width..quoted.len().saturating_sub(width)).unwrap_or_default()
}
