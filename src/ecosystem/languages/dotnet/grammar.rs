//! The syntax of C#, with what xUnit, NUnit and MSTest collect.

use tree_sitter::Node;

use crate::ecosystem::{
    imports::Links,
    syntax::{
        Grammar, Import, ItemKind, Source, children,
        grammar::{Part, Statement},
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |ending| {
        ending.eq_ignore_ascii_case("cs").then(|| tree_sitter_c_sharp::LANGUAGE.into())
    },
    part,
    imports,
    links: Links {
        words: &["\nusing ", "global using "],
        leads_to: |import, _, to| import.module.rsplit('.').next() == Some(&to.word),
        // An import names only a namespace. A file is named for its type.
        names: |_, _, _| true,
        ..Links::NONE
    },
    is_assertion,
    skips: &["Ignore", "Inconclusive", "Skip"],
    ..Grammar::NONE
};

/// How the marks of tests end.
const TEST_MARKS: [&str; 6] =
    ["Fact", "Theory", "Test", "TestCase", "TestCaseSource", "TestMethod"];
/// The same for what a runner calls around them.
const HOOKS: [&str; 5] = ["SetUp", "TearDown", "Initialize", "Initializer", "Cleanup"];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let name = source.field(node, "name");
    let body = node.child_by_field_name("body");
    let lists = children(node).into_iter().filter(|it| it.kind() == "attribute_list");
    let attributes: Vec<_> = lists.flat_map(children).collect();
    let is_marked = |endings: &[&str]| {
        let mut names =
            attributes.iter().map(|it| source.field(*it, "name").trim_end_matches("Attribute"));
        names.any(|name| endings.iter().any(|it| name.ends_with(it)))
    };
    let is_hook =
        is_marked(&HOOKS) || ["Dispose", "InitializeAsync", "DisposeAsync"].contains(&name);
    let part = match (node.kind(), body) {
        ("method_declaration", Some(body)) if is_marked(&TEST_MARKS) => Part::test(name, body),
        ("method_declaration" | "local_function_statement", _) => {
            Part::function(name, node).acting_if(is_hook)
        }
        ("constructor_declaration", _) => Part::function(name, node).acting(),
        ("namespace_declaration", _) => Part::scope("", children(body)),
        ("file_scoped_namespace_declaration", _) => {
            Part::scope("", children(node).into_iter().skip(1))
        }
        ("global_statement", _) => Part::scope("", children(node)).acting(),
        (_, Some(body)) if body.kind() == "declaration_list" => Part::scope(name, children(body)),
        ("using_directive", _) => Part::new(ItemKind::Import, [name]),
        ("field_declaration", _) => {
            let declarators = children(node)
                .into_iter()
                .flat_map(children)
                .filter(|it| it.kind() == "variable_declarator");
            Part::new(ItemKind::Definition, declarators.map(|it| source.field(it, "name")))
        }
        ("preproc_region" | "preproc_endregion", _) => Part::definition(""),
        _ if name.is_empty() => Part::effect(),
        _ => Part::definition(name),
    };
    // In one row of data, `Skip` leaves out only that row.
    let skips = |it: &Node| {
        !source.field(*it, "name").ends_with("Data") && source.squeezed(*it).contains("Skip=")
    };
    let is_skipped = is_marked(&["Ignore", "Explicit"]) || attributes.iter().any(skips);
    part.skipped_if(is_skipped)
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    if node.kind() != "using_directive" {
        return Vec::new();
    }
    let path = children(node).pop();
    Vec::from_iter(path.map(|it| Import::at(node, &source.squeezed(it))))
}

fn is_assertion(source: &Source, node: Node) -> bool {
    let asserts = |name: &&str| {
        name.ends_with("Assert")
            || ["Assert", "Should", "Verify", "Received"].iter().any(|it| name.starts_with(it))
    };
    node.kind() == "invocation_expression" && source.chain(node).iter().any(asserts)
}
