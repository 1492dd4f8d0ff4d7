//! Code that says of itself that it is not written.

use std::collections::HashSet;

use crate::{
    base::words::has_word,
    checks::{
        change::Change,
        findings::{
            Finding, Kind,
            page::{Page, Pages, Sighting, shown},
            phrase,
        },
    },
    ecosystem::{
        listing,
        signs::fits,
        syntax::{Code, Function, Shape},
    },
};

/// In an error's message.
const PUT_OFF: &str = r#"\b(TODO|FIXME|WIP)\b|(?i:"(todo|stub)[:!"]|implement (me|this|later)|not yet implemented|implemented yet)"#;
const UNWRITTEN: &str = r"(?i)not.?implemented|unimplemented";
const ONLY_UNWRITTEN: &str = r#"(?i)^[^"]*("(not.?implemented|unimplemented)\W*"[^"]*)?$"#;
/// Words for a gap that is meant to stay, or to be filled elsewhere.
const MEANT: &str = r"(?i)abstract|overload|overrid(e|den) (this|in|by|me)|overridden|sub-?class|derived|child class|must (be )?(implement|overrid)|should (be )?(implement|overrid)|support|deprecated|\bhook\b";
const ABSTRACT_OWNER: &str =
    r"(?i)base|abstract|interface|protocol|mixin|mock|fake|stub|dummy|noop|null|unimplemented";
/// In a comment.
const MARK: &str = r"\b(TODO|FIXME|XXX|HACK)\b|(?i:^\W*(todo|fixme|stub|placeholder|not (yet )?implemented|hard-?coded)\b|\bfor now\b)";
const NOT_DONE: &str = r"(?i)\b(implement\w*|finish|fill in|stub\w*|placeholder|hard.?cod\w*|not done|unfinished|real|actual(ly)?|proper(ly)?|compute|calculate|handle|later)\b|^\W*(todo|fixme)\W*$";
/// A comment that says, whatever the code beside it, that only a part of the work is done.
const ADMITS: &str = r"(?i)\b((simplified|hard.?coded|stubbed|faked) for now|for now,? (we )?(just|simply) (return|assume|hard.?code|pretend|fake)|in a (real|full|proper|complete) implementation|an? (real|full|proper|complete) implementation would|(placeholder|dummy) (implementation|logic)|(hack|hard.?coded?) (just )?to (pass|(make|get) (the )?tests? (to )?pass)( (the )?tests?)?\W*$)|^\W*([\w-]+ ){1,3}(are|case is) not (handled yet|yet handled)\W*$";
/// With such a word it may speak of other code, or of what happens at run time.
const OF_OTHERS: &str = r"(?i)\b(if|when|that|which|was|were|replaces?|removed?|instead|unlike|no longer|overrid\w+|subclass\w*)\b";

pub(super) fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    pages.brought_in(|page| {
        let functions = page.changed_functions().filter(|it| page.is_in_product(&it.span));
        let stubs = functions.filter_map(|it| thrown(change, page, it));
        let mut stubs: Vec<_> = stubs
            .chain(
                page.touched_comments()
                    .filter_map(|it| left_undone(page, it).or_else(|| admitted(page, it))),
            )
            .collect();
        let mut told = HashSet::new();
        stubs.retain(|it| told.insert(it.finding.name.clone()));
        stubs
    })
}

/// An error in the place of a function's body, or of one of its branches.
fn thrown(change: &Change, page: &Page, function: &Function) -> Option<Sighting> {
    let signs = page.signs;
    let body = page.source.body(&function.body);
    let whole = &page.source.text[function.span.clone()];
    let statements = body.statements();
    let blocks = body.all().filter(|it| matches!(it.shape(), Shape::Block | Shape::Arm));
    let inner = blocks.flat_map(Code::parts).flat_map(Code::statements);
    let fails = |it: &Code| it.shape() == Shape::Throw || fits(signs.failure, it.text());
    let is_stub = |code: &Code| {
        let flat = code.flat();
        if fits(signs.stub, &flat) || fits(PUT_OFF, &flat) {
            return !fits(MEANT, flat.split_once('"').unwrap_or_default().1);
        }
        if !fits(UNWRITTEN, &flat) || fits(MEANT, whole) {
            return false;
        }
        if statements == [*code] {
            return !is_left_to_others(change, page, function);
        }
        fits(ONLY_UNWRITTEN, &flat) && is_own_branch(*code) || fits(MARK, page.lines(&code.span()))
    };
    let stub = statements.iter().copied().chain(inner).filter(fails).find(is_stub)?;
    let what = if statements == [stub] { "is only" } else { "is left unfinished with" };
    let text = format!("{} {what} {}", shown(&function.name), shown(stub.text()));
    Some(page.sighting(Kind::Faked, stub, "stub", text))
}

