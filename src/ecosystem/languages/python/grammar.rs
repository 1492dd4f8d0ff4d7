//! Python's syntax, with what pytest and unittest collect.

use tree_sitter::Node;

use crate::{
    base::words::has_word,
    ecosystem::syntax::{
        Grammar, Import, ItemKind, Source, children, descendants,
        grammar::{Part, Shape, Statement},
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |_| Some(tree_sitter_python::LANGUAGE.into()),
    part,
    imports,
    links: super::links::LINKS,
    is_assertion,
    is_layout,
    skips: &["skip", "skipTest", "xfail"],
    last_wins: true,
    ..Grammar::NONE
};

/// How the names start that a runner looks up by itself, in lower case and without `_`.
const HOOKS: [&str; 6] =
    ["setup", "teardown", "asyncsetup", "asyncteardown", "pytest", "loadtests"];
const SETTINGS: [&str; 4] = ["pytestmark", "__test__", "collect_ignore", "collect_ignore_glob"];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let definition = undecorated(node);
    let mut decorators = children(node);
    decorators.retain(|it| it.kind() == "decorator");
    let decorators: Vec<_> = decorators.iter().filter_map(|it| it.named_child(0)).collect();
    let is_skipped = decorators.iter().any(|it| skips(source, *it));
    match definition.kind() {
        "function_definition" => function(statement, &decorators).skipped_if(is_skipped),
        "class_definition" => {
            let members = children(definition.child_by_field_name("body"));
            Part::scope(source.field(definition, "name"), members).skipped_if(is_skipped)
        }
        "import_statement" | "import_from_statement" => import_part(source, node),
        "expression_statement" => expression(statement),
        "pass_statement" | "type_alias_statement" => Part::definition(source.field(node, "left")),
        _ => {
            let blocks = descendants(node, |it| it == node || it.kind().ends_with("_clause"));
            let blocks = blocks.filter(|it| it.kind() == "block");
            Part::scope("", blocks.flat_map(children)).acting()
        }
    }
}

fn undecorated(node: Node) -> Node {
    node.child_by_field_name("definition").unwrap_or(node)
}

fn function<'s>(statement: &Statement<'s>, decorators: &[Node]) -> Part<'s> {
    let source = statement.source;
    let node = undecorated(statement.node);
    let name = source.field(node, "name");
    let fixture = decorators.iter().find(|it| source.chain(**it).last() == Some(&"fixture"));
    let is_test = statement.is_in_test_file
        && name.starts_with("test")
        && fixture.is_none()
        && statement.parent.is_none_or(|class| is_collected(source, undecorated(class)));
    if is_test && let Some(body) = node.child_by_field_name("body") {
        return Part::test(name, body);
    }
    let bare = name.to_lowercase().replace('_', "");
    let is_hook = HOOKS.iter().any(|it| bare.starts_with(it))
        || statement.parent.is_some() && (name.starts_with("__") || name == "run");
    // A fixture with another name may stand in for any other.
    let acts = |it: &Node| {
        ["autouse=True", "name="].iter().any(|mark| source.squeezed(*it).contains(mark))
    };
    Part::function(name, node).acting_if(is_hook || fixture.is_some_and(acts))
}

/// By its name, as a kind of `TestCase`, or as the parent of such a class.
fn is_collected(source: &Source, class: Node) -> bool {
    let name = source.field(class, "name");
    let parents = source.names_in(class.child_by_field_name("superclasses"));
    let inherits = |line: &str| {
        let parents = line.trim_start().strip_prefix("class ").and_then(|it| it.split_once('('));
        parents.is_some_and(|(_, parents)| has_word(parents, name))
    };
    name.starts_with("Test")
        || parents.iter().any(|it| *it != "object")
        || ["Mixin", "Base"].iter().any(|it| name.contains(it))
        || source.text.lines().any(inherits)
}

/// Whether the mark always keeps a test from running or from failing.
fn skips(source: &Source, mark: Node) -> bool {
    let arguments = children(mark.child_by_field_name("arguments"));
    let condition = arguments.iter().find_map(|it| match source.field(*it, "name") {
        "" => Some(source.text_of(*it)),
        "condition" => Some(source.field(*it, "value")),
        _ => None,
    });
    match source.chain(mark).last().copied().unwrap_or_default() {
        "skip" | "expectedFailure" => true,
        "xfail" => condition.is_none_or(|it| it == "True"),
        "skipif" | "skipIf" => matches!(condition, Some("True" | "1")),
        "skipUnless" => matches!(condition, Some("False" | "0")),
        _ => false,
    }
}

