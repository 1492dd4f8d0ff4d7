//! Ruby's syntax, with what Minitest, Rails and RSpec collect.

use tree_sitter::Node;

use crate::{
    base::RelPath,
    ecosystem::{
        imports::{Address, Links},
        syntax::{
            Grammar, Import, ItemKind, Source, children,
            grammar::{Mark, Part, Statement},
            unquoted,
        },
    },
};

pub(super) static GRAMMAR: Grammar = Grammar {
    language: |_| Some(tree_sitter_ruby::LANGUAGE.into()),
    part,
    imports,
    links: Links { words: &["require", "load"], leads_to, ..Links::NONE },
    is_assertion,
    is_layout: |_, node, child| node.kind() == "string" && !child.is_named(),
    skips: &["skip", "pending", "omit"],
    last_wins: true,
    ..Grammar::NONE
};

const TESTS: [&str; 7] = ["it", "specify", "example", "scenario", "test", "should", "its"];
const GROUPS: [&str; 5] =
    ["describe", "context", "feature", "shared_examples", "shared_examples_for"];
const HOOKS: [&str; 6] =
    ["setup", "teardown", "before_setup", "after_teardown", "initialize", "run"];

fn part<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, is_in_test_file, .. } = *statement;
    let name = source.field(node, "name");
    let body = node.child_by_field_name("body");
    match node.kind() {
        "method" if is_in_test_file && name.starts_with("test_") && statement.parent.is_some() => {
            Part::test(name, body.or(node.child_by_field_name("name")).unwrap_or(node))
        }
        "method" | "singleton_method" => {
            Part::function(name, node).acting_if(HOOKS.contains(&name))
        }
        "class" | "module" | "singleton_class" => Part::scope(name, children(body)),
        "assignment" => match node.child_by_field_name("left") {
            Some(left) if left.child_count() == 0 => Part::definition(source.text_of(left)),
            _ => Part::effect(),
        },
        "call" => call(statement),
        "if" | "unless" | "elsif" => {
            let branches = ["consequence", "alternative"].map(|it| node.child_by_field_name(it));
            Part::scope("", branches.into_iter().flatten()).acting()
        }
        "then" | "else" | "begin" => Part::scope("", children(node)).acting(),
        "if_modifier" | "unless_modifier" => Part::scope("", body).acting(),
        _ => Part::effect(),
    }
}

fn call<'s>(statement: &Statement<'s>) -> Part<'s> {
    let Statement { source, node, is_in_test_file, .. } = *statement;
    let method = source.field(node, "method");
    let block = node.child_by_field_name("block");
    let body = block.and_then(|it| it.child_by_field_name("body"));
    let arguments = children(node.child_by_field_name("arguments"));
    let title = arguments.first().map_or("", |it| match it.kind() {
        "string" => unquoted(source.text_of(*it)),
        _ => source.text_of(*it).trim_start_matches(':'),
    });
    let is_runners =
        is_in_test_file && ["", "RSpec", "::RSpec"].contains(&source.field(node, "receiver"));
    let is_among = |words: &[&str]| {
        is_runners
            && (words.contains(&method)
                || method.strip_prefix(['x', 'f']).is_some_and(|it| words.contains(&it)))
    };
    let mut part = match method {
        _ if is_among(&TESTS) => {
            Part::test(title, body.or(block).unwrap_or(node)).skipped_if(block.is_none())
        }
        _ if is_among(&GROUPS) => Part::scope(title, children(body)),
        "let" | "subject" => {
            return Part::definition(if title.is_empty() { method } else { title });
        }
        "private" | "protected" | "public" | "module_function"
            if arguments.iter().all(|it| it.kind() == "method") =>
        {
            return Part::scope("", arguments);
        }
        // A library that is loaded may change any class.
        _ => return Part::scope("", children(body)).acting(),
    };
    part.names.clear();
    let tags: Vec<_> = arguments.iter().skip(1).map(|it| source.squeezed(*it)).collect();
    let is_tagged =
        |tag: &str| tags.iter().any(|it| *it == format!(":{tag}") || *it == format!("{tag}:true"));
    if method.starts_with('f') && method != "feature" || is_tagged("focus") {
        part = Part { mark: Mark::Only, kind: ItemKind::Effect, ..part };
    }
    part.skipped_if(method.starts_with('x') || is_tagged("skip") || is_tagged("pending"))
}

fn imports(_: &str, source: &Source, node: Node) -> Vec<Import> {
    let loads = ["require", "require_relative", "load", "autoload"];
    if node.kind() != "call" || !loads.contains(&source.field(node, "method")) {
        return Vec::new();
    }
    let path =
        children(node.child_by_field_name("arguments")).pop().filter(|it| it.kind() == "string");
    let import = |path| Import::at(node, unquoted(source.text_of(path)));
    Vec::from_iter(path.map(import))
}

fn leads_to(import: &Import, _: &RelPath, to: &Address) -> bool {
    let steps = import.module.trim_end_matches(".rb").split('/');
    to.ends_with(&steps.filter(|it| !["", ".", ".."].contains(it)).collect::<Vec<_>>())
}

fn is_assertion(source: &Source, node: Node) -> bool {
    let asserts = |name: &str| {
        ["assert", "refute", "must_", "wont_"].iter().any(|it| name.starts_with(it))
            || ["should", "should_not", "flunk"].contains(&name)
    };
    let expects = || {
        let chain = source.chain(node);
        matches!(
            chain[..],
            ["expect" | "is_expected" | "expect_any_instance_of", "to" | "not_to" | "to_not"]
        )
    };
    node.kind() == "call" && (asserts(source.field(node, "method")) || expects())
}
