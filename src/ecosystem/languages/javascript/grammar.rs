//! The syntax of JavaScript and TypeScript.

use tree_sitter::{Language, Node};

use super::test_calls;
use crate::ecosystem::syntax::{
    Grammar, Import, ItemKind, Source, children, descendants,
    grammar::{Part, Statement},
    unquoted,
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language,
    part,
    imports,
    links: super::links::LINKS,
    is_assertion: test_calls::is_assertion,
    is_layout,
    is_directive: |source, node| {
        ["@jest-environment", "@vitest-environment"]
            .iter()
            .any(|it| source.text_of(node).contains(it))
    },
    marks: &["decorator"],
    skips: &["skip", "todo", "pending"],
    ..Grammar::NONE
};

/// Nodes that stand for their one expression.
const WRAPPERS: [&str; 7] = [
    "expression_statement",
    "parenthesized_expression",
    "await_expression",
    "as_expression",
    "satisfies_expression",
    "unary_expression",
    "ambient_declaration",
];

fn language(ending: &str) -> Option<Language> {
    match &*ending.to_lowercase() {
        "ts" | "mts" | "cts" => Some(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        "tsx" => Some(tree_sitter_typescript::LANGUAGE_TSX.into()),
        "vue" | "svelte" => None,
        _ => Some(tree_sitter_javascript::LANGUAGE.into()),
    }
}

pub(super) fn unwrapped(mut node: Node) -> Node {
    while WRAPPERS.contains(&node.kind())
        && let Some(&inner) = children(node).first()
    {
        node = inner;
    }
    node
}

pub(super) fn is_function(node: &Node) -> bool {
    ["arrow_function", "function_expression", "generator_function"].contains(&node.kind())
}

/// The statements of a function, a class or a block.
pub(super) fn members(node: Node) -> Vec<Node> {
    let body = node.child_by_field_name("body").unwrap_or(node);
    let is_list = ["statement_block", "class_body"].contains(&body.kind());
    let all = || body.named_children(&mut body.walk()).collect();
    if is_list { all() } else { vec![body] }
}

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let source = statement.source;
    let exported = |name| statement.node.child_by_field_name(name);
    let is_export = statement.node.kind() == "export_statement";
    if is_export && let Some(value) = exported("value") {
        return bound(source, "default", value);
    }
    let node = unwrapped(exported("declaration").unwrap_or(statement.node));
    let field = |name| node.child_by_field_name(name);
    let name = unquoted(source.text_of(["name", "key", "property"].into_iter().find_map(field)));
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            Part::function(name, node)
        }
        "class_declaration" | "abstract_class_declaration" | "internal_module" | "module" => {
            Part::scope(name, field("body").into_iter().flat_map(members))
        }
        "lexical_declaration" | "variable_declaration" => match children(node)[..] {
            [only] => declared(source, only),
            _ => Part::scope("", children(node)),
        },
        "variable_declarator" => declared(source, node),
        "pair" | "field_definition" | "public_field_definition" => {
            field("value").map_or_else(|| Part::definition(name), |it| bound(source, name, it))
        }
        "assignment_expression" => assigned(source, node),
        "import_statement" => import_part(source, node),
        "export_statement" => {
            let exported = descendants(node, |it| it.kind() != "export_specifier");
            let exported =
                exported.filter(|it| ["export_specifier", "namespace_export"].contains(&it.kind()));
            Part::new(ItemKind::Definition, exported.filter_map(|it| source.names_in(it).pop()))
        }
        "interface_declaration"
        | "type_alias_declaration"
        | "enum_declaration"
        | "function_signature"
        | "empty_statement"
        | "hash_bang_line" => Part::definition(name),
        _ => test_calls::part(source, node).unwrap_or_else(|| block(node)),
    }
}

fn declared<'s>(source: &'s Source, node: Node<'s>) -> Part<'s> {
    let pattern = node.child_by_field_name("name");
    let value = node.child_by_field_name("value");
    let names = source.names_in(pattern);
    match (value.map(unwrapped), &names[..]) {
        (Some(value), _) if source.chain(value).first() == Some(&"require") => {
            Part::new(ItemKind::Import, names)
        }
        (Some(value), [name]) => bound(source, name, value),
        _ => Part::new(ItemKind::Definition, names),
    }
}

