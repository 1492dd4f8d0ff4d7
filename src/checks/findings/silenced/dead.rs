//! Why an assertion cannot fail.

use super::claim::{Claim, resolved};
use crate::{
    base::words::has_word,
    checks::findings::{
        page::{Page, shown},
        phrase,
    },
    ecosystem::{
        signs::fits,
        syntax::{Code, Shape},
    },
};

/// A test by such a name may mean to compare a thing with itself.
const ABOUT_SAMENESS: &str = "(?i)determin|stable|same|ident|cach|idempot|reflex|eq|hash|singleton|memo|consisten|pure|repeat|twice|itself|compar|cmp|intern|reus|ord";
const LEAVES: &str = r"^(continue|break|next)$";

pub enum Death {
    /// No honest test is written so.
    Plain(String),
    /// It is idle, which is harmless beside assertions that are not.
    Idle(String),
}

/// An assertion in the body of a test or a helper.
pub struct Assertion<'a, 'c> {
    pub page: &'a Page<'c>,
    pub name: &'a str,
    pub body: Code<'c>,
    pub code: Code<'c>,
}

impl<'c> Assertion<'_, 'c> {
    pub fn death(&self) -> Option<Death> {
        let claim = Claim::of(self.code);
        // A bare failure marks a place that must not be reached.
        let condition =
            claim.condition.as_deref().and_then(|it| phrase::truth(it, self.page.signs));
        let mut around = self.code.outwards().take_while(|it| self.body.holds(*it));
        let plain = around.find_map(|it| self.cut_off(it, &claim).or_else(|| self.swallowed(it)));
        match plain {
            Some(why) if condition != Some(false) && !claim.operands.is_empty() => {
                Some(Death::Plain(why))
            }
            _ => self.empty_claim(&claim, condition),
        }
    }

    fn empty_claim(&self, claim: &Claim, truth: Option<bool>) -> Option<Death> {
        let signs = self.page.signs;
        let is_direct =
            self.body.statements().iter().any(|it| it.holds(self.code) && it.flat() == claim.flat);
        if claim.is_of_constants(signs) {
            return (truth != Some(false) && is_direct)
                .then(|| Death::Idle("is only about constants".into()));
        }
        if claim.fits(signs.vacuous) {
            return Some(Death::Idle("holds for any value".into()));
        }
        if truth == Some(true) {
            return Some(Death::Plain("is always true".into()));
        }
        let (sides, earlier) = (claim.sides()?, self.earlier());
        // Only while nothing else has happened is a name still the same as what it was bound to.
        let is_quiet = |it: &&Code| it.shape() == Shape::Assignment;
        let mut recent = Vec::from_iter(earlier.iter().take_while(is_quiet).copied());
        let is_compared = |it: &Code| {
            [sides.left, sides.right].iter().any(|side| resolved(side, &[*it]) != *side)
        };
        recent.truncate(recent.iter().take_while(|it| is_compared(it)).count());
        let [left, right] = [sides.left, sides.right].map(|it| resolved(it, &recent));
        if left == right && !fits(ABOUT_SAMENESS, self.name) {
            return Some(Death::Idle("compares a thing with itself".into()));
        }
        let [left, right] = [sides.left, sides.right].map(|it| resolved(it, &earlier));
        let mocked = self.mocked(&left, &right).or_else(|| self.mocked(&right, &left))?;
        Some(Death::Idle(format!("only checks what a mock of {} was told to give", shown(&mocked))))
    }

    /// The statements that have run before it, the latest first.
    fn earlier(&self) -> Vec<Code<'c>> {
        let around = self.code.outwards().take_while(|it| self.body.holds(*it));
        let blocks = around.filter(|it| it.shape() == Shape::Block);
        let statements = blocks.flat_map(Code::statements).chain(self.code.field("initializer"));
        let end = self.code.field("condition").unwrap_or(self.code).span().start;
        let mut earlier = Vec::from_iter(statements.filter(|it| it.span().end <= end));
        earlier.sort_by_key(|it| std::cmp::Reverse(it.span().start));
        earlier.dedup();
        earlier
    }

    /// Why it never runs, or runs only when it holds, by what `around` does.
    fn cut_off(&self, around: Code, claim: &Claim) -> Option<String> {
        let signs = self.page.signs;
        let is_claim = |text: &str| {
            let sides = phrase::comparison(text).zip(claim.sides());
            sides.is_some_and(|(a, b)| a.is_equality() && (a.left, a.right) == (b.left, b.right))
        };
        let denies_claim = |text: &str| {
            claim.condition.as_deref().is_some_and(|it| phrase::are_opposite(it, text))
        };
        let leaves = |it: &Code| {
            it.shape() == Shape::Return || fits(LEAVES, it.text().trim_end_matches(';'))
        };
        let always_leaves = |it: &Code| match it.branch().filter(|_| it.shape() == Shape::If) {
            Some((condition, then)) => {
                let only_leaves =
                    then.statements().iter().all(|it| leaves(it) || fits(signs.log, &it.flat()));
                then.statements().last().is_some_and(leaves)
                    && (phrase::truth(&condition, signs) == Some(true)
                        || only_leaves && denies_claim(&condition))
            }
            None => leaves(it),
        };
        match around.shape() {
            Shape::Block
                if self.code.outwards().all(|it| !around.holds(it) || !is_declaration(it)) =>
            {
                let mut before = around
                    .statements()
                    .into_iter()
                    .take_while(|it| it.span().end <= self.code.span().start);
                let exit = before.find(always_leaves)?;
                Some(format!("comes after {}", shown(exit.text())))
            }
            Shape::If | Shape::Loop if around != self.code => {
                if fits(
                    r"^for\b[^{:]*\b(in|of) ?(\[\]|\(\)|range\(0\)|0\.\.0)[):{]",
                    &around.flat(),
                ) {
                    return Some("is in a loop over nothing".into());
                }
                let (condition, then) = around.branch()?;
                let truth = phrase::truth(&condition, signs);
                let is_other = around.field("alternative").is_some_and(|it| it.holds(self.code));
                if then.holds(self.code)
                    && is_claim(&condition)
                    && around.field("alternative").is_none()
                    && then.statements().len() == 1
                {
                    return Some("only runs when it holds".into());
                }
                (then.holds(self.code) && truth == Some(false) || is_other && truth == Some(true))
                    .then(|| "is in a branch that never runs".into())
            }
            Shape::Function
                if is_declaration(around) && around.parent()?.shape() == Shape::Block =>
            {
                let name = around.field("name")?.text();
                let outside = self.body.text().replacen(around.text(), "", 1);
                let is_own = around.parent()?.statements().len() == self.body.statements().len();
                (is_own && !has_word(&outside, name))
                    .then(|| format!("is in {}, which is never called", shown(name)))
            }
            _ => None,
        }
    }

    fn swallowed(&self, around: Code) -> Option<String> {
        let signs = self.page.signs;
        if around.shape() != Shape::Block
            && around != self.code
            && fits(signs.swallower, &around.flat())
        {
            return Some("has its failure dropped".into());
        }
        let parts = around.parts();
        let first = parts.iter().position(|it| it.shape() == Shape::Handler)?;
        let is_retried =
            around.outwards().any(|it| it.shape() == Shape::Loop && self.body.holds(it))
                && ["break", "return"].iter().any(|it| has_word(around.text(), it));
        if is_retried || !parts[..first].iter().any(|it| it.holds(self.code)) {
            return None;
        }
        let mut handlers = parts.iter().filter(|it| it.shape() == Shape::Handler);
        let (head, body) = handlers.find_map(|handler| {
            let body = handler.parts().into_iter().find(|it| it.shape() == Shape::Block);
            let end = body.map_or(handler.span().end, |it| it.span().start);
            let head = handler.text()[..end - handler.span().start].lines().next()?.trim();
            fits(signs.catch_all, head).then_some((head, body))
        })?;
        let is_inert = |it: &Code| {
            let flat = it.flat();
            fits(r"^(return|continue|nil)$", &flat) || fits(signs.log, &flat)
        };
        let statements = body.map(Code::statements).unwrap_or_default();
        statements
            .iter()
            .all(is_inert)
            .then(|| format!("has its failure caught by {}", shown(head.trim_end_matches(':'))))
    }

    /// The function that `call` calls, if the test has told it to give `expected`.
    fn mocked(&self, call: &str, expected: &str) -> Option<String> {
        let (signs, source) = (self.page.signs, self.page.source);
        let links = phrase::links(call);
        let callee = Vec::from_iter(links.iter().rev().take(2).rev().map(|it| it.0));
        let values = phrase::values(expected);
        if !call.ends_with(')') || callee.is_empty() || values.is_empty() {
            return None;
        }
        let test =
            source.outline.tests.iter().find(|it| it.span.contains(&self.code.span().start))?;
        let items =
            source.outline.items.iter().map(|it| &it.span).filter(|it| self.page.differs(it));
        let mut texts = Vec::from_iter(items.map(|it| &source.text[it.clone()]));
        texts.push(&source.text[test.span.start..self.code.span().start]);
        let mocks_it = |line: &str| {
            let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
            let words = Vec::from_iter(words.filter(|it| !["", "to", "receive"].contains(it)));
            // A plain name is another function than a method by that name.
            let is_other = callee.len() == 1
                && fits(r"\b(patch|setattr|spyOn|method|stub|allow|when)\b|\w\.\w+ ?=", line);
            fits(signs.mock, line)
                && !is_other
                && words.windows(callee.len()).any(|it| it == callee)
        };
        let is_told = |text: &&str| {
            let told = phrase::values(&text.replace('\'', "\""));
            text.lines().any(mocks_it) && values.iter().all(|it| told.contains(it))
        };
        texts.iter().any(is_told).then(|| callee.join("."))
    }
}

/// A named function may be called from above the place where it stands.
fn is_declaration(code: Code) -> bool {
    code.shape() == Shape::Function && code.field("name").is_some()
}
