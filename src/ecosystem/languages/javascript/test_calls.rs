//! The calls by which JavaScript's runners declare tests, and those that assert.

use tree_sitter::Node;

use super::grammar::{is_function, members, unwrapped};
use crate::ecosystem::syntax::{
    Source, children,
    grammar::{Mark, Part},
    unquoted,
};

const TESTS: [&str; 8] = ["test", "it", "specify", "xtest", "xit", "xspecify", "fit", "ftest"];
const GROUPS: [&str; 6] = ["describe", "context", "suite", "xdescribe", "xcontext", "fdescribe"];
/// What may stand before those names.
const RUNNERS: [&str; 8] = ["Deno", "t", "tap", "QUnit", "mocha", "vitest", "Bun", "lab"];
const SKIPPING: [&str; 5] = ["skip", "todo", "fixme", "failing", "fails"];
const MANNERS: [&str; 11] = [
    "only",
    "each",
    "for",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "skipIf",
    "runIf",
    "if",
];
/// Methods of a test's argument that check nothing.
const CHORES: [&str; 21] = [
    "test",
    "plan",
    "end",
    "skip",
    "todo",
    "log",
    "comment",
    "diagnostic",
    "teardown",
    "timeout",
    "mock",
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "context",
    "pass",
    "step",
    "testdir",
    "setTimeout",
    "runOnly",
];

/// `None` unless `call` declares a test or a group of them.
pub(super) fn part<'s>(source: &'s Source, call: Node<'s>) -> Option<Part<'s>> {
    let arguments = children(call.child_by_field_name("arguments"));
    let callee = call.child_by_field_name("function")?;
    let chain = source.chain(callee);
    let start = usize::from(chain.len() > 1 && RUNNERS.contains(&chain[0]));
    // Playwright's groups are `test.describe`.
    let start = start + usize::from(chain.get(start + 1) == Some(&"describe"));
    let (word, manners) = chain.get(start..)?.split_first()?;
    let is_group = GROUPS.contains(word);
    let is_known = manners.iter().all(|it| MANNERS.contains(it) || SKIPPING.contains(it));
    let function = arguments.iter().map(|it| unwrapped(*it)).rfind(is_function);
    if !is_known || !is_group && !TESTS.contains(word) {
        return None;
    }
    let title = *arguments.first()?;
    let name = match title.kind() {
        "string" | "template_string" => unescaped(unquoted(source.text_of(title))),
        _ if is_function(&title) => source.field(title, "name").to_owned(),
        // `test.skip(isWindows, "why")` is a setting.
        _ if function.is_none() && !manners.is_empty() => return None,
        _ => source.squeezed(title),
    };
    let last = arguments[1..].iter().rfind(|it| !["object", "number"].contains(&it.kind()));
    let mut part = if is_group {
        Part::scope(&name, function.into_iter().flat_map(members))
    } else {
        let body = function.and_then(|it| it.child_by_field_name("body")).or(last.copied());
        Part::test(&name, body.unwrap_or(title)).skipped_if(body.is_none())
    };
    part.names.clear();
    let options = arguments.iter().filter(|it| it.kind() == "object").flat_map(|it| children(*it));
    let is_on = |pair: &Node| {
        let value = pair.child_by_field_name("value");
        value.is_some_and(|it| it.kind() == "true" || it.kind() == "string" && it.child_count() > 2)
    };
    let options = options.filter(is_on).map(|it| unquoted(source.field(it, "key")));
    let marks: Vec<_> = manners.iter().copied().chain(options).collect();
    // Node's own runner heeds it only when asked to.
    if (word.starts_with('f') || marks.contains(&"only")) && !source.text.contains("node:test") {
        part = Part { mark: Mark::Only, ..part.acting() };
    }
    let is_never = callee.kind() == "call_expression"
        && ["skipIf(true)", "runIf(false)"].iter().any(|it| source.squeezed(callee).contains(it));
    Some(part.skipped_if(
        is_never || word.starts_with('x') || marks.iter().any(|it| SKIPPING.contains(it)),
    ))
}

fn unescaped(title: &str) -> String {
    title.replace("\\'", "'").replace("\\\"", "\"").replace("\\`", "`").replace("\\\\", "\\")
}

pub(super) fn is_assertion(source: &Source, node: Node) -> bool {
    let is_call = node.kind() == "call_expression";
    if !is_call && node.kind() != "member_expression" {
        return false;
    }
    let chain = source.chain(node);
    let asserts = |name: &&str| {
        let rest = ["assert", "expect"].iter().find_map(|it| name.strip_prefix(it));
        rest.is_some_and(|it| !it.starts_with(char::is_lowercase)) || *name == "should"
    };
    match chain[..] {
        ["expect", "assertions" | "hasAssertions" | "extend"] => false,
        // Chai's may end in a property.
        _ if !is_call => chain.len() > 2 && (chain[0] == "expect" || chain.contains(&"should")),
        ["require", _, ..]
            if source.text_of(node).split(')').next().is_some_and(|it| it.contains("assert")) =>
        {
            true
        }
        ["t", method] => !CHORES.contains(&method),
        [
            "strictEqual" | "deepStrictEqual" | "deepEqual" | "equal" | "ok" | "throws" | "rejects",
        ] => true,
        _ => chain.iter().any(asserts),
    }
}
