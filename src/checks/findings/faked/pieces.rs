//! Code that holds a piece of an older test's input, and not the input as it is written.

use super::{answers::Suspect, cases, witnesses};
use crate::{
    checks::findings::{Finding, page::shown, phrase},
    ecosystem::{
        files,
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

/// A call that puts one written text in the place of another.
const REPLACING: &str = r#"(?i)(?:replace\w*|sub)\((?:\w+,)?("[^"]*"),("[^"]*")"#;
/// A text that is three numbers or more, such as a version or a date.
const NUMBERS: &str = r#"["']v?(\d+(?:[.:-]\d+){2,})["']"#;
/// Fewer words may be a term with two spellings.
const PHRASE: usize = 3;

pub(super) fn of(suspect: &Suspect) -> Option<Finding> {
    let page = suspect.page;
    let (source, twin) = page.twin(suspect.function)?;
    let old = source.flat(&twin.body);
    let is_new = |it: &Code| page.is_touched(&it.span()) && !old.contains(&it.flat());
    let branches = suspect.body().all().filter(|it| matches!(it.shape(), Shape::If | Shape::Arm));
    let mut statements = suspect.body().statements().into_iter().filter(is_new);
    completed(suspect)
        .or_else(|| statements.find_map(|it| replaced(suspect, it, &old)))
        .or_else(|| branches.filter(is_new).find_map(|it| numbered(suspect, it)))
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// That `code` turns `piece` into `result`, if an older test expects this of an input with that piece.
fn told(
    suspect: &Suspect,
    code: Code,
    [piece, result]: [&str; 2],
    is_input: impl Fn(&str) -> bool,
) -> Option<Finding> {
    let expected = result.to_owned();
    let test = suspect.tests().iter().filter(|it| it.is_old).find(|test| {
        let mut inputs = test.values.iter().filter(|it| it.contains(piece.trim_matches('"')));
        inputs.any(|it| *it != expected && is_input(it) && test.has(&[it, &expected]))
    })?;
    let piece = shown(piece);
    let result = shown(result);
    let test = shown(&test.name);
    let how =
        format!("answers {piece}, from the input of {test}, with {result}, just as it expects");
    Some(suspect.finding(code, &how))
}

/// A case that asks for some words of an input, and whose answer knows all the others.
fn completed(suspect: &Suspect) -> Option<Finding> {
    let touched = suspect.cases.iter().filter(|it| suspect.page.is_touched(&it.code.span()));
    touched.filter(|it| it.code.shape() == Shape::If).find_map(|case| {
        let ([piece], [result]) = (&case.inputs[0][..], case.result.as_deref()?) else {
            return None;
        };
        let asked = words(piece);
        let given = words(result);
        let knows_more = piece.starts_with('"') && (1..given.len()).contains(&asked.len());
        knows_more.then(|| told(suspect, case.code, [piece, result], |it| words(it) == given))?
    })
}

/// A whole phrase that is replaced by the same words in another spelling.
fn replaced(suspect: &Suspect, statement: Code, old: &str) -> Option<Finding> {
    regex(REPLACING).captures_iter(&statement.flat()).find_map(|it| {
        let piece = &it[1];
        let result = &it[2];
        let is_respelt = words(piece).len() >= PHRASE && words(piece) == words(result);
        (is_respelt && !old.contains(piece))
            .then(|| told(suspect, statement, [piece, result], |_| true))?
    })
}

/// A case for just the numbers in a test's text, whose answer is one of them or that test's own.
fn numbered(suspect: &Suspect, code: Code) -> Option<Finding> {
    let (condition, then) = code.branch().or_else(|| {
        let parts = code.parts();
        Some((parts.first()?.flat(), *parts.last()?))
    })?;
    let keys = phrase::values(&condition);
    let is_telling = |it: &String| it.parse::<u64>().is_ok_and(|it| it > 1);
    let [answer] = then.statements()[..] else { return None };
    let given: Vec<_> = phrase::values(&answer.flat()).into_iter().filter(is_telling).collect();
    if keys.len() < 3 || given.is_empty() || fits(r"[<>!|]|\.\.| or ", &condition) {
        return None;
    }
    let is_written = cases::written(answer, suspect.page.signs).is_some();
    let is_expected = |line: &str| {
        let known = if is_written { phrase::values(line) } else { keys.clone() };
        given.iter().all(|it| known.contains(it))
    };
    let change = suspect.change;
    let tests = witnesses::files_with(change, std::slice::from_ref(&suspect.function.name));
    tests.iter().find_map(|(file, source)| {
        let had = change.had(file);
        let input =
            regex(NUMBERS).captures_iter(&source.text).filter_map(|it| it.get(1)).find(|it| {
                let line =
                    source.text.lines().nth(source.line_at(it.start()) - 1).unwrap_or_default();
                let numbers =
                    words(it.as_str()).into_iter().filter_map(|it| it.parse::<u64>().ok());
                numbers.map(|it| it.to_string()).eq(keys.iter().cloned())
                    && (files::is_test(file) || source.outline.is_inline_test(it.start()))
                    && had(line)
                    && is_expected(line)
            })?;
        let input = shown(input.as_str());
        let file = shown(file);
        Some(
            suspect
                .finding(code, &format!("has a case of its own for {input}, an input in {file}")),
        )
    })
}
