//! Go's syntax, with what `go test` and testify's suites collect.

use std::path::Path;

use tree_sitter::Node;

use crate::{
    base::RelPath,
    ecosystem::{
        Folder,
        imports::{Address, Links},
        syntax::{
            Grammar, Import, ItemKind, Source, children, descendants,
            grammar::{Part, Shape, Statement},
            unquoted,
        },
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |_| Some(tree_sitter_go::LANGUAGE.into()),
    part,
    imports,
    links: Links {
        words: &["import"],
        address,
        leads_to: |import, _, to| import.module == to.package,
        ..Links::NONE
    },
    is_assertion,
    is_directive,
    skips: &["Skip", "Skipf", "SkipNow"],
    ..Grammar::NONE
};

const HOOKS: [&str; 5] = ["Setup", "TearDown", "BeforeTest", "AfterTest", "TestMain"];
const FAILS: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];
/// How the methods start by which a suite asserts.
const CHECKS: [&str; 12] = [
    "Equal",
    "Not",
    "NoError",
    "Error",
    "True",
    "False",
    "Nil",
    "Len",
    "Contains",
    "Empty",
    "Panics",
    "ElementsMatch",
];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, .. } = *statement;
    let specs = || {
        let is_spec = |it: &Node| it.kind().ends_with("_spec") || it.kind() == "type_alias";
        descendants(node, move |it| !is_spec(&it)).filter(is_spec)
    };
    match node.kind() {
        "function_declaration" | "method_declaration" => function(statement),
        "package_clause" => Part::definition(""),
        "comment" => {
            let is_left_out = source.text_of(node).trim_end() == "//go:build ignore";
            Part::effect().shaped(Shape::Setting).skipped_if(is_left_out)
        }
        "import_declaration" => {
            let bound = |spec| match source.field(spec, "name") {
                "" => unquoted(source.field(spec, "path")).rsplit('/').next().unwrap_or_default(),
                name => name,
            };
            Part::new(ItemKind::Import, specs().map(bound))
                .acting_if(specs().any(|it| bound(it) == "_"))
        }
        "var_declaration" | "const_declaration" | "type_declaration" => {
            let names = |spec: Node<'s>| {
                spec.children_by_field_name("name", &mut spec.walk()).collect::<Vec<_>>()
            };
            let names = specs().flat_map(names).filter(Node::is_named).map(|it| source.text_of(it));
            let part = Part::new(ItemKind::Definition, names);
            // `var _ = f()` is there for what `f` does.
            let acts = part.names == ["_"] && specs().all(|it| source.field(it, "type").is_empty());
            part.acting_if(acts)
        }
        _ => Part::effect(),
    }
}

fn function<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, is_in_test_file, .. } = *statement;
    let name = source.field(node, "name");
    let receiver = children(node.child_by_field_name("receiver")).pop();
    let receiver = source.names_in(receiver.and_then(|it| it.child_by_field_name("type")));
    let parameters = source.names_in(node.child_by_field_name("parameters"));
    let is_a = |kind| name.strip_prefix(kind).is_some_and(|it| !it.starts_with(char::is_lowercase));
    let is_test = match (parameters.last(), receiver.is_empty()) {
        (Some(&"T"), true) => is_a("Test"),
        (Some(&"F"), true) => is_a("Fuzz"),
        (None, true) => is_a("Example"),
        (None | Some(&"C"), false) => {
            name.starts_with("Test") && source.field(node, "result").is_empty()
        }
        _ => false,
    };
    let test_body =
        if is_test && is_in_test_file { node.child_by_field_name("body") } else { None };
    let part = match test_body {
        // An example with no output to compare is only compiled.
        Some(body) if is_a("Example") && source.assertions(&body.byte_range()).is_empty() => {
            Part::function(name, node)
        }
        Some(body) => Part::test(name, body),
        None => {
            let is_hook = is_in_test_file && HOOKS.iter().any(|it| name.starts_with(it));
            Part::function(name, node).acting_if(is_hook || name == "init")
        }
    };
    part.received_by(receiver.first().unwrap_or(&""))
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    if node.kind() != "import_spec" {
        return Vec::new();
    }
    vec![Import::at(node, unquoted(source.field(node, "path")))]
}

/// A file goes by the path of its package.
fn address(root: &Path, file: &RelPath) -> Address {
    let dir = file.parent();
    let module =
        Folder::new(root, &dir).upwards().find_map(|it| Some((super::module_path(&it)?, it.dir)));
    let package = module.map_or_else(String::new, |(path, top)| match dir.inside(&top) {
        Some(rest) if !rest.is_empty() => format!("{path}/{rest}"),
        _ => path,
    });
    let own = Address::of(file);
    let word =
        package.rsplit('/').next().filter(|it| !it.is_empty()).unwrap_or(&own.word).to_owned();
    Address { word, package, ..own }
}

fn is_assertion(source: &Source, node: Node) -> bool {
    match node.kind() {
        "comment" => opens_output(source.text_of(node)),
        "call_expression" => fails(source, node) || checks(source, node),
        "if_statement" => {
            let is_list =
                |it: Node| ["block", "statement_list", "expression_statement"].contains(&it.kind());
            let branches = ["consequence", "alternative"].map(|it| node.child_by_field_name(it));
            let mut own = branches.into_iter().flatten().flat_map(|it| descendants(it, is_list));
            own.any(|it| it.kind() == "call_expression" && fails(source, it))
        }
        _ => false,
    }
}

fn fails(source: &Source, call: Node) -> bool {
    let has_arguments = !children(call.child_by_field_name("arguments")).is_empty();
    match source.chain(call)[..] {
        ["fmt" | "log" | "http" | "errors" | "status" | "slog", ..] => false,
        [.., "Error"] if !has_arguments => false,
        [.., _, method] => FAILS.contains(&method),
        _ => false,
    }
}

fn checks(source: &Source, call: Node) -> bool {
    let asserts = |name: &&str| {
        let name = name.to_lowercase();
        ["assert", "require", "expect"].iter().any(|it| name.starts_with(it))
    };
    match source.chain(call)[..] {
        [_, "New"] => false,
        ["s" | "suite" | "is", method] if CHECKS.iter().any(|it| method.starts_with(it)) => true,
        ref chain => chain.iter().any(asserts),
    }
}

fn opens_output(comment: &str) -> bool {
    let words = comment.trim_start_matches(['/', '*']).trim_start().to_lowercase();
    words.starts_with("output:") || words.starts_with("unordered output:")
}

/// For the compiler, or part of what an example must print.
fn is_directive(source: &Source, comment: Node) -> bool {
    let text = source.text_of(comment);
    let before = source.text.get(..comment.start_byte()).unwrap_or_default().trim_end();
    let mut above = before.lines().rev().map(str::trim).take_while(|it| it.starts_with("//"));
    text.starts_with("//go:") || opens_output(text) || above.any(opens_output)
}