fn expression<'s>(statement: &Statement<'s>) -> Part<'s> {
    let source = statement.source;
    let Some(node) = statement.node.named_child(0) else { return Part::effect() };
    let left = node.child_by_field_name("left");
    let right = node.child_by_field_name("right");
    let name = source.text_of(left);
    match node.kind() {
        "string" | "ellipsis" => Part::definition(""),
        "call" if source.chain(node) == ["pytest", "skip"] => {
            Part::effect().shaped(Shape::Setting).skipped_if(true)
        }
        "assignment" if SETTINGS.contains(&name) || name == "pytest_plugins" => {
            let mut marks =
                right.into_iter().chain(children(right.filter(|it| it.kind() == "list")));
            let is_off = name == "__test__" && source.text_of(right) == "False";
            let is_skipped = is_off || name == "pytestmark" && marks.any(|it| skips(source, it));
            Part::definition(name).acting().shaped(Shape::Setting).skipped_if(is_skipped)
        }
        "assignment" if left.is_some_and(|it| !["attribute", "subscript"].contains(&it.kind())) => {
            Part::new(ItemKind::Definition, source.names_in(left))
        }
        _ => Part::effect(),
    }
}

fn imported(node: Node) -> Vec<Node> {
    node.children_by_field_name("name", &mut node.walk()).collect()
}

fn import_part<'s>(source: &Source, node: Node) -> Part<'s> {
    let bound = |it| match source.field(it, "alias") {
        "" => source.text_of(it).split('.').next().unwrap_or_default(),
        alias => alias,
    };
    let names: Vec<_> = imported(node).into_iter().map(bound).collect();
    // With `*`, it may replace any name.
    Part::new(if names.is_empty() { ItemKind::Effect } else { ItemKind::Import }, names)
}

fn imports(path: &str, source: &Source, node: Node) -> Vec<Import> {
    let name = |it: Node| source.text_of(it.child_by_field_name("name").unwrap_or(it));
    let is_passed_on = || path.rsplit('/').next().is_some_and(|it| it.starts_with("__init__."));
    match node.kind() {
        "import_statement" => {
            imported(node).into_iter().map(|it| Import::at(node, name(it))).collect()
        }
        "import_from_statement" => vec![Import {
            names: imported(node).into_iter().map(|it| name(it).to_owned()).collect(),
            is_passed_on: is_passed_on(),
            ..Import::at(node, source.field(node, "module_name"))
        }],
        _ => Vec::new(),
    }
}

fn is_assertion(source: &Source, node: Node) -> bool {
    let asserts = |call: Node| {
        let name = source.chain(call).pop().unwrap_or_default().trim_start_matches('_');
        call.kind() == "call"
            && (name.starts_with("assert")
                || ["raises", "warns", "deprecated_call", "fail"].contains(&name))
    };
    match node.kind() {
        "assert_statement" => true,
        "call" => asserts(node),
        "raise_statement" => source.names_in(node).first() == Some(&"AssertionError"),
        "with_statement" => children(children(node).first().copied())
            .into_iter()
            .filter_map(|item| item.named_child(0))
            .flat_map(|it| {
                [Some(it), if it.kind() == "as_pattern" { it.named_child(0) } else { None }]
            })
            .flatten()
            .any(asserts),
        _ => false,
    }
}

fn is_layout(source: &Source, node: Node, child: Node) -> bool {
    let is_in = |kinds: &[&str]| node.parent().is_some_and(|it| kinds.contains(&it.kind()));
    match (node.kind(), child.kind()) {
        // Formatters indent a docstring anew. One with examples is a test.
        ("module" | "block", "expression_statement") => {
            child.child_count() == 1
                && child.child(0).is_some_and(|it| it.kind() == "string")
                && !source.text_of(child).contains(">>>")
        }
        ("class_definition", "argument_list") => child.named_child_count() == 0,
        ("string", "string_start" | "string_end")
        | ("import_from_statement" | "future_import_statement" | "with_clause", "(" | ")") => true,
        ("tuple_pattern", "(" | ")") => is_in(&["assignment", "for_statement", "for_in_clause"]),
        ("tuple", "(" | ")") => {
            let bare =
                ["assignment", "return_statement", "for_statement", "delete_statement", "yield"];
            children(node).len() > 1 && is_in(&bare)
        }
        _ => false,
    }
}
