//! Java's syntax, with what JUnit and TestNG collect.

use tree_sitter::Node;

use crate::{
    base::RelPath,
    ecosystem::{
        imports::{Address, Links},
        syntax::{
            Grammar, Import, ItemKind, Source, children,
            grammar::{Part, Statement},
        },
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |ending| {
        ending.eq_ignore_ascii_case("java").then(|| tree_sitter_java::LANGUAGE.into())
    },
    part,
    imports,
    links: Links {
        words: &["import "],
        leads_to,
        names: |_, user, to| user.parent() == to.file.parent(),
        ..Links::NONE
    },
    is_assertion,
    skips: &["abort"],
    ..Grammar::NONE
};

const TEST_MARKS: [&str; 7] = [
    "Test",
    "ParameterizedTest",
    "RepeatedTest",
    "TestFactory",
    "TestTemplate",
    "Theory",
    "Property",
];
/// How the marks start of what a runner calls by itself.
const HOOKS: [&str; 7] =
    ["Before", "After", "Rule", "ClassRule", "RegisterExtension", "Override", "Parameters"];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let name = source.field(node, "name");
    let body = node.child_by_field_name("body");
    let modifiers = node.named_child(0).filter(|it| it.kind() == "modifiers");
    let marks: Vec<_> = children(modifiers)
        .into_iter()
        .filter_map(|it| source.names_in(it.child_by_field_name("name")).pop())
        .collect();
    let is_off = modifiers.is_some_and(|it| source.squeezed(it).contains("enabled=false"));
    let is_hook = marks.iter().any(|mark| HOOKS.iter().any(|it| mark.starts_with(it)));
    let is_test = marks.iter().any(|it| TEST_MARKS.contains(it)) || is_named_test(statement);
    let part = match (node.kind(), body) {
        ("method_declaration", Some(body)) if is_test => Part::test(name, body),
        ("method_declaration", _) => {
            Part::function(name, node).acting_if(is_hook || ["setUp", "tearDown"].contains(&name))
        }
        ("constructor_declaration" | "compact_constructor_declaration", _) => {
            Part::function(name, node).acting()
        }
        ("enum_body_declarations", _) => Part::scope("", children(node)),
        (kind, Some(_)) if kind.ends_with("_declaration") => Part::scope(name, children(body)),
        ("import_declaration", _) => {
            let takes_all = source.text_of(node).contains('*');
            let name = if takes_all { None } else { source.names_in(node).pop() };
            Part::new(ItemKind::Import, name)
        }
        ("field_declaration" | "constant_declaration", _) => {
            let declarators =
                children(node).into_iter().filter(|it| it.kind() == "variable_declarator");
            Part::new(ItemKind::Definition, declarators.map(|it| source.field(it, "name")))
                .acting_if(is_hook)
        }
        ("package_declaration" | "enum_constant", _) => Part::definition(name),
        _ => Part::effect(),
    };
    part.skipped_if(is_off || marks.iter().any(|it| ["Disabled", "Ignore"].contains(it)))
}

/// As JUnit 3 finds them, in a kind of `TestCase`. Later versions need a mark.
fn is_named_test(statement: &Statement) -> bool {
    let Statement { source, node, parent, .. } = *statement;
    statement.is_in_test_file
        && source.field(node, "name").starts_with("test")
        && source.text_of(node.named_child(0)).contains("public")
        && children(node.child_by_field_name("parameters")).is_empty()
        && parent.is_some_and(|it| source.field(it, "superclass").contains("Test"))
        && !source.text.contains("@Test")
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    if node.kind() != "import_declaration" {
        return Vec::new();
    }
    let parts: Vec<_> = children(node).into_iter().map(|it| source.squeezed(it)).collect();
    vec![Import::at(node, &parts.join("."))]
}

/// It may go on to a member of the class.
fn leads_to(import: &Import, _: &RelPath, to: &Address) -> bool {
    let steps: Vec<_> = import.module.split('.').collect();
    let class = steps.iter().position(|it| *it == to.word);
    class.is_some_and(|at| to.ends_with(&steps[at.saturating_sub(1)..=at]))
}

fn is_assertion(source: &Source, node: Node) -> bool {
    let asserts = |name: &&str| {
        ["assert", "verify", "expect", "andExpect"].iter().any(|it| name.starts_with(it))
            || *name == "fail"
    };
    match node.kind() {
        "assert_statement" => true,
        "method_invocation" => {
            let chain = source.chain(node);
            // The first name may be a variable, such as `expected`.
            let is_variable = node.child_by_field_name("object").is_some()
                && chain.first().is_some_and(|it| it.starts_with("expected"));
            chain.iter().skip(usize::from(is_variable)).any(asserts)
        }
        _ => false,
    }
}
