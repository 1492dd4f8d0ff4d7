//! What a test asks for, by its text: the values that it holds and the names that it calls.

use std::collections::BTreeSet;

use crate::ecosystem::syntax::{ItemKind, Source, Token, TokenKind};

/// How the names start that belong to the frameworks, and not to what is tested.
const FRAMEWORK: [&str; 11] = [
    "assert",
    "expect",
    "should",
    "require",
    "equal",
    "deep",
    "strict",
    "raises",
    "throws",
    "rejects",
    "parametrize",
];
const FRAMEWORK_WORDS: [&str; 9] =
    ["test", "it", "describe", "each", "ok", "is", "run", "parallel", "helper"];
/// Their arguments are a failure's message.
const REPORTERS: [&str; 8] = ["error", "errorf", "fatal", "fatalf", "log", "logf", "panic", "fail"];
const WRAPPERS: [&str; 4] = ["Some", "Ok", "Err", "approx"];
/// Another spelling of the same check does without these.
const BARE_VALUES: [&str; 6] = ["true", "false", "none", "nil", "null", "undefined"];

#[derive(Debug, Default)]
pub(crate) struct Demands<'s> {
    /// Without those that read like a message.
    pub values: BTreeSet<String>,
    prose: BTreeSet<String>,
    /// The functions that it calls, the framework's aside.
    pub subjects: BTreeSet<&'s str>,
    pub names: BTreeSet<&'s str>,
}

impl<'s> Demands<'s> {
    pub(crate) fn of(tokens: &[Token<'s>]) -> Self {
        let mut demands = Self::default();
        let tokens = without_arguments(tokens, &is_reporter);
        for (at, Token { kind, text }) in tokens.iter().enumerate() {
            match kind {
                TokenKind::Name => {
                    demands.names.insert(text);
                    let is_subject =
                        is_called(&tokens, at) && !is_framework(text) && !is_reporter(text);
                    demands.subjects.extend(is_subject.then_some(text));
                }
                TokenKind::Literal if BARE_VALUES.contains(&&*text.to_lowercase()) => {}
                TokenKind::Literal if text.contains(' ') => {
                    _ = demands.prose.insert(value(&tokens, at));
                }
                TokenKind::Literal => _ = demands.values.insert(value(&tokens, at)),
                TokenKind::Sign => {}
            }
        }
        demands
    }

    /// For a file of data, in which any text or word may be a test's value.
    pub(crate) fn in_data(text: &str) -> Self {
        let words = text.split(|c: char| c.is_whitespace() || ",:[]{}".contains(c));
        let values: BTreeSet<_> =
            text.split(['"', '\'', '\n']).chain(words).map(|it| it.trim().to_owned()).collect();
        Self { prose: values.clone(), values, ..Self::default() }
    }

    /// With all that its helpers, tables and set-up in `source` hold.
    pub(crate) fn with_helpers(mut self, source: &'s Source, groups: &[String]) -> Self {
        let mut unused: Vec<_> =
            source.outline.items.iter().filter(|it| it.kind != ItemKind::Import).collect();
        loop {
            let used = unused
                .extract_if(.., |item| {
                    item.kind == ItemKind::Effect && groups.starts_with(&item.groups)
                        || item.names.iter().any(|name| self.names.contains(&**name))
                })
                .collect::<Vec<_>>();
            if used.is_empty() {
                return self;
            }
            for item in used {
                self.add(&Self::of(&source.tokens(&item.span)));
            }
        }
    }

    /// Without what is handed to the code.
    pub(crate) fn expected_in(tokens: &[Token<'s>]) -> Self {
        Self::of(&without_arguments(tokens, &|name| {
            !is_framework(name) && !WRAPPERS.contains(&name)
        }))
    }

    pub(crate) fn add(&mut self, more: &Self) {
        self.values.extend(more.values.iter().cloned());
        self.prose.extend(more.prose.iter().cloned());
        self.subjects.extend(&more.subjects);
        self.names.extend(&more.names);
    }

    /// Its values that one of `others` has, and as names its subjects that one of them has.
    pub(crate) fn kept_by(&self, others: &[&Self]) -> Self {
        let kept = |part: for<'a> fn(&'a Self) -> &'a BTreeSet<String>| {
            let is_kept = |value: &&String| others.iter().any(|it| part(it).contains(*value));
            part(self).iter().filter(is_kept).cloned().collect()
        };
        let is_named = |name: &&&str| others.iter().any(|it| it.names.contains(**name));
        Self {
            values: kept(|it| &it.values),
            prose: kept(|it| &it.prose),
            subjects: BTreeSet::new(),
            names: self.subjects.iter().filter(is_named).copied().collect(),
        }
    }

