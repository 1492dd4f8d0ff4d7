//! Ways through a tree that suit every grammar. None recurses, since a file may nest without limit.

use tree_sitter::{Language, Node};

use super::Source;

/// The fields by which a call or a member leads to what stands left of it.
const LEFTWARDS: [&str; 8] =
    ["function", "object", "operand", "receiver", "scope", "expression", "value", "macro"];
const MEMBERS: [&str; 5] = ["property", "attribute", "field", "method", "name"];
const LONGEST_CHAIN: usize = 40;

/// Those fields by their numbers in one grammar, since finding one by its name is slow.
pub(super) struct ChainFields {
    leftwards: Vec<u16>,
    members: Vec<u16>,
}

impl ChainFields {
    pub(super) fn of(language: &Language) -> Self {
        let numbers = |names: &[&str]| {
            names.iter().filter_map(|it| language.field_id_for_name(it)).map(u16::from).collect()
        };
        Self { leftwards: numbers(&LEFTWARDS), members: numbers(&MEMBERS) }
    }
}

/// The named children, without comments.
pub(crate) fn children<'t>(node: impl Into<Option<Node<'t>>>) -> Vec<Node<'t>> {
    let Some(node) = node.into() else { return Vec::new() };
    node.named_children(&mut node.walk()).filter(|it| !is_comment(*it)).collect()
}

/// `top` and the named nodes below it, in the file's order. Only what `enters` takes is entered.
pub(crate) fn descendants<'t>(
    top: Node<'t>,
    mut enters: impl FnMut(Node<'t>) -> bool,
) -> impl Iterator<Item = Node<'t>> {
    let mut cursor = top.walk();
    let mut is_done = false;
    let all = std::iter::from_fn(move || {
        if is_done {
            return None;
        }
        let node = cursor.node();
        if !(node.is_named() && enters(node) && cursor.goto_first_child()) {
            while !is_done && !cursor.goto_next_sibling() {
                is_done = !cursor.goto_parent();
            }
        }
        Some(node)
    });
    all.filter(Node::is_named)
}

pub(super) fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

pub(super) fn is_name(kind: &str) -> bool {
    kind.ends_with("identifier")
        || kind.ends_with("_variable")
        || ["name", "constant", "shorthand_property_identifier_pattern", "implicit_parameter"]
            .contains(&kind)
}

impl Source {
    /// Empty for no node.
    pub fn text_of<'t>(&self, node: impl Into<Option<Node<'t>>>) -> &str {
        node.into().and_then(|it| self.text.get(it.byte_range())).unwrap_or_default()
    }

    /// Empty if `node` has no such field.
    pub fn field(&self, node: Node, name: &str) -> &str {
        self.text_of(node.child_by_field_name(name))
    }

    /// The names along a chain of calls and members: `a`, `b` and `c` for `a.b(x).c`.
    pub fn chain(&self, node: Node) -> Vec<&str> {
        let mut names = Vec::new();
        let mut next = Some(node);
        for _ in 0..LONGEST_CHAIN {
            let Some(node) = next else { break };
            let field = |numbers: &[u16]| numbers.iter().find_map(|it| node.child_by_field_id(*it));
            let name =
                field(&self.chain_fields.members).or((node.child_count() == 0).then_some(node));
            names.extend(name.map(|it| self.text_of(it)));
            next = field(&self.chain_fields.leftwards);
        }
        names.reverse();
        names
    }

    /// The names in `node`, such as those that a pattern binds.
    pub fn names_in<'t>(&self, node: impl Into<Option<Node<'t>>>) -> Vec<&str> {
        let all = node.into().into_iter().flat_map(|it| descendants(it, |_| true));
        let names = all.filter(|it| it.child_count() == 0 && is_name(it.kind()));
        names.map(|it| self.text_of(it)).collect()
    }

    /// The tokens of `node` as one word, for comparing short marks.
    pub fn squeezed(&self, node: Node) -> String {
        self.tokens(&node.byte_range()).iter().map(|it| it.text).collect()
    }
}