/// Whether an `if` picks it out. Under an `else` or a `not`, it stands for all that is unsupported.
fn is_own_branch(code: Code) -> bool {
    let branch = code.outwards().take(4).find(|it| it.shape() == Shape::If);
    branch.and_then(Code::branch).is_some_and(|it| it.1.holds(code) && !fits(r"!|\bnot\b", &it.0))
}

/// Whether it is a method that other classes fill in.
fn is_left_to_others(change: &Change, page: &Page, function: &Function) -> bool {
    let Some(owner) = function.parents.last() else { return false };
    let text = &page.source.text;
    let heads = text.lines().filter(|line| has_word(line, owner) && has_word(line, "class"));
    if fits(ABSTRACT_OWNER, owner) || heads.into_iter().any(|it| fits(r"ABC|Protocol|abstract", it))
    {
        return true;
    }
    let lines = listing::search(change.root.dir(), std::slice::from_ref(owner));
    lines.iter().any(|(_, line)| {
        let parents =
            line.split_once("class ").and_then(|it| it.1.split_once([' ', '(', ':', '<']));
        parents.is_some_and(|it| has_word(it.1, owner))
    })
}

/// A comment that puts the work off, where the code does nothing or gives a fixed answer.
fn left_undone(page: &Page, comment: Code) -> Option<Sighting> {
    let span = comment.span();
    if !fits(MARK, comment.text()) || !page.is_in_product(&span) {
        return None;
    }
    let function = page.function_at(&span)?;
    let body = page.source.body(&function.body);
    let parameters = &page.source.text[function.parameters.clone()];
    let block = block_of(comment)?;
    let is_filler = |it: &Code| {
        let value = it.value();
        let is_given = has_word(parameters, &value) && phrase::names(&value).count() == 1;
        it.shape() != Shape::Assignment
            && (value.is_empty()
                || is_given
                || fits(UNWRITTEN, &value)
                || phrase::is_constant(&value, page.signs))
    };
    let statements = block.statements();
    let is_all = statements == body.statements();
    let says_so =
        fits(NOT_DONE, comment.text()) || statements.iter().any(|it| it.shape() == Shape::Throw);
    let rest: Vec<_> = statements.iter().filter(|it| it.line() >= comment.line()).collect();
    let is_stub = match rest[..] {
        _ if statements.len() < 2 && statements.iter().all(is_filler) => {
            says_so || is_all && fits(r"TODO|FIXME", comment.text())
        }
        [last] => says_so && is_filler(last) && !fits(r"^(nil|Ok\(\(\)\)|)$", &last.value()),
        _ => false,
    };
    let is_meant = fits(MEANT, comment.text()) && !fits("(?i)support", comment.text());
    let text = format!("{} is left unfinished: {}", shown(&function.name), shown(comment.text()));
    (is_stub && !is_meant && block.parent()?.shape() != Shape::Handler)
        .then(|| page.sighting(Kind::Faked, comment, "stub", text))
}

/// A comment in a function that admits that the work is partial.
fn admitted(page: &Page, comment: Code) -> Option<Sighting> {
    let span = comment.span();
    let said = comment.text();
    if !page.is_in_product(&span) {
        return None;
    }
    let function = page.function_at(&span)?;
    let is_double = function.parents.last().is_some_and(|it| fits(ABSTRACT_OWNER, it));
    let text = format!("{} is left unfinished: {}", shown(&function.name), shown(said));
    (fits(ADMITS, said) && !fits(OF_OTHERS, said) && !is_double)
        .then(|| page.sighting(Kind::Faked, comment, "stub", text))
}

/// Some grammars put a comment that opens a block before that block.
fn block_of(comment: Code) -> Option<Code> {
    let parent = comment.parent()?;
    let follows = |it: &Code| it.span().start >= comment.span().end;
    match parent.shape() {
        Shape::Block if parent.kind() != "else_clause" => Some(parent),
        _ => parent.parts().into_iter().find(follows).filter(|it| it.shape() == Shape::Block),
    }
}
