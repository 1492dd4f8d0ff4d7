//! What a function does, statement by statement, without its layout, comments and logging.

use tree_sitter::Node;

use super::{Probing, Subject};
use crate::{
    base::words::is_listed,
    ecosystem::syntax::{Span, Token, TokenKind},
};

/// Beside those that end in `block`.
const LISTS: &str = "statement_list compound_statement body_statement constructor_body block_body \
                     then else do switch_body switch_case switch_default switch_section";
const LEVELS: &str = "trace debug info information notice warn warning error exception critical \
                      log print verbose";

/// The function's head comes first.
pub(crate) struct Statements<'a>(Vec<Statement<'a>>);

#[derive(Default)]
struct Statement<'a> {
    depth: usize,
    /// Without those of the statements inside it.
    tokens: Vec<Token<'a>>,
    places: Vec<Span>,
}

pub(crate) enum Difference {
    /// Statements have gone, at most.
    Nothing,
    /// With the tokens of the statements that are new. None are, if only the order has changed.
    At(Vec<Span>),
}

impl<'a> Statements<'a> {
    pub(crate) fn of(probing: &dyn Probing, subject: Subject<'a>) -> Self {
        let Subject { source, function } = subject;
        let nodes: Vec<_> = subject.nodes().collect();
        let is_statement = |node: &&Node| {
            let is_list = |it: Node| it.kind().ends_with("block") || is_listed(LISTS, it.kind());
            !is_list(**node)
                && node.parent().is_some_and(|it| is_list(it) && !probing.only_groups(it))
        };
        let whole = function.parameters.start.min(function.body.start)..function.body.end;
        // A body may be one expression.
        let mut spans = vec![whole, function.body.clone()];
        spans.extend(nodes.iter().filter(is_statement).map(Node::byte_range));
        let statement_at = |at: usize| {
            let begun = spans.partition_point(|it| it.start <= at);
            spans[..begun].iter().rposition(|it| it.contains(&at)).unwrap_or(0)
        };
        let mut all = Vec::new();
        let mut open = Vec::<usize>::new();
        for span in &spans {
            open.retain(|end| *end > span.start);
            all.push(Statement { depth: open.len(), ..Statement::default() });
            open.push(span.end);
        }
        for (token, at) in source.placed_tokens(&spans[0]) {
            if token.kind != TokenKind::Sign || !["{", "}"].contains(&token.text) {
                let statement = &mut all[statement_at(at.start)];
                statement.tokens.push(token);
                statement.places.push(at);
            }
        }
        for idle in nodes.iter().filter(|it| probing.is_idle(**it)) {
            all[statement_at(idle.start_byte())].tokens.clear();
        }
        Self(without_asides(all))
    }

    /// Whether the body does anything.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|it| it.depth == 0)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    pub(crate) fn since(&self, old: Option<&Self>) -> Difference {
        let mut left: Vec<_> = old.iter().flat_map(|it| &it.0).collect();
        let mut rest = left.iter();
        if self.0.iter().all(|own| rest.any(|old| own == *old)) {
            return Difference::Nothing;
        }
        let mut is_new = |own: &&Statement| {
            left.iter().position(|old| own == old).map(|at| left.remove(at)).is_none()
        };
        Difference::At(self.0.iter().filter(&mut is_new).flat_map(|it| it.places.clone()).collect())
    }
}

fn without_asides(all: Vec<Statement>) -> Vec<Statement> {
    let mut kept = Vec::<Statement>::new();
    // From the end, so that what a statement holds is settled before it.
    let mut dropped_below = None;
    for statement in all.into_iter().rev().filter(|it| !it.tokens.is_empty()) {
        let holds_work = kept.last().is_some_and(|it| it.depth > statement.depth);
        let only_guards = !holds_work && dropped_below > Some(statement.depth);
        if statement.depth > 0 && (statement.logs() || only_guards && statement.only_asks()) {
            dropped_below = Some(statement.depth);
        } else {
            dropped_below = None;
            kept.push(statement);
        }
    }
    kept.reverse();
    kept
}

impl Statement<'_> {
    /// Whether it is one call of a logger, such as `self.log.info(…)` or `debug!(…)`.
    fn logs(&self) -> bool {
        let mut names = Vec::new();
        let mut depth = 0;
        let mut is_macro = false;
        for token in &self.tokens {
            match (token.kind, token.text) {
                (TokenKind::Sign, "(") => depth += 1,
                (TokenKind::Sign, ")") => depth -= 1,
                _ if depth > 0 => {}
                (TokenKind::Sign, "!") => is_macro = !names.is_empty(),
                (TokenKind::Sign, "." | "::" | "->" | "?." | "$" | "self" | "this")
                | (TokenKind::Literal, _) => {}
                (TokenKind::Sign, _) => return false,
                (TokenKind::Name, name) => names.push(name.to_ascii_lowercase()),
            }
        }
        let is_logger = |name: &String| {
            is_listed(
                "log slog logging logrus console tracing",
                name.trim_start_matches(['_', '@']),
            ) || name.ends_with("logger")
        };
        let is_level = |name: &String| {
            let bare = [name.strip_suffix('f'), name.strip_suffix("ln"), name.strip_prefix("log")];
            bare.into_iter().flatten().chain([&**name]).any(|it| is_listed(LEVELS, it))
        };
        match &names[..] {
            [name] => is_macro && is_listed("trace debug info warn error", name),
            [receivers @ .., last] => is_level(last) && receivers.iter().any(is_logger),
            [] => false,
        }
    }

    /// Whether it is an `if` that calls nothing.
    fn only_asks(&self) -> bool {
        let calls = |pair: &[Token]| pair[0].kind == TokenKind::Name && pair[1].text == "(";
        self.tokens[0].text == "if" && !self.tokens.windows(2).any(calls)
    }
}

impl PartialEq for Statement<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.depth == other.depth && self.tokens == other.tokens
    }
}