/// `value`, going by `name`.
fn bound<'s>(source: &'s Source, name: &str, value: Node<'s>) -> Part<'s> {
    let mut value = unwrapped(value);
    while let Some(right) = value.child_by_field_name("right")
        && value.kind() == "assignment_expression"
    {
        value = unwrapped(right);
    }
    let own = source.field(value, "name");
    let is_module = ["default", "exports"].contains(&name);
    let title = if is_module { own } else { name };
    let arguments = children(value.child_by_field_name("arguments"));
    let callee = value.child_by_field_name("function").map(unwrapped);
    let is_spy = source.chain(value).iter().any(|it| ["spyOn", "stub", "mock"].contains(it));
    match (value.kind(), callee.filter(is_function), &arguments[..]) {
        _ if is_function(&value) => {
            Part::function(if title.is_empty() { name } else { title }, value)
        }
        ("class", ..) => Part::scope(title, members(value)),
        ("object", ..) => Part::scope(title, children(value)),
        (_, Some(called), _) => Part::scope(title, members(called)),
        // As in `memo(() => …)`.
        ("call_expression", _, [first, ..]) if is_function(first) => Part::function(name, *first),
        _ => Part::definition(name).acting_if(is_spy),
    }
}

fn assigned<'s>(source: &'s Source, node: Node<'s>) -> Part<'s> {
    let field = |name| node.child_by_field_name(name);
    let Some((left, right)) = field("left").zip(field("right")) else { return Part::effect() };
    let mut path = source.chain(left);
    let is_export = path.contains(&"exports");
    let name = path.pop().unwrap_or_default();
    path.retain(|it| !["module", "exports", "prototype"].contains(it));
    let part = match (name, path.last()) {
        ("prototype", Some(class)) => bound(source, class, right),
        (_, parent) => bound(source, name, right).received_by(parent.unwrap_or(&"")),
    };
    part.acting_if(!is_export)
}

/// A loop, a condition or a call, with the blocks and functions that it holds.
fn block(node: Node) -> Part {
    let holds_statements = |it: &Node| it.kind() == "statement_block" || is_function(it);
    let is_bare = |it: &Node| *it != node && it.kind() == "expression_statement";
    let ends = |it: &Node| holds_statements(it) || is_bare(it);
    let blocks = descendants(node, |it| !ends(&it)).filter(ends);
    Part::scope("", blocks.flat_map(members)).acting()
}

fn import_part<'s>(source: &Source, node: Node) -> Part<'s> {
    let bound = |it: Node| match it.kind() {
        "import_specifier" => source.names_in(it).pop(),
        "identifier" => Some(source.text_of(it)),
        _ => None,
    };
    let all = descendants(node, |it| it.kind() != "import_specifier");
    let names: Vec<_> = all.filter_map(bound).collect();
    Part::new(if names.is_empty() { ItemKind::Effect } else { ItemKind::Import }, names)
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    let module = match node.kind() {
        "import_statement" | "export_statement" | "import_require_clause" => {
            node.child_by_field_name("source")
        }
        "call_expression" if ["require", "import"].contains(&source.field(node, "function")) => {
            children(node.child_by_field_name("arguments")).first().copied()
        }
        _ => None,
    };
    let Some(module) = module.filter(|it| it.kind().ends_with("string")) else { return Vec::new() };
    let specifiers = descendants(node, |_| true).filter(|it| it.kind().ends_with("_specifier"));
    let is_exported = |it: Node| {
        it.kind() == "assignment_expression" && source.field(it, "left").contains("exports")
    };
    let is_passed_on = node.kind() == "export_statement"
        || std::iter::successors(node.parent(), Node::parent).take(4).any(is_exported);
    vec![Import {
        names: specifiers.map(|it| source.field(it, "name").to_owned()).collect(),
        is_passed_on,
        ..Import::at(node, unquoted(source.text_of(module)))
    }]
}

fn is_layout(source: &Source, node: Node, child: Node) -> bool {
    match (node.kind(), child.kind()) {
        ("formal_parameters", "(" | ")") => {
            children(node).len() == 1
                && node.parent().is_some_and(|it| it.kind() == "arrow_function")
        }
        ("new_expression", "arguments") => child.named_child_count() == 0,
        ("union_type" | "intersection_type", "|" | "&") => node.start_byte() == child.start_byte(),
        ("jsx_element", "jsx_expression") => ["{\" \"}", "{' '}"].contains(&source.text_of(child)),
        _ => false,
    }
}
