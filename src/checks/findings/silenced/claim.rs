//! What an assertion claims.

use crate::{
    checks::findings::phrase::{self, Comparison},
    ecosystem::{
        signs::{Signs, fits},
        syntax::{Code, Shape},
    },
};

/// The last name in an assertion that two things are equal, and in one that a thing is true.
const EQUALS: &str = r"(?i)^(assert|to|is|are|should|must)?_?(be)?(strict|deep)*_?(equals?|eq|be|same|is)(to|values)?!?$";
const HOLDS: &str = r"(?i)^(debug_)?(assert_?|is|tobe)?(true|truthy|ok)?!?$";
/// The names before that one, which do not alter what is claimed.
const LEAD_IN: &str =
    r"(?i)^(\$this|self|static|t|s|_|suite|chai|assert\w*|expect|require|to|be|deep|strict)$";
/// What a test hands to an assertion so that it can report.
const HANDLE: &str = "t";

pub(super) struct Claim {
    pub flat: String,
    /// What has to be true, where that can be told.
    pub condition: Option<String>,
    /// All that it is given.
    pub operands: Vec<String>,
}

impl Claim {
    pub(super) fn of(assertion: Code) -> Self {
        let code = assertion.statements().first().copied().unwrap_or(assertion);
        let flat = code.flat();
        let stated = match code.branch() {
            Some((failure, _)) => Some(phrase::opposite(&failure)),
            None if code.kind() == "assert_statement" => code.parts().first().map(|it| it.flat()),
            None => None,
        };
        if let Some(condition) = stated {
            return Self { flat, operands: vec![condition.clone()], condition: Some(condition) };
        }
        let mut links = phrase::links(&flat);
        // As in `expect(a).to eq(b)`.
        if let Some((_, matcher)) = links.pop_if(|it| it.0 == "to" && it.1.len() == 1) {
            links.extend(phrase::links(matcher[0]));
        }
        let operands = links.iter().flat_map(|it| &it.1).skip_while(|it| **it == HANDLE);
        let operands: Vec<_> = operands.map(|it| (*it).to_owned()).collect();
        // In `a.should.equal(b)` the subject is no operand.
        let is_plain = links.iter().rev().skip(1).all(|it| fits(LEAD_IN, it.0));
        let condition = match (links.last(), &operands[..]) {
            _ if !is_plain => None,
            (Some((name, _)), [a, b, ..]) if fits(EQUALS, name) => Some(format!("({a})==({b})")),
            // Some take their message first.
            (Some((name, _)), [message, claim, ..])
                if fits(HOLDS, name) && message.starts_with('"') =>
            {
                Some(claim.clone())
            }
            (Some((name, _)), [claim, ..]) if fits(HOLDS, name) => Some(claim.clone()),
            _ => None,
        };
        Self { flat, condition, operands }
    }

    /// The two things that it says are equal.
    pub(super) fn sides(&self) -> Option<Comparison<'_>> {
        phrase::comparison(self.condition.as_deref()?).filter(Comparison::is_equality)
    }

    /// Whether it claims that `condition` holds, and no more.
    pub(super) fn is_just(&self, condition: &str) -> bool {
        let other = phrase::comparison(condition).filter(Comparison::is_equality);
        let is_alike = |(a, b): (Comparison, Comparison)| {
            [(b.left, b.right), (b.right, b.left)].contains(&(a.left, a.right))
        };
        self.sides().zip(other).is_some_and(is_alike)
            || self.condition.as_deref().map(phrase::bare) == Some(phrase::bare(condition))
    }

    /// Whether all that it is given is written out.
    pub(super) fn is_of_constants(&self, signs: &Signs) -> bool {
        self.condition.as_deref().is_some_and(|it| !phrase::values(it).is_empty())
            && self
                .operands
                .iter()
                .all(|it| phrase::is_constant(it, signs) && phrase::calls(it).count() == 0)
    }

    pub(super) fn fits(&self, pattern: &'static str) -> bool {
        fits(pattern, &self.flat)
            || self.condition.as_deref().is_some_and(|it| fits(pattern, phrase::bare(it)))
    }
}

/// `text`, or what it stands for if it is a name that one of `assignments` binds. The latest
/// comes first.
pub(super) fn resolved(text: &str, assignments: &[Code]) -> String {
    let mut text = text.to_owned();
    for assignment in assignments.iter().filter(|it| it.shape() == Shape::Assignment) {
        let target = assignment.text().split(['=', ':']).next().unwrap_or_default();
        if !target.contains([',', '{']) && target.split_whitespace().last() == Some(&text) {
            phrase::bare(&assignment.value()).clone_into(&mut text);
        }
    }
    text
}
