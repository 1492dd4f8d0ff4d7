//! PHP's syntax, with what PHPUnit and Pest collect.

use tree_sitter::Node;

use crate::{
    base::words::has_word,
    ecosystem::{
        imports::Links,
        syntax::{
            Grammar, Import, ItemKind, Source, children, descendants,
            grammar::{Mark, Part, Statement},
            unquoted,
        },
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |_| Some(tree_sitter_php::LANGUAGE_PHP.into()),
    part,
    imports,
    links: Links {
        words: &["\nuse ", "require", "include"],
        leads_to: |import, _, to| {
            import.module.trim_end_matches(".php").rsplit(['\\', '/']).next() == Some(&to.word)
        },
        names: |_, user, to| user.parent() == to.file.parent(),
        ..Links::NONE
    },
    is_assertion,
    is_directive: |source, comment| TAGS.iter().any(|it| has_word(source.text_of(comment), it)),
    marks: &["comment"],
    skips: &["markTestSkipped", "markTestIncomplete"],
    ..Grammar::NONE
};

/// What PHPUnit reads in a comment.
const TAGS: [&str; 9] = [
    "@test",
    "@testWith",
    "@dataProvider",
    "@depends",
    "@requires",
    "@group",
    "@before",
    "@after",
    "@expectedException",
];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let name = source.field(node, "name");
    let body = node.child_by_field_name("body");
    match node.kind() {
        "method_declaration" => method(statement),
        "function_definition" => Part::function(name, node),
        "class_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "interface_declaration" => Part::scope(name, all_in(body)),
        "namespace_definition" | "php_tag" => Part::scope("", all_in(body)),
        "namespace_use_declaration" => {
            Part::new(ItemKind::Import, clauses(node).filter_map(|it| source.names_in(it).pop()))
        }
        "property_declaration" | "const_declaration" => {
            let elements = children(node).into_iter().filter(|it| it.kind().ends_with("_element"));
            Part::new(
                ItemKind::Definition,
                elements.flat_map(|it| source.names_in(it.named_child(0))),
            )
        }
        // As in `if (!function_exists(…))`.
        "if_statement" => Part::scope("", all_in(body)).acting(),
        _ => pest(statement).unwrap_or_else(Part::effect),
    }
}

/// With the comments, which may be marks.
fn all_in(body: Option<Node>) -> Vec<Node> {
    body.map(|it| it.named_children(&mut it.walk()).collect()).unwrap_or_default()
}

fn method<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let name = source.field(node, "name");
    let attributes = source.names_in(node.child_by_field_name("attributes"));
    let is_marked = |attribute, tag| {
        attributes.contains(&attribute)
            || statement.marks.iter().any(|it| has_word(source.text_of(*it), tag))
    };
    let is_hidden =
        children(node).iter().any(|it| ["private", "protected"].contains(&source.text_of(*it)));
    let is_test = statement.is_in_test_file
        && !is_hidden
        && statement.parent.is_some_and(is_collected)
        && (name.starts_with("test") || is_marked("Test", "@test"));
    let is_hook = ["setUp", "tearDown", "__"].iter().any(|it| name.starts_with(it))
        || is_marked("Before", "@before")
        || is_marked("After", "@after");
    match node.child_by_field_name("body") {
        Some(body) if is_test => Part::test(name, body),
        _ => Part::function(name, node).acting_if(is_hook),
    }
}

/// A class of tests has a parent, and may take tests from a trait.
fn is_collected(class: Node) -> bool {
    class.kind() == "trait_declaration"
        || children(class).iter().any(|it| it.kind() == "base_clause")
}

fn pest<'s>(statement: &Statement<'s>) -> Option<Part<'s>> {
    let source = statement.source;
    if !statement.is_in_test_file {
        return None;
    }
    let whole = statement.node.named_child(0)?;
    let call = std::iter::successors(Some(whole), |it| it.child_by_field_name("object")).last()?;
    let arguments = children(call.child_by_field_name("arguments"));
    let title = unquoted(source.text_of(*arguments.first()?));
    let body = arguments.get(1).and_then(|it| it.named_child(0)?.child_by_field_name("body"));
    let mut part = match source.field(call, "function") {
        "test" => Part::test(title, body.unwrap_or(whole)),
        "it" => Part::test(&format!("it {title}"), body.unwrap_or(whole)),
        "describe" => Part::scope(title, children(body)),
        _ => return None,
    };
    part.names.clear();
    let manners = source.text.get(call.end_byte()..whole.end_byte())?;
    if manners.contains("->only()") {
        part = Part { mark: Mark::Only, ..part.acting() };
    }
    Some(part.skipped_if(
        ["->skip()", "->skip('", "->skip(\"", "->todo("].iter().any(|it| manners.contains(it)),
    ))
}

fn clauses(node: Node) -> impl Iterator<Item = Node> {
    descendants(node, |_| true).filter(|it| it.kind() == "namespace_use_clause")
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    match node.kind() {
        "namespace_use_declaration" => {
            let shared = node.named_child(0).filter(|it| it.kind() == "namespace_name");
            let start = shared.map(|it| format!("{}\\", source.text_of(it))).unwrap_or_default();
            let path = |clause: Node| format!("{start}{}", source.text_of(clause.named_child(0)));
            clauses(node).map(|it| Import::at(node, &path(it))).collect()
        }
        kind if kind.starts_with("require") || kind.starts_with("include") => {
            let last =
                descendants(node, |_| true).filter(|it| it.kind() == "string_content").last();
            Vec::from_iter(last.map(|it| Import::at(node, source.text_of(it))))
        }
        _ => Vec::new(),
    }
}

fn is_assertion(source: &Source, node: Node) -> bool {
    let asserts = |name: &&str| {
        ["assert", "expectException", "expectOutput"].iter().any(|it| name.starts_with(it))
            || ["expect", "expects", "fail", "shouldReceive"].contains(name)
    };
    node.kind().ends_with("call_expression") && source.chain(node).iter().any(asserts)
}
