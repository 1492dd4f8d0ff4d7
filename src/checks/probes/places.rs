//! The functions that a change has touched, and the faults to try in each.

use std::collections::BTreeSet;

use crate::{
    base::RelPath,
    checks::{
        change::{Change, Edit},
        findings::Depth,
    },
    ecosystem::{
        files,
        probing::{self, Alteration, Difference, Fault, Probing, Statements, Subject},
        roles::Role,
        syntax::{Function, Source, Span},
    },
};

/// Of the alterations of one function.
const MOST: usize = 40;

pub struct Place<'a> {
    pub file: &'a RelPath,
    pub subject: Subject<'a>,
    pub probing: &'static dyn Probing,
    /// Each with its line. The first is to throw.
    pub alterations: Vec<(usize, Alteration)>,
}

pub fn of<'a>(change: &'a Change, depth: Depth) -> Vec<Place<'a>> {
    let edits = Vec::from_iter(
        change.edits.iter().filter(|it| is_code(it)).filter_map(|it| Some((it, probing_of(it)?))),
    );
    // One that is found again elsewhere, or under another name, has only moved.
    let mut gone = Vec::new();
    for (edit, probing) in &edits {
        let old =
            subjects(edit.old()).filter(|it| namesakes(edit.now(), it.function).next().is_none());
        gone.extend(old.map(|it| Statements::of(*probing, it)));
    }
    let mut places = Vec::new();
    for (edit, probing) in edits.into_iter().filter(|(edit, _)| is_probed(edit)) {
        for subject in subjects(edit.now()) {
            if let Some(tokens) = changed(edit, probing, subject, &gone) {
                places.push(Place::new(edit, probing, subject, depth, &tokens));
            }
        }
    }
    places
}

/// The files whose code has changed, and cannot be read here.
pub fn unread<'a>(change: &'a Change) -> Vec<&'a str> {
    let is_written = |it: &&Edit| {
        let after = it.after.as_ref().map(|it| String::from_utf8_lossy(&it.content.bytes));
        after.is_some_and(|it| !files::is_generated(&it))
    };
    let edits = change.edits.iter().filter(|it| is_code(it) && !is_probed(it)).filter(is_written);
    let unread = change.unread.iter().filter(|it| files::is_behaviour(it));
    edits.map(|it| &it.file).chain(unread).map(|it| &**it).collect()
}

fn is_code(edit: &Edit) -> bool {
    edit.role == Role::Code && files::is_behaviour(&edit.file)
}

fn probing_of(edit: &Edit) -> Option<&'static dyn Probing> {
    files::language_of(&edit.file)?.probing()
}

/// What is not UTF-8 could not be written back as it was.
fn is_probed(edit: &Edit) -> bool {
    let Some((side, source)) = edit.after.as_ref().zip(edit.now()) else { return false };
    probing_of(edit).is_some()
        && source.text.as_bytes() == side.content.bytes
        && !files::is_generated(&source.text)
}

fn subjects(source: Option<&Source>) -> impl Iterator<Item = Subject<'_>> {
    source.into_iter().flat_map(|source| {
        let is_for_tests = |it: &Function| {
            source.outline.inline_tests.iter().any(|tests| tests.contains(&it.body.start))
        };
        let functions = source.outline.functions.iter().filter(move |it| !is_for_tests(it));
        functions.map(move |function| Subject { source, function })
    })
}

fn namesakes<'a>(source: Option<&'a Source>, of: &Function) -> impl Iterator<Item = Subject<'a>> {
    subjects(source).filter(|it| it.function.name == of.name && it.function.owners == of.owners)
}

/// The tokens of its new statements. `None` if it has nothing new.
fn changed(
    edit: &Edit,
    probing: &dyn Probing,
    subject: Subject,
    gone: &[Statements],
) -> Option<Vec<Span>> {
    let own = Statements::of(probing, subject);
    let old = namesakes(edit.old(), subject.function).map(|it| Statements::of(probing, it));
    let old = Vec::from_iter(old);
    if own.is_empty() || old.is_empty() && gone.iter().any(|it| it.is_like(&own)) {
        return None;
    }
    let tokens = |old| match own.since(old) {
        Difference::Nothing => None,
        Difference::At(tokens) => Some(tokens),
    };
    // Of several with one name, it came from the one that is most like it.
    old.iter()
        .map(|it| tokens(Some(it)))
        .min_by_key(|it| it.as_ref().map(Vec::len))
        .unwrap_or_else(|| tokens(None))
}

impl<'a> Place<'a> {
    fn new(
        edit: &'a Edit,
        probing: &'static dyn Probing,
        subject: Subject<'a>,
        depth: Depth,
        tokens: &[Span],
    ) -> Self {
        let source = subject.source;
        let fault = Fault::Exit(probing.throw().to_owned());
        let throw = Alteration { words: "when it is made to throw".into(), fault };
        let mut alterations = vec![(subject.function.parameters.start, throw)];
        if depth == Depth::Deep {
            let old = namesakes(edit.old(), subject.function)
                .flat_map(|it| it.source.text[it.function.span.clone()].lines());
            let old = BTreeSet::from_iter(old.map(str::trim));
            let lines = Vec::from_iter(source.text.lines().map(str::trim));
            let is_changed = |at: usize| {
                tokens.iter().any(|it| it.contains(&at))
                    && !old.contains(lines[source.line_at(at) - 1])
            };
            let all = probing::alterations(probing, subject, is_changed);
            let step = all.len().div_ceil(MOST).max(1);
            alterations.extend(all.into_iter().step_by(step));
        }
        let alterations =
            alterations.into_iter().map(|(at, it)| (source.line_at(at), it)).collect();
        Self { file: &edit.file, subject, probing, alterations }
    }
}
