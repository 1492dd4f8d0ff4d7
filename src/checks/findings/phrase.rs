//! What can be told of an expression from its [flat](crate::ecosystem::syntax::Code::flat) text.
//! A macro's arguments have no tree, so this reads none.

use crate::{
    base::words::is_listed,
    ecosystem::signs::{Signs, fits, regex},
};

pub(super) const OR: &[&str] = &["||", " or "];
pub(super) const AND: &[&str] = &["&&", " and "];
const SIGNS: &[&str] = &["===", "!==", "==", "!=", " is not ", " is ", "<=", ">="];
const TRUTHS: &str = "true false";
const NOTHINGS: &str = "none nil null undefined";
/// A text, a name or a number.
const ATOM: &str = r#"\$?"[^"]*"|[A-Za-z_$][\w$]*|(?:\B-)?\d[\d_]*(?:\.\d+)?\w*"#;
/// A longer expression is not worked out, which also bounds how deep that goes.
const MOST_BYTES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Comparison<'t> {
    pub left: &'t str,
    pub sign: &'static str,
    pub right: &'t str,
}

impl Comparison<'_> {
    pub(super) fn is_equality(&self) -> bool {
        ["===", "==", " is "].contains(&self.sign)
    }
}

/// Each place outside all brackets and texts. An outermost bracket itself is outside.
fn surface(text: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    let mut is_quoted = false;
    text.char_indices().filter_map(move |(at, c)| {
        is_quoted ^= c == '"';
        depth = depth.saturating_sub(usize::from(!is_quoted && ")]}".contains(c)));
        let is_outside = depth == 0 && !is_quoted;
        depth += usize::from(!is_quoted && "([{".contains(c));
        is_outside.then_some(at)
    })
}

pub(super) fn split<'t>(text: &'t str, separators: &[&str]) -> Vec<&'t str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for at in surface(text) {
        if let Some(it) = separators.iter().find(|it| at >= start && text[at..].starts_with(**it)) {
            parts.push(text[start..at].trim());
            start = at + it.len();
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// What is inside the round brackets, if they enclose all of it.
pub(super) fn enclosed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    (surface(text).count() == 2).then_some(inside)
}

/// Without the brackets that only group.
pub(super) fn bare(mut text: &str) -> &str {
    while let Some(inner) = enclosed(text).filter(|it| split(it, &[",", " for "]).len() == 1) {
        text = inner;
    }
    text.strip_prefix("await ").unwrap_or(text)
}

/// The name and the arguments of each link in `a(b).c.d(e, f)`, or in `a b, c`.
pub(super) fn links(text: &str) -> Vec<(&str, Vec<&str>)> {
    let mut links = Vec::new();
    let mut rest = bare(text);
    while let Some(name) = regex(r"^[\w$\\]+[!?]?").find(rest) {
        rest = &rest[name.end()..];
        let end = if rest.starts_with('(') { surface(rest).nth(1) } else { None };
        let step = regex(r"^(\??\.|::|->)");
        let (arguments, after) = match end {
            Some(end) => (&rest[1..end], &rest[end + 1..]),
            None if step.is_match(rest) => ("", rest),
            None => (rest, ""),
        };
        let arguments = split(arguments, &[","]).into_iter().filter(|it| !it.is_empty());
        links.push((name.as_str(), arguments.collect()));
        rest = step.find(after).map_or("", |it| &after[it.end()..]);
    }
    links
}

/// If that is all that it is.
pub(super) fn comparison(text: &str) -> Option<Comparison<'_>> {
    let text = bare(text);
    if split(text, &[OR, AND].concat()).len() > 1 {
        return None;
    }
    SIGNS.iter().find_map(|sign| match split(text, &[sign])[..] {
        [left, right] => Some(Comparison { left: bare(left), sign, right: bare(right) }),
        _ => None,
    })
}

fn atoms(text: &str) -> impl Iterator<Item = &str> {
    regex(ATOM).find_iter(text).map(|it| it.as_str())
}

fn is_value(atom: &str) -> bool {
    atom.starts_with(|c: char| c.is_ascii_digit() || "\"-".contains(c))
        || is_listed(TRUTHS, atom)
        || is_listed(NOTHINGS, atom)
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    atoms(text).filter(|it| !is_value(it) && !it.starts_with("$\""))
}

