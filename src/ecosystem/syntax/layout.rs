//! Which brackets only help a reader, and which change what is computed first.

use tree_sitter::Node;

use super::Source;

/// Loosest first. Where languages differ, their formatters leave the brackets alone.
const OPERATORS: [&str; 12] = [
    "??",
    "|| or",
    "&& and",
    "not",
    "|",
    "^",
    "&",
    "== != === !==",
    "< > <= >= in instanceof is",
    "<< >> >>>",
    "+ - .",
    "* / % // @",
];
const LOOSEST: usize = 0;
const CHOICE: usize = 1;
const UNARY: usize = 20;
const POWER: usize = 21;
const TIGHTEST: usize = 22;

impl Source {
    /// Whether the brackets of `group`, a child of `parent`, can go.
    pub(super) fn only_wraps(&self, group: Node, parent: Node) -> bool {
        if parent.kind() == group.kind() {
            return true;
        }
        let mut inside = std::iter::successors(Some(group), |it| super::children(*it).pop());
        let Some(inner) = inside.find(|it| it.kind() != group.kind()) else { return true };
        let is_first = parent.start_byte() == group.start_byte();
        let own = self.binding(inner);
        let outer = self.binding(parent);
        match outer {
            LOOSEST | TIGHTEST if !is_first => true,
            TIGHTEST => own == TIGHTEST || !is_postfix(parent),
            CHOICE => own > CHOICE || !is_first,
            POWER => own > outer,
            UNARY => own >= outer,
            _ => own > outer || own == outer && (is_first || is_logic(outer)),
        }
    }

    /// How tightly an expression holds its operands.
    fn binding(&self, node: Node) -> usize {
        let kind = node.kind();
        let is = |words: &[&str]| words.iter().any(|it| kind.starts_with(it));
        let rank = |sign: &str| {
            let is_here = |row: &&str| row.split(' ').any(|it| it == sign);
            OPERATORS.iter().position(is_here).map_or(POWER, |at| at + 2)
        };
        match kind {
            "not_operator" => rank("not"),
            "comparison_operator" => rank("=="),
            _ if is(&["binary", "boolean_op"]) => rank(self.field(node, "operator")),
            _ if is(&["unary", "prefix_unary", "await", "reference_ex", "cast_"]) => UNARY,
            _ if is(&["type_cast", "as_ex"]) => UNARY - 1,
            _ if is(&["conditional_ex", "ternary", "range"]) => CHOICE,
            _ if is(&["lambda", "arrow", "assignment", "named_ex", "sequence", "yield"]) => LOOSEST,
            _ => TIGHTEST,
        }
    }
}

fn is_logic(binding: usize) -> bool {
    (2..=4).contains(&binding)
}

/// Whether it calls, indexes or takes a member of what it starts with.
fn is_postfix(node: Node) -> bool {
    let kinds = "call member attribute subscript index field selector invocation access try slice";
    node.kind().split('_').any(|word| kinds.split(' ').any(|it| it == word))
}
