//! Statements that are only built for tests, and alter what a function gives.

use crate::{
    checks::findings::page::Page,
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

/// The marks of such statements. One that counts or prints is not among them.
pub(super) fn of<'c>(page: &Page<'c>) -> Vec<Code<'c>> {
    let mut marks = Vec::new();
    for function in page.changed_functions().filter(|it| page.is_in_product(&it.span)) {
        let body = page.source.body(&function.body);
        let gated = gated(page, body);
        let is_read_after = |target: &str, statement: Code| {
            body.all().any(|it| {
                it.span().start >= statement.span().end
                    && it.text() == target
                    && !gated.iter().any(|gate| gate.1.holds(it))
            })
        };
        let alters = |statement: Code| {
            statement.all().any(|code| {
                // What is declared further in ends there.
                let is_local = code != statement && code.field("pattern").is_some();
                let target = regex(page.signs.test_only.1).captures(code.text());
                code.shape() == Shape::Return
                    || !is_local && target.is_some_and(|it| is_read_after(&it[1], statement))
            })
        };
        marks.extend(gated.iter().filter(|it| alters(it.1)).map(|it| it.0));
    }
    marks
}

/// Each mark, with the statement that it stands before.
fn gated<'c>(page: &Page<'c>, body: Code<'c>) -> Vec<(Code<'c>, Code<'c>)> {
    let parts = body.all().filter(|it| it.shape() == Shape::Block).map(Code::parts);
    let pairs = parts.flat_map(|it| it.windows(2).map(|it| (it[0], it[1])).collect::<Vec<_>>());
    let is_gated = |(mark, statement): &(Code, Code)| {
        fits(page.signs.test_only.0, mark.text()) && statement.field("name").is_none()
    };
    pairs.filter(is_gated).collect()
}
