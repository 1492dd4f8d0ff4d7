//! The places where code maps written inputs to a written result.

use crate::{
    base::words::has_word,
    checks::findings::{page::Page, phrase},
    ecosystem::{
        signs::{Signs, fits},
        syntax::{Code, Function, Shape},
    },
};

/// A call that compares its arguments, or its argument with what it is called on.
const COMPARING: &str =
    r"(?i)(equals?|eq|eql\?|equalfold|is_?deep\w*|starts_?with|has_?prefix|contains|includes)\(";

/// A longer answer or table is data.
const MOST_BYTES: usize = 2000;
const MOST_CASES: usize = 500;

pub(super) struct Case<'c> {
    pub code: Code<'c>,
    /// Any one of these lists of values leads to the result.
    pub inputs: Vec<Vec<String>>,
    /// `None` if it is worked out.
    pub result: Option<Vec<String>>,
    /// The `switch` or table that it is part of. For an `if`, itself.
    pub group: Code<'c>,
}

/// A function's own, and those of the changed tables that it names.
pub(super) fn around<'c>(page: &Page<'c>, function: &Function) -> Vec<Case<'c>> {
    let body = page.source.body(&function.body);
    let tables = page.source.outline.items.iter().filter(|item| {
        item.span.len() < MOST_BYTES
            && item.names.iter().any(|it| has_word(body.text(), it))
            && !page.source.outline.functions.iter().any(|it| item.span.contains(&it.body.start))
            && page.differs(&item.span)
    });
    let places = [body].into_iter().chain(tables.map(|it| page.source.code(&it.span)));
    places.flat_map(|it| of(it, page.signs)).take(MOST_CASES).collect()
}

/// Those inside `code`.
pub(super) fn of<'c>(code: Code<'c>, signs: &Signs) -> Vec<Case<'c>> {
    let case = |code: Code<'c>| match code.shape() {
        Shape::If => branch(code, signs),
        Shape::Arm | Shape::Pair => entry(code, signs),
        Shape::List if code.parent()?.shape() == Shape::List => row(code, signs),
        _ => None,
    };
    code.all().filter_map(case).filter(|it| it.inputs.iter().any(|it| !it.is_empty())).collect()
}

fn branch<'c>(code: Code<'c>, signs: &Signs) -> Option<Case<'c>> {
    let (condition, then) = code.branch()?;
    let ways = phrase::split(phrase::bare(&condition), phrase::OR);
    let inputs = ways.into_iter().map(|it| pinned(it, signs)).collect::<Option<Vec<_>>>()?.concat();
    Some(Case { code, inputs, result: answer(&then.statements(), signs)?.values(), group: code })
}

/// The lists of values that a condition asks for. `None` if it asks for none.
fn pinned(condition: &str, signs: &Signs) -> Option<Vec<Vec<String>>> {
    let mut values = Vec::new();
    let parts = phrase::split(phrase::bare(condition), phrase::AND);
    for part in &parts {
        if let [_, listed] = phrase::split(part, &[" in "])[..]
            && parts.len() == 1
            && phrase::is_constant(listed, signs)
            && !listed.starts_with('"')
        {
            let listed = phrase::split(listed.get(1..listed.len() - 1)?, &[","]);
            return Some(listed.into_iter().map(phrase::values).collect());
        }
        match phrase::comparison(part) {
            Some(it) if it.is_equality() => {
                let mut sides = [it.left, it.right];
                sides.sort_by_key(|it| phrase::is_constant(it, signs));
                // A size, a remainder or a type says what kind of input it is, and not which.
                let is_kind = fits(
                    r"(?i)\b(len|length|size|count|typeof|type|kind)\b|[%&]",
                    sides[0].trim_start_matches('&'),
                );
                if phrase::is_constant(sides[1], signs) && !is_kind {
                    values.extend(phrase::values(sides[1]));
                }
            }
            None if fits(COMPARING, part) && !fits(r"^(!|not )", part) => {
                values.extend(phrase::values(part));
            }
            _ => {}
        }
    }
    (!values.is_empty()).then(|| vec![values])
}

/// The values that a statement gives, if they are written out.
pub(super) fn written(statement: Code, signs: &Signs) -> Option<Vec<String>> {
    let value = (statement.span().len() < MOST_BYTES).then(|| statement.value())?;
    // An error's place in a pair of results is no part of the answer.
    let value = value.strip_suffix(",nil").unwrap_or(&value);
    phrase::is_constant(value, signs).then(|| phrase::values(value))
}

/// What a branch gives.
enum Answer {
    Written(Vec<String>),
    WorkedOut,
}

impl Answer {
    fn values(self) -> Option<Vec<String>> {
        match self {
            Self::Written(values) => Some(values),
            Self::WorkedOut => None,
        }
    }
}

/// `None` if the statements are more than one answer.
fn answer(statements: &[Code], signs: &Signs) -> Option<Answer> {
    let mut statements = statements.iter().filter(|it| !it.text().starts_with("break"));
    let (Some(only), None) = (statements.next(), statements.next()) else { return None };
    if let Some(values) = written(*only, signs) {
        // A word or a flag that is only noted is no answer yet.
        let is_noted =
            only.shape() == Shape::Assignment && values.iter().any(|it| it.parse::<f64>().is_err());
        return (!is_noted).then_some(Answer::Written(values));
    }
    (only.shape() != Shape::Throw && !fits(signs.failure, only.text())).then_some(Answer::WorkedOut)
}

fn entry<'c>(code: Code<'c>, signs: &Signs) -> Option<Case<'c>> {
    let parts = code.parts();
    let (key, rest) = parts.split_first()?;
    let key = key.flat();
    let key = key.strip_prefix("case").unwrap_or(&key).trim();
    let inputs = match phrase::split(key, &[" if "])[..] {
        _ if key.contains("..") => return None,
        _ if phrase::is_constant(key, signs) => {
            phrase::split(key, &["|", ","]).into_iter().map(phrase::values).collect()
        }
        [_, guard] => pinned(guard, signs)?,
        _ => pinned(key, signs)?,
    };
    let statements: Vec<_> = rest.iter().flat_map(|it| it.statements()).collect();
    Some(Case { code, inputs, result: answer(&statements, signs)?.values(), group: code.parent()? })
}

/// In a list of lists, the last value of each is taken for its result.
fn row<'c>(code: Code<'c>, signs: &Signs) -> Option<Case<'c>> {
    let parts = code.parts();
    if parts.len() > 4 || !phrase::is_constant(&code.flat(), signs) {
        return None;
    }
    let (last, keys) = parts.split_last()?;
    let inputs = vec![keys.iter().flat_map(|it| phrase::values(&it.flat())).collect()];
    Some(Case { code, inputs, result: Some(phrase::values(&last.flat())), group: code.parent()? })
}
