//! Rust's syntax.

use tree_sitter::Node;

use crate::ecosystem::syntax::{
    Grammar, Import, ItemKind, Source, children,
    grammar::{Part, Shape, Statement},
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |_| Some(tree_sitter_rust::LANGUAGE.into()),
    part,
    imports,
    links: super::links::LINKS,
    is_assertion,
    is_layout,
    marks: &["attribute_item"],
    ..Grammar::NONE
};

const TEST_MARKS: [&str; 6] =
    ["test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest"];
const NEVER: [&str; 5] = ["ignore", "cfg(any())", "cfg(false)", "cfg(FALSE)", "cfg(not(all()))"];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let is_setting = node.kind() == "inner_attribute_item";
    let marks = statement.marks.iter().chain(is_setting.then_some(&node));
    let attributes: Vec<_> = marks.flat_map(|it| children(*it)).collect();
    let marks: Vec<_> = attributes.iter().map(|it| source.squeezed(*it)).collect();
    let name = source.field(node, "name");
    let body = node.child_by_field_name("body");
    let is_test = marks.iter().any(|it| is_test_mark(it));
    let is_for_tests = is_test || attributes.iter().any(|it| needs_test(source, *it));
    let part = match (node.kind(), body) {
        ("function_item", Some(body)) if is_test => Part::test(name, body),
        ("function_item", _) => {
            Part::function(name, node).acting_if(marks.iter().any(|it| it.ends_with("ctor")))
        }
        ("mod_item" | "trait_item", Some(_)) => Part::scope(name, children(body)),
        ("impl_item", _) => Part::scope(type_name(source, node), children(body)),
        ("use_declaration", _) => use_part(source, node),
        ("inner_attribute_item", _) => Part::effect().shaped(Shape::Setting),
        _ if name.is_empty() => Part::effect(),
        _ => Part::definition(name),
    };
    let is_skipped = |mark: &String| {
        NEVER.contains(&mark.split('=').next().unwrap_or(mark)) || mark == "cfg_attr(testignore)"
    };
    Part { is_only_for_tests: is_for_tests, ..part }.skipped_if(marks.iter().any(is_skipped))
}

fn is_test_mark(mark: &str) -> bool {
    let name = mark.split('(').next().and_then(|it| it.rsplit("::").next()).unwrap_or(mark);
    TEST_MARKS.contains(&name) || name.ends_with("_test") && name != "traced_test"
}

/// Whether the attribute leaves its item out of every build but the tests'.
fn needs_test(source: &Source, attribute: Node) -> bool {
    let conditions = children(attribute.child_by_field_name("arguments"));
    let needed = match conditions[..] {
        [word, list] if source.text_of(word) == "all" => children(list),
        _ => conditions,
    };
    source.text_of(attribute.named_child(0)) == "cfg"
        && needed.iter().any(|it| source.text_of(*it) == "test")
}

fn type_name<'s>(source: &'s Source, mut node: Node) -> &'s str {
    while let Some(next) = node.child_by_field_name("type") {
        node = next;
    }
    source.text_of(node.child_by_field_name("name").unwrap_or(node))
}

/// Each whole path that a `use` names, with the name that it binds.
fn used<'s>(source: &'s Source, node: Node) -> Vec<(String, &'s str)> {
    let mut due =
        Vec::from_iter(node.child_by_field_name("argument").map(|it| (String::new(), it)));
    let mut paths = Vec::new();
    while let Some((start, node)) = due.pop() {
        let own = node.child_by_field_name("path");
        let joined = |node| format!("{start}{}", source.squeezed(node));
        match node.kind() {
            "use_list" => {
                due.extend(children(node).into_iter().rev().map(|it| (start.clone(), it)));
            }
            "scoped_use_list" => {
                let start = own.map_or(start.clone(), |it| joined(it) + "::");
                due.extend(node.child_by_field_name("list").map(|it| (start, it)));
            }
            "use_as_clause" => {
                paths.extend(own.map(|it| (joined(it), source.field(node, "alias"))));
            }
            _ => paths.push((joined(node).trim_end_matches("::self").to_owned(), "")),
        }
    }
    paths
}

fn use_part<'s>(source: &Source, node: Node) -> Part<'s> {
    let bound = |(path, alias): (String, &str)| match alias {
        "" => path.rsplit("::").next().unwrap_or_default().to_owned(),
        _ => alias.to_owned(),
    };
    // What `*` brings gives way to every other name, or does not compile.
    let names = used(source, node).into_iter().map(bound).filter(|it| it != "*");
    Part::new(ItemKind::Import, names)
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    if node.kind() != "use_declaration" {
        return Vec::new();
    }
    let is_passed_on = node.child(0).is_some_and(|it| it.kind() == "visibility_modifier");
    let import = |(path, _): (String, _)| {
        let names = path.rsplit("::").take(1).filter(|it| *it != "*").map(str::to_owned).collect();
        Import { names, is_passed_on, ..Import::at(node, &path) }
    };
    used(source, node).into_iter().map(import).collect()
}

fn is_assertion(source: &Source, node: Node) -> bool {
    if !["macro_invocation", "call_expression"].contains(&node.kind()) {
        return false;
    }
    let chain = source.chain(node);
    let is_macro = node.kind() == "macro_invocation";
    match chain.last().copied().unwrap_or_default() {
        "panic" | "unreachable" | "ensure" if is_macro => true,
        "unwrap_err" | "expect_err" => true,
        _ => chain.iter().any(|name| name.split('_').any(|it| it == "assert")),
    }
}

/// Rustfmt puts braces around the body of an arm or a closure that takes several lines.
fn is_layout(source: &Source, node: Node, child: Node) -> bool {
    match (node.kind(), child.kind()) {
        ("block", "{" | "}") => {
            node.named_child_count() <= 2
                && children(node).len() == 1
                && node
                    .parent()
                    .is_some_and(|it| ["match_arm", "closure_expression"].contains(&it.kind()))
        }
        ("token_tree", "{" | "}") => {
            let before = source.text.get(..node.start_byte()).unwrap_or_default().trim_end();
            before.ends_with('|') || before.ends_with("=>")
        }
        _ => false,
    }
}
