//! Why an assertion cannot fail.

use std::cmp::Reverse;

use super::{
    claim::{Claim, resolved},
    zones::{self, Zone},
};
use crate::{
    checks::findings::{
        page::{Page, shown},
        phrase,
    },
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

/// A test by such a name may mean to compare a thing with itself.
const ABOUT_SAMENESS: &str = "(?i)determin|stable|same|ident|cach|idempot|reflex|eq|hash|singleton|\
                              memo|consisten|pure|repeat|twice|itself|compar|cmp|intern|reus|order|\
                              mutat|modif|chang";
/// To compare two values that are made alike is to test their equality.
const CONSTRUCTS: &str = r"^(new\b|[\w.:]*(\b[A-Z]\w*|::new|::default)\()";
/// A line that mocks a member of something, and no plain name.
const OF_A_MEMBER: &str = r"\b(patch|setattr|spyOn|method|stub|allow|when)\b|\w\.\w+ ?=";

pub(super) enum Death {
    /// No honest test is written so.
    Plain(String),
    /// It is idle, which is harmless beside assertions that are not.
    Idle(String),
}

/// The body of a test or a helper, read once for all of its assertions.
pub(super) struct Body<'a, 'c> {
    page: &'a Page<'c>,
    name: &'a str,
    code: Code<'c>,
    statements: Vec<Code<'c>>,
    zones: Vec<Zone>,
    /// The lines that mock something for it.
    mocks: Vec<&'c str>,
}

impl<'a, 'c> Body<'a, 'c> {
    pub(super) fn of(page: &'a Page<'c>, name: &'a str, whole: Code<'c>, code: Code<'c>) -> Self {
        let mocks = whole.text().lines().filter(|it| fits(page.signs.mock, it)).collect();
        let statements = code.statements();
        let zones = zones::of(code, page.signs);
        Self { page, name, code, statements, zones, mocks }
    }

    pub(super) fn death(&self, assertion: Code<'c>) -> Option<Death> {
        let claim = Claim::of(assertion);
        let signs = self.page.signs;
        let truth = claim.condition.as_deref().and_then(|it| phrase::truth(it, signs));
        // Such a one marks a place that must not be reached.
        if truth == Some(false) || claim.operands.is_empty() {
            return None;
        }
        let harms = |zone: &&Zone| {
            zone.span.contains(&assertion.span().start)
                && zone.condition.as_deref().is_none_or(|it| claim.is_just(it))
        };
        if let Some(zone) = self.zones.iter().find(harms) {
            Some(Death::Plain(zone.why.clone()))
        } else if claim.is_of_constants(signs) {
            // Deeper in, or with only a message, it notes that a place was reached.
            let is_direct =
                self.statements.iter().any(|it| it.span().start == assertion.span().start);
            let is_remark = matches!(&claim.operands[..], [only] if fits(r#"^"[^"]*"$"#, only));
            (is_direct && !is_remark).then(|| Death::Idle("is only about constants".into()))
        } else if claim.fits(signs.vacuous) {
            Some(Death::Idle("holds for any value".into()))
        } else if truth == Some(true) {
            Some(Death::Plain("is always true".into()))
        } else {
            self.circular(assertion, &claim).map(Death::Idle)
        }
    }

    /// Why both of its sides come from the same place.
    fn circular(&self, assertion: Code<'c>, claim: &Claim) -> Option<String> {
        let sides = claim.sides().map(|it| [it.left, it.right])?;
        let has_name = sides.iter().any(|side| phrase::names(side).next() == Some(side));
        let earlier = if has_name { self.before(assertion) } else { Vec::new() };
        // Only while nothing else has happened is a name still the same as what it was bound to.
        let binds_side = |it: &&Code| sides.iter().any(|side| resolved(side, &[**it]) != *side);
        let recent = &earlier[..earlier.iter().take_while(binds_side).count()];
        let [left, right] = sides.map(|it| resolved(it, recent));
        // Two calls may differ, so they count only where one stands for the expected value.
        let is_one = recent.iter().filter(|it| it.value() == left).count() < 2
            && sides.iter().all(|it| !it.contains('('));
        let is_circular = is_one
            || sides[0] == sides[1] && !fits(CONSTRUCTS, sides[0])
            || sides.iter().any(|it| fits("(?i)^(want|expect)", it));
        let awaits_one = claim.flat.matches("await ").count() == 1;
        if left == right && is_circular && !awaits_one && !fits(ABOUT_SAMENESS, self.name) {
            return Some("compares a thing with itself".into());
        }
        if self.mocks.is_empty() {
            return None;
        }
        let [left, right] = sides.map(|it| resolved(it, &earlier));
        let mocked = self.mocked(&left, &right).or_else(|| self.mocked(&right, &left))?;
        Some(format!("only checks what a mock of {} was told to give", shown(&mocked)))
    }

    /// The statements that have run before an assertion, the latest first.
    fn before(&self, assertion: Code<'c>) -> Vec<Code<'c>> {
        let around = assertion.outwards().take_while(|it| self.code.holds(*it));
        let statements = around.filter(|it| it.shape() == Shape::Block).flat_map(Code::statements);
        let end = assertion.field("condition").unwrap_or(assertion).span().start;
        let mut earlier: Vec<_> = statements.chain(assertion.field("initializer")).collect();
        earlier.retain(|it| it.span().end <= end);
        earlier.sort_by_key(|it| Reverse(it.span().start));
        earlier.dedup();
        earlier
    }

    /// The function that `call` calls, if the test has told it to give `expected`.
    fn mocked(&self, call: &str, expected: &str) -> Option<String> {
        let links = phrase::links(call);
        let callee: Vec<_> = links.iter().rev().take(2).rev().map(|it| it.0).collect();
        let values = phrase::values(expected);
        if !call.ends_with(')') || callee.is_empty() || values.is_empty() {
            return None;
        }
        let names_it = |line: &str| {
            let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
            let words: Vec<_> = words.filter(|it| !["", "to", "receive"].contains(it)).collect();
            // A mock that is handed to a function does not replace it.
            let start = regex(self.page.signs.mock).find(line).map_or(0, |it| it.start());
            let is_handed = line[..start]
                .rsplit_once(&format!("{}(", callee[callee.len() - 1]))
                .is_some_and(|(_, rest)| rest.matches('(').count() >= rest.matches(')').count());
            !is_handed
                && words.windows(callee.len()).any(|it| it == callee)
                && (callee.len() > 1 || !fits(OF_A_MEMBER, line))
        };
        let gives_it = |line: &str| {
            let told = phrase::values(&line.replace('\'', "\""));
            values.iter().all(|it| told.contains(it))
        };
        let mocks = || self.mocks.iter().copied();
        (mocks().any(names_it) && mocks().any(gives_it)).then(|| callee.join("."))
    }
}
