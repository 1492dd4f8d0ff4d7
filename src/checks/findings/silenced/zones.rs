//! The parts of a test in which a failure cannot happen, or is not heard.

use crate::{
    base::words::has_word,
    checks::findings::{page::shown, phrase},
    ecosystem::{
        signs::{Signs, fits},
        syntax::{Code, Shape, Span},
    },
};

const LEAVES: &str = "continue break next";
const LOOP_OVER_NOTHING: &str = r"^for\b[^{:]*\b(in|of) ?(\[\]|\(\)|range\(0\)|0\.\.0)[):{]";
/// A test that holds one of these may wait for what it has put off.
const WAITS: &str = r"(?i)done|await|return|plan|timer|clock|resolve|\bend\b|callback|\bcb\b";

pub(super) struct Zone {
    pub span: Span,
    /// What an assertion there is, or does.
    pub why: String,
    /// If only an assertion of just this is harmed.
    pub condition: Option<String>,
}

struct Reader<'c> {
    body: Code<'c>,
    signs: &'c Signs,
}

pub(super) fn of(body: Code, signs: &Signs) -> Vec<Zone> {
    let reader = Reader { body, signs };
    let zones = |code: Code| match code.shape() {
        Shape::Block => reader.in_block(code),
        Shape::If | Shape::Loop => Vec::from_iter(reader.in_branch(code)),
        Shape::Try => Vec::from_iter(reader.caught(code)),
        _ => Vec::new(),
    };
    body.all().flat_map(zones).chain(reader.never_called()).chain(reader.put_off()).collect()
}

impl Zone {
    fn new(span: Span, why: impl Into<String>) -> Self {
        Self { span, why: why.into(), condition: None }
    }
}

impl Reader<'_> {
    fn in_block(&self, block: Code) -> Vec<Zone> {
        let statements = block.statements();
        // A named function may be called from above the place where it stands.
        let end = statements.iter().find(|it| is_declaration(**it)).map(|it| it.span().start);
        let zone = |statement: &Code| {
            let rest = statement.span().end..end.unwrap_or(block.span().end);
            let after =
                || Zone::new(rest.clone(), format!("comes after {}", shown(statement.text())));
            if leaves(*statement) {
                return Some(after());
            }
            if fits(self.signs.swallower, statement.text()) {
                return Some(Zone::new(statement.span(), "has its failure dropped"));
            }
            if statement.shape() != Shape::If {
                return None;
            }
            let (condition, then) = statement.branch()?;
            let then = then.statements();
            let (last, others) = then.split_last().filter(|it| leaves(*it.0))?;
            let is_quiet = self.is_inert(*last) && others.iter().all(|it| self.is_inert(*it));
            match phrase::truth(&condition, self.signs) {
                Some(true) => Some(after()),
                _ => is_quiet
                    .then(|| Zone { condition: Some(phrase::opposite(&condition)), ..after() }),
            }
        };
        statements.iter().filter_map(zone).collect()
    }

    fn in_branch(&self, code: Code) -> Option<Zone> {
        if code.shape() == Shape::Loop && fits(LOOP_OVER_NOTHING, &code.flat()) {
            return Some(Zone::new(code.span(), "is in a loop over nothing"));
        }
        let (condition, then) = code.branch()?;
        let other = code.field("alternative");
        let never = |code: Code| Zone::new(code.span(), "is in a branch that never runs");
        match phrase::truth(&condition, self.signs) {
            Some(true) => other.map(never),
            Some(false) => Some(never(then)),
            None => (other.is_none() && then.statements().len() == 1).then(|| Zone {
                condition: Some(condition),
                ..Zone::new(then.span(), "only runs when it holds")
            }),
        }
    }

    fn caught(&self, attempt: Code) -> Option<Zone> {
        let mut handlers = attempt.parts();
        handlers.retain(|it| it.shape() == Shape::Handler);
        let tried = attempt.span().start..handlers.first()?.span().start;
        let (head, body) = handlers.iter().find_map(|handler| {
            let body = handler.parts().into_iter().find(|it| it.shape() == Shape::Block);
            let end = body.map_or(handler.span().end, |it| it.span().start);
            let head = handler.text()[..end - handler.span().start].lines().next()?.trim();
            fits(self.signs.catch_all, head).then_some((head.trim_end_matches(':'), body))
        })?;
        let is_retried = ["break", "return"].iter().any(|it| has_word(attempt.text(), it))
            && attempt.outwards().any(|it| it.shape() == Shape::Loop && self.body.holds(it));
        let is_quiet = body.iter().flat_map(|it| it.statements()).all(|it| self.is_inert(it));
        (is_quiet && !is_retried)
            .then(|| Zone::new(tried, format!("has its failure caught by {}", shown(head))))
    }

    fn never_called(&self) -> Vec<Zone> {
        let zone = |function: Code| {
            let name = function.field("name")?.text();
            let outside = self.body.text().replacen(function.text(), "", 1);
            let why = format!("is in {}, which is never called", shown(name));
            (!has_word(&outside, name)).then(|| Zone::new(function.span(), why))
        };
        self.body
            .statements()
            .into_iter()
            .filter(|it| is_declaration(*it))
            .filter_map(zone)
            .collect()
    }

    fn put_off(&self) -> Option<Zone> {
        if self.body.shape() != Shape::Block {
            return None;
        }
        let last = self.body.statements().pop()?;
        (fits(self.signs.deferral, last.text()) && !fits(WAITS, self.body.parent()?.text()))
            .then(|| Zone::new(last.span(), "is not waited for"))
    }

    /// Whether it only prints, or goes on to something else.
    fn is_inert(&self, statement: Code) -> bool {
        let flat = statement.flat();
        ["return", "continue", "nil"].contains(&&*flat) || fits(self.signs.log, &flat)
    }
}

fn leaves(statement: Code) -> bool {
    statement.shape() == Shape::Return
        || LEAVES.split(' ').any(|it| it == statement.text().trim_end_matches(';'))
}

fn is_declaration(code: Code) -> bool {
    code.shape() == Shape::Function && code.field("name").is_some()
}
