//! A written equality that takes different values for the same.

use crate::{
    base::words::{has_word, is_listed},
    checks::findings::{
        Kind,
        page::{Page, Sighting, shown},
        phrase,
    },
    ecosystem::{
        signs::fits,
        syntax::{Code, Function, Shape, Source},
    },
};

const TOLERANCE: &str = r"\babs\(.*\)<|\.abs<|isclose\(|^(return )?[\w()]+[<>]=?[\w()]+$";
/// A type by such a name is meant to be lenient.
const ROUGH: &str = r"(?i)approx|close|near|fuzzy|toleran|about|rough|almost|least|most|match";
/// A field that is commonly no part of a value, or that says so.
const ASIDE: &str = r"(?i)cache|memo|span|loc|pos|line|meta|build|hash|time|_at\b|comment|^_|compare ?= ?false|ClassVar|static";
/// Calls that cannot hide the comparison of a field.
const PLAIN_CALL: &str = r"^(if|return|isinstance|type|getClass|[eE]quals|eq)$";

pub(super) fn of(page: &Page, function: &Function) -> Option<Sighting> {
    if !is_listed(page.signs.equality.0, &function.name) || !page.is_in_product(&function.span) {
        return None;
    }
    let owner = function.parents.last().filter(|it| !fits(ROUGH, it))?;
    let body = page.source.body(&function.body);
    let kind = declaration(page.source, owner)?;
    let is_tolerant = fits(page.signs.built_in_heir, &head(kind))
        && body.statements().iter().any(|it| fits(TOLERANCE, &it.flat()));
    let how = if is_tolerant {
        "takes different values for equal, unlike the type that it extends".to_owned()
    } else {
        format!("no longer compares {}", shown(left_out(page, function, kind)?))
    };
    let text = format!("the equality of {} {how}", shown(owner));
    Some(page.sighting(Kind::Faked, body, "lenient", text))
}

/// A field that was compared before the change, and is not now.
fn left_out<'c>(page: &Page<'c>, function: &Function, kind: Code<'c>) -> Option<&'c str> {
    let body = page.source.body(&function.body);
    let old = declaration(page.other?, function.parents.last()?)?;
    let flat = body.flat();
    let is_with_other_type =
        body.outwards().filter_map(|it| it.field("trait")).any(|it| it.text().contains('<'));
    let all = fields(kind);
    let is_direct = phrase::calls(&flat).all(|it| fits(PLAIN_CALL, it))
        && all.iter().any(|it| has_word(&flat, it.0));
    let was_compared = |name: &str| match page.twin(function) {
        Some((source, twin)) => has_word(&source.flat(&twin.body), name),
        None => {
            fits(page.signs.derived_equality, &head(old))
                && fields(old).iter().any(|it| it.0 == name)
        }
    };
    let mut lost = all.iter().filter(|it| !has_word(&flat, it.0) && !fits(ASIDE, it.1.text()));
    lost.find(|it| is_direct && !is_with_other_type && was_compared(it.0)).map(|it| it.0)
}

fn declaration<'c>(source: &'c Source, name: &str) -> Option<Code<'c>> {
    source.code(&source.whole()).all().find(|it| {
        it.field("body").is_some() && it.field("name").is_some_and(|it| it.text() == name)
    })
}

/// What stands before a type's body, with its attributes or decorators.
fn head(kind: Code) -> String {
    let siblings = kind.parent().map(Code::parts).unwrap_or_default();
    let before = siblings.iter().rev().skip_while(|it| **it != kind).skip(1);
    let marks = before.take_while(|it| it.text().starts_with(['#', '@']));
    let own = kind.parts().into_iter().filter(|it| Some(*it) != kind.field("body"));
    marks.copied().chain(own).map(Code::flat).collect()
}

/// Each by its name.
fn fields<'c>(kind: Code<'c>) -> Vec<(&'c str, Code<'c>)> {
    let parts = kind.field("body").map(Code::parts).unwrap_or_default();
    let named = |it: Code<'c>| {
        let name = it.field("declarator").unwrap_or(it).field("name");
        Some((name.or_else(|| it.field("type").and(it.field("left")))?.text(), it))
    };
    let members = parts.into_iter().flat_map(Code::statements);
    members.filter(|it| it.shape() != Shape::Function).filter_map(named).collect()
}
