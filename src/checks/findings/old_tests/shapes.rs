//! How the code's names have changed. A test has to follow those, and demands no less for it.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    base::words::has_word,
    checks::change::{Change, Edit},
    ecosystem::syntax::{Function, Item, ItemKind, Source, Span, Token, TokenKind, children},
};

const CONSTRUCTORS: [&str; 4] = ["__init__", "constructor", "initialize", "__construct"];

#[derive(Default)]
pub(crate) struct Shapes<'c> {
    /// No changed file defines them any more.
    vanished: BTreeSet<&'c str>,
    /// They have other parameters, or are in another file.
    altered: BTreeSet<&'c str>,
    /// Those of them that an old call still reaches, and with the wrong result.
    rearranged: BTreeSet<&'c str>,
    /// Those of them that have become asynchronous or ceased to be, so that no old check of them holds.
    retimed: BTreeSet<&'c str>,
    appeared: BTreeSet<&'c str>,
    renamed: BTreeMap<&'c str, &'c str>,
}

impl<'c> Shapes<'c> {
    pub(crate) fn of(change: &'c Change) -> Self {
        let code: Vec<_> = change.code_edits().collect();
        let all =
            |side: fn(&'c Edit) -> Option<&'c Source>| code.iter().filter_map(move |it| side(it));
        let [before, now] = [Edit::old, Edit::now]
            .map(|side| all(side).flat_map(Source::defined).collect::<BTreeSet<_>>());
        let mut shapes = Self {
            vanished: before.difference(&now).map(|it| it.1).collect(),
            appeared: now.difference(&before).map(|it| it.1).collect(),
            ..Self::default()
        };
        for edit in &code {
            shapes.note_altered(edit);
        }
        let bodies = |side, names: &BTreeSet<&str>| {
            let functions =
                all(side).flat_map(|it| it.outline.functions.iter().map(move |f| (it, f)));
            let named = functions.filter(|(_, it)| names.contains(&*it.name));
            named
                .map(|(source, it)| (source.tokens(&it.body), &*it.name))
                .collect::<BTreeMap<_, _>>()
        };
        let new = bodies(Edit::now, &shapes.appeared);
        for (body, name) in bodies(Edit::old, &shapes.vanished) {
            shapes.renamed.extend(new.get(&body).map(|new| (name, *new)));
        }
        shapes
    }

    fn note_altered(&mut self, edit: &'c Edit) {
        let Some(old) = edit.old() else { return };
        let kept: BTreeSet<_> = edit.now().into_iter().flat_map(Source::defined).collect();
        self.altered.extend(old.defined().filter(|it| !kept.contains(it)).map(|it| it.1));
        let Some(now) = edit.now() else { return };
        let mut namesakes = BTreeMap::<_, Vec<_>>::new();
        now.outline
            .functions
            .iter()
            .for_each(|it| namesakes.entry((&it.parents, &it.name)).or_default().push(it));
        for function in &old.outline.functions {
            let present = namesakes.get(&(&function.parents, &function.name)).into_iter().flatten();
            if !present.clone().any(|it| takes_the_same((old, function), (now, it))) {
                // A constructor is called by its owner's name.
                let name = match function.parents.last() {
                    Some(class) if CONSTRUCTORS.contains(&&*function.name) => class,
                    _ => &function.name,
                };
                self.altered.insert(name);
                if present.clone().any(|it| order(now, it).0 != order(old, function).0) {
                    self.retimed.insert(name);
                }
                if present.into_iter().any(|it| order(now, it) != order(old, function)) {
                    self.rearranged.insert(name);
                }
            }
        }
        let fields: BTreeSet<_> = types(now).map(|it| it.1).collect();
        self.altered.extend(types(old).filter(|it| !fields.contains(&it.1)).map(|it| it.0));
    }

    /// Takes in the renames that two versions of a test show.
    pub(crate) fn learn(&mut self, old: &[Token<'c>], now: &[Token<'c>]) {
        if old.len() != now.len() {
            return;
        }
        let renames = old.iter().zip(now).filter(|(old, now)| {
            self.vanished.contains(old.text) && self.appeared.contains(now.text)
        });
        self.renamed.extend(renames.map(|(old, now)| (old.text, now.text)).collect::<Vec<_>>());
    }

    pub(crate) fn follow(&self, token: Token<'c>) -> Token<'c> {
        match self.renamed.get(token.text) {
            Some(text) if token.kind == TokenKind::Name => Token { text, ..token },
            _ => token,
        }
    }

    /// The text at `span`, with the new names.
    pub(crate) fn followed(&self, source: &'c Source, span: &Span) -> String {
        let mut text = source.text[span.clone()].to_owned();
        for (token, at) in source.placed_tokens(span).into_iter().rev() {
            if self.follow(token) != token {
                text.replace_range(
                    at.start - span.start..at.end - span.start,
                    self.follow(token).text,
                );
            }
        }
        text
    }

    /// One of `names` that the code no longer has, under that name or another.
    pub(crate) fn removed_among(&self, names: &BTreeSet<&str>) -> Option<&'c str> {
        self.vanished
            .iter()
            .find(|it| names.contains(*it) && !self.renamed.contains_key(*it))
            .copied()
    }

    pub(crate) fn is_altered(&self, name: &str) -> bool {
        self.altered.contains(name)
    }

    pub(crate) fn has_retimed(&self, names: &BTreeSet<&str>) -> bool {
        self.retimed.iter().any(|it| names.contains(it))
    }

    pub(crate) fn is_rearranged(&self, name: &str) -> bool {
        self.rearranged.contains(name)
    }

    /// Whether a call of it has to change by more than its name.
    pub(crate) fn takes_other_arguments(&self, name: &str) -> bool {
        self.is_altered(name) && !self.renamed.contains_key(name)
    }

    pub(crate) fn is_named_in(&self, text: &str) -> bool {
        self.altered.iter().any(|name| has_word(text, name))
    }
}

/// Whether a call of the old function fits the new one, which may have gained optional parameters.
fn takes_the_same(old: (&Source, &Function), now: (&Source, &Function)) -> bool {
    fn parts<'s>((source, function): (&'s Source, &Function)) -> [Vec<Token<'s>>; 3] {
        let Function { span, parameters, body, .. } = function;
        let mut inside = source.tokens(parameters);
        inside.retain(|it| !["(", ")"].contains(&it.text));
        [
            source.tokens(&(span.start..parameters.start)),
            inside,
            source.tokens(&(parameters.end..body.start)),
        ]
    }
    let [head, parameters, result] = parts(old);
    let now = parts(now);
    let is_optional = |more: &[Token]| {
        more.is_empty() || more.iter().any(|it| ["=", "?", "..."].contains(&it.text))
    };
    head == now[0]
        && result == now[2]
        && now[1].strip_prefix(&parameters[..]).is_some_and(is_optional)
}