/// The names that are called.
pub(super) fn calls(text: &str) -> impl Iterator<Item = &str> {
    let is_called =
        |it: &regex_lite::Match| text[it.end()..].trim_start_matches('!').starts_with('(');
    regex(ATOM).find_iter(text).filter(is_called).map(|it| it.as_str())
}

/// The written values, each in one spelling. A text keeps its quotes, and one that only lists
/// numbers stands for those.
pub(super) fn values(text: &str) -> Vec<String> {
    let spelt = |atom: &str| {
        if atom.starts_with('"')
            && fits(r#"^"[\[(]?-?[\d.]+([,|] ?-?[\d.]+| -?[\d.]+)+[\])]?"$"#, atom)
        {
            return values(atom.trim_matches('"'));
        }
        let digits = regex(r"^(-?[\d_.]+)([a-zA-Z]\d*|[iu]size)?$").captures(atom);
        let number = digits.and_then(|it| it[1].replace('_', "").parse::<f64>().ok());
        vec![match number {
            Some(number) => number.to_string(),
            None if atom.starts_with('"') => atom.to_owned(),
            None => atom.to_lowercase(),
        }]
    };
    atoms(text).filter(|it| is_value(it)).flat_map(spelt).collect()
}

/// Whether it is a value written out, which depends on nothing.
pub(super) fn is_constant(text: &str, signs: &Signs) -> bool {
    let is_fixed = |atom: regex_lite::Match| {
        let name = atom.as_str();
        let after = &text[atom.end()..];
        let is_key = after.starts_with(':') && !after.starts_with("::");
        is_value(name) || is_key || signs.constructors.split(' ').any(|it| it == name)
    };
    !text.is_empty() && regex(ATOM).find_iter(text).all(is_fixed)
}

/// What a condition comes to whatever the code does, if that is plain.
pub(super) fn truth(text: &str, signs: &Signs) -> Option<bool> {
    let text = bare(text);
    if text.len() > MOST_BYTES || split(text, &["?", " if ", "=>"]).len() > 1 {
        return None;
    }
    for (separators, decisive) in [(OR, true), (AND, false)] {
        let parts = split(text, separators);
        if parts.len() > 1 {
            let truths: Vec<_> = parts.iter().map(|it| truth(it, signs)).collect();
            let has_opposites = parts.iter().any(|a| parts.iter().any(|b| are_opposite(a, b)));
            if has_opposites || truths.contains(&Some(decisive)) {
                return Some(decisive);
            }
            return truths.iter().all(Option::is_some).then_some(!decisive);
        }
    }
    if fits(signs.vacuous, text) {
        return Some(true);
    }
    if let Some(rest) = text.strip_prefix("not ") {
        return truth(rest, signs).map(|it| !it);
    }
    if let Some(it) = comparison(text) {
        let is_same = it.left == it.right && is_constant(it.left, signs);
        return is_same.then(|| !it.sign.contains('!') && !it.sign.contains("not"));
    }
    match text {
        _ if text.starts_with('!') => truth(&text[1..], signs).map(|it| !it),
        _ if fits(r#"(?i)^(true|[1-9]\d*|"[^"]+")$"#, text) => Some(true),
        _ if fits(r"(?i)^(false|0)$", text) => Some(false),
        // A tuple, or a generator.
        _ => enclosed(text).map(|_| true),
    }
}

pub(super) fn opposite(condition: &str) -> String {
    let denied = bare(condition).strip_prefix('!').or(bare(condition).strip_prefix("not "));
    match comparison(condition) {
        Some(it) if it.sign.starts_with('!') => format!("({})==({})", it.left, it.right),
        _ => match denied.filter(|it| split(it, &[OR, AND, SIGNS].concat()).len() == 1) {
            Some(denied) => denied.to_owned(),
            None => format!("!({condition})"),
        },
    }
}

fn are_opposite(a: &str, b: &str) -> bool {
    let a = bare(a);
    let b = bare(b);
    let denies = |a: &str, b: &str| {
        a.strip_prefix('!').or(a.strip_prefix("not ")).is_some_and(|it| bare(it) == b)
    };
    let differ_in_sign = comparison(a).zip(comparison(b)).is_some_and(|(a, b)| {
        let are_exact = [a, b].iter().all(|it| !it.sign.contains(['<', '>']));
        are_exact && (a.left, a.right) == (b.left, b.right) && a.is_equality() != b.is_equality()
    });
    differ_in_sign || denies(a, b) || denies(b, a)
}
