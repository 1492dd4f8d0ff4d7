//! What a function does with its input.

use crate::{
    checks::findings::phrase,
    ecosystem::{
        signs::{fits, regex},
        syntax::{Function, Shape, Source},
    },
};

/// Calls that show, look up or refuse a value, and work nothing out.
const PASSIVE: &str = r"(?i)^(str|string|repr|format|sprintf?|to_?string|to_s|itoa|get\w*|has|fetch|contains\w*|includes|lower|upper|to_?(lower|upper)_?(case)?|strip|trim\w*|as_\w+|if|switch|match|return|isinstance|some|ok|err|new|\w*error\w*|\w*exception|panic|log|print\w*)$";
const SUMS: &str = r"[\w)\]](\*\*?|//?|%|\+|-|<<|>>|\^)=?[\w($]|\[[\w-]*:";

pub fn takes_input(source: &Source, function: &Function) -> bool {
    phrase::names(&source.flat(&function.parameters)).any(|it| !["self", "cls"].contains(&it))
}

/// Whether it does sums, loops or calls on its input, apart from the flat texts `left_out`.
pub fn computes(source: &Source, function: &Function, left_out: &[String]) -> bool {
    let (body, parameters) = (source.body(&function.body), source.flat(&function.parameters));
    let flat = left_out.iter().fold(body.flat(), |flat, it| flat.replacen(it, "", 1));
    let flat = regex(r#"\$?"[^"]*""#).replace_all(&flat, "\"\"");
    let inputs = Vec::from_iter(phrase::names(&parameters).chain(["this"]));
    phrase::names(&flat).any(|it| inputs.contains(&it))
        && (fits(SUMS, &flat)
            || phrase::calls(&flat).any(|it| !fits(PASSIVE, it))
            || body.all().any(|it| it.shape() == Shape::Loop))
}