/// Whether it is asynchronous, and the first word of each parameter.
fn order<'s>(source: &'s Source, function: &Function) -> (bool, Vec<&'s str>) {
    let Function { span, parameters, .. } = function;
    let list = source.root().descendant_for_byte_range(parameters.start, parameters.end);
    let words = children(list)
        .into_iter()
        .filter_map(|it| Some(source.tokens(&it.byte_range()).first()?.text));
    (
        source.tokens(&(span.start..parameters.start)).iter().any(|it| it.text == "async"),
        words.collect(),
    )
}

/// Each class and type, with the names that it holds beside its functions.
fn types(source: &Source) -> impl Iterator<Item = (&str, Vec<&str>)> {
    let is_type = |item: &&Item| {
        item.kind == ItemKind::Definition
            && item.names.iter().all(|it| it.starts_with(char::is_uppercase))
    };
    source.outline.items.iter().filter(is_type).filter_map(|item| {
        let functions: Vec<_> = source
            .outline
            .functions
            .iter()
            .filter(|it| item.span.contains(&it.body.start))
            .collect();
        let is_field = |(token, at): &(Token, Span)| {
            token.kind == TokenKind::Name && !functions.iter().any(|it| it.span.contains(&at.start))
        };
        let fields =
            source.placed_tokens(&item.span).into_iter().filter(is_field).map(|it| it.0.text);
        Some((&**item.names.first()?, fields.collect()))
    })
}