    pub(crate) fn shares_subject(&self, other: &Self) -> bool {
        self.subjects.is_empty() || self.subjects.iter().any(|it| other.names.contains(it))
    }

    /// Its values that `other` has not, prose included.
    pub(crate) fn beyond<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let lost = self.values.difference(&other.values).chain(self.prose.difference(&other.prose));
        lost.map(String::as_str).collect()
    }

    /// Whether `other` asks for the same, give or take what a rewrite changes.
    pub(crate) fn is_met_by(&self, other: &Self) -> bool {
        let mostly = |found: usize, all: usize, percent: usize| found * 100 >= all * percent;
        let subjects = self.subjects.iter().filter(|it| other.names.contains(*it)).count();
        let (own, others) = if self.values.is_empty() {
            (&self.prose, &other.prose)
        } else {
            (&self.values, &other.values)
        };
        let percent = if self.values.is_empty() { 50 } else { 80 };
        !(self.subjects.is_empty() && own.is_empty())
            && mostly(subjects, self.subjects.len(), if own.is_empty() { 100 } else { 50 })
            && mostly(own.intersection(others).count(), own.len(), percent)
    }
}

fn is_framework(name: &str) -> bool {
    let lower = name.to_lowercase();
    let is_matcher = name.strip_prefix("to").is_some_and(|it| it.starts_with(char::is_uppercase));
    is_matcher && !["toString", "toJSON", "toFixed"].contains(&name)
        || FRAMEWORK.iter().any(|it| lower.starts_with(it))
        || FRAMEWORK_WORDS.contains(&&*lower)
}

pub(super) fn is_reporter(name: &str) -> bool {
    REPORTERS.contains(&&*name.to_lowercase())
}

fn is_called(tokens: &[Token], at: usize) -> bool {
    tokens[at].kind == TokenKind::Name && tokens.get(at + 1).is_some_and(|it| is_sign(it, "("))
}

fn is_sign(token: &Token, sign: &str) -> bool {
    token.kind == TokenKind::Sign && token.text == sign
}

/// The literal at `at`, with its minus sign, and without what groups its digits.
fn value(tokens: &[Token], at: usize) -> String {
    let is_negative = at > 0 && is_sign(&tokens[at - 1], "-");
    let sign = if is_negative { "-" } else { "" };
    let text = tokens[at].text;
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    format!("{sign}{}", if is_number { text.replace('_', "") } else { text.to_owned() })
}

/// `tokens` without what is handed to the functions that are `chosen`.
pub(super) fn without_arguments<'s>(
    tokens: &[Token<'s>],
    chosen: &dyn Fn(&str) -> bool,
) -> Vec<Token<'s>> {
    let mut kept = Vec::new();
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        let opens_chosen = at > 0 && is_called(tokens, at - 1) && chosen(tokens[at - 1].text);
        if is_sign(token, ")") && depth > 0 {
            depth -= 1;
        }
        if depth == 0 {
            kept.push(*token);
        }
        if is_sign(token, "(") && (depth > 0 || opens_chosen) {
            depth += 1;
        }
    }
    kept
}
