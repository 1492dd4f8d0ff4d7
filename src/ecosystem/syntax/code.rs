//! A piece of a syntax tree, in terms that are the same for all languages.

use std::iter;

use tree_sitter::Node;

use super::{Shape, Source, Span, children, descendants, unquoted};

const CODE_IN_TEXT: [&str; 3] = ["interpolation", "template_substitution", "variable_name"];

#[derive(Clone, Copy)]
pub struct Code<'s> {
    node: Node<'s>,
    source: &'s Source,
}

impl Source {
    /// The smallest piece that holds `span`. A text is one piece.
    pub fn code(&self, span: &Span) -> Code<'_> {
        let node = self.root().named_descendant_for_byte_range(span.start, span.end);
        let code = Code { node: node.unwrap_or(self.root()), source: self };
        code.outwards().take(3).find(|it| it.is_text()).filter(|it| it.is_plain()).unwrap_or(code)
    }

    /// The block at `span`, also where its one statement fills it.
    pub fn body(&self, span: &Span) -> Code<'_> {
        let code = self.code(span);
        let mut alike = code.outwards().take_while(|it| it.span() == *span);
        alike.find(|it| it.shape() == Shape::Block).unwrap_or(code)
    }

    /// The [flat](Code::flat) text of a span, which may be several pieces.
    pub fn flat(&self, span: &Span) -> String {
        let code = self.code(span);
        if code.span() == *span {
            return code.flat();
        }
        let inside = code.parts().into_iter().filter(|it| span.contains(&it.span().start));
        inside.map(Code::flat).collect::<Vec<_>>().join(";")
    }
}

impl<'s> Code<'s> {
    pub fn shape(self) -> Shape {
        Shape::of(self.kind())
    }

    /// As its grammar calls it.
    pub fn kind(self) -> &'s str {
        self.node.kind()
    }

    pub fn span(self) -> Span {
        self.node.byte_range()
    }

    pub fn text(self) -> &'s str {
        &self.source.text[self.span()]
    }

    /// From 1.
    pub fn line(self) -> usize {
        self.node.start_position().row + 1
    }

    pub fn holds(self, other: Self) -> bool {
        self.span().start <= other.span().start && other.span().end <= self.span().end
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    /// The pieces right inside it, comments aside.
    pub fn parts(self) -> Vec<Self> {
        children(self.node).into_iter().map(|node| Self { node, ..self }).collect()
    }

    /// Itself and all pieces inside it, in the order of the file.
    pub fn all(self) -> impl Iterator<Item = Self> {
        descendants(self.node, |_| true).map(move |node| Self { node, ..self })
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| Self { node, ..self })
    }

    /// Itself and the pieces around it, innermost first.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |it| it.parent())
    }

    /// The statements of a block that do something. Any other piece is its own one statement.
    pub fn statements(self) -> Vec<Self> {
        let mut statements = Vec::new();
        let mut due = vec![self];
        while let Some(code) = due.pop() {
            let parts = code.parts();
            match (code.kind(), &parts[..]) {
                ("pass_statement" | "empty_statement" | "block_parameters", _) => {}
                ("expression_statement", [only]) if only.is_text() || only.text() == "..." => {}
                ("expression_statement", [only]) => due.push(*only),
                _ if code.shape() == Shape::Block => due.extend(parts.into_iter().rev()),
                _ => statements.push(code),
            }
        }
        statements
    }

    /// For an `if` or a loop: its flat condition, and what runs when that holds.
    pub fn branch(self) -> Option<(String, Self)> {
        let Some(condition) = self.field("condition") else {
            if self.shape() != Shape::If {
                return None;
            }
            let parts = self.parts();
            return Some((parts.get(1)?.flat(), parts[0]));
        };
        let then = self.field("consequence").or_else(|| self.field("body"))?;
        let is_reversed = self.kind().starts_with("unless");
        Some((
            if is_reversed { format!("!({})", condition.flat()) } else { condition.flat() },
            then,
        ))
    }

    /// The flat value that a statement returns, assigns or is.
    pub fn value(self) -> String {
        let flat = self.flat();
        match self.shape() {
            Shape::Return => flat["return".len().min(flat.len())..].trim().to_owned(),
            Shape::Assignment => flat.split_once('=').unwrap_or_default().1.to_owned(),
            _ => flat,
        }
    }

    /// Its text in one spelling: with no comments, no `;` or `,` before an end, and a space only
    /// between words. A text is in double quotes and holds none; `$"…"` is one with code in it.
    pub fn flat(self) -> String {
        let mut flat = String::new();
        let mut due = vec![self];
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        while let Some(code) = due.pop() {
            let node = code.node;
            let text = code.text();
            if code.shape() == Shape::Comment || code.kind() == "line_continuation" {
                continue;
            }
            if code.is_text() {
                flat += &code.quoted();
            } else if node.child_count() > 0 {
                let inner: Vec<_> = node.children(&mut node.walk()).collect();
                due.extend(inner.into_iter().rev().map(|node| Self { node, ..self }));
            } else if !node.is_named() && ["or", "and", "not", "in", "is", "for"].contains(&text) {
                let is_apart = flat.is_empty() || flat.ends_with([' ', '(']);
                flat += &format!("{}{text} ", if is_apart { "" } else { " " });
            } else {
                if text.starts_with([')', ']', '}']) && flat.ends_with([',', ';']) {
                    flat.pop();
                } else if flat.ends_with(in_word) && text.starts_with(in_word) {
                    flat.push(' ');
                }
                flat += text.trim();
            }
        }
        flat.trim_end_matches([';', ',']).to_owned()
    }

    fn is_text(self) -> bool {
        let kind = self.kind();
        let endings = ["string", "string_literal", "char_literal", "rune_literal", "regex"];
        self.node.is_named()
            && kind != "concatenated_string"
            && (endings.iter().any(|it| kind.ends_with(it)) || kind == "character_literal")
    }

    fn is_plain(self) -> bool {
        self.kind() != "regex" && !self.all().any(|it| CODE_IN_TEXT.contains(&it.kind()))
    }

    fn quoted(self) -> String {
        let (mark, text) =
            if self.is_plain() { ("", unquoted(self.text())) } else { ("$", self.text()) };
        format!("{mark}\"{}\"", text.replace('"', "'"))
    }
}

impl PartialEq for Code<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node
    }
}
