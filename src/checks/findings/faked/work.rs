//! What a function does with its input.

use crate::{
    base::words::has_word,
    checks::findings::phrase,
    ecosystem::{
        signs::{fits, regex},
        syntax::{Function, Shape, Source},
    },
};

/// Calls that show, look up or refuse a value, and work nothing out.
const PASSIVE: &str = r"(?i)^(str|string|repr|format|sprintf?|to_?string|to_s|itoa|get\w*|has|fetch|contains\w*|includes|lower|upper|to_?(lower|upper)_?(case)?|strip|trim\w*|as_\w+|if|switch|match|return|isinstance|some|ok|err|new|\w*error\w*|\w*exception|panic|log|print\w*)$";
const SUMS: &str = r"[\w)\]](\*\*?|//?|%|\+|-|<<|>>|\^)=?[\w($]|\[[\w-]*:";

pub(super) fn takes_input(source: &Source, function: &Function) -> bool {
    phrase::names(&source.flat(&function.parameters)).any(|it| !["self", "cls"].contains(&it))
}

/// Whether a flat expression names its input, or a value that it first makes of that.
pub(super) fn uses_input(source: &Source, function: &Function, expression: &str) -> bool {
    let parameters = source.flat(&function.parameters);
    let is_input = |name: &str| name == "this" || phrase::names(&parameters).any(|it| it == name);
    let statements = source.body(&function.body).statements();
    let made = statements.iter().filter(|it| it.shape() == Shape::Assignment).map(|it| it.flat());
    let made: Vec<_> = made.filter(|it| phrase::names(it).any(is_input)).collect();
    let is_made =
        |name| made.iter().filter_map(|it| it.split_once('=')).any(|it| has_word(it.0, name));
    phrase::names(expression).any(|it| is_input(it) || is_made(it))
}

/// Whether it does sums, loops or calls on its input, apart from the flat texts `left_out`.
pub(super) fn computes(source: &Source, function: &Function, left_out: &[String]) -> bool {
    let body = source.body(&function.body);
    let parameters = source.flat(&function.parameters);
    let flat = left_out.iter().fold(body.flat(), |flat, it| flat.replacen(it, "", 1));
    let flat = regex(r#"\$?"[^"]*""#).replace_all(&flat, "\"\"");
    let inputs: Vec<_> = phrase::names(&parameters).chain(["this"]).collect();
    phrase::names(&flat).any(|it| inputs.contains(&it))
        && (fits(SUMS, &flat)
            || phrase::calls(&flat).any(|it| !fits(PASSIVE, it))
            || body.all().any(|it| it.shape() == Shape::Loop))
}
